#include "recording/profile/gcc_entry_count.h"

#include "flow/dominators.h"

#include <algorithm>
#include <set>

namespace sprof::recording {
namespace {

constexpr uint32_t kFirstGccThatRaisesHeads = 13;

/// The blocks that lie on every path from the entry to a return, and in no loop.
std::vector<bool> blocks_run_once(const binary::Code &code) {
  auto exit = static_cast<flow::Block>(code.blocks.size());
  flow::Adjacency successors(exit + 1);
  flow::Adjacency predecessors(exit + 1);
  for (flow::Block block = 0; block < exit; block++) {
    successors[block] = code.blocks[block].successors;
    if (code.blocks[block].exits)
      successors[block].push_back(exit);
    for (flow::Block successor : successors[block])
      predecessors[successor].push_back(block);
  }
  flow::Dominators dominators(successors, predecessors, code.entry_block);
  std::vector<std::optional<flow::Block>> loops = flow::find_loops(predecessors, dominators);

  std::vector<bool> runs_once(exit + 1);
  runs_once[code.entry_block] = true;
  if (dominators.is_reachable(exit))
    for (flow::Block block = exit; block != code.entry_block; block = dominators.immediate(block))
      runs_once[block] = !loops[block];
  return runs_once;
}

} // namespace

uint64_t lowest_head_count(const binary::Function &function, const binary::Code &code,
                           const binary::LocationMap &map, std::span<const uint64_t> runs) {
  bool scales_down = function.compiler.family == binary::Compiler::Family::Gcc &&
                     function.compiler.version < kFirstGccThatRaisesHeads;
  if (!scales_down || function.is_piece || code.blocks.empty())
    return 0;

  // An inlinee's code is on the line of its call, as far as the function's own blocks go.
  std::vector<std::optional<Location>> calls;
  calls.reserve(map.scopes.size());
  for (const binary::Scope &scope : map.scopes)
    calls.push_back(scope.parent ? calls[*scope.parent].value_or(scope.site)
                                 : std::optional<Location>());
  std::vector<bool> runs_once = blocks_run_once(code);
  std::set<Location> entry_lines;
  for (const binary::InstructionLocation &each : map.locations)
    if (runs_once[code.block_of(each.instruction)])
      entry_lines.insert(calls[each.scope].value_or(each.location));

  uint64_t lowest = 0;
  for (const binary::InstructionLocation &each : map.locations) {
    bool is_on_entry_line = each.scope == 0 && entry_lines.contains(each.location);
    // Whatever ran was entered at least once.
    lowest = std::max(lowest, is_on_entry_line ? runs[each.instruction]
                                               : std::min<uint64_t>(runs[each.instruction], 1));
  }
  return lowest;
}

} // namespace sprof::recording
