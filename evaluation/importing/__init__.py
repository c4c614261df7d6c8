"""Readers for outputs and ratings files. Nothing here imports Django."""
