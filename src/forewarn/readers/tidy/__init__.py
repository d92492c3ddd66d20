"""The tables with fixed columns: answers, class list, results and placement tests."""
