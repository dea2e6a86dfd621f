"""Measurements as they are stored: versioned JSON files, and the figures derived from them."""
