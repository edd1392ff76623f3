// The matching cases in tests/data/cases, from their IR.
#include "../matcher/matching.h"
#include "sprof/ir.h"

using namespace sprof;
using namespace sprof::test;

namespace {

Reader open_case(const std::string &file) {
  return require_ok(Reader::open(source_path("tests/data/cases/" + file)));
}

Program program_in(const std::string &file, const Reader &profile) {
  return require_ok(ir::read_program({{source_path("tests/data/cases/" + file)}}, profile.traits()))
      .program;
}

} // namespace

TEST_CASE("each matching case comes out right, whole and on demand", "[matcher]") {
  auto [name, old, ir, right] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"plain-lines-shifted", "old.prof", "new.ll", "right.prof"},
      {"fresh-repeated-callee", "old.prof", "new.ll", "right.prof"},
      {"stray-zero-target", "old.prof", "new.ll", "right.prof"},
      {"hashed-anchors", "old.prof", "new.ll", "right.prof"},
      {"hashed-anchors", "old-md5.extbin", "new.ll", "right.prof"},
      {"signature-no-caller", "old.prof", "new.ll", "right.prof"},
      {"signature-no-caller", "old.extbin", "new.ll", "right.prof"},
      {"nested-rename-on-demand", "old.prof", "new.ll", "right.prof"},
      {"nested-rename-on-demand", "old.extbin", "new.ll", "right.prof"},
      {"same-basename-wrong-body", "old.prof", "new.ll", "right.prof"},
      {"dotted-helper", "old.prof", "new.ll", "old.prof"},
      {"rust-hash-changed", "old.prof", "new.ll", "right.prof"},
      {"rust-hash-changed", "old-v0.prof", "new-v0.ll", "right-v0.prof"},
      {"rust-hash-changed", "old.prof", "new-v0.ll", "right-v0.prof"},
  }));
  CAPTURE(name, old, ir);
  Reader reader = open_case(name + "/" + old);
  Program program = program_in(name + "/" + ir, reader);
  auto text = [&](const Source &source) {
    return reader.traits().md5_names ? to_text(hashed(source)) : to_text(source);
  };
  std::string expected = text(open_case(name + "/" + right));

  Match found = require_ok(match_module(reader, program));
  CHECK(text(require_ok(apply_match(require_ok(reader.extract(found.records)), found))) ==
        expected);
  Profile repaired = repair(reader, program);
  CHECK(text(repaired) == expected);
  CHECK(text(repair(repaired, program)) == expected);
}

TEST_CASE("a renamed function's record is found only if candidates may be loaded", "[matcher]") {
  Reader reader = open_case("nested-rename-on-demand/old.extbin");
  Program module = program_in("nested-rename-on-demand/new.ll", reader);
  CHECK(require_ok(match_module(reader, module, {.load_candidates = false})).renames.empty());

  Match found = require_ok(match_module(reader, module));
  CHECK(renames_of(found) == Renames{"_Z4brewi _Z4brewl", "_Z5grindi _Z5grindl"});
  Lookup lookup(reader);
  found.add_renames_to(lookup);
  Function brew = require_some(require_ok(lookup.function("_Z4brewl")));
  CHECK(brew.total() == 2000);
  CHECK(require_some(require_ok(lookup.inlinee(brew.root(), {2}, "_Z5grindl"))).total() == 1000);
}
