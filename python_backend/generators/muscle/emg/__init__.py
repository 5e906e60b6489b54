"""Decoders for surface EMG, raw or as envelopes."""

from python_backend.generators.muscle.decoder import Decoder
from python_backend.generators.muscle.emg.baseline import Hudgins
from python_backend.generators.muscle.emg.default import Default

METHODS: dict[str, type[Decoder]] = {"default": Default, "htd": Hudgins}
