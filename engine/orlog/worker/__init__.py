"""The process in which Prolog runs."""
