"""Faster ways to the same results. The rest of `nn` can be read without them."""
