// Every function of a large profile passes through here as it is written, and demangling them would
// cost more than the writing. So this reads only the common part of the Itanium grammar:
//
//   symbol    = "_Z" ["L" | "St"] identifier ...  |  "_ZN" part+ "E" ...
//   part      = identifier | qualifier | substitution | operator | structor | ABI tag | arguments
//   arguments = "I" (type | integer)+ "E"
#include "names/base_identifiers.h"

#include "names/identifiers.h"

#include <optional>

namespace sprof {
namespace {

bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_among(char byte, std::string_view bytes) { return bytes.find(byte) != bytes.npos; }

/// The last part of a legacy Rust symbol: "h" and 16 hexadecimal digits.
bool is_rust_hash(std::string_view identifier) {
  constexpr size_t kHashBytes = 17;
  return identifier.size() == kHashBytes && identifier[0] == 'h' &&
         identifier.find_first_not_of("0123456789abcdef", 1) == identifier.npos;
}

class NameScanner {
public:
  explicit NameScanner(std::string_view symbol) : rest_(symbol) {}

  std::optional<std::string_view> base() {
    if (consume("?"))
      return microsoft_base();
    if (!consume("_Z"))
      return std::nullopt;
    if (consume("N"))
      return nested_base();
    if (!consume("L"))
      consume("St");
    return is_decimal_digit(peek()) ? std::optional(identifier()) : std::nullopt;
  }

  /// After base(): whether the path of the demangled text is sure to end with that identifier. Only
  /// parsing tells after a `requires` ("Q"), or a template's return type that is not a built-in
  /// one.
  bool is_end_of_path() const {
    bool has_return_type = ends_in_arguments_ || peek() == 'I' || peek() == 'B';
    return !is_operator_ && rest_.find('Q') == rest_.npos && (!has_return_type || is_lower(peek()));
  }

private:
  char peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  void skip(size_t bytes) { rest_.remove_prefix(std::min(bytes, rest_.size())); }
  void skip_past(char last) { skip(std::min(rest_.find(last), rest_.size()) + 1); }
  bool consume(std::string_view text) {
    bool is_there = rest_.starts_with(text);
    skip(is_there ? text.size() : 0);
    return is_there;
  }

  std::string_view identifier() {
    std::string_view found = identifier_at(rest_, 0);
    skip(found.data() ? static_cast<size_t>(found.end() - rest_.begin()) : rest_.size());
    return found;
  }

  /// The innermost name comes first, after the code of any structor or operator, and ends in "@".
  std::string_view microsoft_base() {
    if (peek() == '?' && peek(1) != '$')
      skip(peek(1) == '_' ? 3 : 2);
    consume("?$");
    return rest_.substr(0, rest_.find('@'));
  }

  /// Such as "St", "S_" and "S12_".
  void skip_substitution() { is_lower(peek(1)) ? skip(2) : skip_past('_'); }

  std::optional<std::string_view> nested_base() {
    std::optional<std::string_view> last;
    while (!consume("E")) {
      char next = peek();
      ends_in_arguments_ = next == 'I';
      bool is_structor = is_among(next, "CD") && is_decimal_digit(peek(1));
      // A conversion and a literal operator go on with a type or a name.
      bool is_operator = is_lower(next) && !rest_.starts_with("cv") && !rest_.starts_with("li");
      if (is_decimal_digit(next)) {
        if (std::string_view word = identifier(); !is_rust_hash(word))
          last = word;
      } else if (next == 'S') {
        skip_substitution();
      } else if (is_structor || is_operator) {
        is_operator_ = is_operator;
        skip(2);
      } else if (is_among(next, "KVROL")) {
        skip(1);
      } else if (consume("B")) {
        identifier();
      } else if (next != 'I' || !skip_arguments()) {
        return std::nullopt;
      }
    }
    return last;
  }

  /// False at an expression, a lambda or another construct that takes a parser.
  bool skip_arguments() {
    size_t depth = 0;
    do {
      char next = peek();
      if (is_decimal_digit(next)) {
        identifier();
      } else if (next == 'S') {
        skip_substitution();
      } else if (next == 'L' && is_lower(peek(1))) { // An integer.
        skip_past('E');
      } else if (is_among(next, "INFJE")) {
        depth = next == 'E' ? depth - 1 : depth + 1;
        skip(1);
      } else if (is_lower(next) || is_among(next, "PRKVOMB")) {
        skip(1);
      } else if (!consume("Dn") && !consume("Ds") && !consume("Di")) {
        return false;
      }
    } while (depth != 0);
    return true;
  }

  std::string_view rest_;
  bool is_operator_ = false;
  bool ends_in_arguments_ = false;
};

} // namespace

void for_each_base_identifier(std::string_view symbol,
                              llvm::function_ref<void(std::string_view)> use) {
  if (std::optional<std::string_view> base = NameScanner(symbol).base())
    use(*base);
  else
    for_each_identifier(symbol, use);
}

std::optional<std::string_view> spelt_base_name(std::string_view symbol) {
  NameScanner scanner(symbol);
  std::optional<std::string_view> base = symbol.starts_with("_Z") ? scanner.base() : std::nullopt;
  if (!base || !scanner.is_end_of_path())
    return std::nullopt;
  // Rust escapes what is no part of an identifier, and its `impl` adds to a path.
  bool is_escaped = base->find('$') != base->npos || base->find('.') != base->npos;
  return is_escaped || symbol.find("4impl") != symbol.npos ? std::nullopt : base;
}

} // namespace sprof
