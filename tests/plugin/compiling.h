// Compiles and links a Shop with the plugin and without.
#pragma once

#include "ir/shop.h"

namespace sprof::test {

inline std::string plugin_path() { return build_path("lib/sprof-plugin.so"); }

inline Words stock(const std::string &profile) { return {"-fprofile-sample-use=" + profile}; }

inline Words unsalvaged(const std::string &profile) {
  return stock(profile) + Words{"-mllvm", "-salvage-stale-profile=false"};
}

inline Words plugged(const std::string &profile) {
  return stock(profile) +
         Words{"-fpass-plugin=" + plugin_path(), "-mllvm", "-sprof-profile=" + profile};
}

inline Words matching(const std::string &profile) {
  return plugged(profile) + Words{"-mllvm", "-sprof-match"};
}

inline Words plugged_link(const std::string &profile) {
  return stock(profile) +
         Words{"-Wl,--load-pass-plugin=" + plugin_path(), "-Wl,-mllvm,-load=" + plugin_path()};
}

inline Words matching_link(const std::string &profile) {
  return plugged_link(profile) + Words{"-Wl,-mllvm,-sprof-match"};
}

/// A digest of a file, which a failed check can print.
inline size_t digest(const std::string &path) { return std::hash<std::string>()(read_file(path)); }

inline size_t object(const Shop &shop, const Words &flags, const std::string &name = "till") {
  return digest(shop.compile(name, flags));
}

inline Run try_compile(const Shop &shop, const Words &flags) {
  return run(shop.clang() + Words{"-c", shop.dir / "till.c", "-o", shop.dir / "till.o"} + flags);
}

inline Words link_command(const Shop &shop, const Words &flags) {
  return shop.clang() +
         Words{"-fuse-ld=lld", shop.dir / "till.o", shop.dir / "scale.o", "-o", shop.dir / "shop"} +
         flags;
}

inline size_t link(const Shop &shop, const Words &flags) {
  run_ok(link_command(shop, flags));
  return digest(shop.dir / "shop");
}

inline size_t build(const Shop &shop, const std::string &lto, const Words &compile_flags,
                    const Words &link_flags) {
  for (const char *name : {"till", "scale"})
    shop.compile(name, compile_flags + Words{lto});
  return link(shop, link_flags + Words{lto});
}

struct Kind {
  std::string name;
  Traits traits;
  bool symbol_list = false;
  Words flags = {};

  Mode mode() const { return traits.probe_based ? Mode::Probe : Mode::Line; }

  std::string write(const Shop &recorded, const TempDir &dir, const std::string &file) const {
    Traits all = traits;
    all.unique_suffixes = traits.probe_based;
    Profile profile = ShopProfiler(recorded, all).record();
    if (symbol_list)
      profile.add_symbol("never_run");
    return dir.write(file, to_bytes(profile));
  }
};

inline Kind line() { return {"line", {}}; }
inline Kind probe() { return {"probe", {.probe_based = true}}; }
inline Kind contexts() {
  return {"context-sensitive", {.context_sensitive = true, .probe_based = true}};
}
inline Kind split() { return {"split layout", {.split_layout = true}}; }

} // namespace sprof::test
