// Holds every #include of the product to the tables in docs/architecture.md.
#include "layers/layer_table.h"
#include "support/testing.h"

#include <stdexcept>

using namespace sprof::test;

namespace {

std::string architecture() { return read_file(source_path("docs/architecture.md")); }

SourceFiles product_files() {
  const std::set<std::string> extensions = {".h", ".hpp", ".inc", ".c", ".cc", ".cpp"};
  SourceFiles files;
  for (const char *folder : {"include", "src", "tools", "plugin", "python"}) {
    std::filesystem::path root = source_path(folder);
    for (const auto &entry : std::filesystem::recursive_directory_iterator(root))
      if (extensions.contains(entry.path().extension()))
        files[folder / entry.path().lexically_relative(root)] = read_file(entry.path());
  }
  return files;
}

std::string as_lines(const std::vector<std::string> &sentences) {
  std::string text;
  for (const std::string &sentence : sentences)
    text += sentence + "\n";
  return text;
}

/// What is wrong if the file at `path` includes only `header`. The other files are left empty.
std::string violations_of(const std::string &path, const std::string &header) {
  SourceFiles files = product_files();
  for (auto &[name, text] : files)
    text.clear();
  files[path] = "#include " + header + "\n";
  std::vector<std::string> found = LayerTable(architecture()).violations(files);
  std::erase_if(found, [&](const std::string &sentence) { return !sentence.starts_with(path); });
  return as_lines(found);
}

} // namespace

TEST_CASE("every include keeps to the layer table") {
  std::string violations = as_lines(LayerTable(architecture()).violations(product_files()));
  INFO(violations);
  CHECK(violations.empty());
}

TEST_CASE("every path in the layer table exists") {
  std::string absent = as_lines(LayerTable(architecture()).absent_paths(product_files()));
  INFO(absent);
  CHECK(absent.empty());
}

TEST_CASE("a bad include is caught") {
  struct Case {
    const char *path;
    const char *header;
    const char *reason;
  };
  const Case cases[] = {
      {"src/writer/x.cpp", R"("reader/store.h")", "writer may not use reader"},
      {"src/writer/x.cpp", R"("../reader/store.h")", "writer may not use reader"},
      {"src/writer/x.cpp", "<reader/store.h>", "writer may not use reader"},
      {"src/writer/x.cpp", R"("writer/absent.h")", "there is no such file"},
      // A public header is part of the layer that implements it.
      {"src/format/x.h", R"("sprof/reader.h")", "format may not use reader"},
      {"include/sprof/result.h", R"("sprof/names.h")", "support may not use names"},
      // A layer that may use one header of another may not use the rest.
      {"src/transform/x.cpp", R"("reader/store.h")", "transform may not use reader"},
      {"src/c/x.cpp", R"("reader/store.h")", "c may not use reader"},
      {"include/sprof/reader.h", R"("support/once.h")", "only the standard library"},
      {"include/sprof/reader.h", "<unistd.h>", "only the standard library"},
      {"include/sprof/ir.h", "<llvm/IR/Module.h>", "only the standard library"},
      {"src/writer/x.cpp", "<zlib.h>", "writer may not use the codecs"},
      {"src/writer/x.cpp", "<llvm/ADT/StringRef.h>", "writer may not use LLVM Support"},
      {"src/support/x.cpp", "<llvm/IR/Module.h>", "support may not use LLVM IR"},
      {"src/ir/x.cpp", "<llvm/Transforms/IPO/SampleProfile.h>", "may not use LLVM's loader"},
      {"src/ir/x.cpp", "<llvm/ProfileData/SampleProfWriter.h>", "LLVM's profile code"},
      {"plugin/x.cpp", R"("llvm/ProfileData/SampleProfReader.h")", "LLVM's profile code"},
      {"plugin/x.cpp", "<llvm/Transforms/IPO/SampleProfileMatcher.h>", "LLVM's profile code"},
      {"src/unlisted/x.cpp", "<vector>", "is in no layer"},
      {"src/reader/unlisted/x.cpp", "<vector>", "is in no layer"},
      {"include/sprof/unlisted.h", "<vector>", "is in no layer"},
  };
  for (const Case &bad : cases) {
    std::string violations = violations_of(bad.path, bad.header);
    CAPTURE(bad.path, bad.header, violations);
    CHECK(contains(violations, bad.reason));
  }
}

TEST_CASE("a layer may use the layers below those that it lists") {
  CHECK(violations_of("src/writer/x.cpp", R"("support/bytes.h")").empty());
}

TEST_CASE("a table in which layers use each other is refused") {
  CHECK_THROWS_AS(LayerTable(R"(
| Library | Headers |
|---|---|

| Layer | Job | Paths | Public headers | May use |
|---|---|---|---|---|
| a | | `a/` | | b |
| b | | `b/` | | a |
)"),
                  std::runtime_error);
}
