"""Taking measurements: benchmarks, their peers, and Nsight Compute."""
