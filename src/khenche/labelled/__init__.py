"""Labelled reviews: reading, writing, counting and splitting them."""
