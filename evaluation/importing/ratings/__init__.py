"""Ratings files: a study's exports, and ratings collected elsewhere."""
