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

TEST_CASE("a fresh profile gives no warning", "[usage]") {
  Shop shop(Release::Old, Mode::Line);
  const std::string elsewhere = "weigh:9000:1\n 1: 9000\n";
  // llvm-profgen writes such a record, with a total of 0, for a call that was sampled once.
  CHECK(messages(shop, "main:0:0\n 1: 1\n").empty());
  CHECK(messages(shop, "main:2:0\n 40: 2\n" + elsewhere).empty());
  shop.dir.write("till.c", "static int weigh(int n) { return n; }\n"
                           "int cold(int n) { return weigh(n); }\n");
  CHECK(messages(shop, elsewhere).empty());
}

TEST_CASE("an inlinee is not used if its call is not found", "[usage]") {
  Shop shop(Release::Old, Mode::Line);
  shop.dir.write("till.c", "int inner(int n) { return n + 1; }\n"
                           "int outer(int n) { return inner(n); }\n");
  CHECK(contains(
      messages(shop, "outer:30:1\n 0: 10\n 40: inner:20\n  0: 20\n", {"-Rpass-analysis=sprof"}),
      "uses 10 of the 30 samples"));
}

} // namespace sprof::test
