"""A simulated course to look around in."""
