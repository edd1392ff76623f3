# mypy: ignore-errors
import pickle

import numpy
import pandas
import sprof
from support import DATA, SMALL, each_kind


def rows(table, *columns):
    return sorted(zip(*((table.names[table[column]] if column in table.name_columns
                         else table[column]).tolist() for column in columns)), key=str)


@each_kind
def test_columns_have_what_the_functions_have(path):
    profile = sprof.open(path, threads=2)
    functions = list(profile.values())
    nodes = [node for function in functions for node in function.walk()]

    def expect(table, columns, expected):
        assert rows(table, *columns.split()) == sorted(expected, key=str)

    expect(profile.functions(), "function head total checksum nodes callers",
           [(f.name, f.head, f.total, f.checksum, len(f.walk()), len(f.callers))
            for f in functions])
    expect(profile.nodes(), "function line discriminator total checksum attributes",
           [(n.name, *n.site, n.total, n.checksum, n.attributes) for n in nodes])
    expect(profile.lines(), "node function line discriminator count",
           [(row, n.name, *line) for row, n in enumerate(nodes) for line in n.lines])
    expect(profile.calls(), "node caller line discriminator callee count",
           [(row, n.name, *call) for row, n in enumerate(nodes) for call in n.calls])
    expect(profile.frames(), "record caller line discriminator",
           [(row, *frame) for row, f in enumerate(functions) for frame in f.callers])


def test_nodes_say_how_they_nest():
    assert rows(sprof.open(SMALL).nodes(), "function", "record", "parent", "depth", "samples") == [
        ("inner", 0, 0, 1, 300), ("leaf", 0, 1, 2, 100), ("main", 0, -1, 0, 300),
        ("parse", 1, -1, 0, 90)]


def test_hidden_versions_have_rows_on_request():
    profile = sprof.open(DATA / "releases/0.2/versions.indexed.prof")
    assert rows(profile.functions(), "checksum", "samples") == [(3, 100), (7, 250)]
    assert rows(profile.functions(all_versions=True), "checksum", "samples") == [
        (3, 100), (7, 300), (9, 40)]
    assert profile.hidden_versions() == (1, 90)


def test_pandas_takes_a_table_directly_or_with_names():
    lines = sprof.open(SMALL).lines()
    assert pandas.DataFrame(lines)["count"].sum() == 790
    frame = lines.to_pandas()
    assert numpy.shares_memory(frame["count"].to_numpy(), lines["count"])
    assert frame.groupby("function", observed=True)["count"].sum().to_dict() == {
        "main": 300, "inner": 300, "leaf": 100, "parse": 90}


def test_the_largest_counts_and_guids_are_exact():
    builder = sprof.Builder()
    builder.add_function(2**64 - 2, total=1).add_line(1, 2**64 - 1)
    frame = builder.finish().lines().to_pandas()
    assert frame["function"].tolist() == [2**64 - 2] and frame["count"].tolist() == [2**64 - 1]


def test_a_name_that_a_file_has_twice_gets_one_code():
    contents = sprof.open(b"a:2:0\n 1: 2 f1:1\nb:1:0\n 1: 1 f2:1\n").to_bytes(index=False)
    calls = sprof.open(contents.replace(b"f2", b"f1")).calls()
    assert calls.names.tolist() == ["a", "b", "f1"]
    assert calls.to_pandas()["callee"].tolist() == [calls.name(2)] * 2


def test_a_guid_from_numpy_is_a_key():
    profile = sprof.open(sprof.open(SMALL).to_bytes(md5_names=True))
    assert all(guid in profile for guid in numpy.array(list(profile), dtype=numpy.uint64))


def test_a_table_can_be_sent_to_another_process():
    table = pickle.loads(pickle.dumps(sprof.open(SMALL).functions()))
    assert table.to_pandas()["function"].tolist() == [table.name(table["function"][0]), "parse"]


def test_an_empty_table_has_its_columns():
    assert sprof.open(b"").calls().to_pandas().shape == (0, 6)
