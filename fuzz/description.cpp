// Two descriptions. A profile that has the first is matched to the code that the second describes.
#include "program/description.h"
#include "common/fuzzer.h"
#include "common/properties.h"
#include "common/verify.h"
#include "profile/line_checksum.h"
#include "sprof/matcher.h"

namespace sprof::fuzz {
namespace {

constexpr std::string_view kSeparator = "====";

std::string callee_name(CalleeHash callee) { return "callee" + std::to_string(callee); }

Program program_of(const Description &code, bool probes) {
  Program program;
  program.probe_based = probes;
  program.coverage = Coverage::Whole;
  ProgramFunction function{.name = program.names.intern("main"),
                           .checksum = probes ? code.size() : 0,
                           .optimised = code.optimised,
                           .code = CodeKind::LlvmIr};
  for (uint32_t block = 0; block < code.size(); block++) {
    for (auto [location, callee] : code.sites_of(block)) {
      function.places.push_back({location, block, code.blocks[block].operations});
      if (callee != kNoCall)
        function.calls.push_back({location, program.names.intern(callee_name(callee))});
    }
    for (uint32_t successor : code.successors_of(block))
      function.edges.push_back({block, successor});
  }
  // A second function with the same code may be taken for the first, or for a helper of it.
  program.functions = {function, function};
  program.functions[1].name = program.names.intern(callee_name(1));
  return program;
}

Profile profile_of(const Description &code, std::string_view bytes, bool probes) {
  Profile profile({.probe_based = probes});
  FunctionBuilder builder;
  NameId main = profile.names().intern("main");
  builder.start(main);
  for (uint32_t block = 0; block < code.size(); block++) {
    for (auto [location, callee] : code.sites_of(block)) {
      builder.add_line(NodeId::Root, location, code.blocks[block].operations);
      if (callee != kNoCall)
        builder.add_target(NodeId::Root, location, profile.names().intern(callee_name(callee)), 1);
    }
  }
  uint64_t checksum = probes ? code.size() : line_checksum_of(bytes);
  builder.set_checksum(NodeId::Root, checksum);
  profile.add(builder.finish());
  profile.set_description(main, checksum, std::string(bytes));
  return profile;
}

} // namespace

void run(std::string_view input) {
  size_t cut = input.find(kSeparator);
  std::string_view old_bytes = input.substr(0, cut);
  Result<Description> old_code = decode_description(old_bytes);
  if (!old_code)
    return;
  verify(must(decode_description(encode_description(*old_code))) == *old_code,
         "a description is read as it was written");
  if (cut == std::string_view::npos)
    return;
  Result<Description> new_code = decode_description(input.substr(cut + kSeparator.size()));
  if (!new_code)
    return;
  bool probes = input.size() % 2 == 0;
  Profile old = profile_of(*old_code, old_bytes, probes);
  Match found = must(match(old, program_of(*new_code, probes)));
  uint64_t samples = 0;
  for (const Line &line : old.functions()[0].all_lines())
    samples += line.count;
  verify(found.account.total() == samples, "each sample is accounted for once");
  contents_of(must(apply_match(old, found)));
}

std::vector<std::string> seeds() {
  Description loop{.code = CodeKind::LlvmIr,
                   .blocks = {{11, 1, 1}, {22, 2, 3}, {33, 4, 4}, {44, 5, 4}},
                   .sites = {{{1}}, {{2, 1}}, {{3}, 7}, {{4, 5}}, {{6}, 1}},
                   .successors = {1, 2, 3, 1}};
  Description edited = loop;
  edited.blocks[2].operations++;
  edited.sites.back().location.line++;
  std::string both = encode_description(loop).append(kSeparator);
  return {both + encode_description(edited), both + encode_description(edited) + "\x08\x01\x10",
          both + encode_description(edited) + std::string(2, '\0')};
}

} // namespace sprof::fuzz
