"""Every file format: other people's motion and signals, our recordings and models."""
