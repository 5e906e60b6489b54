"""Training limb models. Only this package needs torch."""
