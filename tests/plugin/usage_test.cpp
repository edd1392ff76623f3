#include "plugin/compiling.h"

namespace sprof::test {
namespace {

/// What clang prints for till.c with this profile.
std::string messages(const Shop &shop, std::string_view text, const Words &flags = {}) {
  std::string profile = shop.dir.write("all.prof", to_bytes(parse(text)));
  Run compile = try_compile(shop, plugged(profile) + flags + Words{"-Werror"});
  CHECK(compile.status == 0);
  return compile.err;
}

} // namespace

TEST_CASE("the plugin reports how many samples a module used", "[usage]") {
  Shop shop(Release::Old, Mode::Line);
  constexpr std::string_view kProfile = "main:137:1\n"
                                        " 1: 100\n"
                                        " 40: 30\n"
                                        " 2: elsewhere:7\n"
                                        "  1: 7\n"
                                        "weigh:1000:1\n"
                                        " 1: 1000\n";
  CHECK(messages(shop, kProfile).empty());
  CHECK(contains(messages(shop, kProfile, {"-Rpass-analysis=sprof"}),
                 "uses 100 of the 137 samples of its functions; the whole profile has 1137"));
}

TEST_CASE("the plugin warns of a profile that fits nothing", "[usage]") {
  Shop shop(Release::Old, Mode::Line);
  CHECK(contains(messages(shop, "main:30:1\n 40: 30\n"), "its 30 samples for these functions"));
  CHECK(contains(messages(shop, "other:30:1\n 1: 30\n"), "it may be another program's"));
  // The module of main has no samples, but calls a function that has.
  CHECK(messages(shop, "weigh:30:1\n 1: 30\n").empty());
  shop.dir.write("till.c", "int cold(int n) { return n; }\n");
  CHECK(messages(shop, "other:30:1\n 1: 30\n").empty());
}

} // namespace sprof::test
