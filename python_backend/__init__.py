"""Limbwise: a backend for limb rehabilitation in virtual reality."""

__version__ = "0.1.0"
