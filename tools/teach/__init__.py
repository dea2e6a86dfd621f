"""`./course grade-class`: grading a class's copies of the course."""
