"""One annotator for each layer. Nothing here imports Django."""
