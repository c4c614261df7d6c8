"""Outputs files: first what each column is, in `understand`, and then their rows, in `rows`."""
