#include "sprof/program.h"

#include "names/spellings.h"
#include "profile/gcov_symbols.h"
#include "program/respell.h"
#include "program/unite_copies.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace sprof {
namespace {

/// How far ahead of their copying the bodies, which lie scattered, are fetched.
constexpr size_t kBodiesAhead = 8;

using ProfileBody = Body<SampledCall<NameId>>;

/// `ids` leads from the profile's names to the program's.
void describe_body(NameId name, const ProfileBody &body, std::span<const NameId> ids,
                   ProgramFunction &function) {
  function.name = ids[index_of(name)];
  function.policy = SuffixPolicy::None;
  function.checksum = body.checksums.only().value_or(0);
  function.optimised = true;
  function.counts.assign(body.lines.begin(), body.lines.end());
  function.calls.reserve(body.calls.size());
  for (const SampledCall<NameId> &call : body.calls)
    function.calls.push_back({call.location, ids[index_of(call.callee)]});
}

/// By the plain name that each had.
using LongNames = std::map<std::string, std::string, std::less<>>;

Respelling lengthening(const LongNames &long_names) {
  return [&](Name name) {
    auto found = long_names.find(name.text());
    return found == long_names.end() ? name : Name(found->second);
  };
}

bool has_long_name_for(const GcovSymbols &symbols, const std::string &symbol) {
  auto next = symbols.lower_bound(symbol + std::string(kUniqueSuffix));
  return next != symbols.end() && next->second.symbol == symbol;
}

/// Adds `added` to the program's symbols. A name that is then in several files becomes long in the
/// program. Returns those of `added` that must do the same.
LongNames add_gcov_symbols(const GcovSymbols &added, Program &program) {
  GcovSymbols &symbols = program.gcov_symbols;
  LongNames of_program;
  LongNames of_added;
  for (const auto &[name, symbol] : added) {
    std::string long_name = long_name_of(symbol);
    if (auto plain = symbols.find(symbol.symbol); plain != symbols.end()) {
      std::string earlier = long_name_of(plain->second);
      if (earlier == long_name && name != long_name)
        continue;
      of_program.emplace(symbol.symbol, earlier);
      symbols.emplace(earlier, symbols.extract(plain).mapped());
    }
    bool is_shared = has_long_name_for(symbols, symbol.symbol);
    if (is_shared)
      of_added.emplace(name, long_name);
    symbols.emplace(is_shared ? long_name : name, symbol);
  }
  if (!of_program.empty())
    respell_names(program, lengthening(of_program));
  return of_added;
}

} // namespace

void Program::append(Program other) {
  LongNames long_names = add_gcov_symbols(other.gcov_symbols, *this);
  move_to_names(other, names, lengthening(long_names));
  std::ranges::move(other.functions, std::back_inserter(functions));
  std::ranges::copy(other.elsewhere, std::back_inserter(elsewhere));
  std::ranges::copy(other.address_taken, std::back_inserter(address_taken));
  std::ranges::copy(other.aliases, std::back_inserter(aliases));
}

Result<Program> describe_profile(const Source &newer, unsigned threads) {
  // The program that a profile stands for is the one that a compiler would take it to describe.
  SPROF_TRY(UnitedCopies<NameId> united,
            unite_copies<NameId>(newer, {.threads = threads, .hidden_versions = false}));
  Program program;
  program.probe_based = newer.traits().probe_based;
  program.sampled = true;
  if (newer.traits().gcov_symbols)
    for (const auto &[name, symbol] : *newer.traits().gcov_symbols)
      if (!symbol.file.empty())
        program.gcov_symbols.emplace(name, symbol);

  std::vector<NameId> ids;
  std::vector<std::pair<NameId, const ProfileBody *>> bodies;
  auto make_room = [&] {
    bodies.reserve(united.bodies.size() + united.other_versions.size());
    for (uint32_t id = 0; id < united.bodies.size(); id++)
      if (!united.bodies[id].empty())
        bodies.emplace_back(NameId{id}, &united.bodies[id]);
    for (const auto &[id, body] : united.other_versions)
      bodies.emplace_back(id, &body);
    program.functions.reserve(bodies.size());
    prepare_to_fill(program.functions.data(), bodies.size() * sizeof(ProgramFunction), 1);
    program.functions.resize(bodies.size());
  };
  run_side_by_side(united.bodies.size(), threads, make_room,
                   [&] { ids = program.names.intern_all(newer.names()); });
  for_each_index(bodies.size(), threads, [&](size_t i) {
    bodies[std::min(i + kBodiesAhead, bodies.size() - 1)].second->prefetch();
    describe_body(bodies[i].first, *bodies[i].second, ids, program.functions[i]);
  });
  SPROF_TRY(std::vector<Name> symbols, newer.symbols());
  for (Name symbol : symbols)
    program.elsewhere.push_back(program.names.intern(symbol));
  return program;
}

} // namespace sprof
