#include "common/man_page.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <cstdlib>
#include <ctime>

namespace sprof::tool {
namespace {

using llvm::StringRef;

constexpr std::string_view kSeeAlso = R"(.SH SEE ALSO
.BR llvm\-profdata (1),
.BR perf\-record (1)
.PP
The manual is installed in
.IR share/doc/sprof .
Its page on the tools is
.IR docs/tools.md .
)";

// roff would typeset these as dashes, curly quotes and accents, which a shell does not take.
std::string escaped(std::string_view text) {
  std::string roff = text.starts_with('.') ? "\\&" : "";
  for (char byte : text) {
    switch (byte) {
    case '\\':
      roff += "\\e";
      break;
    case '-':
      roff += "\\-";
      break;
    case '\'':
      roff += "\\(aq";
      break;
    case '`':
      roff += "\\(ga";
      break;
    case '~':
      roff += "\\(ti";
      break;
    case '^':
      roff += "\\(ha";
      break;
    default:
      roff += byte;
    }
  }
  return roff;
}

// Running text, in the short lines that mandoc asks for.
std::string paragraph(StringRef text) {
  constexpr size_t kLineBytes = 70;
  std::string roff;
  size_t line_start = 0;
  for (StringRef word : llvm::split(text, ' ')) {
    std::string next = escaped(word);
    if (!roff.empty()) {
      bool fits = roff.size() - line_start + next.size() < kLineBytes;
      roff += fits ? ' ' : '\n';
      line_start = fits ? line_start : roff.size();
    }
    roff += next;
  }
  return roff.empty() ? roff : roff + '\n';
}

// Placeholders are in italics, and what is typed as it stands is in bold.
std::string command_syntax(StringRef syntax) {
  std::string roff;
  for (StringRef word : llvm::split(syntax, ' ')) {
    StringRef bare = word.rtrim(',');
    bool is_placeholder = bare != bare.lower() && bare == bare.upper();
    roff += (roff.empty() ? "" : " ") + std::string(is_placeholder ? "\\fI" : "\\fB") +
            escaped(bare) + "\\fR" + word.substr(bare.size()).str();
  }
  return roff + '\n';
}

std::string page_date() {
  const char *fixed = std::getenv("SOURCE_DATE_EPOCH");
  std::time_t time = fixed != nullptr ? std::atoll(fixed) : std::time(nullptr);
  std::tm utc{};
  gmtime_r(&time, &utc);
  std::array<char, sizeof "YYYY-MM-DD"> date{};
  return {date.data(), std::strftime(date.data(), date.size(), "%F", &utc)};
}

// Prose that is no heading says what an argument is, and so its first word serves as one.
std::string options_section(const HelpSection &section) {
  StringRef prose = section.prose;
  std::string roff;
  if (prose.consume_back(":"))
    roff = ".SS " + escaped(prose) + '\n';
  else if (!prose.empty())
    roff = ".SS " + escaped(prose.split(' ').first) + '\n' + paragraph(prose);
  for (const HelpRow &row : section.rows)
    roff += ".TP\n" + command_syntax(row.spelling) + paragraph(row.description);
  return roff;
}

} // namespace

std::string man_page(const Help &help, std::string_view version) {
  StringRef summary = StringRef(help.summary).rtrim('.');
  std::string page = ".TH " + StringRef(help.tool).upper() + " 1 " + page_date() + " \"sprof " +
                     std::string(version) + "\" \"sprof manual\"\n";
  // Hyphenation would break the names of options, and justification spread out the commands.
  page += ".nh\n.ad l\n.SH NAME\n" +
          paragraph(help.tool + " - " + summary.take_front().lower() + summary.drop_front().str());
  page += ".SH SYNOPSIS\n.nf\n";
  for (const std::string &usage : help.usages)
    page += command_syntax(usage);
  page += ".fi\n.SH DESCRIPTION\n" + paragraph(help.summary);
  for (const HelpSection &section : help.sections)
    if (section.rows.empty())
      page += ".PP\n" + paragraph(section.prose);
  std::string options;
  for (const HelpSection &section : help.sections)
    if (!section.rows.empty())
      options += options_section(section);
  StringRef without_second_heading = options;
  without_second_heading.consume_front(".SS Options\n");
  page += ".SH OPTIONS\n" + without_second_heading.str();
  page += ".SH EXAMPLES\n";
  for (const HelpExample &example : help.examples)
    page += ".TP\n\\fB" + escaped(example.command) + "\\fR\n" + paragraph(example.comment);
  return page + std::string(kSeeAlso);
}

} // namespace sprof::tool
