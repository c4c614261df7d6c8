"""What a study has collected, read back for the analysis and the admin."""
