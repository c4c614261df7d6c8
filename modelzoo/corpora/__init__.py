"""Readers for dialogue corpora."""
