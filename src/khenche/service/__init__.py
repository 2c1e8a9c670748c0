"""The HTTP service. The labelling page shares `hosting` and `guards`."""
