"""Plain text as the models read it."""
