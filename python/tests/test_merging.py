# mypy: ignore-errors
import os
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
import sprof
from support import DATA, SMALL, each_kind, merged_by_tool, random_recording, text


@each_kind
def test_a_weighted_merge_has_the_bytes_of_the_tool(path):
    expected = merged_by_tool(f"--weighted-input=0.9,{path}", f"--weighted-input=2/3,{path}", path)
    assert sprof.merge([(0.9, path), (Fraction(2, 3), path.read_bytes()),
                        sprof.open(path)]).to_bytes() == expected


def test_folders_lists_and_equal_weights_are_those_of_the_tool():
    Path("new/deep").mkdir(parents=True)
    for seed, name in enumerate(["a", "deep/b", ".hidden"]):
        Path("new", name).write_bytes(random_recording(seed))
    Path("list").write_bytes(b"# Today\r\n2/3,new/a\r\n\r\nnew/deep \r\n")
    assert sprof.merge("new").to_bytes() == merged_by_tool("new")
    assert sprof.merge(sprof.read_input_list("list"), equal_weights=True).to_bytes() == \
        merged_by_tool("-f", "list", "--equal-weights")


def test_equal_weights_keep_the_samples_of_a_pipe():
    inputs = [b"short:5:1\n 1: 5\n", SMALL]
    read_end, write_end = os.pipe()
    os.write(write_end, inputs[0])
    os.close(write_end)
    merged = sprof.merge([f"/dev/fd/{read_end}", inputs[1]], equal_weights=True)
    os.close(read_end)
    assert text(merged) == text(sprof.merge(inputs, equal_weights=True))


def test_weights_in_a_dict_are_refused():
    with pytest.raises(TypeError, match="not as a dict"):
        sprof.merge({SMALL: 3})


@pytest.mark.parametrize("weight", [0, -1, "heavy", float("nan"), 2**64, 1e-30])
def test_a_bad_weight_is_refused(weight):
    with pytest.raises(ValueError):
        sprof.merge([(weight, SMALL)])


def test_a_merge_of_nothing_is_refused(tmp_path):
    for inputs in [[], tmp_path]:
        with pytest.raises(ValueError, match="no input"):
            sprof.merge(inputs)


def test_threads_add_at_once():
    recordings = [random_recording(seed) for seed in range(100)]
    merger = sprof.Merger()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(merger.add, recordings))
    assert merger.finish().to_bytes() == sprof.merge(recordings).to_bytes()
    with pytest.raises(ValueError, match="finished"):
        merger.add(SMALL)


def test_another_kind_is_refused_by_name_and_the_merge_goes_on():
    merger = sprof.Merger()
    merger.add(SMALL)
    with pytest.raises(sprof.Error, match="versions.txt: a probe-based"):
        merger.add(DATA / "releases/versions.txt")
    assert text(merger.finish()) == SMALL


def test_no_sum_is_given_that_has_part_of_a_damaged_input():
    contents = sprof.open(SMALL).to_bytes()
    # The record of parse: its head, name, total, number of lines and first line.
    start = contents.index(b"\xa0\x01\x03\x5a\x01\x01")
    merger = sprof.Merger()
    with pytest.raises(sprof.Error, match="expected"):
        merger.add(contents[:start + 2] + b"\x7f" + contents[start + 3:])
    with pytest.raises(sprof.Error, match="part of a damaged input"):
        merger.finish()


def test_saturation_gives_a_warning():
    with pytest.warns(sprof.ProfileWarning, match="2\\^64-1"):
        sprof.merge([(2**63, SMALL)])


def test_a_comparison_puts_the_largest_change_first():
    found = sprof.compare(b"a:3:0\n 1: 3\nb:1:0\n 1: 1\n", b"a:2:0\n 1: 2\nc:2:0\n 1: 2\n")
    assert found.functions == (1, 1, 1, 1 / 3)
    assert found.changes[0][:6] == ("c", False, True, 0, 2, 0.5)
    assert sprof.compare(SMALL, SMALL).similarity == 1
