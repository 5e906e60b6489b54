"""Decoders of A-mode ultrasound: frames × channels × samples."""

from python_backend.generators.muscle.amode.echoes import EchoDecoder
from python_backend.generators.muscle.amode.thickness import BackPropagation, RadialBasis, Svm
from python_backend.generators.muscle.decoder import Decoder

METHODS: dict[str, type[Decoder]] = {
    "default": EchoDecoder,
    "svm": Svm,
    "rbf": RadialBasis,
    "bp": BackPropagation,
}
