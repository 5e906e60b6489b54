"""The shipped exercises, written as a therapist would write them."""
