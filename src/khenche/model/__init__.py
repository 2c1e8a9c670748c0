"""A model folder, and the network in it that turns texts into results."""
