// A two-file program in two releases, and profiles of it, for the tests that run a compiler.
#pragma once

#include "sprof/ir.h"
#include "support/testing.h"
#include "support/words.h"

#include <map>
#include <regex>
#include <set>

namespace sprof::test {

/// Whether rustc takes the flags for profiles, and writes bitcode that our LLVM reads.
inline bool has_fitting_rustc() {
  constexpr int kOldestLlvm = 17;
  std::string about = run({"env", "rustc", "-vV"}).out;
  std::smatch found;
  if (!std::regex_search(about, found, std::regex("LLVM version: ([0-9]+)")))
    return false;
  int version = std::stoi(found[1]);
  return version >= kOldestLlvm && version <= std::stoi(llvm_version());
}

inline constexpr const char *kTill = R"(int weigh(int), stamp(int), ring_up(int);
static int round_up(int n) {
  if (n % 8)
    n += 8 - n % 8;
  return n;
}
__attribute__((noinline)) int price(int n) {
  /*new lines*/int sum = stamp(n);
  for (int i = 0; i < n; i++) {
    if (i % 3)
      sum += weigh(i);
    else
      sum -= round_up(i);
  }
  if (sum > 100)
    sum = ring_up(sum);
  return sum;
}
int never_run(int n) {
  return n > 4 ? weigh(n) : stamp(n);
}
int main(int argc, char **argv) {
  stamp(argc);
  return price(argc * 100) == 0;
}
)";

inline constexpr const char *kScale = R"(volatile int sink;
__attribute__((noinline)) static int tare(int n) {
  return sink += n;
}
int weigh(int n) {
  /*new lines*/if (n & 1)
    return tare(n);
  sink = n;
  return sink * 3;
}
__attribute__((noinline)) int stamp(int n) { return sink ^= n; }
__attribute__((noinline)) int ring_up(int n) { return sink -= n; }
)";

enum class Release : uint8_t {
  Old,
  New, ///< `price` is called `quote`, and lines are added to it and to `weigh`.
};
enum class Mode : uint8_t { Line, Probe };

class Shop {
public:
  Shop(Release release, Mode mode) : mode_(mode) {
    for (auto [name, text] : {std::pair("till.c", kTill), std::pair("scale.c", kScale)}) {
      std::string source = text;
      if (release == Release::New)
        source = std::regex_replace(std::regex_replace(source, std::regex("price"), "quote"),
                                    std::regex(R"(/\*new lines\*/)"), "\n\n\n");
      dir.write(name, source);
    }
  }

  Words clang() const {
    return {compiler,
            "-O2",
            "-gline-tables-only",
            "-ffunction-sections",
            "-ffile-prefix-map=" + dir.path().string() + "=.",
            "-fdebug-compilation-dir=.",
            mode_ == Mode::Line ? "-fdebug-info-for-profiling" : "-fpseudo-probe-for-profiling"};
  }

  /// Compiles `name`.c and returns the path of the output.
  std::string compile(const std::string &name, const Words &flags,
                      const std::string &extension = ".o") const {
    run_ok(clang() + Words{"-c", dir / (name + ".c"), "-o", dir / (name + extension)} + flags);
    return dir / (name + extension);
  }

  std::string front_end_ir(const std::string &name) const {
    return compile(name, {"-emit-llvm", "-Xclang", "-disable-llvm-passes"}, ".bc");
  }

  Traits traits() const {
    return {.probe_based = mode_ == Mode::Probe, .unique_suffixes = mode_ == Mode::Probe};
  }

  Program program() const {
    return require_ok(ir::read_program({{front_end_ir("till"), front_end_ir("scale")}}, traits()))
        .program;
  }

