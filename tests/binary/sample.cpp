#include "binary/sample.h"

#include <deque>
#include <map>
#include <random>
#include <sstream>

namespace sprof::test {
namespace {

constexpr std::string_view kMainSource = R"(
#define OUTLINE __attribute__((noinline))
volatile unsigned sink;
unsigned char code[256];
unsigned scramble(unsigned value);
unsigned thread(const unsigned char *next);
void fail(unsigned value) __attribute__((cold));

static OUTLINE unsigned mix(unsigned value) { return value * 31 + sink; }

template <class T> struct Stack {
  T items[8] = {};
  unsigned top = 0;
  void push(T item) { items[top++ % 8] = item; }
  T pop() { return items[--top % 8]; }
  void add() { push(pop() + pop()); }
};

OUTLINE unsigned sum(const unsigned char *bytes, unsigned size) {
  unsigned total = 0;
  for (unsigned i = 0; i < size; i++)
    total += bytes[i];
  return total;
}
OUTLINE unsigned sum(unsigned a) { return a & 1 ? mix(a) : scramble(a); }

unsigned (*volatile hooks[])(unsigned) = {mix, scramble};

OUTLINE unsigned interpret(unsigned size) {
  Stack<unsigned> stack;
  for (unsigned i = 0; i < size; i++) {
    switch (code[i]) {
    case 0: stack.push(i); break;
    case 1: stack.add(); break;
    case 2: sink = stack.pop(); break;
    case 3: stack.push(mix(i)); break;
    case 4: stack.push(hooks[i & 1](i)); break;
    case 5: sink = sum(code, size); break;
    case 6: sink = sum(i) + 1; break;
    case 7: sink = sink ^ 7; break;
    case 8: sink = sink / (i + 1); break;
    case 9: sink = sink << 2; break;
    default: fail(i); sink = sink + 5; fail(sink);
    }
  }
  return stack.pop();
}

int main(int, char **argv) {
  unsigned rounds = 0;
  for (const char *digit = argv[1]; *digit; digit++)
    rounds = rounds * 10 + *digit - '0';
  static unsigned char threaded[] = {0, 1, 2, 1, 0, 2, 3};
  for (unsigned i = 0; i < sizeof code; i++)
    code[i] = scramble(i) % 10;
  while (rounds--)
    sink = interpret(sizeof code - rounds % 2) + thread(threaded);
}
)";

constexpr std::string_view kOtherSource = R"(
extern volatile unsigned sink;
static __attribute__((noinline)) unsigned mix(unsigned value) {
  if (value == 123456789)
    sink = value;
  return value * 2654435761u >> 7;
}
unsigned scramble(unsigned value) { return mix(value) + 1; }
void fail(unsigned value) { sink = value; }

unsigned thread(const unsigned char *next) {
  static void *const labels[] = {&&add, &&shift, &&store, &&done};
  unsigned value = 1;
  goto *labels[*next++];
add:
  value += sink;
  goto *labels[*next++];
shift:
  value <<= sink & 3;
  goto *labels[*next++];
store:
  sink = value;
  goto *labels[*next++];
done:
  return value;
}
)";

constexpr uint64_t kLoadAddress = 0x7f0000000000;
constexpr size_t kBranchesPerSample = 16;

/// Moves through a binary as a processor might, choosing edges at random.
class Walker {
public:
  Walker(binary::Binary &binary, unsigned seed)
      : binary_(binary), functions_(require_ok(binary.all_functions())), random_(seed) {}

  /// One sample as `perf script` prints it: where it stopped, and its branches, newest first.
  std::string sample(uint64_t bias) {
    std::deque<std::pair<uint64_t, uint64_t>> branches;
    std::vector<uint64_t> returns;
    uint64_t at = any_entry();
    while (branches.size() < kBranchesPerSample) {
      const binary::Code *code = code_at(at);
      if (!code)
        break;
      uint32_t position = require_some(code->instruction_at(at));
      const binary::Instruction &instruction = code->instructions[position];
      std::optional<uint64_t> next = step(*code, position, returns);
      if (!next)
        break;
      if (*next != instruction.end())
        branches.emplace_front(at, *next);
      at = *next;
    }
    std::ostringstream line;
    line << std::hex << "  " << at + bias;
    for (auto [from, to] : branches)
      line << " 0x" << from + bias << "/0x" << to + bias << "/P/-/-/0 ";
    return branches.empty() ? "" : line.str() + "\n";
  }

private:
  uint64_t any_entry() { return functions_[random_() % functions_.size()]->entry(); }

