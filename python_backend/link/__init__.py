"""The wire between the backend and its clients."""
