"""Linearization, the model, training and generation. Nothing here imports Django."""
