"""Models: where replies come from."""
