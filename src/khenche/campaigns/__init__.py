"""The systems of the VLSP 2016 and 2018 campaigns, and the reproduction of their results.

Start at `systems.py`, which declares every system over the blocks of `features` and the learners
of `learners.py`. `training.py` and `saved.py` make model folders of them, and `reproduction` trains
and scores them all.
"""
