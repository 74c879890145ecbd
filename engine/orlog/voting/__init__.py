"""The vote and its reliability, as pure functions."""
