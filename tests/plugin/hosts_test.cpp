// The plugin in other releases of LLVM than the one that the rest of sprof is built with.
#include "plugin/compiling.h"

namespace sprof::test {
namespace {

bool has_clang(const std::string &release) {
  bool found = run({"env", "clang-" + release, "--version"}).status == 0;
  if (!found)
    report_skip("clang-" + release + " is not installed");
  return found;
}

/// The path of the plugin for `release`, if that and its clang are here.
std::optional<std::string> plugin_for(const std::string &release) {
  std::string path = build_path("lib/sprof-plugin-" + release + ".so");
  if (!std::filesystem::exists(path))
    report_skip("the plugin is not built for LLVM " + release);
  else if (has_clang(release))
    return path;
  return std::nullopt;
}

} // namespace

TEST_CASE("each release's plugin gives its stock clang's object, and repairs", "[hosts]") {
  std::string release = GENERATE("19", "20", "21");
  std::optional<std::string> plugin = plugin_for(release);
  if (!plugin)
    return;
  auto [kind, flags] = GENERATE(table<Kind, Words>({{line(), {}},
                                                    {probe(), {}},
                                                    {contexts(), {}},
                                                    {line(), {"-O0"}},
                                                    {contexts(), {"-flto=thin"}}}));
  CAPTURE(release, kind.name, flags);
  Shop shop(Release::New, kind.mode());
  std::string fresh = kind.write(shop, shop.dir, "fresh.prof");
  std::string stale = kind.write(Shop(Release::Old, kind.mode()), shop.dir, "stale.prof");
  shop.compiler = "clang-" + release;
  Words plugged = flags + Words{"-fpass-plugin=" + *plugin};

  size_t expected = object(shop, stock(fresh) + flags);
  CHECK(object(shop, stock(fresh) + plugged) == expected);
  CHECK(object(shop, stock(stale) + plugged) == object(shop, stock(stale) + flags));
  if (!flags.empty())
    return;
  CHECK(object(shop, unsalvaged(stale)) != expected);
  CHECK(object(shop, stock(stale) + plugged +
                         Words{"-fplugin=" + *plugin, "-mllvm", "-sprof-match"}) == expected);
}

TEST_CASE("the plugin for LLVM 19 gives stock lld's program", "[hosts]") {
  std::optional<std::string> plugin = plugin_for("19");
  if (!plugin)
    return;
  std::string lto = GENERATE("-flto", "-flto=thin");
  Shop shop(Release::Old, Mode::Line);
  std::string profile = split().write(shop, shop.dir, "all.prof");
  // No stock loader can read this one, so the plugin must have done the work.
  std::string zstd = shop.dir.write(
      "zstd.prof", to_bytes(require_ok(Reader::open(profile)), {.compression = Compression::Zstd}));
  shop.compiler = "clang-19";
  CHECK(build(shop, lto, stock(zstd) + Words{"-fpass-plugin=" + *plugin},
              stock(zstd) + Words{"-Wl,--load-pass-plugin=" + *plugin}) ==
        build(shop, lto, stock(profile), stock(profile)));
}

TEST_CASE("in another host the plugin refuses with one line", "[hosts]") {
  std::string release = GENERATE("14", "16", "19", "21", "23");
  CAPTURE(release);
  if (!has_clang(release))
    return;
  Shop shop(Release::Old, Mode::Line);
  std::string profile = line().write(shop, shop.dir, "all.prof");
  shop.compiler = "clang-" + release;
  Run compile = try_compile(shop, stock(profile) + Words{"-fpass-plugin=" + plugin_path()});
  CHECK(compile.status == 1);
  CHECK(compile.err.starts_with("sprof-plugin: error: this plugin is for LLVM " + llvm_version()));
  CHECK(contains(compile.err, release == "14" ? "another release" : "has LLVM " + release));
  CHECK(std::ranges::count(compile.err, '\n') == 1);
}

} // namespace sprof::test
