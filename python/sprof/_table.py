"""The columns that the library fills, as NumPy arrays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

from ._values import Name

if TYPE_CHECKING:
    import pandas


class Table(dict[str, NDArray[Any]]):
    """Arrays of one length, by column. They stay valid when the profile is gone.

    Each of `name_columns` holds positions in `names`, so table.names[table["function"]] spells one
    out. All tables of a profile have the same `names`.
    """

    def __init__(self, columns: Mapping[str, Any], names: Sequence[Name],
                 name_columns: Iterable[str]) -> None:
        for title, column in columns.items():
            array = numpy.asarray(column)
            # A buffer says `unsigned long long`, which NumPy tells apart from its own uint64.
            self[title] = array.view(array.dtype.str)
        self.names: NDArray[numpy.object_] = numpy.array(names, dtype=object)
        self.name_columns = tuple(name_columns)

    def to_pandas(self) -> "pandas.DataFrame":
        """A data frame on the same memory, whose name columns are categorical."""
        import pandas

        # An index of strings could hold neither GUIDs nor names that are not UTF-8.
        names = pandas.CategoricalDtype(pandas.Index(self.names, dtype=object))
        named = {title: pandas.Categorical.from_codes(self[title], dtype=names)
                 for title in self.name_columns}
        return pandas.DataFrame({**self, **named}, copy=False)
