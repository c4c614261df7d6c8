"""What both apps share. It imports neither."""
