"""Any file as a table. Nothing here knows what a column means."""
