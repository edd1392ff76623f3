// A tool's --help is the one place where its options are described. The man page and the shell
// completions are made from it, so it keeps to this layout:
//
//   Does one job.                                    the summary
//
//     sprof-x a.prof -o b.prof    what that does     examples; a long one has its comment below it
//
//   Usage: sprof-x PROFILE [OPTION...]
//   Any other line that is not indented is prose.
//
//   Prose that ends in a colon is a heading:
//     -r, --renames FILE        What it does         a row; the description may start or go on
//     below
//     --by own|total, --flat[=false] [--deep]        a row may have several options
//
// A value's placeholder is in capitals, or lists the choices. It says what a shell completes: see
// Completion.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sprof::tool {

/// What a shell offers for an option's value.
enum class Completion : uint8_t {
  Nothing,
  Files,   ///< The placeholder ends in FILE, LIST, INPUT, PROFILE or CODE.
  Folders, ///< It ends in DIR.
  Choices, ///< It lists them, or the llvm::cl option has cl::values.
};

struct HelpOption {
  std::string flag;        ///< With its dashes.
  std::string placeholder; ///< Empty if the option needs no value.
  Completion completion = Completion::Nothing;
  std::vector<std::string> choices = {};
};

struct HelpRow {
  std::string spelling; ///< All before the description, such as "-r, --renames FILE".
  std::vector<HelpOption> options;
  std::string description;
};

/// Prose, and the rows below it. Either may be empty.
struct HelpSection {
  std::string prose;
  std::vector<HelpRow> rows;
};

struct HelpExample {
  std::string command;
  std::string comment;
};

struct Help {
  std::string tool;
  std::string summary;
  std::vector<HelpExample> examples;
  std::vector<std::string> usages; ///< Each starts with the tool's name.
  std::vector<HelpSection> sections;
};

/// Call it while the tool's llvm::cl options exist, since it asks them for their choices.
Help parse_help(std::string_view tool, std::string_view text);

} // namespace sprof::tool
