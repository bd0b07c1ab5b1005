"""The filter language, as in `colour:red AND price:[10 TO 50]`. `docs/searching/filters.md` describes it."""

from crosslens.filters.parser import both, parse
from crosslens.filters.tree import Filter, fields_in

__all__ = ["Filter", "both", "fields_in", "parse"]
