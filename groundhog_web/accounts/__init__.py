"""Admins: their sign-in, colleagues and API tokens."""
