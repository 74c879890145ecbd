"""Bridges: how each kind of question is prompted, and how its replies are read."""
