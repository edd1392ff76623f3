#include "common/completion.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

namespace sprof::tool {
namespace {

using llvm::StringRef;

// For formatv(): the tool, the cases for values, the flags, and what follows "--". Where a case
// offers nothing and leaves `-o default` on, readline completes file names.
constexpr const char *kBashScript = R"(# bash completion for {0}, made from its --help.
_{0}() {{
  local word=$2 option=$3 i
  COMPREPLY=()
  for ((i = 1; i < COMP_CWORD; i++)); do
    if [[ ${{COMP_WORDS[i]} == -- ]]; then
      {3}
      return 0
    fi
  done
  # bash splits --option=value into three words.
  [[ $option != = ]] || option=${{COMP_WORDS[COMP_CWORD - 2]}
  case $option in
{1}  *) [[ $word != -* ]] || mapfile -t COMPREPLY < <(compgen -W '{2}' -- "$word") ;;
  esac
}
complete -o default -F _{0} {0}
)";

constexpr const char *kBashCommand =
    R"(((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word"))";

bool runs_a_command(const Help &help) {
  return std::ranges::any_of(help.usages,
                             [](StringRef usage) { return usage.contains("-- COMMAND"); });
}

std::string bash_value(const HelpOption &option) {
  switch (option.completion) {
  case Completion::Files:
    return ":";
  case Completion::Folders:
    return "compopt +o default -o dirnames";
  case Completion::Choices:
    return "compopt +o default; mapfile -t COMPREPLY < <(compgen -W '" +
           llvm::join(option.choices, " ") + "' -- \"$word\")";
  case Completion::Nothing:
    break;
  }
  return "compopt +o default";
}

// For a part of a specification of _arguments, which stands in single quotes.
std::string zsh_escaped(StringRef text) {
  std::string escaped;
  for (char byte : text) {
    if (byte == '\'')
      escaped += R"('\')";
    else if (StringRef(R"([]:\)").contains(byte))
      escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

std::string zsh_value(const HelpOption &option) {
  switch (option.completion) {
  case Completion::Files:
    return "_files";
  case Completion::Folders:
    return "_files -/";
  case Completion::Choices:
    return "(" + llvm::join(option.choices, " ") + ")";
  case Completion::Nothing:
    break;
  }
  return " ";
}

// The "*" keeps an option on offer once it is used, since many may be repeated.
std::string zsh_specification(const HelpOption &option, StringRef description) {
  bool has_value = !option.placeholder.empty();
  std::string text = "*" + option.flag + (has_value ? "=" : "");
  if (!description.empty())
    text += "[" + zsh_escaped(description) + "]";
  if (has_value)
    text += ":" + zsh_escaped(option.placeholder) + ":" + zsh_value(option);
  return "'" + text + "'";
}

template <class Visit> void for_each_option(const Help &help, Visit visit) {
  for (const HelpSection &section : help.sections)
    for (const HelpRow &row : section.rows)
      for (const HelpOption &option : row.options)
        visit(option, row.description);
}

} // namespace

std::string bash_completion(const Help &help) {
  std::vector<std::string> flags;
  std::string cases;
  for_each_option(help, [&](const HelpOption &option, StringRef) {
    flags.push_back(option.flag);
    if (!option.placeholder.empty())
      cases += "  " + option.flag + ") " + bash_value(option) + " ;;\n";
  });
  return llvm::formatv(kBashScript, help.tool, cases, llvm::join(flags, " "),
                       runs_a_command(help) ? kBashCommand : ":");
}

std::string zsh_completion(const Help &help) {
  std::string script = "#compdef " + help.tool + "\n# Made from its --help.\n";
  if (runs_a_command(help))
    script += R"(local dashes=${words[(i)--]}
if (( dashes < CURRENT )); then
  shift $dashes words
  (( CURRENT -= dashes ))
  _normal
  return
fi
)";
  script += "_arguments -S \\\n";
  for_each_option(help, [&](const HelpOption &option, StringRef description) {
    script += "  " + zsh_specification(option, description) + " \\\n";
  });
  return script + "  '*:file:_files'\n";
}

} // namespace sprof::tool
