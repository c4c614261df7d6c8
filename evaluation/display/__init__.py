"""The one way from a stored text to a rater's page, the same for files, runs and true replies."""
