#include "plugin/compiling.h"

namespace sprof::test {

TEST_CASE("the plugin and a slice give stock clang's object", "[plugin]") {
  Kind kind = GENERATE(line(), probe(), contexts(), split(),
                       Kind{"pre-inlined", {.probe_based = true, .pre_inlined = true}},
                       Kind{"MD5 and zlib", {.md5_names = true, .compression = Compression::Zlib}},
                       Kind{"symbol list", {}, true},
                       Kind{"accurate", {}, true, {"-fprofile-sample-accurate"}},
                       Kind{"flow-sensitive",
                            {.flow_sensitive = true},
                            false,
                            {"-mllvm", "-enable-fs-discriminator"}});
  // With the old release's profile, LLVM's own salvaging has a rename to find.
  Release release = GENERATE(Release::Old, Release::New);
  CAPTURE(kind.name, release);
  Shop shop(Release::New, kind.mode());
  std::string profile = kind.write(Shop(release, kind.mode()), shop.dir, "all.prof");
  std::string slice = shop.dir / "slice.prof";
  run_ok(
      {"sprof-match", "--slice", "--no-repair", profile, shop.front_end_ir("till"), "-o", slice});

  size_t expected = object(shop, stock(profile) + kind.flags);
  CHECK(object(shop, plugged(profile) + kind.flags) == expected);
  CHECK(object(shop, stock(slice) + kind.flags) == expected);
  if (release == Release::New)
    CHECK(object(shop, kind.flags) != expected);
}

TEST_CASE("a slice makes LLVM read the same contexts twice as the whole profile does", "[plugin]") {
  // LLVM reads the contexts of `price` as it looks for a rename, and those of `main` below them
  // again.
  Shop shop(Release::New, Mode::Probe);
  Shop old(Release::Old, Mode::Probe);
  Profile profile =
      parse(to_text(require_ok(Reader::open(contexts().write(old, shop.dir, "old.prof")))));
  auto add_copy = [&](const char *name, const std::vector<Frame> &callers) {
    FunctionBuilder builder;
    Function base = profile[require_some(profile.find(Name(name)))];
    builder.start(base.name(), callers);
    builder.add(base);
    builder.set_checksum(NodeId::Root, base.root().checksum());
    profile.add(builder.finish());
  };
  Frame outer{profile.names().intern("outer"), {1}};
  add_copy("price", {outer});
  add_copy("price", {{profile.names().intern("unrelated"), {1}}});
  add_copy("main", {outer, {profile.names().intern("price"), {2}}});
  std::string path = shop.dir.write("all.prof", to_bytes(profile));
  auto annotated = [&](const Words &flags) {
    return read_file(shop.compile("till", flags + Words{"-S", "-emit-llvm"}, ".ll"));
  };
  CHECK(annotated(plugged(path)) == annotated(stock(path)));
}

TEST_CASE("a module with no records is still compiled for its kind of profile", "[plugin]") {
  Kind kind = GENERATE(probe(), contexts());
  Shop shop(Release::Old, Mode::Probe);
  std::string profile = kind.write(shop, shop.dir, "all.prof");
  shop.dir.write("till.c", "int unsampled(int n) { return n; }\n");
  Words staleness = {"-mllvm", "-report-profile-staleness"};
  std::string expected = try_compile(shop, stock(profile) + staleness).err;
  CHECK(contains(expected, "function hash mismatch"));
  CHECK(try_compile(shop, plugged(profile) + staleness).err == expected);
}

TEST_CASE("the plugin follows clang's other pipelines", "[plugin]") {
  Words flags =
      GENERATE(Words{"-O0"}, Words{"-flto=thin", "-ffat-lto-objects"}, Words{"-flto=thin"});
  Shop shop(Release::Old, Mode::Line);
  std::string profile = split().write(shop, shop.dir, "all.prof");
  CHECK(object(shop, plugged(profile) + flags) == object(shop, stock(profile) + flags));
}

TEST_CASE("the plugin gives stock clang's program under LTO", "[plugin]") {
  auto [kind, lto] = GENERATE(table<Kind, std::string>(
      {{line(), "-flto"}, {split(), "-flto=thin"}, {contexts(), "-flto=thin"}}));
  CAPTURE(kind.name, lto);
  Shop shop(Release::Old, kind.mode());
  std::string profile = kind.write(shop, shop.dir, "all.prof");
  // No stock loader can read this one, so the plugin must have done the work.
  std::string zstd = shop.dir.write(
      "zstd.prof", to_bytes(require_ok(Reader::open(profile)), {.compression = Compression::Zstd}));
  CHECK(build(shop, lto, plugged(zstd), plugged_link(zstd)) ==
        build(shop, lto, stock(profile), stock(profile)));
}

TEST_CASE("the plugin serves opt", "[plugin]") {
  std::filesystem::path example = source_path("tests/data/cases/nested-rename-on-demand");
  auto annotated = [&](const std::string &profile, const Words &flags) {
    return run_ok(Words{llvm_tool("opt"), "-S", example / "new.ll", "-passes=sample-profile",
                        "-sample-profile-file=" + (example / profile).string()} +
                  flags);
  };
  Words plugin = {"-load-pass-plugin=" + plugin_path()};
  CHECK(annotated("old.extbin", plugin) == annotated("old.extbin", {}));
  std::string repaired = annotated("old.extbin", plugin + Words{"-sprof-match"});
  CHECK(repaired != annotated("old.extbin", {}));
  CHECK_FALSE(contains(repaired, R"("function_entry_count", i64 -1)"));
}

TEST_CASE("in a mode that the plugin does not cover, it says so and the stock loader runs",
          "[plugin]") {
  Shop shop(Release::Old, Mode::Line);
  auto check_falls_back = [&](const std::string &profile, const Words &flags,
                              std::string_view why) {
    Run compile = try_compile(shop, plugged(profile) + flags + Words{"-Werror"});
    CHECK(compile.status == 0);
    CHECK(contains(compile.err, why));
    CHECK(std::ranges::count(compile.err, '\n') == 1);
    size_t with_plugin = digest(shop.dir / "till.o");
    CHECK(with_plugin == object(shop, stock(profile) + flags));
  };
  check_falls_back(shop.dir.write("text.prof", to_text(record(shop))), {}, "text format");
  check_falls_back(line().write(shop, shop.dir, "all.prof"),
                   {"-fprofile-remapping-file=" + shop.dir.write("remap", "name 1a 1b\n")},
                   "remapping");
  CHECK(
      contains(try_compile(shop, {"-fpass-plugin=" + plugin_path(), "-mllvm", "-sprof-match"}).err,
               "-fprofile-sample-use"));
}

TEST_CASE("a profile that cannot be used is an ordinary compiler error", "[plugin]") {
  Shop shop(Release::Old, Mode::Line);
  std::string bytes = to_bytes(record(shop));
  Run damaged =
      try_compile(shop, plugged(shop.dir.write("short.prof", bytes.substr(0, bytes.size() / 2))));
  CHECK(damaged.status == 1);
  CHECK(contains(damaged.err, "error: sprof-plugin: " + shop.dir / "short.prof"));

  std::string zstd =
      shop.dir.write("zstd.prof", to_bytes(record(shop), {.compression = Compression::Zstd}));
  Run flow_sensitive =
      try_compile(shop, plugged(zstd) + Words{"-mllvm", "-enable-fs-discriminator"});
  CHECK(flow_sensitive.status == 1);
  CHECK(contains(flow_sensitive.err, "LLVM cannot read a zstd profile"));
}

TEST_CASE("matching in the compiler gives the object of a fresh profile, and remarks on it",
          "[plugin]") {
  Kind kind = GENERATE(line(), probe(), contexts(), Kind{"MD5", {.md5_names = true}});
  CAPTURE(kind.name);
  Shop shop(Release::New, kind.mode());
  std::string stale = kind.write(Shop(Release::Old, kind.mode()), shop.dir, "stale.prof");
  size_t expected = object(shop, stock(kind.write(shop, shop.dir, "fresh.prof")));
  CHECK(object(shop, unsalvaged(stale)) != expected);
  CHECK(object(shop, matching(stale)) == expected);
  CHECK(contains(try_compile(shop, matching(stale) + Words{"-Rpass=sprof"}).err,
                 "remark: 'quote' takes the profile of"));
}

TEST_CASE("matching under LTO gives the program of a fresh profile", "[plugin]") {
  auto [kind, lto] = GENERATE(table<Kind, std::string>({{line(), "-flto"},
                                                        {line(), "-flto=thin"},
                                                        {split(), "-flto=thin"},
                                                        {probe(), "-flto=thin"},
                                                        {contexts(), "-flto=thin"}}));
  CAPTURE(kind.name, lto);
  Shop shop(Release::New, kind.mode());
  std::string stale = kind.write(Shop(Release::Old, kind.mode()), shop.dir, "stale.prof");
  std::string fresh = kind.write(shop, shop.dir, "fresh.prof");
  // Promoted names hold a hash of the module, metadata and all, so the counts are compared.
  auto counts = [&](const Words &compile_flags, const Words &link_flags) {
    build(shop, lto, compile_flags, link_flags + Words{"-Wl,--save-temps"});
    std::string bitcode = shop.dir / (lto == "-flto" ? "shop.0.4.opt.bc" : "till.o.4.opt.bc");
    std::string ir = run_ok({llvm_tool("llvm-dis"), bitcode, "-o", "-"});
    std::regex weights(R"re("(branch_weights|function_entry_count)"[^}]*)re");
    return Words(std::sregex_token_iterator(ir.begin(), ir.end(), weights), {});
  };
  Words expected = counts(stock(fresh), stock(fresh));
  CHECK(counts(unsalvaged(stale), {}) != expected);
  CHECK(counts(matching(stale), matching_link(stale)) == expected);
}

TEST_CASE("the ThinLTO cache tells profiles apart, and matching from none", "[plugin]") {
  Shop shop(Release::New, Mode::Line);
  std::string profile = line().write(Shop(Release::Old, Mode::Line), shop.dir, "all.prof");
  Words cache = {"-flto=thin", "-Wl,--thinlto-cache-dir=" + shop.dir / "cache"};
  build(shop, "-flto=thin", plugged(profile), {});
  auto cached_link = [&](const Words &flags) {
    size_t program = link(shop, flags + cache);
    CHECK(program == link(shop, flags + Words{"-flto=thin"}));
    return program;
  };
  size_t unmatched = cached_link(plugged_link(profile));
  CHECK(cached_link(matching_link(profile)) != unmatched);
  line().write(shop, shop.dir, "all.prof");
  CHECK(cached_link(plugged_link(profile)) != unmatched);

  std::string other = line().write(shop, shop.dir, "other.prof");
  Run two_files = run(link_command(shop, plugged_link(profile) + cache +
                                             Words{"-Wl,-mllvm,-sprof-profile=" + other}));
  CHECK(two_files.status == 1);
  CHECK(contains(two_files.err, "must name one file"));
}

TEST_CASE("the ThinLTO cache tells versions of the plugin apart", "[plugin]") {
  Shop shop(Release::New, Mode::Line);
  std::string profile = line().write(Shop(Release::Old, Mode::Line), shop.dir, "all.prof");
  size_t expected = build(shop, "-flto=thin", matching(profile), matching_link(profile));
  auto entries_after_link = [&](const std::string &plugin_bytes) {
    std::string plugin = shop.dir.write("plugin.so", plugin_bytes);
    CHECK(link(shop, stock(profile) + Words{"-flto=thin", "-Wl,--load-pass-plugin=" + plugin,
                                            "-Wl,-mllvm,-load=" + plugin, "-Wl,-mllvm,-sprof-match",
                                            "-Wl,--thinlto-cache-dir=" + shop.dir / "cache"}) ==
          expected);
    return std::distance(std::filesystem::directory_iterator(shop.dir / "cache"), {});
  };
  std::string plugin = read_file(plugin_path());
  auto first = entries_after_link(plugin);
  CHECK(entries_after_link(plugin) == first);
  CHECK(entries_after_link(plugin + "upgraded") == first + 2);
}

TEST_CASE("the plugin moves limits, and copies a profile if asked", "[plugin]") {
  Shop shop(Release::New, Mode::Line);
  std::string profile = line().write(shop, shop.dir, "all.prof");
  Words lowered = plugged(profile) + Words{"-mllvm", "-sprof-limit=max_name_bytes=1"};
  CHECK(contains(try_compile(shop, lowered).err, "max_name_bytes; -sprof-limit=NAME=NUMBER moves"));
  CHECK(object(shop, lowered + Words{"-mllvm", "-sprof-limit=max_name_bytes=99", "-mllvm",
                                     "-sprof-copy"}) == object(shop, stock(profile)));
  CHECK(contains(try_compile(shop, plugged(profile) + Words{"-mllvm", "-sprof-limit=depth=1"}).err,
                 "where NAME is one of"));
}

TEST_CASE("the plugin names a packed profile and the remedy", "[plugin]") {
  Shop shop(Release::New, Mode::Line);
  std::string packed = shop.dir.write("all.prof.xz", run_ok({"xz", "-c"}, "main:1:1\n"));
  CHECK(contains(try_compile(shop, plugged(packed)).err, "unpack it with `xz -d`"));
}

TEST_CASE("the CMake helper builds its example, and again when the recordings change", "[cmake]") {
  auto [compiler, flags, expected] = GENERATE(table<std::string, std::string, Words>(
      {{llvm_tool("clang"),
        "-flto=thin -fuse-ld=lld",
        {"-fprofile-sample-use=", "-fpass-plugin=", "--load-pass-plugin=", "sprof-match -p"}},
       {"gcc", "", {"-fauto-profile="}}}));
  TempDir dir;
  std::filesystem::copy(source_path("examples/cmake-helper"), dir / "source",
                        std::filesystem::copy_options::recursive);
  dir.write("sprofConfig.cmake",
            "include(\"" + source_path("cmake/SprofProfile.cmake").string() + "\")\n");
  run_ok({"cmake", "-GNinja", "-S", dir / "source", "-B", dir / "build",
          "-Dsprof_DIR=" + dir.path().string(), "-DCMAKE_BUILD_TYPE=Release",
          "-DCMAKE_C_COMPILER=" + compiler, "-DCMAKE_C_FLAGS=" + flags,
          "-DSPROF_MERGE=" + build_path("bin/sprof-merge").string(),
          "-DSPROF_MATCH=" + build_path("bin/sprof-match").string(), "--no-warn-unused-cli",
          "-DSPROF_DUMP=" + build_path("bin/sprof-dump").string(),
          "-DSPROF_PLUGIN=" + plugin_path(), "-DSPROF_PLUGIN_LLVM_MAJOR=" + llvm_version()});
  auto rebuild = [&] { return run_ok({"cmake", "--build", dir / "build", "--verbose"}); };

  std::string commands = rebuild();
  for (const std::string &flag : expected + Words{"-ffile-prefix-map="})
    CHECK(contains(commands, flag));
  CHECK(run_ok({dir / "build/collatz", "1000"}) == "871 takes 178 steps\n");
  CHECK_FALSE(contains(rebuild(), "collatz.c.o"));

  std::filesystem::create_directories(dir / "source/recordings/host/.partial");
  dir.write("source/recordings/host/.partial/damaged.prof", "not a profile");
  dir.write("source/recordings/host/another.prof", "main:10:1\n 1: 10\n");
  commands = rebuild();
  CHECK(contains(commands, "collatz.dir/collatz.c.o -c"));
  CHECK_FALSE(contains(commands, "collatz-to-record.dir"));
}

} // namespace sprof::test
