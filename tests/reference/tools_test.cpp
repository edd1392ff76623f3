// The man pages and the completion, in the programs that read them.
#include "support/testing.h"

#include <regex>
#include <set>
#include <sstream>

using namespace sprof::test;

namespace {

using Words = std::vector<std::string>;

Words all_tools() {
  std::istringstream names(SPROF_TOOLS);
  return {std::istream_iterator<std::string>(names), {}};
}

bool has_program(const std::string &name) {
  bool found = run({"sh", "-c", "command -v " + name}).status == 0;
  if (!found)
    report_skip("needs " + name);
  return found;
}

// The long options at the start of a row of --help, found without the parser under test.
std::set<std::string> listed_options(const std::string &tool) {
  std::string help = run_ok({tool, "--help"});
  std::regex row("\n  (?:-., )?(--[a-z0-9-]+)");
  return {std::sregex_token_iterator(help.begin(), help.end(), row, 1), {}};
}

// What each line becomes after a tab, in a folder that has app.prof and build/.
Words complete(const std::string &shell, const Words &tools, const Words &lines) {
  TempDir scripts;
  for (const std::string &tool : tools)
    scripts.write((shell == "zsh" ? "_" : "") + tool, run_ok({tool, "--generate", shell}));
  TempDir folder;
  folder.write("app.prof", "");
  folder.write("build.log", "");
  std::filesystem::create_directory(folder / "build-tree");
  Words command = {"env", "-C",          folder.path(), "timeout",
                   "120", "zsh",         "-f",          source_path("tests/reference/complete.zsh"),
                   shell, scripts.path()};
  command.insert(command.end(), lines.begin(), lines.end());
  std::istringstream output(run_ok(command));
  Words completed;
  for (std::string line; std::getline(output, line);)
    completed.push_back(line);
  REQUIRE(completed.size() == lines.size());
  return completed;
}

} // namespace

TEST_CASE("each tool's man page is clean, and has every option of its help") {
  if (!has_program("mandoc"))
    return;
  for (const std::string &tool : all_tools()) {
    CAPTURE(tool);
    std::string page = run_ok({tool, "--generate", "man"});
    Run lint = run({"mandoc", "-Tlint", "-Wwarning"}, page);
    CAPTURE(lint.out, lint.err);
    CHECK(lint.status == 0);

    // A terminal shows bold and italics as a character, a backspace and another character.
    std::string shown =
        std::regex_replace(run_ok({"mandoc", "-Tascii"}, page), std::regex(".\x08"), "");
    for (const char *heading : {"NAME", "SYNOPSIS", "OPTIONS", "EXAMPLES"})
      CHECK(contains(shown, "\n" + std::string(heading) + "\n"));
    CHECK(contains(shown, tool + " - "));
    for (const std::string &option : listed_options(tool))
      CHECK(contains(shown, " " + option));
  }
}

TEST_CASE("a man page sets each option apart from its description") {
  std::string page =
      run_ok({"env", "SOURCE_DATE_EPOCH=86400", build_path("bin/sprof-diff"), "--generate", "man"});
  CHECK(page.starts_with(".TH SPROF-DIFF 1 1970-01-02 "));
  CHECK(contains(page, R"(.TP
\fB\-r\fR, \fB\-\-use\-renames\fR \fIFILE\fR
First rename OLD\(aqs functions, by lines of "old new"
)"));
}

TEST_CASE("bash and zsh complete each option of each tool") {
  if (!has_program("zsh"))
    return;
  std::string shell = GENERATE("bash", "zsh");
  Words lines;
  Words expected;
  for (const std::string &tool : all_tools()) {
    std::set<std::string> options = listed_options(tool);
    CHECK(options.size() > 3);
    for (const std::string &option : options) {
      CHECK_FALSE(contains(run({tool, option}).err, "Unknown command line"));
      std::string typed = option.substr(0, option.size() - 1);
      auto fits = [&](const std::string &other) { return other.starts_with(typed); };
      if (std::ranges::count_if(options, fits) > 1)
        continue;
      lines.push_back(tool + " " + typed);
      expected.push_back(tool + " " + option);
    }
  }
  Words completed = complete(shell, all_tools(), lines);
  for (size_t i = 0; i < lines.size(); i++) {
    CAPTURE(shell, expected[i], completed[i]);
    CHECK(completed[i].starts_with(expected[i]));
  }
}

TEST_CASE("bash and zsh complete an option's value by its kind") {
  if (!has_program("zsh"))
    return;
  std::string shell = GENERATE("bash", "zsh");
  const std::pair<std::string, std::string> cases[] = {
      {"sprof-dump ap", "sprof-dump app.prof "},
      {"sprof-dump --names-from ap", "sprof-dump --names-from app.prof "},
      {"sprof-dump --names-from=ap", "sprof-dump --names-from=app.prof "},
      {"sprof-dump --format fo", "sprof-dump --format folded "},
      {"sprof-dump --format=fo", "sprof-dump --format=folded "},
      {"sprof-dump --by t", "sprof-dump --by total "},
      {"sprof-dump --check ap", "sprof-dump --check app.prof "},
      {"sprof-dump --top ap", "sprof-dump --top ap"},
      {"sprof-diff -r ap", "sprof-diff -r app.prof "},
      {"sprof-merge --compress zs", "sprof-merge --compress zstd "},
      {"sprof-match -p bu", "sprof-match -p build-tree/"},
      {"sprof-bisect a b -- whoam", "sprof-bisect a b -- whoami "},
  };
  Words tools = all_tools();
  Words lines;
  Words expected;
  for (const auto &[line, result] : cases) {
    if (std::ranges::find(tools, line.substr(0, line.find(' '))) == tools.end())
      continue;
    lines.push_back(line);
    expected.push_back(result);
  }
  CAPTURE(shell);
  CHECK(complete(shell, tools, lines) == expected);
}
