"""Decoders of B-mode ultrasound: frames × height × width."""

from python_backend.generators.muscle.bmode.planes import PlaneDecoder
from python_backend.generators.muscle.bmode.registered import RegisteredDecoder
from python_backend.generators.muscle.decoder import Decoder

METHODS: dict[str, type[Decoder]] = {"default": RegisteredDecoder, "planes": PlaneDecoder}
