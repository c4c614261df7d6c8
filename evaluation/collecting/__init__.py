"""Gives tasks to raters, and stores what they send."""
