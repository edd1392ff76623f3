#include "profile/gcov_symbols.h"

namespace sprof {

std::string_view GcovSymbolTable::add(const GcovSymbol &symbol) {
  std::string name = symbol.symbol;
  if (!symbol.file.empty())
    name += ".__uniq." + std::to_string(static_cast<uint64_t>(Name(symbol.file).guid()));
  auto &[known_name, known] = *symbols_.try_emplace(std::move(name), symbol).first;
  if (known.timestamp == 0 || (symbol.timestamp != 0 && symbol.timestamp < known.timestamp))
    known.timestamp = symbol.timestamp;
  return known_name;
}

std::vector<NamePair> GcovSymbolTable::finish(Traits &traits) const {
  std::map<std::string_view, size_t> files;
  for (const auto &[name, symbol] : symbols_)
    files[symbol.symbol] += symbol.file.empty() ? 0 : 1;
  auto symbols = std::make_shared<GcovSymbols>();
  std::vector<NamePair> shortened;
  for (const auto &[name, symbol] : symbols_) {
    bool loses_suffix = !symbol.file.empty() && files[symbol.symbol] == 1;
    if (loses_suffix)
      shortened.push_back({name, symbol.symbol});
    // A name sorts before itself with a suffix, so the entry with the file wins.
    if (!symbol.file.empty() || symbol.timestamp != 0)
      symbols->insert_or_assign(loses_suffix ? symbol.symbol : name, symbol);
  }
  traits.gcov_symbols = symbols->empty() ? nullptr : std::move(symbols);
  return shortened;
}

const GcovSymbol *find_gcov_symbol(const Traits &traits, Name name) {
  if (!traits.gcov_symbols)
    return nullptr;
  auto found = traits.gcov_symbols->find(name.text());
  return found == traits.gcov_symbols->end() ? nullptr : &found->second;
}

} // namespace sprof
