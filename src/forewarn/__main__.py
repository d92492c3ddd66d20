"""`python -m forewarn`."""

from forewarn.cli import main

main(prog_name="forewarn")
