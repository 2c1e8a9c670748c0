"""Until `campaigns` imports these from their new home."""

from khenche.tables.vlsp import format_block as format_block
from khenche.tables.vlsp import format_comment as format_comment
