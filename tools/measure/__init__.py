"""How fast it is, and why: `bench`, `profile`, `report` and `record`."""
