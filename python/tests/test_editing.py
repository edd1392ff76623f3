# mypy: ignore-errors
import gzip
import os
from pathlib import Path

import pytest
import sprof
from support import DATA, SMALL, each_kind, merged_by_tool, text, tool

LAYOUT = "--convert-sample-profile-layout"
EDITS = {
    "--function=a --no-function=^m": lambda p: p.filter(keep="a", drop=["^m"]),
    "--keep-hottest=90": lambda p: p.keep_hottest(0.9),
    "--max-functions=2 --keep-summary": lambda p: p.keep_hottest_functions(2).with_summary_of(p),
    "--max-targets=1": lambda p: p.cap_targets(1),
    "--drop-indirect-targets": lambda p: p.drop_indirect_targets(),
    "--max-inline-depth=1 --max-inlinees=1": lambda p: p.cap_inlining(max_depth=1, max_inlinees=1),
    "--drop-folded=2": lambda p: p.drop_folded_copies(2),
    f"{LAYOUT}=flat": lambda p: p.flatten(),
    f"{LAYOUT}=nest --generate-merged-base-profiles": lambda p: p.nest(merged_base_profiles=True),
    "--sample-trim-cold-context --sample-merge-cold-context --profile-summary-cold-count=50":
        lambda p: p.reduce_cold_contexts(50, frames=1, trim=True),
    "--gen-partial-profile": lambda p: p.with_partial(),
}


@each_kind
def test_each_edit_gives_the_bytes_of_the_tool(path):
    for flags, edit in EDITS.items():
        assert edit(sprof.open(path)).to_bytes() == merged_by_tool(path, *flags.split()), flags


def test_a_size_limit_counts_the_options_and_keeps_a_chosen_summary():
    path = DATA / "recorded/lua-5.4.prof"
    profile = sprof.open(path)
    small = profile.with_summary_of(profile).limit_size(8000, compression="zlib")
    assert small.to_bytes(compression="zlib") == merged_by_tool(
        path, "--keep-summary", "--output-size-limit=8000", "--compress=zlib")


def test_any_number_of_edits_may_follow_each_other():
    profile = sprof.open(SMALL)
    for _ in range(50_000):
        profile = profile.with_partial(False)
    assert text(profile) == SMALL


def test_a_name_that_is_absent_gives_a_warning():
    profile = sprof.open(SMALL)
    with pytest.warns(sprof.ProfileWarning, match="'mian'"):
        assert list(profile.keep(["mian", "parse"])) == ["parse"]
    assert profile.remove(["inner", "mian"], missing_ok=True)["main"].total == 300
    assert list(profile.keep("main")) == list(profile.keep(profile.remove("parse"))) == ["main"]


def test_a_builder_takes_samples_in_any_order():
    builder = sprof.Builder()
    builder.add_function("parse", total=90, head=160).add_line(1, 90)
    main = builder.add_function("main", total=700, head=1)
    inner = main.add_inlinee(4, "inner", total=400)
    inner.add_inlinee(2, "leaf", total=100).add_line(7, 100)
    main.add_call(2, "print", 50, discriminator=3)
    main.add_call(2, "parse", 150, discriminator=3)
    main.add_line(2, 200, discriminator=3)
    inner.add_call(1, "parse", 10)
    inner.add_line(1, 300)
    main.add_line(1, 40)
    builder.add_function("main", total=0).add_line(1, 60)
    assert text(builder.finish()) == SMALL
    for late in [builder.finish, lambda: inner.add_line(1, 1)]:
        with pytest.raises(ValueError, match="finished"):
            late()


def test_only_a_builder_of_contexts_takes_callers():
    contexts = sprof.Builder(context_sensitive=True)
    contexts.add_function("g", total=1, callers=[("f", 3, 0)])
    in_context = contexts.finish()["f:3 @ g"]

    builder = sprof.Builder()
    with pytest.raises(ValueError, match="context-sensitive"):
        builder.add_function("g", total=1, callers=[("f", 3, 0)])
    with pytest.raises(ValueError, match="context-sensitive"):
        builder.copy_function(in_context)
    assert len(builder.finish()) == 0


