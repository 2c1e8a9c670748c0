"""Labelling projects: a team labels reviews in a browser, by the procedures of the VLSP sets."""
