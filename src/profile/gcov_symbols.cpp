#include "profile/gcov_symbols.h"

#include "names/spellings.h"

#include <utility>

namespace sprof {
namespace {

constexpr std::string_view kPrivateSuffix = ".lto_priv.";

std::string suffix_for(std::string_view file, std::string_view word) {
  std::string_view last_part = file.substr(file.rfind('/') + 1);
  return std::string(word) + std::to_string(static_cast<uint64_t>(Name(last_part).guid()));
}

/// 0 is no timestamp.
void keep_earlier(uint64_t &timestamp, uint64_t other) {
  if (timestamp == 0 || (other != 0 && other < timestamp))
    timestamp = other;
}

} // namespace

std::string long_name_of(const GcovSymbol &symbol) {
  return symbol.file.empty() ? symbol.symbol
                             : symbol.symbol + suffix_for(symbol.file, kUniqueSuffix);
}

std::string private_spelling_of(const GcovSymbol &symbol) {
  return symbol.symbol + suffix_for(symbol.file, kPrivateSuffix);
}

GcovSymbol symbol_spelt_as(std::string_view spelling, std::string_view file) {
  if (!file.empty() && spelling.find(kPrivateSuffix) != std::string_view::npos)
    if (std::string suffix = suffix_for(file, kPrivateSuffix); spelling.ends_with(suffix))
      spelling.remove_suffix(suffix.size());
  return {std::string(spelling), std::string(file)};
}

std::string_view GcovSymbolTable::add(const GcovSymbol &symbol) {
  auto [entry, is_new] = symbols_.try_emplace(long_name_of(symbol), symbol);
  GcovSymbol &known = entry->second;
  if (is_new && !symbol.file.empty())
    files_by_symbol_[symbol.symbol]++;
  // Of two paths to one file, the choice must not depend on the order of a merge.
  if (!symbol.file.empty() && symbol.file < known.file)
    known.file = symbol.file;
  keep_earlier(known.timestamp, symbol.timestamp);
  return entry->first;
}

bool GcovSymbolTable::is_in_several_files(std::string_view symbol) const {
  auto found = files_by_symbol_.find(symbol);
  return found != files_by_symbol_.end() && found->second > 1;
}

Name GcovSymbolTable::final_name(Name name) const {
  auto found = symbols_.find(name.text());
  if (!name.has_text() || found == symbols_.end() || is_in_several_files(found->second.symbol))
    return name;
  return found->second.symbol;
}

GcovSymbols GcovSymbolTable::by_final_name() const {
  GcovSymbols symbols;
  // A name sorts before itself with a suffix, so the entry with the file wins.
  for (const auto &[name, symbol] : symbols_) {
    GcovSymbol &entry = symbols[final_name(name).str()];
    uint64_t earlier = std::exchange(entry, symbol).timestamp;
    keep_earlier(entry.timestamp, earlier);
  }
  return symbols;
}

std::shared_ptr<const GcovSymbols> as_trait(GcovSymbols symbols) {
  std::erase_if(symbols, [](const auto &entry) {
    return entry.second.file.empty() && entry.second.timestamp == 0;
  });
  return symbols.empty() ? nullptr : std::make_shared<GcovSymbols>(std::move(symbols));
}

const GcovSymbol *find_gcov_symbol(const Traits &traits, Name name) {
  if (!traits.gcov_symbols)
    return nullptr;
  auto found = traits.gcov_symbols->find(name.text());
  return found == traits.gcov_symbols->end() ? nullptr : &found->second;
}

void carry_gcov_symbol(const GcovSymbol &old, Name old_name, Name new_name, GcovSymbols &symbols) {
  GcovSymbol &entry =
      symbols.try_emplace(new_name.str(), GcovSymbol{new_name.str(), ""}).first->second;
  if (new_name == old_name)
    entry = {old.symbol, old.file, entry.timestamp};
  keep_earlier(entry.timestamp, old.timestamp);
}

} // namespace sprof
