# mypy: ignore-errors
import collections.abc
import gc
import gzip
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sprof
from support import DATA, SMALL, each_kind, merged_by_tool, text


def test_a_profile_is_a_read_only_mapping():
    profile = sprof.open(SMALL)
    assert isinstance(profile, collections.abc.Mapping)
    assert sorted(profile) == sorted(profile.keys()) == ["main", "parse"]
    assert {key: function.total for key, function in profile.items()} == {"main": 700, "parse": 90}
    assert sum(function.head for function in profile.values()) == 161
    assert profile.get("inner", 5) == 5
    for absent in ["inner", 3, -1, 2**64, 1.5, None, ("main",)]:
        assert absent not in profile
        with pytest.raises(KeyError) as raised:
            profile[absent]
        assert raised.value.args == (absent,)
    with pytest.raises(TypeError):
        profile["main"] = profile["parse"]


def test_a_function_shows_all_its_samples():
    main = sprof.open(SMALL)["main"]
    assert main.lines == [(1, 0, 100), (2, 3, 200)]
    assert sorted(main.calls) == [(2, 3, "parse", 150), (2, 3, "print", 50)]
    assert [(node.name, node.site, node.total) for node in main.walk()] == [
        ("main", (0, 0), 700), ("inner", (4, 0), 400), ("leaf", (2, 0), 100)]
    assert [node.name for node in main.inlinees] == ["inner"]


def test_only_the_functions_asked_for_are_decoded():
    sprof.open(DATA / "recorded/lua-5.4.prof").write("lua.prof")
    profile = sprof.open("lua.prof")
    assert len(list(profile)) == len(profile) > 100 and "luaV_execute" in profile
    assert profile.records_decoded == 0
    assert profile["luaV_execute"].total > 0
    assert profile.records_decoded == 1


@each_kind
def test_each_key_leads_to_its_function_in_a_file_a_view_and_a_sum(path):
    reader = sprof.open(path)
    for profile in [reader, reader.cap_targets(1000), sprof.merge(reader)]:
        assert len(set(profile)) == len(profile) == len(reader)
        assert all(profile[key].key == key and profile[key].total == reader[key].total
                   for key in profile)


@each_kind
def test_a_rewrite_has_the_bytes_of_the_tool(path):
    assert sprof.open(path.read_bytes()).to_bytes() == merged_by_tool(path)
    assert sprof.open(path, threads=2).to_bytes(compression="zstd", md5_names=True) == \
        merged_by_tool(path, "--compress=zstd", "--use-md5")


def test_a_context_is_a_key():
    profile = sprof.open(b"[main:3.1 @ parse]:5:1\n 1: 5\n[main]:1:1\n 1: 1\n")
    assert profile.traits.context_sensitive
    assert sorted(profile) == ["main", "main:3.1 @ parse"]
    assert profile["main:3.1 @ parse"].callers == [("main", 3, 1)]


def test_an_md5_name_is_a_number_and_is_found_by_its_text():
    profile = sprof.open(sprof.open(SMALL).to_bytes(md5_names=True))
    assert set(profile) == {sprof.guid("main"), sprof.guid("parse")}
    for kind in [profile, profile.flatten()]:
        assert kind["main"].name == kind[sprof.guid("main")].name == sprof.guid("main")
    named = profile.with_names(["main", "parse", "print", "inner", "leaf"])
    assert named["main"].inlinees[0].name == "inner"


def test_names_that_are_not_utf8_round_trip():
    odd = b"caf\xe9:5:1\n 1: 5 \xff\xfe:2\n"
    profile = sprof.open(odd)
    (name,) = profile
    assert name == "caf\udce9" and profile[name].calls[0].name == "\udcff\udcfe"
    renamed = profile.keep([name]).rename({name: "x"}).rename({"x": name})
    assert renamed.to_bytes() == profile.to_bytes()
    assert profile.calls().to_pandas()["callee"].tolist() == ["\udcff\udcfe"]
    profile.write(name)
    assert os.listdir(b".") == [b"caf\xe9"] and list(sprof.open(name)) == [name]


def test_names_are_found_as_people_spell_them():
    profile = sprof.open(b"_ZN2ns1fEi:5:1\n 1: 5\n")
    assert profile.search("ns::f") == ["_ZN2ns1fEi"]
    assert sprof.demangle("_ZN2ns1fEi") == "ns::f(int)"


