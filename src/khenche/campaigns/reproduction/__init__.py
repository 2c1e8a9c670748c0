"""Rebuilds the paper: data sets → runs → scores → tables and charts → files.

`job.py` holds the whole job. Everything after `scores.py` reads only what results.json holds.
"""
