// sprof as other projects get it. Each builds an example that loads on demand and matches a rename.
#include "support/testing.h"

using namespace sprof::test;
namespace fs = std::filesystem;

namespace {

void build_project(std::string_view project, const std::string &build,
                   std::vector<std::string> options) {
  options.insert(options.begin(),
                 {SPROF_CMAKE, "-GNinja", "-S", source_path("tests/package") / project, "-B", build,
                  "-DEXAMPLE=" + source_path("examples/match_rename.cpp").string()});
  run_ok(options);
  Run built = run({SPROF_CMAKE, "--build", build});
  CAPTURE(built.out);
  REQUIRE(built.status == 0);
}

void check_example(const std::string &program) {
  CHECK(run_ok({program, source_path("tests/data/cases/nested-rename-on-demand/old.extbin")}) ==
        "brew(long) has 2000 samples\n");
}

// The script gets the other arguments as $0, $1 and so on.
std::string shell(std::vector<std::string> script_and_arguments) {
  script_and_arguments.insert(script_and_arguments.begin(), {"sh", "-ec"});
  return run_ok(script_and_arguments);
}

} // namespace

TEST_CASE("an installed prefix can be moved, and serves CMake and pkg-config") {
  TempDir dir;
  std::string prefix = dir / "moved";
  run_ok({SPROF_CMAKE, "--install", build_path(""), "--prefix", dir / "first"});
  fs::rename(dir / "first", prefix);
  CHECK(contains(run_ok({prefix + "/bin/sprof-dump", "--version"}), SPROF_VERSION));
  CHECK_FALSE(fs::exists(prefix + "/bin/sprof"));

  build_project("installed", dir / "build",
                {"-DCMAKE_PREFIX_PATH=" + prefix, SPROF_HAS_IR ? "-DWITH_IR=ir" : "-DWITH_IR=",
                 "-DWITH_GEN=" + std::to_string(SPROF_HAS_GEN)});
  check_example(dir / "build/with-sprof");
  check_example(dir / "build/with-static");
  if (SPROF_HAS_IR)
    check_example(dir / "build/with-ir");
  if (SPROF_HAS_GEN)
    check_example(dir / "build/with-gen");

  if (fs::exists(build_path("lib/libsprof_ir19.a"))) {
    build_project("installed", dir / "llvm19", {"-DCMAKE_PREFIX_PATH=" + prefix, "-DWITH_IR=ir19"});
    check_example(dir / "llvm19/with-ir");
    build_project("../../examples/cmake-helper", dir / "helper19",
                  {"-DCMAKE_PREFIX_PATH=" + prefix, "-DCMAKE_C_COMPILER=clang-19"});
    CHECK(contains(read_file(dir / "helper19/build.ninja"), "/sprof-plugin-19.so"));
  } else {
    report_skip("sprof::ir is not built for LLVM 19");
  }

  build_project("../../examples/cmake-helper", dir / "helper",
                {"-DCMAKE_PREFIX_PATH=" + prefix, "-DCMAKE_C_COMPILER=" + llvm_tool("clang")});
  CHECK(contains(read_file(dir / "helper/build.ninja"), "-fpass-plugin=" + prefix) == SPROF_HAS_IR);

  CHECK(shell({R"(cd "$0"
                  export PKG_CONFIG_PATH=$(find moved -name pkgconfig)
                  libdir=$(pkg-config --variable=libdir sprof)
                  cc -std=c99 "$1" $(pkg-config --cflags --libs sprof) -o shared
                  LD_LIBRARY_PATH=$libdir ./shared c.prof
                  rm "$libdir"/libsprof.so*
                  cc -std=c99 "$1" $(pkg-config --static --cflags --libs sprof) -o static
                  ./static c.prof)",
               dir.path(), source_path("examples/c_api.c")}) == "line +1: 2000\nline +1: 2000\n");

  std::string globals = shell({R"(nm -gC --defined-only $(find "$0" -name libsprof.a))", prefix});
  CHECK(contains(globals, "sprof::Reader::open"));
  CHECK_FALSE(contains(globals, "llvm::MD5::"));
}

TEST_CASE("FetchContent builds only the library and leaves its parent alone") {
  TempDir dir;
  shell({R"(git init -q -b main "$1"
            cd "$0" && cp -r CMakeLists.txt llvm-version cmake include src "$1"
            cd "$1" && git add . && git -c user.name=test -c user.email=test commit -qm sprof)",
         source_path(""), dir / "repository"});
  build_project("fetched", dir / "build",
                {"-DURL=file://" + dir / "repository", "-DCMAKE_CXX_COMPILER=" SPROF_CXX});
  check_example(dir / "build/with-sprof");
  CHECK(shell({R"(cd "$0" && find . -path './lib/*' -o -path './bin/*')",
               dir / "build/_deps/sprof-build"}) == "./lib/libsprof.a\n");
  run_ok({SPROF_CMAKE, "--install", dir / "build", "--prefix", dir / "prefix"});
  CHECK_FALSE(fs::exists(dir / "prefix"));
}

TEST_CASE("an LLVM with only two archives serves the core and the plugin") {
  TempDir dir;
  run_ok({SPROF_CMAKE, "-GNinja", "-S", source_path(""), "-B", dir.path(),
          "-DLLVM_DIR=" + source_path("tests/package/two-archives").string(),
          "-DLLVM_CONFIG=" + llvm_tool("llvm-config")});
  CHECK(shell({R"(grep -Eoh '(-l|/lib)LLVM[A-Za-z]*' "$0"/build.ninja | sort -u)", dir.path()}) ==
        "/libLLVMDemangle\n/libLLVMSupport\n");
  std::string rules = read_file(dir / "build.ninja");
  CHECK(contains(rules, "bin/sprof-merge"));
  CHECK(contains(rules, "lib/sprof-plugin-" + llvm_version() + ".so"));
}

TEST_CASE("CPack makes a .deb and a tarball") {
  TempDir dir;
  run_ok({SPROF_CPACK, "--config", build_path("CPackConfig.cmake"), "-B", dir.path()});
  for (const char *list : {R"(tar tf "$0"/*.tar.gz)", R"(dpkg-deb --contents "$0"/*.deb)"}) {
    std::string files = shell({list, dir.path()});
    for (const char *file : {"bin/sprof-merge", "libsprof.so", "libsprof.a", "sprof/sprof.h"})
      CHECK(contains(files, file));
  }
  CHECK(contains(shell({R"(dpkg-deb --field "$0"/*.deb Depends)", dir.path()}), "libdeflate"));
}
