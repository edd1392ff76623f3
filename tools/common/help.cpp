#include "common/help.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>

#include <algorithm>
#include <array>
#include <utility>

namespace sprof::tool {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral kUsageLabel = "Usage: ";
/// Sets a comment or a description apart from what it explains.
constexpr llvm::StringLiteral kGap = "  ";
/// A line that is indented this far goes on with the comment or the description above it.
constexpr llvm::StringLiteral kDeepIndent = "        ";
constexpr std::array<llvm::StringLiteral, 5> kFileWords = {"FILE", "LIST", "INPUT", "PROFILE",
                                                           "CODE"};

// StringRef has these only from LLVM 16 on.
bool starts_with(std::string_view text, std::string_view start) { return text.starts_with(start); }
bool ends_with(std::string_view text, std::string_view end) { return text.ends_with(end); }

void append_words(std::string &text, StringRef words) {
  text += (text.empty() ? "" : " ") + words.trim().str();
}

// The cl::values of the option `flag`, if it has any.
std::vector<std::string> declared_choices(StringRef flag) {
  llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(flag.ltrim('-'));
  if (option == nullptr)
    return {};
  // llvm::cl lists the values only of a nameless option, for which each is a flag of its own.
  llvm::SmallVector<StringRef> values;
  StringRef name = std::exchange(option->ArgStr, StringRef());
  option->getExtraOptionNames(values);
  option->ArgStr = name;
  return {values.begin(), values.end()};
}

void set_placeholder(HelpOption &option, StringRef placeholder) {
  option.placeholder = placeholder.str();
  if (placeholder.contains('|'))
    for (StringRef choice : llvm::split(placeholder, '|'))
      option.choices.push_back(choice.str());
  else
    option.choices = declared_choices(option.flag);

  if (!option.choices.empty())
    option.completion = Completion::Choices;
  else if (ends_with(placeholder, "DIR"))
    option.completion = Completion::Folders;
  else if (std::ranges::any_of(kFileWords,
                               [&](StringRef word) { return ends_with(placeholder, word); }))
    option.completion = Completion::Files;
}

bool is_placeholder(StringRef word) { return word.contains('|') || word == word.upper(); }

bool is_short_flag(const HelpOption &option) { return !option.flag.starts_with("--"); }

// A spelling that fills its column has only one space after it, so its words tell where it ends.
HelpRow parse_row(StringRef line) {
  HelpRow row;
  StringRef previous;
  for (StringRef word : llvm::split(line.split(kGap).first, ' ')) {
    StringRef bare = word.rtrim(',');
    bool follows_flag = starts_with(previous, "-") && !ends_with(previous, ",");
    if (starts_with(word, "-") || starts_with(word, "[-"))
      row.options.push_back({bare.trim("[]").split('[').first.str(), ""});
    else if (follows_flag && is_placeholder(bare))
      set_placeholder(row.options.back(), bare);
    else
      break;
    append_words(row.spelling, word);
    previous = word;
  }
  row.description = line.drop_front(row.spelling.size()).trim().str();

  // In "-r, --renames FILE", the placeholder is that of both.
  HelpOption &first = row.options.front();
  if (row.options.size() > 1 && is_short_flag(first) && first.placeholder.empty()) {
    std::string flag = first.flag;
    first = row.options[1];
    first.flag = flag;
  }
  return row;
}

void add_example_line(std::vector<HelpExample> &examples, StringRef line) {
  if (starts_with(line, kDeepIndent) && !examples.empty())
    return append_words(examples.back().comment, line);
  auto [command, comment] = line.trim().split(kGap);
  examples.push_back({command.str(), comment.trim().str()});
}

void add_section_line(std::vector<HelpSection> &sections, StringRef line) {
  HelpSection &last = sections.back();
  if (starts_with(line, "  -"))
    last.rows.push_back(parse_row(line.trim()));
  else if (last.rows.empty())
    append_words(last.prose, line);
  else if (starts_with(line, kDeepIndent))
    append_words(last.rows.back().description, line);
  else
    sections.push_back({line.trim().str(), {}});
}

} // namespace

Help parse_help(std::string_view tool, std::string_view text) {
  auto [summary, rest] = StringRef(text).split("\n\n");
  Help help{std::string(tool), "", {}, {}, {HelpSection()}};
  for (StringRef line : llvm::split(summary, '\n'))
    append_words(help.summary, line);

  for (StringRef line : llvm::split(rest, '\n')) {
    bool is_further_usage =
        !help.usages.empty() && starts_with(line, " ") && starts_with(line.ltrim(), tool);
    if (line.empty())
      help.sections.emplace_back();
    else if (line.consume_front(kUsageLabel) || is_further_usage)
      help.usages.push_back(line.trim().str());
    else if (help.usages.empty())
      add_example_line(help.examples, line);
    else
      add_section_line(help.sections, line);
  }
  std::erase_if(help.sections, [](const HelpSection &section) {
    return section.prose.empty() && section.rows.empty();
  });
  return help;
}

} // namespace sprof::tool
