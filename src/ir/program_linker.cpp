#include "ir/program_linker.h"

#include "support/containers/runs.h"

#include <algorithm>
#include <unordered_set>

namespace sprof::ir {
namespace {

// A name such as "main" or "init" can have a different body in each of thousands of modules.
// Comparing each with only this many keeps the time linear, and a repeat that is missed is
// harmless.
constexpr size_t kBodiesComparedPerName = 8;

bool same_body(const ProgramFunction &a, const ProgramFunction &b) {
  return a.policy == b.policy && a.checksum == b.checksum && a.optimised == b.optimised &&
         a.places == b.places && a.calls == b.calls && a.edges == b.edges &&
         a.dead_ends == b.dead_ends;
}

} // namespace

void ProgramLinker::add(DescribedInput input) {
  for (Program &module : input.modules)
    add_module(std::move(module));
  for (const std::string &name : input.native_functions)
    program_.elsewhere.push_back(program_.names.intern(name));
  if (input.failure)
    result_.failures.push_back(*std::move(input.failure));
  if (!undescribed_)
    undescribed_ = std::move(input.undescribed);
  defines_main_ |= input.defines_main;
  lacks_discriminators_ |= input.lacks_discriminators;
}

// A profile names the function that ran, and not the alias that was called.
void ProgramLinker::resolve_aliases() {
  // A definition overrides a weak alias.
  std::unordered_map<NameId, NameId> functions;
  std::erase_if(program_.aliases, [&](Alias alias) {
    return bodies_.contains(alias.name) || !functions.emplace(alias.name, alias.function).second;
  });
  for (ProgramFunction &function : program_.functions)
    for (Call &call : function.calls)
      if (auto alias = call.callee ? functions.find(*call.callee) : functions.end();
          alias != functions.end())
        call.callee = alias->second;
}

void ProgramLinker::finish() {
  resolve_aliases();
  sort_unique(program_.address_taken);
  // What one module only declares, another may define.
  std::unordered_set<NameId> listed;
  std::erase_if(program_.elsewhere,
                [&](NameId name) { return bodies_.contains(name) || !listed.insert(name).second; });
  // A build's list of commands is no evidence: it may cover one folder, or the last few compiles.
  if (defines_main_ && result_.failures.empty())
    program_.coverage = Coverage::Whole;
  if (lacks_discriminators_)
    result_.warnings.emplace_back("optimised IR without discriminators cannot tell apart the "
                                  "blocks of one line; compile it with -fdebug-info-for-profiling");
}

// A header's functions come with every module, so keeping each body once bounds the memory.
void ProgramLinker::add_module(Program module) {
  std::vector<ProgramFunction> &functions = program_.functions;
  size_t kept = functions.size();
  program_.append(std::move(module));
  for (size_t next = kept; next < functions.size(); next++) {
    std::vector<size_t> &known = bodies_[functions[next].name];
    // The description of machine code is made from all its copies, equal or not.
    if (functions[next].code != CodeKind::MachineCode && std::ranges::any_of(known, [&](size_t at) {
          return same_body(functions[at], functions[next]);
        }))
      continue;
    if (known.size() < kBodiesComparedPerName)
      known.push_back(kept);
    std::swap(functions[kept++], functions[next]);
  }
  functions.resize(kept);
  result_.modules++;
}

} // namespace sprof::ir
