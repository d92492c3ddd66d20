"""The plan: what each file and column is. Each step is sure, or asks and goes on with its proposal.

`quizzes.plan_quizzes` runs the steps in order. Answers live in the settings, where every step looks first.
"""
