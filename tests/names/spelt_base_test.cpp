// Reading a base name from a symbol without demangling it.
#include "names/base_identifiers.h"
#include "names/name_tree.h"
#include "support/testing.h"

namespace sprof::test {
namespace {

std::string parsed_base(std::string_view symbol) {
  std::string base = base_name_of(split_symbol(symbol).demangled);
  return base.substr(base.starts_with('~') ? 1 : 0);
}

} // namespace

TEST_CASE("a spelt base name is the one that parsing finds", "[names]") {
  std::string_view symbol =
      GENERATE("_Z4feedi", "_ZL4feedv.__uniq.7", "_ZN4farm3HenIiE4feedE4Corn", "_ZN4feedC2Ev",
               "_ZN4feedD1Ev", "_ZN4farm4feedB5cxx11IiEEvT_", "_ZN4farm4feed17h0123456789abcdefE");
  CAPTURE(symbol);
  CHECK(spelt_base_name(symbol) == "feed");
  CHECK(parsed_base(symbol) == "feed");
}

TEST_CASE("a base name that only parsing can tell is not spelt", "[names]") {
  std::string_view symbol =
      GENERATE("feed", "_ZN3HenclEv", "_ZN3HencviEv", "_ZZ4mainENK3$_0clEv", "_Z4feedIiEPFivEv",
               "_Z4feedIiEvT_Q4BirdIS0_E", "_Z4feedN4impl3HenE", "?feed@@YAXXZ");
  CAPTURE(symbol);
  CHECK(spelt_base_name(symbol) == std::nullopt);
}

TEST_CASE("parsing finds a base name that does not end the demangled text", "[names]") {
  CHECK(parsed_base("_Z4feedIiEPFivEv") == "feed");
  CHECK(parsed_base("_Z4feedIiEvT_Q4BirdIS0_E") == "feed");
}

TEST_CASE("the spelt base names of real profiles are those that parsing finds", "[names]") {
  constexpr uint32_t kEvery = 16;
  for (const std::filesystem::path &path : corpus_files("android")) {
    Reader reader = require_ok(Reader::open(path));
    require_ok(reader.prepare(1));
    for (uint32_t id = 0; id < reader.names().size(); id += kEvery) {
      std::string_view symbol = reader.names()[NameId{id}].text();
      std::optional<std::string_view> base = spelt_base_name(symbol);
      if (base && *base != parsed_base(symbol) && split_symbol(symbol).mangling != Mangling::Plain)
        FAIL_CHECK(symbol);
    }
  }
}

} // namespace sprof::test
