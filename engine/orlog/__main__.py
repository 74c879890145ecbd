"""`python -m orlog` is the command line."""

from orlog.cli import main

main()
