#include "described/counted_code.h"

#include "matcher/matching.h"

#include <sstream>

namespace sprof::test {
namespace {

/// By function, the count in each line's comment by its offset.
std::map<std::string, std::map<uint32_t, uint64_t>> read_comments(const std::string &text) {
  const std::regex start(R"(^\w[^(]*?(\w+)\(.*\{)");
  const std::regex count(R"(// (\d+)$)");
  std::map<std::string, std::map<uint32_t, uint64_t>> counts;
  std::istringstream lines(text);
  std::string function;
  uint32_t offset = 0;
  for (std::string line; std::getline(lines, line); offset++) {
    std::smatch found;
    if (std::regex_search(line, found, start)) {
      function = found[1];
      offset = 0;
    }
    if (std::regex_search(line, found, count))
      counts[function][offset] = std::stoull(found[1]);
  }
  return counts;
}

} // namespace

CountedCode::CountedCode(const std::string &text, Mode mode) : mode_(mode) {
  dir.write("code.c", text);
  auto comments = read_comments(text);
  program_ = read(Mode::Line);
  for (const ProgramFunction &function : program_.functions) {
    std::string name = program_.names[function.name].str();
    for (const Place &place : function.places)
      if (auto count = comments[name].find(place.location.line);
          count != comments[name].end() && place.operations != 0)
        counts_[name].emplace(place.block, count->second);
  }
  if (mode == Mode::Probe)
    program_ = read(mode);
}

Words CountedCode::clang(Mode mode) const {
  return {llvm_tool("clang"),
          "-O2",
          "-w",
          "-std=gnu89",
          "-gline-tables-only",
          mode == Mode::Line ? "-fdebug-info-for-profiling" : "-fpseudo-probe-for-profiling",
          dir / "code.c"};
}

std::string CountedCode::compile(const Words &flags) const { return run_ok(clang(mode_) + flags); }

Program CountedCode::read(Mode mode) {
  ir_ = dir / "code.bc";
  run_ok(clang(mode) + Words{"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", ir_});
  Program program =
      require_ok(ir::read_program({{ir_}}, {.probe_based = mode == Mode::Probe})).program;
  program.coverage = Coverage::Whole;
  return program;
}

Profile CountedCode::recorded() const {
  Profile profile({.probe_based = mode_ == Mode::Probe});
  auto id_of = [&](NameId name) { return profile.names().intern(program_.names[name]); };
  for (const ProgramFunction &function : program_.functions) {
    auto blocks = counts_.find(program_.names[function.name].str());
    if (blocks == counts_.end())
      continue;
    std::map<Location, uint64_t> counts;
    for (const Place &place : function.places)
      if (blocks->second.contains(place.block) && (mode_ == Mode::Probe || place.operations != 0))
        counts[place.location] = std::max(counts[place.location], blocks->second.at(place.block));

    FunctionBuilder builder;
    builder.start(id_of(function.name));
    builder.add_head(blocks->second.begin()->second);
    builder.set_checksum(NodeId::Root, function.checksum);
    for (auto [location, count] : counts) {
      builder.add_line(NodeId::Root, location, count);
      builder.add_total(NodeId::Root, count);
    }
    for (const Call &call : function.calls)
      if (call.callee && counts[call.location] != 0)
        builder.add_target(NodeId::Root, call.location, id_of(*call.callee), counts[call.location]);
    profile.add(builder.finish());
  }
  return profile;
}

Profile CountedCode::described() const { return repair(recorded(), program_); }

std::map<Location, uint64_t> counts_in(const Profile &profile, std::string_view function) {
  std::map<Location, uint64_t> counts;
  for (Function record : profile.functions())
    if (profile.names()[record.name()].text() == function)
      for (const Line &line : record.root().lines())
        if (line.count != 0)
          counts[line.location] = line.count;
  return counts;
}

} // namespace sprof::test
