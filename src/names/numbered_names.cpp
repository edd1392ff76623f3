#include "names/numbered_names.h"

#include "names/symbol_parts.h"
#include "sprof/names.h"

#include <algorithm>
#include <array>

namespace sprof {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// What stands before the number, in demangled text. The first of its kind may have no number. In a
// legacy Rust symbol, the number is a part of the hash.
constexpr auto kNumberedWords = std::to_array<std::string_view>(
    {"$_", "'lambda", "'unnamed", "{closure#", "{closure}", "omp_outlined", "omp_task_entry",
     "__cxx_global_var_init", "__cxx_global_array_dtor", "_block_invoke"});

// The same as they are mangled. Rust's v0 scheme, where a closure is "NC", is tested apart.
constexpr auto kMangledWords = std::to_array<std::string_view>(
    {"$_", "Ul", "Ut", "$closure$", "omp_", "__cxx_global_", "_block_invoke"});

/// Returns whether `text` has `word` at all.
bool cut_numbers_after(std::string_view word, std::string &text) {
  std::string rest;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(word, done)) != kNowhere;) {
    at += word.size();
    rest.append(text, done, at - done);
    done = std::min(text.find_first_not_of("0123456789_", at), text.size());
  }
  if (done == 0)
    return false;
  text = rest.append(text, done);
  return true;
}

} // namespace

bool may_be_numbered(std::string_view symbol) {
  auto has = [&](std::string_view word) { return symbol.find(word) != kNowhere; };
  return symbol.starts_with("_R") ? has("NC") : std::ranges::any_of(kMangledWords, has);
}

std::optional<uint64_t> family_of(std::string_view symbol) {
  SymbolParts parts = split_symbol(symbol);
  std::string text = parts.demangled + parts.piece;
  bool is_numbered = false;
  for (std::string_view word : kNumberedWords)
    is_numbered |= cut_numbers_after(word, text);
  return is_numbered ? std::optional(static_cast<uint64_t>(guid_of(text))) : std::nullopt;
}

} // namespace sprof
