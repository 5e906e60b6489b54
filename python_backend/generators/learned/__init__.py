"""Limbs, whole bodies and the near future, from small networks run in NumPy."""