def test_a_builder_nests_no_deeper_than_a_reader_allows():
    builder = sprof.Builder(like=sprof.open(b"", limits={"max_inline_depth": 2}))
    node = builder.add_function("f", total=1).add_inlinee(1, "g", total=1)
    node = node.add_inlinee(1, "h", total=1)
    with pytest.raises(sprof.Error, match="max_inline_depth"):
        node.add_inlinee(1, "i", total=1)
    assert sprof.open(builder.finish().to_bytes()).tally().inlinees == 2


@pytest.mark.parametrize("options", [{"format": "text"}, {"gcov_version": 2}])
def test_a_format_without_a_summary_says_that_the_thresholds_are_lost(options):
    whole = sprof.open(SMALL)
    part = whole.keep("parse").with_summary_of(whole)
    with pytest.warns(sprof.ProfileWarning, match="no summary"):
        part.to_bytes(**options)
    with pytest.raises(sprof.Error, match="no summary"):
        part.write("part.prof", lossless=True, **options)
    assert os.listdir() == []


def test_a_builder_makes_contexts_probes_and_vtables():
    builder = sprof.Builder(probe_based=True, context_sensitive=True)
    for checksum in [7, 9]:
        builder.add_function("f", total=checksum, checksum=checksum, attributes=2,
                             callers=[("main", 3, 0)]).add_vtable(1, "_ZTV1A", 4)
    profile = sprof.open(builder.finish().to_bytes())
    function = profile["main:3 @ f"]
    assert (function.checksum, function.attributes) == (9, 2)
    assert function.vtables == [(1, 0, "_ZTV1A", 4)] and profile.hidden_versions() == (1, 7)


@each_kind
def test_a_copied_function_keeps_its_versions_and_descriptions(path):
    profile = sprof.open(path)
    builder = sprof.Builder(like=profile)
    for function in profile.values():
        builder.copy_function(function)
    assert builder.finish().to_bytes() == profile.to_bytes()


def test_probes_are_not_copied_into_a_line_profile():
    with pytest.raises(sprof.Error, match="probe-based"):
        sprof.Builder().copy_function(sprof.open(DATA / "releases/versions.txt")["brew"])


def test_versions_and_descriptions_are_dropped_on_request():
    described = sprof.open(DATA / "described/0.2/line.prof")
    assert described.described_functions() > 0
    assert described.without_descriptions().described_functions() == 0
    versions = sprof.open(DATA / "releases/versions.txt")
    assert versions.heaviest_versions().hidden_versions() == (0, 0)


def test_a_loss_is_a_warning_or_an_error_that_leaves_the_old_file():
    profile = sprof.open(DATA / "releases/versions.txt")
    Path("old.prof").write_bytes(SMALL)
    with pytest.raises(sprof.Error, match="heaviest version"):
        profile.write("old.prof", index=False, lossless=True)
    # The tests turn warnings into errors.
    with pytest.raises(sprof.ProfileWarning, match="heaviest version"):
        profile.write("old.prof", index=False)
    with pytest.raises(ValueError, match="extbinary"):
        profile.write("old.prof", format="xml")
    assert os.listdir() == ["old.prof"] and Path("old.prof").read_bytes() == SMALL


def test_a_profile_may_replace_the_file_that_it_reads():
    sprof.open(SMALL).write("a.prof")
    profile = sprof.open("a.prof")
    profile.keep("parse").write("a.prof")
    assert list(sprof.open("a.prof")) == ["parse"] and text(profile) == SMALL


def test_other_formats_are_those_of_the_tools():
    path = DATA / "recorded/lua-5.4.prof"
    profile = sprof.open(path)
    with pytest.warns(sprof.ProfileWarning, match="gcov cannot hold"):
        gcov = profile.to_bytes(gcov_version=3)
    assert gcov == merged_by_tool(path, "--gcov-version=3") and sprof.open(gcov).format == "gcov"
    assert gzip.decompress(profile.to_pprof()) == gzip.decompress(
        tool("sprof-dump", path, "--format=pprof"))
