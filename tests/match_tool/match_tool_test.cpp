#include "upgrade.h"

namespace sprof::test {

TEST_CASE("every kind of NEW repairs the profile", "[sprof-match]") {
  Upgrade upgrade(GENERATE(Mode::Line, Mode::Probe));
  const Shop &new_shop = upgrade.new_shop;
  Profile fresh = record(new_shop);
  auto repaired = [&](const Words &program, std::string_view input = {}) {
    run_ok(Words{"sprof-match", upgrade.old, "-o", new_shop.dir / "out.prof"} + program, input);
    return text_of_file(new_shop.dir / "out.prof");
  };
  CHECK(repaired(upgrade.ir) == to_text(fresh));
  CHECK(repaired({upgrade.ir[1], "-", "-j1"}, read_file(upgrade.ir[0])) == to_text(fresh));
  CHECK(repaired({new_shop.dir.path()}) == to_text(fresh));
  CHECK(repaired({new_shop.dir.write("newer.prof", to_text(fresh))}) == to_text(fresh));
  CHECK(repaired({"-p", new_shop.write_commands(llvm_tool("clang") + " -O2 -c")})
            .starts_with("quote:"));
  CHECK(repaired({new_shop.compile("till", {"-flto"}), new_shop.compile("scale", {"-flto"})})
            .starts_with("quote:"));
}

TEST_CASE("the report accounts for the samples and lists the renames", "[sprof-match]") {
  Upgrade upgrade;
  Run text = upgrade.match({"--explain", "price"});
  CHECK(text.status == 0);
  for (const char *part :
       {"against 2 modules", "fresh", "moved", "unplaced", "price -> quote", "\nprice\n  "})
    CHECK(contains(text.out, part));

  std::string sums =
      run_ok({"python3", "-c",
              "import json, sys\n"
              "report = json.load(sys.stdin)\n"
              "samples = report['samples']\n"
              "print(2 * samples['total'] == sum(samples.values()), samples['unplaced'],\n"
              "      [(r['old'], r['new']) for r in report['renames']])"},
             upgrade.match({"--json"}).out);
  CHECK(sums == "True 0 [('price', 'quote')]\n");

  Run piped = upgrade.match({"-o", "-", "--format", "text"});
  CHECK(piped.out == to_text(record(upgrade.new_shop)));
  CHECK(contains(piped.err, "Hottest renames"));
}

TEST_CASE("a second profile gets the same repair with --also, and stays apart", "[sprof-match]") {
  Upgrade upgrade;
  const TempDir &dir = upgrade.new_shop.dir;
  run_ok({"sprof-merge", "--weighted-input", "3," + upgrade.old, "-o", dir / "second.prof"});
  Words also = {"-o", dir / "a.prof", "--also", dir / "second.prof", "--also-output"};
  REQUIRE(upgrade.match(also + Words{dir / "b.prof"}).status == 0);
  CHECK(text_of_file(dir / "a.prof") == to_text(record(upgrade.new_shop)));
  run_ok({"sprof-merge", "--weighted-input", "3," + dir / "a.prof", "-o", dir / "thrice.prof"});
  CHECK(text_of_file(dir / "b.prof") == text_of_file(dir / "thrice.prof"));
  for (const std::string &taken : {dir / "a.prof", dir / "second.prof", upgrade.old})
    CHECK(upgrade.match(also + Words{taken}).status == 2);
}

TEST_CASE("--top 0 lists every row, as in the other tools", "[sprof-match]") {
  Upgrade upgrade;
  CHECK(contains(upgrade.match({"--top", "0", "--no-demangle"}).out, "price -> quote"));
  CHECK(contains(upgrade.match({"--top", "0", "--json"}).out, "\"new\": \"quote\""));
}

TEST_CASE("--max-stale fails a stale profile and passes its repair", "[sprof-match]") {
  Upgrade upgrade;
  Run stale = upgrade.match({"--max-stale", "5"});
  CHECK(stale.status == 1);
  CHECK(contains(stale.err, "--max-stale allows 5.00%"));
  CHECK(upgrade.match({"-o", upgrade.old}).status == 0);
  CHECK(upgrade.match({"--max-stale", "0"}).status == 0);
}

TEST_CASE("renames are written for review and read back", "[sprof-match]") {
  Upgrade upgrade;
  std::string written = upgrade.match({"--renames", "-"}).out;
  CHECK(contains(written, "\nprice quote\n"));
  CHECK(written.starts_with("#"));

  auto with = [&](std::string_view list) {
    return upgrade.match(
        {"--use-renames", upgrade.new_shop.dir.write("list", list), "--renames", "-"});
  };
  CHECK(contains(with(written).out, "reviewed"));
  CHECK_FALSE(contains(with("! price quote\r\n").out, "\nprice quote\n"));
  CHECK(contains(with("price\n").err, "list:1"));
}

TEST_CASE("a mistyped name in a reviewed list is reported", "[sprof-match]") {
  Upgrade upgrade;
  auto with = [&](std::string_view list, const Words &flags = {}) {
    return upgrade.match(Words{"--use-renames", upgrade.new_shop.dir.write("list", list)} + flags);
  };
  Run typo = with("price qoute\n");
  CHECK(typo.status == 1);
  CHECK(contains(typo.err, "the program has no function 'qoute'"));
  CHECK(with("price qoute\n", {"--coverage", "part"}).status == 0);
  Run ignored = with("pirce quote\n");
  CHECK(ignored.status == 0);
  CHECK(contains(ignored.err, "the profile has no function 'pirce'"));
}

TEST_CASE("the report keeps out of a result on standard output, by any name", "[sprof-match]") {
  Upgrade upgrade;
  for (const char *result : {"-o", "--renames"}) {
    std::string expected = upgrade.match({result, "-"}).out;
    CHECK_FALSE(expected.empty());
    for (const char *name : {"/dev/stdout", "/dev/fd/1"}) {
      CHECK(upgrade.match({result, name}).out == expected);
      CHECK(upgrade.match({result, "-", "--report", name}).status == 2);
    }
    CHECK(upgrade.match({result, "/dev/null", "--report", "/dev/null"}).status == 0);
  }
}

TEST_CASE("samples that live elsewhere do not help to pass --max-stale", "[sprof-match]") {
  Upgrade upgrade;
  auto against_part = [&](const std::string &profile) {
    return run({"sprof-match", upgrade.new_shop.dir.write("p.txt", profile), upgrade.ir[0],
                "--coverage", "part", "--max-stale", "5", "--json"});
  };
  std::string unrelated = "zzz:900000000:9\n 0: 900000000\n";
  CHECK(contains(against_part(unrelated).out, "\"samples_elsewhere\": 900000000"));
  for (const std::string &profile : {unrelated, std::string("weigh:9:9\n 1: 9\n"), std::string()})
    CHECK(contains(against_part(profile).err, "nothing to compare"));
  CHECK(contains(against_part(text_of_file(upgrade.old) + unrelated).err, "allows 5.00%"));
}

TEST_CASE("no result replaces an input, but for a whole repair", "[sprof-match]") {
  Upgrade upgrade;
  std::string before = read_file(upgrade.old) + read_file(upgrade.ir[0]);
  for (const Words &flags : std::vector<Words>{{"--report", upgrade.old},
                                               {"--renames", upgrade.old},
                                               {"--report", upgrade.ir[0]},
                                               {"-o", upgrade.ir[0]},
                                               {"--slice", "-o", upgrade.old}})
    CHECK(contains(upgrade.match(flags).err, "would replace the input"));
  std::string folder = std::filesystem::path(upgrade.ir[0]).parent_path();
  CHECK(contains(run({"sprof-match", upgrade.old, folder, "-o", upgrade.ir[0]}).err,
                 "would replace the input"));
  CHECK(contains(upgrade.match({"--report", folder + "/out", "--renames", folder + "/./out"}).err,
                 "two results"));
  CHECK(before == read_file(upgrade.old) + read_file(upgrade.ir[0]));
}

TEST_CASE("a repair is in a form that compilers read, or says so", "[sprof-match]") {
  Upgrade upgrade;
  auto repair_in_place = [&](const Words &flags) {
    return upgrade.match(Words{"-o", upgrade.old} + flags).err;
  };
  auto codec = [&] { return require_ok(Reader::open(upgrade.old)).traits().compression; };
  repair_in_place({"--compress", "zstd"});
  CHECK(codec() == Compression::Zstd);
  repair_in_place({});
  CHECK(codec() == Compression::Zlib);
  repair_in_place({"--format", "gcov"});
  CHECK_FALSE(contains(repair_in_place({"--format", "gcov"}), "GCC needs"));
  CHECK_FALSE(contains(repair_in_place({}), "GCC needs"));
}

TEST_CASE("a slice holds one module's records and the whole profile's summary", "[sprof-match]") {
  Upgrade upgrade;
  Reader whole = require_ok(Reader::open(upgrade.old));
  auto slice_bytes = [&](const std::string &module, const Words &flags) {
    return run_ok(Words{"sprof-match", "--slice", upgrade.old, module, "-o", "-"} + flags);
  };
  auto has = [&](const std::string &bytes, const char *function) {
    Reader slice = require_ok(Reader::borrow(bytes_of(bytes)));
    CHECK(slice.stored_summary() == whole.stored_summary());
    return require_ok(slice.find(function)).has_value();
  };

  std::string scale = slice_bytes(upgrade.ir[1], {"--no-repair"});
  CHECK(has(scale, "weigh"));
  CHECK_FALSE(has(scale, "main"));
  CHECK(scale == slice_bytes(upgrade.ir[1], {"--no-repair", "-j1"}));

  std::string till = slice_bytes(upgrade.ir[0], {});
  CHECK(has(till, "quote"));
  CHECK_FALSE(has(till, "price"));
  CHECK_FALSE(has(slice_bytes(upgrade.ir[0], {"--no-load-candidates"}), "quote"));
}

TEST_CASE("one command writes each module's slice, and leaves the unchanged alone",
          "[sprof-match]") {
  namespace fs = std::filesystem;
  Upgrade upgrade;
  TempDir dir;
  Words flags = GENERATE(Words{}, Words{"--no-repair"});
  auto slice_of = [&](const fs::path &file) {
    return dir / file.relative_path().string() + ".slice";
  };
  Words slices = Words{"--slices", dir.path()} + flags;
  CHECK(contains(upgrade.match(slices).err, "2 slices written, 0 unchanged"));
  for (const std::string &module : upgrade.ir)
    CHECK(read_file(slice_of(module)) ==
          run_ok(Words{"sprof-match", "--slice", upgrade.old, module, "-o", "-"} + flags));

  auto written = fs::last_write_time(slice_of(upgrade.ir[0]));
  fs::resize_file(slice_of(upgrade.ir[1]), 1);
  CHECK(contains(upgrade.match(slices).err, "1 slice written, 1 unchanged"));
  CHECK(fs::last_write_time(slice_of(upgrade.ir[0])) == written);
  CHECK(upgrade.match(slices + Words{"-o", dir / "one"}).status == 2);
}

TEST_CASE("a build's slices serve its compiles, and a source that fails gets none",
          "[sprof-match]") {
  Shop shop(Release::New, Mode::Line);
  std::string stale =
      shop.dir.write("stale.prof", to_bytes(record(Shop(Release::Old, Mode::Line))));
  std::string fresh = shop.dir.write("fresh.prof", to_bytes(record(shop)));
  shop.write_commands(llvm_tool("clang") + " -O2 -c");
  shop.dir.write("scale.c", "#error\n");
  Run made = run({"env", "-C", shop.dir.path(), build_path("bin/sprof-match"), stale, "-p", ".",
                  "--no-cache", "--slices", "slices"});
  CHECK(made.status == 1);
  CHECK(contains(made.err, "1 file could not be described"));
  CHECK_FALSE(std::filesystem::exists(shop.dir / "slices/scale.c.slice"));
  auto object_with = [&](const std::string &profile) {
    return read_file(shop.compile("till", {"-fprofile-sample-use=" + profile}));
  };
  bool is_as_fresh = object_with(shop.dir / "slices/till.c.slice") == object_with(fresh);
  CHECK(is_as_fresh);
}

TEST_CASE("a file with only data gets a slice, and a damaged one stops no other", "[sprof-match]") {
  Upgrade upgrade;
  TempDir dir;
  auto object_of = [&](const std::string &name, std::string_view source) {
    run_ok({llvm_tool("clang"), "-O2", "-c", dir.write(name + ".c", source), "-o",
            dir / (name + ".o")});
  };
  auto slices = [&](const std::string &profile, const Words &files) {
    return run(
        Words{"env", "-C", dir.path(), build_path("bin/sprof-match"), profile, "--slices", "out"} +
        files);
  };
  object_of("data", "int table[] = {1, 2};");
  object_of("no-lines", "int one(void) { return 1; }");
  std::string till = read_file(upgrade.ir[0]);
  dir.write("till.bc", till);
  dir.write("cut.bc", till.substr(0, till.size() / 8 * 4));

  Run mixed = slices(upgrade.old, {"cut.bc", "data.o", "no-lines.o", "till.bc"});
  CHECK(mixed.status == 1);
  CHECK(contains(mixed.err, "2 files could not be described"));
  CHECK(text_of_file(dir / "out/data.o.slice").empty());
  CHECK_FALSE(text_of_file(dir / "out/till.bc.slice").empty());

  CHECK_FALSE(contains(slices(upgrade.old, {"till.bc"}).err, "warning"));
  CHECK(contains(slices(dir.write("other.prof", "other:5:1\n 1: 5\n"), {"till.bc"}).err,
                 "no samples could be compared"));
}

TEST_CASE("bad usage exits with 2 and bad input with 1", "[sprof-match]") {
  Upgrade upgrade;
  for (const Words &flags : std::vector<Words>{{"--max-stale", "101"},
                                               {"--max-stale", "nan"},
                                               {"--no-repair"},
                                               {"--slice", "--format", "text"},
                                               {"-o", "-", "--renames", "-"},
                                               {upgrade.old},
                                               {"--no-such-flag"}}) {
    CAPTURE(flags);
    CHECK(upgrade.match(flags).status == 2);
  }
  CHECK(run({"sprof-match", upgrade.old}).status == 2);
  CHECK(upgrade.match({upgrade.new_shop.dir / "absent.bc"}).status == 1);
  CHECK(run({"sprof-match", upgrade.old, upgrade.new_shop.dir / "till.c"}).status == 1);
  CHECK(contains(run_ok({"sprof-match", "--help"}), "sprof-match old.prof -p build"));
}

TEST_CASE("bitcode that crashes LLVM's reader is an error", "[sprof-match]") {
  // LLVM jumps out of its signal handler, and ThreadSanitizer takes all that follows to be in it.
  Run damaged = run({"env", "TSAN_OPTIONS=report_signal_unsafe=0", build_path("bin/sprof-match"),
                     source_path("tests/data/cases/plain-lines-shifted/old.prof"),
                     source_path("tests/match_tool/flipped-bit.bc")});
  CHECK(damaged.status == 1);
  CHECK(contains(damaged.err, "flipped-bit.bc: "));
}

TEST_CASE("rustc takes a profile that was repaired across a new hash and mangling scheme",
          "[sprof-match]") {
  if (!has_fitting_rustc())
    return report_skip("needs a rustc on LLVM 17 to " + llvm_version());
  TempDir dir;
  std::filesystem::path example = source_path("tests/data/cases/rust-hash-changed");
  Words rustc = {"env",
                 "RUSTC_BOOTSTRAP=1",
                 "rustc",
                 example / "lib.rs",
                 "--crate-type=lib",
                 "--crate-name=belfry",
                 "-O",
                 "-Cdebuginfo=line-tables-only",
                 "-Cmetadata=next-release",
                 "-Csymbol-mangling-version=v0"};
  run_ok(rustc + Words{"--emit=llvm-bc", "-Cno-prepopulate-passes", "-o", dir / "new.bc"});
  run_ok({"sprof-match", example / "old.prof", dir / "new.bc", "-o", dir / "new.prof"});
  auto has_counts = [&](const std::string &profile) {
    run_ok(rustc +
           Words{"--emit=llvm-ir", "-Zprofile-sample-use=" + profile, "-o", dir / "new.ll"});
    return contains(read_file(dir / "new.ll"), R"("function_entry_count", i64 401)");
  };
  CHECK_FALSE(has_counts(example / "old.prof"));
  CHECK(has_counts(dir / "new.prof"));
}

} // namespace sprof::test
