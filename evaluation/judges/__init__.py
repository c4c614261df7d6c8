"""Judges and metrics: their answers from a file or a job, kept apart from the raters'."""
