"""Each week's forecast, and the lists as they were issued."""
