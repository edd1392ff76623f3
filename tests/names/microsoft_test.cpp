// Symbols of MSVC and clang-cl.
#include "matcher/matching.h"
#include "sprof/search.h"

using namespace sprof;
using namespace sprof::test;

TEST_CASE("an MSVC symbol reads like an Itanium one", "[names]") {
  CHECK(demangle("?price@shop@@YAHH@Z") == "shop::price(int)");
  CHECK(demangle("??1Hen@farm@@UEAA@XZ") == "farm::Hen::~Hen(void)");
  CHECK(demangle("?price@shop@@YAHH@Z.llvm.7") == "shop::price(int) (.llvm.7)");
  CHECK(demangle("?") == "?");
}

TEST_CASE("an MSVC symbol whose text would be huge stays as it is", "[names]") {
  // Each level is a template whose two arguments are the level below.
  std::string type = "H";
  for (int level = 0; level < 40; level++)
    type = "V?$pair@" + std::move(type) + "V1@@@";
  std::string symbol = "?f@@YAX" + type + "@Z";
  CHECK(demangle(symbol) == symbol);
  CHECK(demangle("?f@@YAXV?$pair@V?$one@H@@V1@@@@Z") ==
        "f(class pair<class one<int>, class one<int>>)");
}

TEST_CASE("an MSVC symbol is found by its source name", "[names]") {
  NameTable names;
  NameId price = names.intern("?price@shop@@YAHH@Z");
  NameId size = names.intern("?size@?$Box@H@shop@@QEBA_KXZ");
  CHECK(search_names(names, "shop::price") == std::vector{price});
  CHECK(search_names(names, "shop::Box::size") == std::vector{size});
}

TEST_CASE("MSVC symbols follow a new parameter and a renamed namespace", "[names]") {
  auto profile = [](const std::string &price, const std::string &scope) {
    std::string text = price + ":90:9\n 1: 9 tax:9\n 2: 9 fee:9\n 4: 9\n";
    for (const char *name : {"?add@", "?take@", "?weigh@"})
      text += name + scope + "@@YAHH@Z:9:9\n 1: 9 " + (name + 1) + ":9\n";
    return text;
  };
  std::string renamed = profile("?price@shop@@YAHH_N@Z", "v2");
  check_repair(profile("?price@shop@@YAHH@Z", "v1"), renamed, renamed);
}
