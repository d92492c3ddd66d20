"""The pages. Each view is a thin layer on the modules of `forewarn.web`."""
