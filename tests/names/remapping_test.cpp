#include "sprof/lookup.h"
#include "support/testing.h"

namespace sprof::test {
namespace {

constexpr const char *kRules = R"(name 3Hen 4Duck
name St St3__1
type i l
name Ss NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
type N4farm3EggE PN4farm3EggE
encoding 3lay 5hatch
)";

using Pair = std::pair<std::string, std::string>;

/// Whether a profile that has only the first name serves the second.
bool is_found(const std::string &rules, const Pair &names) {
  std::string bytes = to_bytes(parse(names.first + ":1:1\n"));
  Reader reader = require_ok(Reader::borrow(bytes_of(bytes)));
  Lookup lookup(reader);
  require_ok(lookup.read_remapping_file(rules));
  return require_ok(lookup.function(names.second)).has_value();
}

} // namespace

TEST_CASE("a remapping file makes the same symbols equal as it does in LLVM", "[remapping]") {
  auto [names, equal] = GENERATE(table<Pair, bool>({
      {{"_ZN3Hen3layEv", "_ZN4Duck3layEv"}, true},
      {{"_ZN3HenC2ERKS_", "_ZN4DuckC2ERKS_"}, true},
      {{"_ZN3HenC2Ev", "_ZN4DuckD2Ev"}, false},
      {{"_ZN3Hen3layEv", "_ZNK4Duck3layEv"}, false},
      {{"_Z1fI3HenEvT_i", "_Z1fI4DuckEvT_l"}, true},
      {{"_Z1fij", "_Z1fji"}, false},
      {{"_Z1fSt6vectorIiE", "_Z1fNSt3__16vectorIlEE"}, true},
      {{"_Z1fSs", "_Z1fNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"}, true},
      {{"_Z1fN4farm3EggES0_", "_Z1fPN4farm3EggES1_"}, true},
      {{"_Z1fILi1EEvv", "_Z1fILi2EEvv"}, false},
      {{"lay", "hatch"}, true},
      {{"lay", "brood"}, false},
      {{"_Z1fi.cold", "_Z1fl.cold"}, true},
      {{"_Z1fi.cold", "_Z1fl"}, false},
  }));
  CAPTURE(names.first, names.second);
  TempDir dir;
  std::string rules = dir.write("rules", kRules);
  CHECK(is_found(rules, names) == equal);
  CHECK(is_found(rules, {names.second, names.first}) == equal);
  std::string llvm_pairs = run_ok({llvm_tool("llvm-cxxmap"), "-r", rules,
                                   dir.write("old", names.first), dir.write("new", names.second)});
  CHECK(llvm_pairs.empty() != equal);
}

TEST_CASE("a line that would undo an earlier one is refused", "[remapping]") {
  Profile profile = parse("f:1:1\n");
  std::string bytes = to_bytes(profile);
  Reader reader = require_ok(Reader::borrow(bytes_of(bytes)));
  TempDir dir;
  Error error = require_error(
      Lookup(reader).read_remapping_file(dir.write("rules", "type Pi Pl\ntype i l\n")));
  CHECK(error.line == 2);
  CHECK(contains(error.what, "move this line up"));
}

} // namespace sprof::test
