"""Automatic evaluation. Nothing here imports Django."""
