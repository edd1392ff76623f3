# mypy: ignore-errors
"""Python's own ways to make and copy objects give errors, and do not crash."""

import copy
import inspect
import pickle

import pytest
import sprof
from support import SMALL

CLASSES = [member for member in vars(sprof._core).values()
           if isinstance(member, type(sprof.Profile))]


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickling_is_refused_in_every_protocol(protocol):
    reader = sprof.open(SMALL)
    builder = sprof.Builder()
    for item in [reader, reader.keep("main"), reader["main"], sprof.match(reader, reader), builder,
                 builder.add_function("f", total=1), sprof.Merger()]:
        with pytest.raises(TypeError, match=f"cannot pickle '{type(item).__name__}'"):
            pickle.dumps(item, protocol)
        with pytest.raises(TypeError, match="cannot pickle"):
            copy.copy(item)
    table = pickle.loads(pickle.dumps(reader.functions(), protocol))
    assert table.name(table["function"][0]) == "main"


@pytest.mark.parametrize("bound", CLASSES, ids=lambda bound: bound.__name__)
def test_an_object_that_only_new_made_cannot_be_used(bound):
    lazy_views = {"keys", "values", "items"}
    uses = [member.fget if isinstance(member, property) else member
            for name, member in inspect.getmembers(bound)
            if not name.startswith("_") and name not in lazy_views]
    for use in uses + [memoryview]:
        with pytest.raises(TypeError):
            use(bound.__new__(bound))


def test_an_object_that_only_new_made_is_no_argument_until_it_is_initialised():
    for use in [len, list, sprof.merge, sprof.Builder]:
        with pytest.raises(TypeError, match="not initialised"):
            use(sprof.Reader.__new__(sprof.Reader))
    builder = sprof.Builder.__new__(sprof.Builder)
    with pytest.raises(TypeError, match="not initialised"):
        builder.finish()
    builder.__init__()
    assert len(builder.finish()) == 0
