"""Device drivers, their simulators, and the fusion of what they report."""
