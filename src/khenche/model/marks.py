"""What a network says of each token: the columns of its `marks` output."""

from khenche.schema import KINDS

# First comes the chance of lying in each kind of remark.
NO_REMARK = len(KINDS)
OPENS = NO_REMARK + 1  # a passage starts here
TARGET = OPENS + 1
# Training also holds the chances of "no" for these two, so that zeros can mean "not labelled".
CONTINUES = TARGET + 1
NO_TARGET = CONTINUES + 1
MARKS = NO_TARGET + 1
