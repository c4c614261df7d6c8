"""The shared helpers that need Django."""
