"""One question's way from samples to a verdict."""
