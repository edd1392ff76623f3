// Parses demangled text such as "void farm::lay<int>(Hen, long)" into the tree of name_tree.h. The
// text serves C++ and Rust alike, so no grammar of either is needed: only words, `::`, commas and
// brackets count, and every other byte is passed over.
#include "names/name_tree.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace sprof {
namespace {

constexpr std::string_view kOpening = "<([";
constexpr std::string_view kClosing = ">)]";
constexpr std::string_view kOperator = "operator";
constexpr std::string_view kAnonymousNamespace = "(anonymous namespace)";
constexpr size_t kNowhere = std::string_view::npos;
// Bound the recursion and the memory of whatever walks a tree. The rest of a name is left out.
constexpr size_t kMaxNesting = 128;
constexpr size_t kMaxItems = 1 << 13;
constexpr size_t kUsualItems = 256;
constexpr uint32_t kEndMask = (1U << NameItem::kEndBits) - 1;

// Besides identifiers, words are such as "~Hen", "$_0" and "'lambda'".
bool in_word(char byte) {
  return llvm::isAlnum(byte) || byte == '_' || byte == '$' || byte == '~' || byte == '\'' ||
         !llvm::isASCII(byte);
}

/// The length of the symbol that follows the word "operator".
size_t operator_length(std::string_view text) {
  for (std::string_view symbol : {"()", "[]", "<=>", "<<=", "<<", "<=", "<", ","})
    if (text.starts_with(symbol))
      return symbol.size();
  return std::min(text.find_first_not_of("+-*/%^&|!=>"), text.size());
}

/// The length of the word that starts `text`, or 0. The brackets of "operator()" and "operator<"
/// belong to the word, and open no group.
size_t word_length(std::string_view text) {
  if (text.starts_with(kAnonymousNamespace))
    return kAnonymousNamespace.size();
  bool is_operator = text.starts_with(kOperator) && text.size() > kOperator.size() &&
                     !in_word(text[kOperator.size()]);
  if (is_operator)
    return kOperator.size() + operator_length(text.substr(kOperator.size()));
  if (text[0] == '*' || text[0] == '&')
    return 1;
  return static_cast<size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
}

class NameParser {
public:
  explicit NameParser(Words &words) : words_(words) {}

  std::vector<NameItem> parse(std::string_view text) && {
    while (!text.empty() && items_.size() < kMaxItems && open_.size() < kMaxNesting)
      text.remove_prefix(step(text));
    while (!open_.empty())
      close();
    return {items_.begin(), items_.end()};
  }

private:
  /// Reads one token, and returns its length.
  size_t step(std::string_view text) {
    if (size_t length = word_length(text)) {
      add(std::exchange(follows_scope_, false) ? NameItem::Scoped : NameItem::Plain,
          text.substr(0, length));
      return length;
    }
    if (text.starts_with("::") || text.starts_with("->")) {
      follows_scope_ = text[0] == ':';
      return 2;
    }
    // The number in "{closure#0}" is dropped, because Rust's legacy scheme has none.
    if (text[0] == '#')
      return std::min(text.find_first_not_of("0123456789", 1), text.size());
    if (kOpening.find(text[0]) != kNowhere) {
      follows_scope_ = false;
      open(NameItem::Group, text.substr(0, 1));
      open(NameItem::Argument, "");
    } else if (text[0] == ',' && !open_.empty()) {
      close();
      open(NameItem::Argument, "");
    } else if (closes_innermost_group(text[0])) {
      close(); // The last Argument.
      close(); // The Group.
    }
    return 1;
  }

  bool closes_innermost_group(char byte) const {
    size_t bracket = kClosing.find(byte);
    if (bracket == kNowhere || open_.empty())
      return false;
    const NameItem &group = items_[open_[open_.size() - 2]];
    return words_[group.word][0] == kOpening[bracket];
  }

  void add(NameItem::Kind kind, std::string_view text) {
    items_.push_back({text.empty() ? kNoWord : words_.intern(text), 0, kind});
    end_here(items_.back());
  }
  void open(NameItem::Kind kind, std::string_view text) {
    open_.push_back(items_.size());
    add(kind, text);
  }
  void close() {
    bool is_empty_argument =
        items_.back().kind == NameItem::Argument && open_.back() + 1 == items_.size();
    if (is_empty_argument)
      items_.pop_back();
    else
      end_here(items_[open_.back()]);
    open_.pop_back();
  }
  void end_here(NameItem &item) const { item.end = items_.size() & kEndMask; }

  Words &words_;
  llvm::SmallVector<NameItem, kUsualItems> items_;
  /// The positions of the items that have not ended: a Group, then its current Argument, in turn.
  llvm::SmallVector<size_t, kMaxNesting> open_;
  bool follows_scope_ = false;
};

bool is_indirection(std::string_view word) { return word == "*" || word == "&"; }

/// Such as "$_0", "'lambda'" and "'unnamed'".
bool is_unnamed_type(std::string_view word) {
  return word.starts_with("$_") || word.starts_with('\'');
}

bool is_qualifier(std::string_view word) {
  return word == "const" || word == "volatile" || word == "noexcept" || is_indirection(word);
}

class PathFinder {
public:
  PathFinder(const std::vector<NameItem> &items, const Words &words)
      : items_(items), words_(words) {}

