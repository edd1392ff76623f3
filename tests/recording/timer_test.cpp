// Counts from samples, on made-up code in which a block is four plain instructions.
#include "recording/timer/count_writer.h"
#include "support/testing.h"

#include <random>

namespace sprof::test {
namespace {

using namespace recording;

constexpr uint32_t kBlockLength = 4;
constexpr uint64_t kMain = 0x1000;
constexpr uint64_t kCallee = 0x2000;

struct Block {
  uint64_t samples_per_instruction = 0;
  std::vector<uint32_t> successors = {}; ///< With none, it returns.
  uint64_t callee = 0;
};

TimedFunction make_function(uint64_t entry, const std::vector<Block> &blocks) {
  TimedFunction function;
  std::vector<binary::Instruction> &instructions = function.code.instructions;
  for (const Block &block : blocks) {
    auto first = static_cast<uint32_t>(instructions.size());
    for (uint32_t i = 0; i < kBlockLength; i++) {
      instructions.push_back({.address = entry + instructions.size(), .size = 1});
      function.samples.push_back(block.samples_per_instruction);
    }
    if (block.callee != 0) {
      instructions[first].kind = binary::InstructionKind::Call;
      instructions[first].target = block.callee;
    }
    function.code.blocks.push_back(
        {first, first + kBlockLength, block.successors, block.successors.empty()});
  }
  return function;
}

double runs(const FlowNetwork &network, uint32_t block, uint64_t entry = kMain) {
  return network.count(network.block(entry, block));
}

auto near(double count, double share = 0.03) { return Catch::Matchers::WithinRel(count, share); }

} // namespace

TEST_CASE("an unsampled block runs if the flow needs it, and otherwise does not") {
  FlowNetwork network(
      {{kMain, make_function(kMain, {{1000, {1}}, {0, {2, 3}}, {0, {3}}, {1000, {4}}, {1000}})}});
  CHECK(runs(network, 0) > 300);
  CHECK_THAT(runs(network, 1), near(runs(network, 0)));
  CHECK_THAT(runs(network, 4), near(runs(network, 0)));
  CHECK(runs(network, 2) < 0.1);
}

TEST_CASE("a loop keeps its trip count") {
  FlowNetwork network({{kMain, make_function(kMain, {{100, {1}}, {2000, {1, 2}}, {100}})}});
  CHECK_THAT(runs(network, 1) / runs(network, 0), near(20, 0.15));
}

TEST_CASE("a stall at one instruction hardly raises the counts") {
  TimedFunction function = make_function(
      kMain, {{100, {1}}, {100, {2}}, {100, {3}}, {100, {4}}, {100, {5}}, {100, {6}}, {100}});
  double without_stall = runs(FlowNetwork({{kMain, function}}), 0);
  function.samples[kBlockLength + 1] = 100'000; // 35 times as many as all the others.
  CHECK(runs(FlowNetwork({{kMain, function}}), 0) < 2 * without_stall);
}

TEST_CASE("a function is entered as often as it is called") {
  Block caller{500, {}, kCallee};
  FlowNetwork direct(
      {{kMain, make_function(kMain, {caller})}, {kCallee, make_function(kCallee, {{1500}})}});
  CHECK_THAT(runs(direct, 0, kCallee), near(runs(direct, 0), 0.1));

  // Too rarely called to explain its samples, it must have other callers.
  caller.samples_per_instruction = 1;
  FlowNetwork indirect(
      {{kMain, make_function(kMain, {caller})}, {kCallee, make_function(kCallee, {{5000}})}});
  CHECK(runs(indirect, 0) < 2);
  CHECK_THAT(indirect.count(indirect.other_calls(kCallee)), near(runs(indirect, 0, kCallee)));
}

TEST_CASE("a call that must have run keeps its target, however rare it is") {
  // Block 0 leads to the hot loop. Block 2 need not have run.
  TimedCode code = {
      {kMain, make_function(kMain, {{0, {1}, kCallee}, {5000, {1, 2, 3}}, {0, {3}, kCallee}, {0}})},
      {kCallee, make_function(kCallee, {{0, {1}}, {5000, {1, 2}}, {0}})}};
  FlowNetwork network(code);
  CountWriter writer(code, network);
  writer.add_blocks();
  ExecutionCounts counts = std::move(writer).finish();
  REQUIRE(runs(network, 0) < 0.1);
  std::vector<uint64_t> sites;
  for (const auto &call : counts.branches)
    if (call.from && call.to == kCallee)
      sites.push_back(*call.from);
  CHECK(sites == std::vector{kMain});
}

TEST_CASE("whatever the samples, a function returns as often as it is entered") {
  std::mt19937 random(GENERATE(range(0, 30)));
  constexpr uint32_t kLast = 11;
  std::vector<Block> blocks;
  for (uint32_t index = 0; index < kLast; index++) {
    blocks.push_back({random() % 1000, {index + 1}});
    if (auto other = static_cast<uint32_t>(1 + random() % kLast); other != index + 1)
      blocks.back().successors.push_back(other);
  }
  blocks.push_back({random() % 1000});
  FlowNetwork network({{kMain, make_function(kMain, blocks)}});
  CHECK_THAT(runs(network, kLast), near(runs(network, 0)));
}

TEST_CASE("sparse samples on any graph give no count far above the highest estimate") {
  std::mt19937 random(GENERATE(range(0, 100)));
  constexpr uint32_t kBlocks = 12;
  constexpr uint64_t kFunctions = 3;
  constexpr uint64_t kMostSamples = 1000;
  TimedCode code;
  for (uint64_t entry = kMain; entry <= kFunctions * kMain; entry += kMain) {
    // Some blocks have no way in, like landing pads, and some loops have no way out.
    std::vector<Block> blocks(kBlocks);
    for (Block &block : blocks) {
      block.samples_per_instruction = random() % 4 == 0 ? random() % kMostSamples : 0;
      block.callee = random() % 6 == 0 ? kMain * (1 + random() % kFunctions) : 0;
      for (uint32_t successor = 0; successor < kBlocks; successor++)
        if (random() % kBlocks == 0)
          block.successors.push_back(successor);
    }
    code[entry] = make_function(entry, blocks);
  }
  FlowNetwork network(code);
  double highest = 0;
  for (const auto &[entry, function] : code)
    for (uint32_t block = 0; block < kBlocks; block++)
      highest = std::max(highest, runs(network, block, entry));
  CHECK(highest < 3 * kMostSamples);
}

} // namespace sprof::test
