// Between two profiles, what was not sampled is no sign of a change.
#include "matching.h"

#include <random>

using namespace sprof;
using namespace sprof::test;

namespace {

Match match_profiles(const Source &older, const Source &newer) {
  return require_ok(match(older, require_ok(describe_profile(newer))));
}

Renames renames(const std::string &older, const std::string &newer) {
  return renames_of(match_profiles(parse(older), parse(newer)));
}

Reader recorded(const std::string &name) {
  return require_ok(Reader::open(source_path("bench/stale/" + name + ".prof")));
}

/// Each record goes to the first profile, to the second or, if they `overlap`, to both.
std::pair<Profile, Profile> divide(const Source &source, unsigned seed, bool overlap) {
  Profile all = require_ok(Profile::copy_of(source));
  std::pair<Profile, Profile> parts(source.traits(), source.traits());
  std::mt19937 random(seed);
  for (Function function : all.functions()) {
    auto choice = random() % (overlap ? 3 : 2);
    if (choice != 0)
      parts.first.add(function, all.names());
    if (choice != 1)
      parts.second.add(function, all.names());
  }
  return parts;
}

const std::string kBody = ":400:100\n 1: 100 mix:100\n 2: 100 heat:100\n 3: 100\n 4: 100\n";

std::string calling(const std::string &targets) { return "main:100:1\n 1: 100 " + targets + "\n"; }

} // namespace

TEST_CASE("parts of one recording are not renamed or moved to fit each other", "[matcher]") {
  std::string name =
      GENERATE("lua/fresh.line", "lua/fresh.probe", "json/fresh.line", "toml11/fresh.line",
               "toml11/fresh.probe", "pulldown-cmark/fresh.line");
  Reader whole = recorded(name);
  for (unsigned seed = 0; seed < 8; seed++) {
    CAPTURE(name, seed);
    auto [older, newer] = divide(whole, seed, /*overlap=*/seed % 2 == 0);
    Match found = match_profiles(older, newer);
    CHECK(found.renames.empty());
    CHECK(found.maps.empty());
  }
}

TEST_CASE("a profile that was fitted to a newer one fits it", "[matcher]") {
  std::string pair = GENERATE("lua", "json", "fmt", "jq", "ninja");
  std::string mode = GENERATE("line", "probe");
  CAPTURE(pair, mode);
  Reader old = recorded(pair + "/old." + mode);
  Program newer = require_ok(describe_profile(recorded(pair + "/fresh." + mode)));
  Profile once = repair(old, newer);
  CHECK((to_text(once) != to_text(old)));
  CHECK((to_text(repair(once, newer)) == to_text(once)));
}

TEST_CASE("the only callee of a call is renamed if it has the same body", "[matcher]") {
  std::string older = calling("bake:100") + "bake" + kBody;
  CHECK(renames(older, calling("roast:100") + "roast" + kBody) == Renames{"bake roast"});
  CHECK(
      renames(older, calling("roast:100") + "roast:200:100\n 1: 100\n 7: 100 turn:100\n").empty());
}

TEST_CASE("twins that one indirect call reaches are not renamed", "[matcher]") {
  CHECK(renames(calling("bake:90 fry:10") + "bake" + kBody,
                calling("roast:90 fry:10") + "roast" + kBody)
            .empty());
  // Gzip::run() and Zstd::run(), and run<int>() and run<long>().
  for (const auto &[one, other] :
       {std::pair<std::string, std::string>("_ZN4Gzip3runEv", "_ZN4Zstd3runEv"),
        {"_Z3runIiEvv", "_Z3runIlEvv"}})
    CHECK(renames(calling(one + ":100") + one + kBody, calling(other + ":100") + other + kBody)
              .empty());
}

TEST_CASE("another target of an indirect call is no rename, even in an edited program",
          "[matcher]") {
  auto edited = [](const std::string &checksum) {
    return "other:1:1\n 1: 1\n !CFGChecksum: " + checksum + "\n";
  };
  std::string same = " !CFGChecksum: 9\n";
  CHECK(renames(calling("gzip:100") + same + "gzip:900:100\n 1: 100\n 2: 800\n !CFGChecksum: 3\n" +
                    edited("1"),
                calling("zstd:100") + same + "zstd:900:100\n 1: 100\n 3: 800\n !CFGChecksum: 4\n" +
                    edited("2"))
            .empty());
}

TEST_CASE("lines move if the whole function has, and not if another branch ran", "[matcher]") {
  Profile older = parse("f:40:10\n 1: 10\n 2: 10 open:10\n 3: 10 read:10\n 9: 10\n");
  auto fitted_to = [&](const std::string &newer) {
    return to_text(repair(older, require_ok(describe_profile(parse(newer)))));
  };
  std::string moved = "f:40:10\n 1: 10\n 5: 10 open:10\n 6: 10 read:10\n 12: 10\n";
  CHECK(fitted_to(moved) == moved);
  CHECK(fitted_to("f:40:10\n 1: 10\n 5: 10 open:10\n 6: 10 read:10\n 9: 10\n") == to_text(older));
}
