"""From what platforms export to the quizzes and outcomes of a term. `quizzes` runs the steps in order."""
