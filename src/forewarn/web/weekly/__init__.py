"""The instructor's week: uploads, the list of students at risk, and follow-up."""
