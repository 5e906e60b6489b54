"""Builds the avatars that the clients show. Run `python -m avatar`."""
