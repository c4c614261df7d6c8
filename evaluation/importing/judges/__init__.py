"""A file of judges' verdicts, or of metrics' scores."""
