"""`./course report`: pages, rendered from the stored measurements alone."""
