#include "recording/profile/gcc_entry_count.h"

#include "flow/dominators.h"

#include <algorithm>
#include <set>

namespace sprof::recording {
namespace {

constexpr uint32_t kFirstGccThatRaisesHeads = 13;

/// How often a block runs for each entry of its function.
enum class Frequency : uint8_t { AtMostOnce, Once, InLoop };

/// A block runs once if it lies on every path from the entry to a return, and in no loop.
std::vector<Frequency> frequencies_of_blocks(const binary::Code &code) {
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

  std::vector<Frequency> frequencies(exit + 1, Frequency::AtMostOnce);
  if (dominators.is_reachable(exit))
    for (flow::Block block = exit; block != code.entry_block; block = dominators.immediate(block))
      frequencies[block] = Frequency::Once;
  for (flow::Block block = 0; block < exit; block++)
    if (loops[block])
      frequencies[block] = Frequency::InLoop;
  frequencies[code.entry_block] = Frequency::Once;
  return frequencies;
}

/// A place in the function's own source: a column of a line, or a call that was inlined.
struct Expression {
  Location line;
  uint16_t column = 0;
  uint32_t inlined_scope = 0;

  /// If not, this may be any code of its line.
  bool is_known() const { return column != 0 || inlined_scope != 0; }
  friend auto operator<=>(const Expression &, const Expression &) = default;
};

/// The lines that have a statement which runs once for each entry, as GCC sees the function.
std::set<Location> find_entry_lines(const binary::Code &code, const binary::LocationMap &map) {
  std::vector<std::optional<Expression>> calls(map.scopes.size());
  for (uint32_t scope = 0; scope < map.scopes.size(); scope++)
    if (std::optional<uint32_t> parent = map.scopes[scope].parent)
      calls[scope] = calls[*parent].value_or(Expression{map.scopes[scope].site, 0, scope});

  std::vector<Frequency> frequencies = frequencies_of_blocks(code);
  std::set<Expression> run_once;
  std::set<Expression> in_loops;
  for (const binary::InstructionLocation &each : map.locations) {
    Expression expression = calls[each.scope].value_or(Expression{each.location, each.column});
    Frequency frequency = frequencies[code.block_of(each.instruction)];
    if (frequency == Frequency::Once)
      run_once.insert(expression);
    else if (frequency == Frequency::InLoop && expression.is_known())
      in_loops.insert(expression);
  }
  std::set<Location> lines;
  for (const Expression &expression : run_once)
    if (!in_loops.contains(expression))
      lines.insert(expression.line);
  return lines;
}

} // namespace

uint64_t lowest_head_count(const binary::Function &function, const binary::Code &code,
                           const binary::LocationMap &map, std::span<const uint64_t> runs) {
  bool scales_down = function.compiler.family == binary::Compiler::Family::Gcc &&
                     function.compiler.version < kFirstGccThatRaisesHeads;
  if (!scales_down || function.is_piece || code.blocks.empty())
    return 0;

  std::set<Location> entry_lines = find_entry_lines(code, map);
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
