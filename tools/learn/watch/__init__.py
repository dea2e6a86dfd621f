"""`./course watch`: grades a step each time it is saved."""
