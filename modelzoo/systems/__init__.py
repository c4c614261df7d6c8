"""Other systems as generators: models from the hub, and chat endpoints. Nothing here imports Django."""
