"""A course's questions, which all of its terms share."""
