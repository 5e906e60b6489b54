"""What stands in for the lost limb."""
