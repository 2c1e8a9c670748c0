"""The network in torch, and the one loop that trains the bundled model and users' models."""