  /// Writes a compile_commands.json with this command before each source, and returns its folder.
  std::string write_commands(const std::string &command) const {
    auto entry = [&](const std::string &file) {
      return R"({"directory": ")" + dir.path().string() + R"(", "file": ")" + file +
             R"(", "command": ")" + command + " " + file + "\"}";
    };
    dir.write("compile_commands.json", "[" + entry("till.c") + "," + entry("scale.c") + "]");
    return dir.path();
  }

  TempDir dir;
  std::string compiler = llvm_tool("clang");

private:
  Mode mode_;
};

/// Makes up a profile of a Shop. Counts depend only on the control flow, so the profile of the new
/// release is the right repair of that of the old.
class ShopProfiler {
public:
  ShopProfiler(const Shop &shop, const Traits &traits)
      : program_(shop.program()), profile_(traits) {
    for (const ProgramFunction &function : program_.functions)
      functions_.emplace(text_of(function.name), &function);
  }

  Profile record() && {
    for (const auto &[name, function] : functions_)
      if (name != "never_run")
        add_record(*function, {});
    return std::move(profile_);
  }

private:
  static constexpr uint64_t kEntries = 8000;

  std::string text_of(NameId name) const { return program_.names[name].str(); }
  NameId id_of(NameId name) { return profile_.names().intern(program_.names[name]); }

  bool is_inlined(const Call &call) const {
    std::string callee = text_of(require_some(call.callee));
    return callee == "weigh" || callee.starts_with("round_up");
  }

  void add_record(const ProgramFunction &function, const std::vector<Frame> &callers) {
    FunctionBuilder builder;
    builder.start(id_of(function.name), callers);
    builder.add_head(kEntries);
    add_body(builder, NodeId::Root, function, kEntries);
    profile_.add(builder.finish());
    if (!profile_.traits().context_sensitive || !callers.empty())
      return;
    for (const Call &call : function.calls)
      if (is_inlined(call))
        add_record(callee_of(call), {{id_of(function.name), call.location}});
  }

  const ProgramFunction &callee_of(const Call &call) const {
    return *functions_.at(text_of(require_some(call.callee)));
  }

  /// Each branch goes to its later block three times in four.
  static std::map<Location, uint64_t> counts_of(const ProgramFunction &function, uint64_t entry) {
    std::map<uint32_t, uint64_t> blocks;
    for (int round = 0; round < 200; round++) {
      std::map<uint32_t, uint64_t> next = {{0, entry}};
      for (const Edge &edge : function.edges) {
        uint64_t quarters = 4;
        for (const Edge &other : function.edges)
          if (other.from == edge.from && other.to != edge.to)
            quarters = edge.to > other.to ? 3 : 1;
        next[edge.to] += blocks[edge.from] * quarters / 4;
      }
      blocks = next;
    }
    std::map<Location, uint64_t> counts;
    for (const Place &place : function.places)
      counts[place.location] = std::max(counts[place.location], blocks[place.block]);
    return counts;
  }

  uint64_t add_body(FunctionBuilder &builder, NodeId node, const ProgramFunction &function,
                    uint64_t entry) {
    std::map<Location, uint64_t> counts = counts_of(function, entry);
    uint64_t total = 0;
    for (const Call &call : function.calls) {
      NameId callee = id_of(require_some(call.callee));
      if (is_inlined(call) && !profile_.traits().context_sensitive) {
        NodeId inlinee = builder.add_inlinee(node, call.location, callee);
        builder.add_attributes(inlinee, profile_.traits().pre_inlined ? kShouldBeInlined : 0);
        total += add_body(builder, inlinee, callee_of(call), counts[call.location]);
      } else {
        builder.add_target(node, call.location, callee, counts[call.location]);
      }
    }
    for (auto [location, count] : counts) {
      builder.add_line(node, location, count);
      total += count;
    }
    builder.add_total(node, total);
    builder.set_checksum(node, function.checksum);
    return total;
  }

  Program program_;
  Profile profile_;
  std::map<std::string, const ProgramFunction *> functions_;
};

inline Profile record(const Shop &shop) { return ShopProfiler(shop, shop.traits()).record(); }

} // namespace sprof::test
