"""`./course profile`: the simulator's recording of one run, made visible."""
