# mypy: ignore-errors
from pathlib import Path

import pytest
import sprof
from support import DATA, SMALL, record_program, tool

CASE = DATA / "cases/nested-rename-on-demand"
LUA = [DATA / "recorded/lua-5.3.prof", DATA / "recorded/lua-5.4.prof"]


def test_a_match_with_code_is_that_of_the_tool():
    tool("sprof-match", CASE / "old.prof", CASE / "new.ll", "-o", "new.prof", "--renames", "r.txt")
    found = sprof.match(CASE / "old.prof", code=CASE / "new.ll", explain="brew")
    assert found.apply(CASE / "old.prof").to_bytes() == Path("new.prof").read_bytes()
    assert found.renames_text() == Path("r.txt").read_text()
    assert found.account.renamed == sum(rename.samples for rename in found.renames) > 0
    assert found.explanations["brew"]


def test_a_match_with_a_newer_profile_is_that_of_the_tool():
    tool("sprof-match", *LUA, "-o", "new.prof")
    found = sprof.match(*LUA)
    assert found.apply(LUA[0]).to_bytes() == Path("new.prof").read_bytes()
    assert sum(loss.samples for loss in found.losses) == found.account.unplaced > 0


def test_reviewed_renames_are_settled_and_checked():
    newer = SMALL.replace(b"parse", b"scan")
    (rename,) = sprof.match(SMALL, newer, reviewed={"parse": "scan"}).renames
    assert rename[:2] == ("parse", "scan") and "reviewed" in rename.evidence
    with pytest.warns(sprof.ProfileWarning, match="'sacn'"):
        sprof.match(SMALL, newer, reviewed={"parse": "sacn"})


def test_the_profile_of_another_program_is_not_repaired():
    found = sprof.match(LUA[0], DATA / "recorded/fmt-11.prof")
    with pytest.raises(sprof.Error, match="whole=False"):
        found.apply(LUA[0])


def test_damaged_code_is_an_error():
    with pytest.raises(sprof.Error, match="flipped-bit.bc"):
        sprof.match(SMALL, code=DATA.parent / "match_tool/flipped-bit.bc")


def test_a_generated_profile_is_that_of_the_tool():
    Path("perf.txt").write_bytes(record_program() * 50)
    tool("sprof-gen", "--binary", "app", "perf.txt", "--symbol-list", "-o", "app.prof")
    generated = sprof.generate("app", "perf.txt", symbol_list=True)
    assert generated.profile.to_bytes(format=generated.format) == Path("app.prof").read_bytes()
    assert generated.samples_in_binary == 100
    assert sprof.match(generated.profile, code="app").account.stale_percent == 0


def test_bisection_finds_two_functions_that_fail_together():
    pair = {"llex", "luaH_get"}
    found = sprof.bisect(b"", LUA[1], lambda path: not pair <= sprof.open(path).keys())
    assert [(set(cause.culprits), cause.is_exact) for cause in found.causes] == [(pair, True)]
    assert sprof.open(LUA[1]).keys() - found.repaired.keys() == pair
    assert sprof.open(found.repaired.to_bytes()).summary() == sprof.open(LUA[1]).summary()


def test_bisection_resumes_after_the_test_raises():
    calls = []

    def passes(path):
        calls.append(path)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return "llex" not in sprof.open(path)

    with pytest.raises(KeyboardInterrupt):
        sprof.bisect(b"", LUA[1], passes, state="state")
    assert sprof.bisect(b"", LUA[1], passes, state="state").runs == len(calls) - 1


def test_an_exit_status_is_not_taken_for_an_outcome():
    with pytest.raises(TypeError, match="True, False or None"):
        sprof.bisect(b"", SMALL, lambda path: 0)
