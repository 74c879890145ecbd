"""One query's run: what Python does while Prolog works, and what it says afterwards."""
