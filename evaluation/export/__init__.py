"""Results and ratings, in the forms that leave the app."""
