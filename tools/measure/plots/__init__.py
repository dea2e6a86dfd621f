"""The plots. They need matplotlib alone: `python3 -m tools.plots results/reference`."""
