"""`./course run` and `app`: a program on the simulator, and on the GPU if there is one."""
