// Instructions, blocks and edges, against the source and against real runs.
#include "binary/sample.h"

#include <algorithm>
#include <set>
#include <sstream>

using namespace sprof;
using namespace sprof::test;
using binary::InstructionKind;

namespace {

/// The most successors that an indirect jump of `name` has. No jump may have lost its table.
size_t widest_jump(binary::Binary &binary, std::string_view name) {
  binary::Code code = binary.decode(function_named(binary, name));
  size_t widest = 0;
  for (const binary::BasicBlock &block : code.blocks)
    if (code.instructions_of(block).back().kind == InstructionKind::IndirectJump) {
      CHECK_FALSE(block.exits);
      widest = std::max(widest, block.successors.size());
    }
  return widest;
}

} // namespace

TEST_CASE("a jump table gives an edge to each of its cases", "[binary]") {
  Words command =
      GENERATE(clang_with_lines(), clang_with_lines() + Words{"-fuse-ld=lld"},
               clang_with_lines() + Words{"-fno-pie", "-no-pie"}, gcc_with_lines(),
               gcc_with_lines() + Words{"-fno-pie", "-no-pie"}, clang_with_lines() + for_aarch64(),
               clang_with_lines() + for_aarch64() + Words{"-Wl,--no-relax"});
  CAPTURE(command);
  Sample sample(command);
  binary::Binary binary = require_ok(binary::Binary::open(sample.program()));
  CHECK(widest_jump(binary, "_Z9interpretj") == 10);
  CHECK(widest_jump(binary, "_Z6threadPKh") == 4);
}

TEST_CASE("blocks hold each instruction once, and all but padding can be reached", "[binary]") {
  Words command =
      GENERATE(clang_with_lines(), gcc_with_lines(), clang_with_lines() + for_aarch64());
  CAPTURE(command);
  Sample sample(command);
  binary::Binary binary = require_ok(binary::Binary::open(sample.program()));
  for (const binary::Function *function : require_ok(binary.all_functions())) {
    CAPTURE(function->name);
    binary::Code code = binary.decode(*function);
    std::vector<bool> is_reached(code.blocks.size());
    is_reached.at(code.entry_block) = true;
    uint32_t next = 0;
    for (const binary::BasicBlock &block : code.blocks) {
      CHECK(std::exchange(next, block.end) == block.first);
      for (uint32_t successor : block.successors)
        is_reached.at(successor) = true;
    }
    CHECK(next == code.instructions.size());
    CHECK(code.instructions[code.blocks[code.entry_block].first].address == function->entry());
    for (size_t i = 0; i < code.blocks.size(); i++)
      CHECK(is_reached[i] != code.blocks[i].is_padding);
  }
}

TEST_CASE("each branch that a real run takes within a function is an edge", "[binary]") {
  Words command = GENERATE(clang_with_lines(), gcc_with_lines());
  CAPTURE(command);
  Sample sample(command + Words{"-no-pie"});
  if (!record_branches({sample.program(), "20000"}, sample.dir() / "run.txt"))
    return;
  binary::Binary binary = require_ok(binary::Binary::open(sample.program()));

  std::set<std::pair<uint64_t, uint64_t>> taken;
  std::istringstream words(read_file(sample.dir() / "run.txt"));
  for (std::string word; words >> word;)
    if (size_t slash = word.find("/0x"); slash != std::string::npos)
      taken.emplace(std::stoull(word, nullptr, 16),
                    std::stoull(word.substr(slash + 1), nullptr, 16));
  size_t edges = 0;
  for (auto [from, to] : taken) {
    const binary::Function *function = require_ok(binary.function_at(from));
    if (!function || !function->debug_entry || function != require_ok(binary.function_at(to)))
      continue;
    CAPTURE(from, to);
    binary::Code code = binary.decode(*function);
    uint32_t source = code.block_of(require_some(code.instruction_at(from)));
    uint32_t target = code.block_of(require_some(code.instruction_at(to)));
    CHECK(code.instructions[code.blocks[target].first].address == to);
    CHECK(std::ranges::binary_search(code.blocks[source].successors, target));
    edges++;
  }
  CHECK(edges >= 10);
}

TEST_CASE("instructions say what they do and where they lead", "[binary]") {
  Words command = GENERATE(clang_with_lines(), clang_with_lines() + for_aarch64());
  CAPTURE(command);
  Sample sample(command);
  binary::Binary binary = require_ok(binary::Binary::open(sample.program()));
  binary::Code code = binary.decode(function_named(binary, "_Z9interpretj"));

  std::set<std::string_view> callees;
  for (const binary::Instruction &instruction : code.instructions)
    if (instruction.kind == InstructionKind::Call)
      callees.insert(binary.symbol_at(instruction.target));
  CHECK(callees == std::set<std::string_view>{"_Z3sumPKhj", "_Z3sumj", "_Z4failj", "_ZL3mixj"});
  auto count = [&](auto value, auto member) {
    return std::ranges::count(code.instructions, value, member);
  };
  CHECK(count(InstructionKind::IndirectCall, &binary::Instruction::kind) == 1);
  CHECK(count(InstructionKind::Return, &binary::Instruction::kind) >= 1);
  CHECK(count(true, &binary::Instruction::loads) >= 5);
  CHECK(count(true, &binary::Instruction::stores) >= 5);
  // The division.
  CHECK(std::ranges::max(code.instructions, {}, &binary::Instruction::latency).latency >= 10);
}

TEST_CASE("a cold piece is part of its function", "[binary]") {
  Words command =
      GENERATE(gcc_with_lines(), clang_with_lines() + Words{"-fbasic-block-sections=all"});
  CAPTURE(command);
  Sample sample(command);
  binary::Binary binary = require_ok(binary::Binary::open(sample.program()));
  const binary::Function &function = function_named(binary, "_Z9interpretj");
  REQUIRE(function.ranges.size() >= 2);
  std::ostringstream symbol;
  symbol << std::hex << function.entry() << " T _Z9interpretj\n";
  CHECK(contains(run_ok({llvm_tool("llvm-nm"), sample.program()}), symbol.str()));
  for (binary::AddressRange range : function.ranges)
    CHECK(require_ok(binary.function_at(range.end - 1)) == &function);
}

TEST_CASE("a call to another library is named by its PLT entry", "[binary]") {
  Sample sample(clang_with_lines(), {"#define", "extern \"C\" int puts(const char *);\n"
                                                "void greet() { puts(\"hello\"); }\n#define"});
  binary::Binary binary = require_ok(binary::Binary::open(sample.program()));
  binary::Code code = binary.decode(function_named(binary, "_Z5greetv"));
  CHECK(binary.symbol_at(code.instructions.back().target) == "puts");
}

TEST_CASE("a tail call through the GOT is direct", "[binary]") {
  std::string linker = GENERATE("-fuse-ld=bfd", "-fuse-ld=lld");
  CAPTURE(linker);
  Sample sample(clang_with_lines() + Words{"-fno-plt", "-Wa,-mrelax-relocations=no", linker});
  binary::Binary binary = require_ok(binary::Binary::open(sample.program()));
  binary::Code code = binary.decode(function_named(binary, "_Z3sumj"));
  auto call = std::ranges::find(code.instructions, function_named(binary, "_Z8scramblej").entry(),
                                &binary::Instruction::target);
  REQUIRE(call != code.instructions.end());
  CHECK(call->kind == InstructionKind::Jump);
  CHECK(call->loads);
}
