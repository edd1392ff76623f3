// The manual and the reference, as they are installed.
#include "support/testing.h"

#include <cctype>
#include <map>
#include <regex>
#include <set>
#include <sstream>

using namespace sprof::test;
namespace fs = std::filesystem;

namespace {

// Installs once, and moves the prefix so that no link can lean on where it was.
const fs::path &prefix() {
  static const TempDir dir;
  static const fs::path moved = [] {
    run_ok({SPROF_CMAKE, "--install", build_path(""), "--prefix", dir / "first"});
    fs::rename(dir / "first", dir / "moved");
    return dir / "moved";
  }();
  return moved;
}

/// What a page links to, and the places in it that a link can name after a "#".
struct Page {
  std::vector<std::string> links;
  std::set<std::string> anchors;
};

// As GitHub makes them.
std::string anchor_of(std::string_view heading) {
  std::string anchor;
  for (char byte : heading.substr(heading.find(' ') + 1))
    if (byte == ' ' || byte == '-' || byte == '_' || std::isalnum(static_cast<unsigned char>(byte)))
      anchor += byte == ' ' ? '-' : static_cast<char>(std::tolower(byte));
  return anchor;
}

// All that stands between `opening` and the next `closing`.
std::vector<std::string> between(std::string_view text, std::string_view opening, char closing) {
  std::vector<std::string> found;
  for (size_t at = 0; (at = text.find(opening, at)) != std::string_view::npos;) {
    at += opening.size();
    found.emplace_back(text.substr(at, text.find(closing, at) - at));
  }
  return found;
}

Page read_markdown(const fs::path &path) {
  static const std::regex code_span("`[^`]*`");
  Page page;
  std::istringstream text(read_file(path));
  bool in_code = false;
  for (std::string line; std::getline(text, line);) {
    in_code ^= contains(line, "```");
    if (in_code)
      continue;
    if (line.starts_with('#'))
      page.anchors.insert(anchor_of(line));
    if (contains(line, "]("))
      std::ranges::move(between(std::regex_replace(line, code_span, ""), "](", ')'),
                        std::back_inserter(page.links));
  }
  return page;
}

Page read_html(const fs::path &path) {
  std::string text = read_file(path);
  Page page;
  for (const char *attribute : {" href=\"", " src=\""})
    std::ranges::move(between(text, attribute, '"'), std::back_inserter(page.links));
  for (const char *attribute : {" id=\"", " name=\""})
    std::ranges::move(between(text, attribute, '"'),
                      std::inserter(page.anchors, page.anchors.end()));
  return page;
}

} // namespace

TEST_CASE("no link in the installed docs is dead") {
  std::map<fs::path, Page> pages;
  for (const fs::path &path : fs::recursive_directory_iterator(prefix() / "share/doc/sprof"))
    if (path.extension() == ".md" || path.extension() == ".html")
      pages[path] = path.extension() == ".md" ? read_markdown(path) : read_html(path);
  REQUIRE(pages.at(prefix() / "share/doc/sprof/README.md").links.size() > 10);

  std::set<std::string> dead;
  for (const auto &[path, page] : pages) {
    for (const std::string &link : std::set(page.links.begin(), page.links.end())) {
      bool has_scheme = contains(link, ":");
      if (has_scheme)
        continue;
      size_t hash = std::min(link.find('#'), link.size());
      fs::path target =
          hash == 0 ? path : (path.parent_path() / link.substr(0, hash)).lexically_normal();
      std::string anchor = link.substr(std::min(hash + 1, link.size()));
      auto linked = pages.find(target);
      bool is_alive = anchor.empty()
                          ? fs::exists(target)
                          : linked != pages.end() && linked->second.anchors.contains(anchor);
      if (!is_alive)
        dead.insert(path.filename().string() + ": " + link);
    }
  }
  CAPTURE(dead);
  CHECK(dead.empty());
}

TEST_CASE("every installed tool has its man page and its completion") {
  REQUIRE(fs::exists(prefix() / "bin/sprof-dump"));
  for (const fs::path &program : fs::directory_iterator(prefix() / "bin")) {
    std::string tool = program.filename();
    CAPTURE(tool);
    CHECK(read_file(prefix() / "share/man/man1" / (tool + ".1")).starts_with(".TH "));
    CHECK(contains(read_file(prefix() / "share/bash-completion/completions" / tool), tool));
    CHECK(read_file(prefix() / "share/zsh/site-functions" / ("_" + tool))
              .starts_with("#compdef " + tool + "\n"));
  }
}

TEST_CASE("the installed API reference has every public header, with its comments") {
  if (!fs::exists(build_path("reference/Doxyfile")))
    return report_skip("needs Doxygen");
  fs::path reference = prefix() / "share/doc/sprof/reference";
  std::string files = read_file(reference / "files.html");
  for (const fs::path &header : fs::directory_iterator(source_path("include/sprof")))
    CHECK(contains(files, ">" + header.filename().string() + "</a>"));
  CHECK(contains(files, "Slices: the small ordinary profile"));
  CHECK(contains(read_file(reference / "classsprof_1_1Reader.html"), "detects its format"));
  std::string c_api = read_file(reference / "sprof_8h.html");
  CHECK(contains(c_api, "sprof_reader_open"));
  CHECK(contains(c_api, "A function is a tree of nodes in preorder"));
}

TEST_CASE("a cross build without Doxygen installs the manual, and generates nothing") {
  TempDir dir;
  run_ok({SPROF_CMAKE, "-GNinja", "-S", source_path(""), "-B", dir.path(), "-DSPROF_BUILD_IR=OFF",
          "-DSPROF_BUILD_GEN=OFF", "-DCMAKE_SYSTEM_NAME=Linux",
          std::string("-DLLVM_DIR=") + SPROF_LLVM_DIR, "-DCMAKE_DISABLE_FIND_PACKAGE_Doxygen=ON"});
  CHECK(contains(run_ok({SPROF_CMAKE, "--build", dir.path(), "--target", "sprof-reference"}),
                 "no work to do"));
  std::string rules = read_file(dir / "cmake_install.cmake");
  CHECK(contains(rules, "InstallManual.cmake"));
  CHECK(contains(rules, "bin/sprof-dump"));
  CHECK_FALSE(contains(rules, dir / "reference"));
}
