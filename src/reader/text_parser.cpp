// The text form. A line's indentation says which open node it belongs to.
//
//   head     = (name | "[" {name ":" location " @ "} name "]") ":" total ":" head count
//   body     = location ": " count {" " name ":" count}
//   inlinee  = location ": " name ":" total
//   vtables  = location ": vtables" {" " name ":" count}
//   metadata = "!CFGChecksum: " number | "!Attributes: " number | "!Flat"
//   location = line ["." discriminator]
//
// Names may hold colons and spaces.
#include "reader/text_parser.h"

#include "format/layout.h"
#include "profile/versions.h"
#include "reader/read_options.h"
#include "support/escape.h"
#include "support/io/text_input.h"
#include "support/simd/decimal.h"

#include <charconv>

namespace sprof {
namespace {

using std::string_view;

constexpr string_view kFrameSeparator = " @ ";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Takes the digits at the start of `text`. Empty if there are none, or too many.
template <class T> [[gnu::noinline]] std::optional<T> take_long_number(string_view &text) {
  T value = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc())
    return std::nullopt;
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  return value;
}

/// The 8 bytes at the start of `text`, which may pass its end, or 0 if they pass `readable_end`.
uint64_t first_word(string_view text, const char *readable_end) {
  return readable_end - text.data() >= ptrdiff_t{kDigitsPerWord} ? load<uint64_t>(text.data()) : 0;
}

/// It may stop short near `readable_end`.
size_t count_leading_spaces(string_view text, const char *readable_end) {
  size_t spaces = 0;
  uint64_t others = 0;
  while (spaces < text.size() && others == 0) {
    others = first_word(text.substr(spaces), readable_end) ^ in_each_byte(' ');
    spaces += static_cast<size_t>(std::countr_zero(others)) / 8;
  }
  return std::min(spaces, text.size());
}

/// As take_long_number(), and faster for the usual one.
template <class T>
[[gnu::always_inline]] inline std::optional<T> take_number(string_view &text,
                                                           const char *readable_end) {
  uint64_t word = first_word(text, readable_end);
  size_t digits = std::min(count_leading_digits(word), text.size());
  if (digits == 0 || digits == kDigitsPerWord) [[unlikely]]
    return take_long_number<T>(text);
  text.remove_prefix(digits);
  return value_of_digits(word, digits);
}

template <class T> std::optional<T> whole_number(string_view text) {
  std::optional<T> value = take_long_number<T>(text);
  return text.empty() ? value : std::nullopt;
}

bool take(string_view &text, string_view prefix) {
  if (!text.starts_with(prefix))
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// As take(), but only if a blank follows.
bool take_word(string_view &text, string_view word) {
  return text.size() > word.size() && is_blank(text[word.size()]) && take(text, word);
}

/// What follows the last colon of `frame`, if that starts as a number does.
std::optional<string_view> numeric_ending(string_view frame) {
  size_t colon = frame.rfind(':');
  string_view ending = colon == frame.npos ? string_view() : frame.substr(colon + 1);
  if (ending.empty() || (ending[0] != '-' && !is_digit(ending[0])))
    return std::nullopt;
  return ending;
}

/// Whether `text` starts with digits that end at a blank or at its end.
bool starts_with_count(string_view text, const char *readable_end) {
  size_t digits = std::min(count_leading_digits(first_word(text, readable_end)), text.size());
  while (digits < text.size() && is_digit(text[digits]))
    digits++;
  return digits != 0 && (digits == text.size() || is_blank(text[digits]));
}

[[gnu::always_inline]] inline std::optional<Location> take_location(string_view &text,
                                                                    const char *readable_end) {
  std::optional<uint32_t> line = take_number<uint32_t>(text, readable_end);
  std::optional<uint32_t> discriminator =
      take(text, ".") ? take_number<uint32_t>(text, readable_end) : 0;
  return line && discriminator ? std::optional(Location{*line, *discriminator}) : std::nullopt;
}

/// Cuts ":number" from the end of `text`.
std::optional<uint64_t> take_last_number(string_view &text) {
  uint64_t word =
      text.size() >= kDigitsPerWord ? load<uint64_t>(&*(text.end() - kDigitsPerWord)) : 0;
  if (size_t digits = count_trailing_digits(word);
      digits != 0 && digits != kDigitsPerWord && text[text.size() - digits - 1] == ':') {
    text.remove_suffix(digits + 1);
    return value_of_digits(word >> (8 * (kDigitsPerWord - digits)), digits);
  }
  size_t colon = text.rfind(':');
  if (colon == text.npos)
    return std::nullopt;
  std::optional<uint64_t> value = whole_number<uint64_t>(text.substr(colon + 1));
  text = text.substr(0, colon);
  return value;
}

/// Cuts ":location" from the end of `text`, if it ends so.
std::optional<Location> take_last_location(string_view &text) {
  size_t colon = text.rfind(':');
  string_view rest = text.substr(colon + 1);
  std::optional<Location> location = take_location(rest, rest.data());
  if (colon == text.npos || !location || !rest.empty())
    return std::nullopt;
  text = text.substr(0, colon);
  return location;
}

class TextParser {
public:
  TextParser(TextSpelling spelling, const ReadOptions &options, TextChunk &chunk)
      : spelling_(spelling), options_(options), chunk_(chunk),
        discriminator_mask_(
            discriminator_mask(options.flow_sensitive, options.discriminator_pass)) {}

  Fault parse(string_view text) {
    if (size_t nul = text.find('\0'); nul != text.npos)
      return {&text[nul], "text, but found a NUL byte; a text profile must be UTF-8 or start with "
                          "a byte-order mark"};
    end_ = text.data() + text.size();
    for (LineSplitter lines(text); !lines.at_end() && !fault_;) {
      string_view line = trim_right(lines.next());
      size_t spaces = count_leading_spaces(line, end_);
      string_view content = trim_left(line.substr(spaces));
      if (line.starts_with(format::text::kDirective) && detect_spelling(line).adds_to(spelling_))
        fail(line, "this comment before the first function; join such files with sprof-merge");
      if (content.empty() || content[0] == '#')
        continue;
      if (content.size() == line.size())
        parse_head(content);
      else
        parse_indented(line.substr(0, line.size() - content.size()), spaces, content);
    }
    if (!fault_)
      end_function();
    return fault_;
  }

private:
  void fail(string_view at, const char *expected, ErrorCode code = ErrorCode::Malformed) {
    if (!fault_)
      fault_ = {at.data(), expected, code};
  }

  string_view unescape(string_view text) {
    char *begin = chunk_.unescaped.allocate(text.size());
    char *out = begin;
    while (!text.empty()) {
      std::optional<char> escaped = leading_escape(text);
      if (!escaped && text[0] == '\\')
        fail(text, "\\x and two hexadecimal digits");
      *out++ = escaped.value_or(text[0]);
      text.remove_prefix(escaped ? kEscapeBytes : 1);
    }
    return {begin, out};
  }

  /// An id for this one use of a name; see TextChunk.
  NameId mention(string_view text) {
    if (spelling_.guids)
      if (std::optional<uint64_t> guid = whole_number<uint64_t>(text))
        return chunk_.mentions.add(Guid{*guid});
    string_view name = spelling_.escapes && text.find('\\') != text.npos ? unescape(text) : text;
    if (name.size() > options_.limits.max_name_bytes)
      fail(text, kWithinNameBytes, ErrorCode::LimitExceeded);
    return chunk_.mentions.add(name);
  }

  void check_line(string_view at, Location location) {
    if (location.line > format::kMaxLine)
      fail(at, "a line offset up to 65535");
  }

  void end_function() {
    if (!open_nodes_.empty() && !(flat_ && options_.skip_flat))
      chunk_.functions.emplace_back(builder_.finish());
  }

  void parse_head(string_view line) {
    end_function();
    // Files that were joined with `cat` have a byte-order mark in the middle.
    if (take(line, kUtf8ByteOrderMark) && (line.empty() || line[0] == '#'))
      return open_nodes_.clear();
    string_view key = line;
    std::optional<uint64_t> head = take_last_number(key);
    std::optional<uint64_t> total = take_last_number(key);
    if (!head || !total)
      return fail(line, "a function's first line, name:total:head, or an indented line");

    callers_.clear();
    if (key.starts_with('['))
      key = parse_callers(key);
    builder_.start(mention(key), callers_);
    builder_.add_head(*head);
    builder_.add_total(NodeId::Root, *total);
    open_nodes_.assign(1, NodeId::Root);
    indent_ = '\0';
    flat_ = false;
  }

  /// Returns the last frame's name.
  string_view parse_callers(string_view context) {
    chunk_.traits.context_sensitive = true;
    if (context.size() < 2 || !context.ends_with(']')) {
      fail(context, "a context that ends in ']'");
      return {};
    }
    context = context.substr(1, context.size() - 2);
    for (size_t end = 0, bytes = 0;
         !fault_ && (end = context.find(kFrameSeparator)) != context.npos;) {
      string_view frame = context.substr(0, end);
      // A caller with no location is at 0, as LLVM reads it, but a location must be a valid one.
      std::optional<Location> location = take_last_location(frame);
      if (!location)
        if (std::optional<string_view> invalid = numeric_ending(frame))
          fail(*invalid, "a line offset from 0 to 65535");
      check_line(frame, location.value_or(Location()));
      callers_.push_back({mention(frame), location.value_or(Location())});
      if (callers_.size() >= options_.limits.max_context_frames)
        fail(frame, kWithinContextFrames, ErrorCode::LimitExceeded);
      bytes += chunk_.mentions[callers_.back().name].text().size();
      if (bytes > options_.limits.max_name_bytes)
        fail(frame, kWithinCallerBytes, ErrorCode::LimitExceeded);
      context.remove_prefix(end + kFrameSeparator.size());
    }
    take_last_location(context);
    return context;
  }

  /// `indent` starts with at least this many `spaces`.
  void parse_indented(string_view indent, size_t spaces, string_view content) {
    if (open_nodes_.empty())
      return fail(indent, "a function's first line, name:total:head, with no indentation");
    indent_ = indent_ != '\0' ? indent_ : indent[0];
    bool has_only_spaces = indent_ == ' ' && spaces == indent.size();
    if (!has_only_spaces && std::ranges::count(indent, indent_) != std::ssize(indent))
      return fail(indent,
                  "indentation by spaces or by tabs, one a level; with both the depth is unclear");
    open_nodes_.resize(std::min(open_nodes_.size(), indent.size()));
    if (content[0] == '!')
      return parse_metadata(content);

    string_view rest = content;
    std::optional<Location> location = take_location(rest, end_);
    if (!location || !take(rest, ":"))
      return fail(content, "a location, such as '4:' or '4.1:'");
    location->discriminator &= discriminator_mask_;
    rest = trim_left(rest);
    if (starts_with_count(rest, end_)) {
      check_line(content, *location);
      builder_.add_line(open_nodes_.back(), *location, take_count(rest));
      if (!rest.empty())
        parse_targets(rest, *location, &FunctionBuilder::add_target);
    } else if (take_word(rest, "vtables")) {
      check_line(content, *location);
      chunk_.traits.vtables = true;
      parse_targets(rest, *location, &FunctionBuilder::add_vtable);
    } else {
      parse_inlinee(rest, *location);
    }
  }

  uint64_t take_count(string_view &text) {
    std::optional<uint64_t> count = take_number<uint64_t>(text, end_);
    if (!count)
      fail(text, "a count below 2^64");
    return count.value_or(0);
  }

  // A name runs to the first colon that a count follows.
  void parse_targets(string_view rest, Location location,
                     void (FunctionBuilder::*add)(NodeId, Location, NameId, uint64_t)) {
    while (!(rest = trim_left(rest)).empty() && !fault_) {
      size_t colon = rest.find(':');
      while (colon != rest.npos && !starts_with_count(rest.substr(colon + 1), end_))
        colon = rest.find(':', colon + 1);
      if (colon == rest.npos)
        return fail(rest, "a target, name:count");
      NameId name = mention(rest.substr(0, colon));
      rest.remove_prefix(colon + 1);
      (builder_.*add)(open_nodes_.back(), location, name, take_count(rest));
    }
  }

  void parse_inlinee(string_view text, Location site) {
    string_view name = text;
    std::optional<uint64_t> total = take_last_number(name);
    // A name that starts with a digit and is no GUID is far more likely a mistyped count.
    if (!total || (is_digit(text[0]) && !std::ranges::all_of(name, is_digit)))
      return fail(text, "a count, or an inlinee as name:total");
    if (open_nodes_.size() > options_.limits.max_inline_depth)
      return fail(text, kWithinInlineDepth, ErrorCode::LimitExceeded);
    // LLVM prints the inlinees of a context in brackets.
    bool in_brackets = name.starts_with('[') && name.ends_with(']');
    if (chunk_.traits.context_sensitive && in_brackets)
      name = name.substr(1, name.size() - 2);
    open_nodes_.push_back(builder_.add_inlinee(open_nodes_.back(), site, mention(name)));
    builder_.add_total(open_nodes_.back(), *total);
  }

  void parse_metadata(string_view text) {
    if (take(text, "!CFGChecksum:")) {
      std::optional<uint64_t> checksum = whole_number<uint64_t>(trim_left(text));
      if (!checksum)
        return fail(text, "a checksum below 2^64");
      builder_.set_checksum(open_nodes_.back(), *checksum);
      chunk_.traits.probe_based |= *checksum != 0 && open_nodes_.size() == 1;
    } else if (take(text, "!Attributes:")) {
      std::optional<uint32_t> attributes = whole_number<uint32_t>(trim_left(text));
      if (!attributes)
        return fail(text, "attributes below 2^32");
      builder_.add_attributes(open_nodes_.back(), *attributes);
      chunk_.traits.pre_inlined |= (*attributes & kShouldBeInlined) != 0;
    } else if (text == "!Flat") {
      flat_ |= open_nodes_.size() == 1;
      chunk_.traits.split_layout |= flat_;
    } else {
      fail(text, "!CFGChecksum:, !Attributes: or !Flat");
    }
  }

  TextSpelling spelling_;
  const ReadOptions &options_;
  TextChunk &chunk_;
  uint32_t discriminator_mask_;
  const char *end_ = nullptr; ///< Of the text.
  Fault fault_;

  // The function being read.
  VersionedBuilder builder_;
  std::vector<Frame> callers_;
  std::vector<NodeId> open_nodes_; ///< From the root to the latest inlinee.
  char indent_ = '\0'; ///< A space or a tab, once a line of the function has shown which.
  bool flat_ = false;
};

} // namespace

TextSpelling detect_spelling(string_view text) {
  TextSpelling spelling;
  while (!(text = text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()))).empty()) {
    string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    if (take(line, format::text::kDirective)) {
      spelling.guids |= line.find(format::text::kGuids) != line.npos;
      spelling.escapes |= line.find(format::text::kEscapes) != line.npos;
      spelling.unique_suffixes |= line.find(format::text::kUniqueSuffixes) != line.npos;
    } else if (line[0] != '#') {
      take(line, "[");
      spelling.guids |= whole_number<uint64_t>(line.substr(0, line.find_first_of(":]"))) >=
                        format::text::kSmallestEvidentGuid;
      break;
    }
  }
  return spelling;
}

Fault parse_text_chunk(string_view text, TextSpelling spelling, const ReadOptions &options,
                       TextChunk &chunk) {
  return TextParser(spelling, options, chunk).parse(text);
}

} // namespace sprof
