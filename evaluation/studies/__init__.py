"""Makes, copies and changes studies."""
