// All three manglings have back-references, so a short symbol can stand for gigabytes of text.
// LLVM's demanglers have no bound, so the size is estimated before they are called.
#include "names/demangle.h"

#include "names/node_arena.h"
#include "sprof/names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <vector>

namespace sprof {
namespace {

// A symbol is demangled only if its text is estimated to be shorter than this. The other bounds are
// higher than Itanium's because their estimates are far above the true size.
constexpr uint64_t kMaxItaniumBytes = 1 << 20;
constexpr uint64_t kMaxRustBytes = 1 << 24;
constexpr double kMaxMicrosoftBytes = 1 << 24;
// MSVC replaces a longer symbol with a hash.
constexpr size_t kMaxMicrosoftSymbolBytes = 4096;

// What a node is taken to print besides its children, such as "::" or a pair of brackets.
constexpr uint64_t kPunctuationBytes = 2;
// A forward reference points at something that is parsed later, so its size is not known. This is
// the largest guess that still lets a symbol have a few of them.
constexpr uint64_t kForwardReferenceBytes = kMaxItaniumBytes / 8;

// The number of each node is the size of the tree below it.
class MeasuringAllocator : public NodeArena {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): the parser calls it.
  template <class T, class... Arguments> T *makeNode(Arguments &&...arguments) {
    uint64_t size = (kPunctuationBytes + ... + measure(arguments));
    T *node = construct<T>(std::forward<Arguments>(arguments)...);
    if constexpr (std::is_same_v<T, itanium::ParameterPack>)
      node->match(
          [&](itanium::NodeArray pack) { longest_pack_ = std::max(longest_pack_, pack.size()); });
    if constexpr (std::is_same_v<T, itanium::ParameterPackExpansion>)
      size *= longest_pack_;
    if constexpr (std::is_same_v<T, itanium::ForwardTemplateReference>)
      size = kForwardReferenceBytes;
    set_number(node, std::min(size, kMaxItaniumBytes));
    return node;
  }

private:
  template <class Argument> static uint64_t measure(const Argument &argument) {
    if constexpr (std::is_convertible_v<Argument, const itanium::Node *>) {
      return number_of(argument);
    } else if constexpr (std::is_same_v<Argument, itanium::NodeArray>) {
      uint64_t size = 0;
      for (const itanium::Node *node : argument)
        size += number_of(node);
      return size;
    } else if constexpr (requires { argument.size(); }) {
      return argument.size();
    }
    return 0;
  }

  size_t longest_pack_ = 1;
};

// Where the Rust back-reference "B<base 62>_" at `at` points, or `at` if there is none.
size_t rust_reference_target(std::string_view body, size_t at) {
  constexpr std::string_view kDigits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (body[at] != 'B')
    return at;
  size_t value = 0;
  for (size_t i = at + 1; i < body.size() && value < at; i++) {
    if (body[i] == '_')
      return std::min(at, i == at + 1 ? 0 : value + 1);
    size_t digit = kDigits.find(body[i]);
    if (digit == std::string_view::npos)
      break;
    value = value * kDigits.size() + digit;
  }
  return at;
}

// A back-reference expands to no more than all that lies between its target and itself. The usual
// target is a plain path, which gives a closer bound: any number of "N" and a namespace letter,
// then a crate ("C") or a back-reference ("B"), then identifiers. Only that root can expand.
bool is_tame_rust_symbol(std::string_view name) {
  if (!name.starts_with("_R") || name.size() > kMaxParsedSymbolBytes)
    return false;
  std::string_view body = name.substr(2);
  // By position, a bound on the text of all the bytes that come earlier.
  std::vector<uint64_t> text_up_to(body.size() + 1);
  for (size_t at = 0; at < body.size(); at++) {
    size_t target = rust_reference_target(body, at);
    size_t root = target;
    while (root < at && body[root] == 'N')
      root += 2;
    uint64_t size = text_up_to[at] - text_up_to[target];
    bool is_plain_path = root < at && (body[root] == 'C' || body[root] == 'B');
    if (is_plain_path)
      size = at - target + text_up_to[root + 1] - text_up_to[root];
    text_up_to[at + 1] = text_up_to[at] + 1 + size;
    if (text_up_to[at + 1] >= kMaxRustBytes)
      return false;
  }
  return true;
}

// A back-reference is one digit, and repeats a name or a type. Text multiplies only where such a
// repeat holds others, which takes a template ("?$") or a function type (ending in "Z") for each
// level. It grows most if the references are spread evenly over those levels.
bool is_tame_microsoft_symbol(std::string_view name) {
  if (!is_microsoft_symbol(name) || name.size() > kMaxMicrosoftSymbolBytes)
    return false;
  size_t references = 0;
  // Only an identifier, which ends in "@", has lower-case letters.
  for (bool in_identifier = false; char byte : name) {
    in_identifier = byte != '@' && (in_identifier || (byte >= 'a' && byte <= 'z'));
    references += llvm::isDigit(byte) && !in_identifier ? 1 : 0;
  }
  llvm::StringRef text = name;
  auto levels =
      double(std::max<size_t>(1, std::min(references, text.count("?$") + text.count('Z'))));
  return double(name.size()) * std::pow(1 + double(references) / levels, levels) <
         kMaxMicrosoftBytes;
}

// It leaves out what an Itanium symbol does not show, so that both read alike.
std::string demangle_microsoft(const std::string &name) {
  auto flags = llvm::MSDemangleFlags(llvm::MSDF_NoAccessSpecifier | llvm::MSDF_NoCallingConvention |
                                     llvm::MSDF_NoReturnType | llvm::MSDF_NoMemberType);
  size_t read = 0;
#if LLVM_VERSION_MAJOR >= 17
  char *allocated = llvm::microsoftDemangle(name, &read, nullptr, flags);
#else
  char *allocated = llvm::microsoftDemangle(name.c_str(), &read, nullptr, nullptr, nullptr, flags);
#endif
  std::unique_ptr<char, decltype(&std::free)> text(allocated, std::free);
  if (!text)
    return name;
  return read == name.size() ? std::string(text.get())
                             : text.get() + (" (" + name.substr(read) + ")");
}

} // namespace

bool is_tame_itanium_symbol(std::string_view name) {
  if (!name.starts_with("_Z") || name.size() > kMaxParsedSymbolBytes)
    return false;
  itanium::ManglingParser<MeasuringAllocator> parser(name.data(), name.data() + name.size());
  const itanium::Node *root = parser.parse();
  return root != nullptr && NodeArena::number_of(root) < kMaxItaniumBytes;
}

std::string demangle(std::string_view name) {
  std::string text(name);
  if (is_tame_microsoft_symbol(name))
    return demangle_microsoft(text);
  return is_tame_itanium_symbol(name) || is_tame_rust_symbol(name) ? llvm::demangle(text) : text;
}

} // namespace sprof
