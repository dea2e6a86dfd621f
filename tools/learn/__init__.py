"""Working through the steps: `check`, `watch`, `hint`, `solution`, `reset` and the progress."""
