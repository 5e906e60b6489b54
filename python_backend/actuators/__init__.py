"""Outputs to the patient's skin, all behind one safety limiter."""