  const binary::Code *code_at(uint64_t address) {
    const binary::Function *function = require_ok(binary_.function_at(address));
    if (!function)
      return nullptr;
    if (!decoded_.contains(function))
      decoded_[function] = binary_.decode(*function);
    return &decoded_[function];
  }

  std::optional<uint64_t> step(const binary::Code &code, uint32_t position,
                               std::vector<uint64_t> &returns) {
    const binary::Instruction &instruction = code.instructions[position];
    const binary::BasicBlock &block = code.blocks[code.block_of(position)];
    if (instruction.is_call()) {
      returns.push_back(instruction.end());
      return instruction.target != 0 ? instruction.target : any_entry();
    }
    if (position + 1 < block.end)
      return instruction.end();
    if (instruction.kind == binary::InstructionKind::Jump)
      return instruction.target;
    if (instruction.kind == binary::InstructionKind::Return && !returns.empty()) {
      uint64_t back = returns.back();
      returns.pop_back();
      return back;
    }
    if (block.successors.empty())
      return std::nullopt;
    uint32_t next = block.successors[random_() % block.successors.size()];
    return code.instructions[code.blocks[next].first].address;
  }

  binary::Binary &binary_;
  std::vector<const binary::Function *> functions_;
  std::map<const binary::Function *, binary::Code> decoded_;
  std::mt19937 random_;
};

} // namespace

Words clang_with_lines() {
  return {llvm_tool("clang"), "-O2", "-gline-tables-only", "-fdebug-info-for-profiling"};
}
Words clang_with_probes() { return clang_with_lines() + Words{"-fpseudo-probe-for-profiling"}; }
Words gcc_with_lines() { return {"gcc", "-O2", "-g1"}; }
Words for_aarch64() {
  return {"--target=aarch64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-Wl,--entry=main"};
}

Sample::Sample(const Words &command, const Words &edit) {
  std::string source(kMainSource);
  if (!edit.empty())
    source.replace(source.find(edit[0]), edit[0].size(), edit[1]);
  dir_.write("main.cpp", source);
  dir_.write("other.cpp", kOtherSource);
  // The names of private functions can depend on the path that the compiler is given.
  run_ok(Words{"env", "-C", dir_.path()} + command +
         Words{"-w", "-fno-exceptions", "main.cpp", "other.cpp", "-o", "program"});
}

std::string Sample::walk(unsigned seed, unsigned samples) const {
  constexpr uint64_t kPageMask = ~uint64_t{0xfff};
  binary::Binary binary = require_ok(binary::Binary::open(program()));
  uint64_t bias = binary.is_position_independent() ? kLoadAddress : 0;
  std::ostringstream text;
  text << std::hex << std::showbase;
  for (const binary::Segment &segment : binary.segments())
    if (segment.executable)
      text << "PERF_RECORD_MMAP2 1/1: [" << (segment.address & kPageMask) + bias << "("
           << segment.file_size + (segment.address & ~kPageMask) << ") @ "
           << (segment.file_offset & kPageMask) << " 00:00 0 0]: r-xp " << program() << "\n";
  Walker walker(binary, seed);
  for (unsigned i = 0; i < samples; i++)
    text << walker.sample(bias);
  return dir_.write("walk" + std::to_string(seed) + ".txt", text.str());
}

Profile Sample::profile(const GenerateOptions &options) const {
  return require_ok(generate_profile(program(), {walk()}, options)).profile;
}

const binary::Function &function_named(binary::Binary &binary, std::string_view name) {
  for (const binary::Function *function : require_ok(binary.all_functions()))
    if (function->name == name)
      return *function;
  throw std::logic_error("no function " + std::string(name));
}

bool record_branches(const Words &command, const std::string &output) {
  static const TempDir folder;
  static const bool works =
      run({llvm_tool("clang"), "-O2", source_path("examples/demo/soft-lbr.c"), "-o",
           folder / "soft-lbr"})
              .status == 0 &&
      run({folder / "soft-lbr", "-o", folder / "trial.txt", "--", "true"}).status == 0;
  if (works)
    run_ok(Words{folder / "soft-lbr", "-o", output, "--"} + command);
  else
    report_skip("the software branch recorder needs x86-64 and ptrace");
  return works;
}

bool is_installed(const std::string &program) {
  bool is_found = run({"sh", "-c", "command -v \"$0\"", program}).status == 0;
  if (!is_found)
    report_skip(program + " is not installed");
  return is_found;
}

} // namespace sprof::test
