"""Rebuilds the paper: data sets → runs → results → tables and charts → files.

`outputs.py` holds the whole job. Everything after `results.py` reads only what results.json holds.
"""
