"""Measures and recognition, computed from motion and signals."""