  /// The path of the name that the siblings from `first` up to `end` spell.
  std::vector<uint32_t> path(uint32_t first, uint32_t end) const {
    constexpr size_t kUsualPathLength = 6;
    std::vector<uint32_t> path;
    path.reserve(kUsualPathLength);
    // In "operator unsigned long()", the words up to the parameters are a type, and not the path.
    bool in_conversion_type = false;
    // Before any parameters or lambda, "requires" can only be a name from before C++20.
    bool may_be_constrained = false;
    bool in_constraint = false;
    for (uint32_t at = first; at < end; at = next(at)) {
      std::string_view word = text(at);
      in_constraint = in_constraint ? !starts_local_name(at, end)
                                    : may_be_constrained && is_plain(at, "requires");
      if (in_constraint)
        continue;
      may_be_constrained |= word == "(" || is_unnamed_type(word);
      if (items_[at].kind == NameItem::Group) {
        in_conversion_type = in_conversion_type && word != "(";
        if (is_rust_impl(at))
          add_impl_to_path(at, path);
        else if (std::optional<uint32_t> name = name_in_declarator(at, end))
          path = this->path(*name, next(at + 1));
      } else if (!is_qualifier(word) && !in_conversion_type) {
        if (items_[at].kind == NameItem::Plain) // What came before was the return type.
          path.clear();
        path.push_back(at);
        in_conversion_type = word == kOperator;
      }
    }
    return path;
  }

private:
  uint32_t next(uint32_t at) const { return items_[at].end; }
  std::string_view text(uint32_t at) const { return words_[items_[at].word]; }
  bool is_plain(uint32_t at, std::string_view word) const {
    return items_[at].kind == NameItem::Plain && text(at) == word;
  }
  bool is_scoped(uint32_t at, uint32_t end) const {
    return at < end && items_[at].kind == NameItem::Scoped;
  }

  /// Whether the group at `at` is the `<T as Trait>` or `<impl T>` of a Rust path.
  bool is_rust_impl(uint32_t at) const {
    uint32_t first_word = at + 2; // After the Group and its first Argument.
    return next(at) > first_word && (at == 0 || text(first_word) == "impl");
  }

  /// Adds the words of the type and the trait in the Rust impl at `at`, without their arguments.
  void add_impl_to_path(uint32_t at, std::vector<uint32_t> &path) const {
    uint32_t argument = at + 1;
    for (uint32_t inner = argument + 1; inner < next(argument); inner = next(inner)) {
      std::string_view word = text(inner);
      bool is_keyword = word == "as" || word == "impl" || word == "for";
      if (items_[inner].kind != NameItem::Group && !is_keyword)
        path.push_back(inner);
    }
  }

  /// A return type that points or refers to a function or an array surrounds the name, as in
  /// "void (*lay<int>(Hen))(long)". If the group at `at` is such a one, this is where the name
  /// starts in its first Argument.
  std::optional<uint32_t> name_in_declarator(uint32_t at, uint32_t end) const {
    bool is_empty = next(at) == at + 1;
    bool precedes_group = next(at) < end && items_[next(at)].kind == NameItem::Group;
    if (text(at) != "(" || is_empty || !precedes_group)
      return std::nullopt;
    uint32_t argument = at + 1;
    uint32_t name = argument + 1;
    while (name < next(argument) && !is_indirection(text(name)))
      name = next(name);
    // The name's own parameters follow, unlike in the parameter "Hen* (*)(int)".
    bool has_word = false;
    for (uint32_t inner = name; inner < next(argument); inner = next(inner)) {
      if (text(inner) == "(" && (has_word || name_in_declarator(inner, next(argument))))
        return name;
      has_word |= items_[inner].kind != NameItem::Group && !is_qualifier(text(inner));
    }
    return std::nullopt;
  }

  /// Nothing marks where a constraint ends and the name of something local to the function goes on,
  /// as in "lay<int>() requires Bird<T>::$_0::operator()()". This looks for a lambda, its call,
  /// or a class and its method, neither of which can be a template.
  bool starts_local_name(uint32_t at, uint32_t end) const {
    if (!is_scoped(at, end))
      return false;
    uint32_t method = next(at);
    bool is_class = is_scoped(method, end) && next(method) < end && text(next(method)) == "(";
    return is_class || is_unnamed_type(text(at)) || text(at) == "operator()";
  }

  const std::vector<NameItem> &items_;
  const Words &words_;
};

} // namespace

NameTree parse_name(const SymbolParts &parts, Words &words) {
  NameTree tree;
  tree.mangling = parts.mangling;
  tree.piece = words.intern(parts.piece);
  for (const SymbolParts::TextDecoration &decoration : parts.decorations)
    tree.decorations.push_back(
        {decoration.kind, words.intern(decoration.text), words.intern(decoration.crate)});
  if (parts.mangling != Mangling::Plain)
    tree.items = NameParser(words).parse(parts.demangled);
  else if (!parts.demangled.empty())
    tree.items.push_back({words.intern(parts.demangled), 1, NameItem::Plain});
  return tree;
}

std::vector<uint32_t> path_of(const std::vector<NameItem> &items, const Words &words) {
  return PathFinder(items, words).path(0, static_cast<uint32_t>(items.size()));
}

std::string base_name_of(std::string_view demangled) {
  Words words;
  std::vector<NameItem> items = NameParser(words).parse(demangled);
  std::vector<uint32_t> path = path_of(items, words);
  return std::string(path.empty() ? "" : words[items[path.back()].word]);
}

} // namespace sprof
