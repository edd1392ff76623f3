"""The columns that the library fills, as NumPy arrays."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy
from numpy.typing import NDArray

from ._values import Name

if TYPE_CHECKING:
    import pandas

    from ._core import _TableNames


class Table(dict[str, NDArray[Any]]):
    """Arrays of one length, by column. They stay valid when the profile is gone.

    Each of `name_columns` holds codes, which are positions in `names`. So
    table.names[table["function"]] spells one out. All tables of a profile have the same codes.
    """

    def __init__(self, columns: Mapping[str, Any], names: "_TableNames",
                 name_columns: Iterable[str]) -> None:
        for title, column in columns.items():
            array = numpy.asarray(column)
            # A buffer says `unsigned long long`, which NumPy tells apart from its own uint64.
            self[title] = array.view(array.dtype.str)
        self.name_columns = tuple(name_columns)
        self._names: "_TableNames | None" = names

    def __getstate__(self) -> dict[str, Any]:
        return {"name_columns": self.name_columns, "names": self.names, "_names": None}

    def name(self, code: int) -> Name:
        """One of `names`, without the cost of making them all."""
        return self._names.get(code) if self._names else cast(Name, self.names[code])

    @cached_property
    def names(self) -> NDArray[numpy.object_]:
        """Every name of the profile, by code."""
        assert self._names
        return numpy.array(self._names.all(), dtype=object)

    def to_pandas(self) -> "pandas.DataFrame":
        """A data frame on the same memory, whose name columns are categorical."""
        import pandas

        # An index of strings could hold neither GUIDs nor names that are not UTF-8.
        names = pandas.CategoricalDtype(pandas.Index(self.names, dtype=object))
        named = {title: pandas.Categorical.from_codes(self[title], dtype=names)
                 for title in self.name_columns}
        return pandas.DataFrame({**self, **named}, copy=False)