@pytest.mark.parametrize("saved", [
    gzip.compress(SMALL), b"\xef\xbb\xbf" + SMALL.replace(b"\n", b" \r\n"), memoryview(SMALL)],
    ids=["gzip", "windows", "memoryview"])
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert text(sprof.open(saved)) == SMALL


@pytest.mark.parametrize("as_file", [False, True])
def test_nothing_outlives_its_data(as_file):
    def profile():
        contents = bytearray(sprof.open(SMALL).to_bytes())
        Path("small.prof").write_bytes(contents)
        opened = sprof.open("small.prof" if as_file else contents)
        os.remove("small.prof")
        contents[:] = bytes(len(contents))
        return opened

    leaf = profile()["main"].inlinees[0].inlinees[0]
    edited = profile().cap_targets(1).flatten().filter(keep="^main$")["main"]
    view = profile().with_symbols([f"cold{i}" for i in range(2)]).with_partial(False)
    counts = profile().lines()["count"][1:]
    keys = iter(profile())
    table = profile().functions()
    gc.collect()
    overwriting = [bytearray(b"\xff" * size) for size in range(1, 3000)]
    assert (leaf.name, leaf.lines) == ("leaf", [(7, 0, 100)])
    assert sorted(call.name for call in edited.calls) == ["inner", "parse"]
    assert view.symbols() == ["cold0", "cold1"] and view["parse"].total == 90
    assert counts.tolist() == [200, 300, 100, 90]
    assert table.names[table["function"]].tolist() == ["main", "parse"]
    assert sorted(keys) == ["main", "parse"] and overwriting


def test_a_file_that_is_overwritten_in_place_raises_instead_of_crashing():
    sprof.open(DATA / "recorded/lua-5.4.prof").write("lua.prof")
    profile, copied = sprof.open("lua.prof"), sprof.open("lua.prof", copy=True)
    function, view = profile["luaV_execute"], profile.cap_targets(1)
    Path("lua.prof").write_bytes(b"")
    for use in [profile.to_bytes, view.lines, lambda: function.name, lambda: list(profile),
                lambda: sprof.merge(view), lambda: sprof.compare(copied, view)]:
        with pytest.raises(sprof.Error, match="lua.prof"):
            use()
    assert copied["luaV_execute"].total == function.total


def test_an_error_says_what_and_where_and_can_be_pickled():
    with pytest.raises(sprof.Error) as raised:
        sprof.open(b"main:1:1\n 1: x\n", name="a.prof")
    for error in [raised.value, pickle.loads(pickle.dumps(raised.value))]:
        assert (error.code, error.file, error.line, error.column) == ("malformed", "a.prof", 2, 5)
        assert str(error) == f"a.prof:2:5: {error.what}"

    with pytest.raises(sprof.Error) as raised:
        sprof.open(sprof.open(SMALL).to_bytes()[:100])
    assert raised.value.offset is not None and raised.value.line is None

    with pytest.raises(OSError) as raised:
        sprof.open("absent.prof")
    assert pickle.loads(pickle.dumps(raised.value)).file == "absent.prof"
    with pytest.raises(ValueError, match="null"):
        sprof.open("a\0b")


def test_limits_are_moved_by_name():
    with pytest.raises(sprof.Error, match="max_inline_depth"):
        sprof.open(SMALL, limits={"max_inline_depth": 1})
    with pytest.raises(ValueError, match="max_name_bytes"):
        sprof.open(SMALL, limits={"no_such_limit": 1})


def test_the_gil_is_released():
    # Opening a pipe waits for its writer, which is Python code.
    os.mkfifo("pipe")
    writer = threading.Thread(target=Path("pipe").write_bytes, args=[SMALL], daemon=True)
    writer.start()
    assert text(sprof.open("pipe")) == SMALL


def test_threads_share_a_profile():
    profile = sprof.open(DATA / "generated/context-sensitive.prof").cap_targets(2)
    with ThreadPoolExecutor(4) as pool:
        totals = set(pool.map(lambda _: sum(f.total for f in profile.values()), range(8)))
    assert totals == {profile.functions()["total"].sum()}
