"""The feature blocks that the systems share."""
