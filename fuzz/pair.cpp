// Two text profiles, which are merged, compared, and matched one to the other.
#include "common/fuzzer.h"
#include "common/properties.h"
#include "common/samples.h"
#include "common/verify.h"
#include "sprof/compare.h"
#include "sprof/matcher.h"
#include "sprof/merge.h"
#include "sprof/slice.h"

#include <set>

namespace sprof::fuzz {
namespace {

constexpr std::string_view kSeparator = "====\n";

Result<std::string> merged(const Source &first, const Source &second) {
  Merger merger;
  SPROF_CHECK(merger.add(first));
  SPROF_CHECK(merger.add(second));
  return contents_of(std::move(merger).finish().profile);
}

void verify_merge(const Source &a, const Source &b) {
  Result<std::string> forwards = merged(a, b);
  if (!forwards)
    return verify(forwards.error().code == ErrorCode::Incompatible, forwards.error().message());
  verify_equal(*forwards, must(merged(b, a)), "the order of a merge does not matter");
  (void)compare(a, b);

  Merger doubled;
  must(doubled.add(a, {2, 1}));
  verify_equal(contents_of(std::move(doubled).finish().profile), must(merged(a, a)),
               "a weight of 2 is the input given twice");
}

uint64_t line_samples(const Source &source) {
  uint64_t sum = 0;
  must(for_each_function(source, 1, [&](Function function, FunctionIndex, unsigned) {
    for (const Line &line : function.all_lines())
      sum = saturating_add(sum, line.count);
    return Result<void>();
  }));
  return sum;
}

// Makes a sampled description into one that a compiler might give, with blocks and edges.
void invent_control_flow(Program &program) {
  program.sampled = false;
  for (ProgramFunction &function : program.functions) {
    auto blocks = static_cast<uint32_t>(function.counts.size());
    for (uint32_t block = 0; block < blocks; block++) {
      const Line &line = function.counts[block];
      function.places.push_back({line.location, block});
      function.edges.push_back({block, (block + 1) % blocks});
      function.edges.push_back({block, static_cast<uint32_t>(line.count % blocks)});
    }
    function.counts.clear();
  }
}

void verify_match(const Reader &old, Program today) {
  Result<Match> found = match(old, today);
  if (!found)
    return verify(found.error().code == ErrorCode::Incompatible, found.error().message());
  verify(found->account.total() == line_samples(old), "each sample is accounted for once");
  std::set<std::pair<NameId, NameId>> pairs;
  for (const Rename &rename : found->renames)
    verify(rename.old_name != rename.new_name && rename.confidence >= 0 && rename.confidence <= 1 &&
               rename.share >= 0 && rename.share <= 1 &&
               pairs.emplace(rename.old_name, rename.new_name).second,
           "renames are distinct and in range: " + found->names[rename.old_name].str() + " " +
               found->names[rename.new_name].str());
  std::string repaired = contents_of(must(apply_match(old, *found)));

  std::ranges::reverse(today.functions);
  verify_equal(repaired, contents_of(must(apply_match(old, must(match(old, today))))),
               "the order of functions does not matter");

  today.coverage = Coverage::Part;
  must(slice(old, today));
  must(repaired_slice(old, today, must(match_module(old, today))));
}

} // namespace

void run(std::string_view input) {
  size_t cut = input.find(kSeparator);
  if (cut == std::string_view::npos)
    return;
  Result<Reader> old = Reader::borrow(bytes_of(input.substr(0, cut)));
  Result<Reader> newer = Reader::borrow(bytes_of(input.substr(cut + kSeparator.size())));
  if (!old || !newer || !old->check() || !newer->check())
    return;
  verify_merge(*old, *newer);
  verify(must(match(*old, must(describe_profile(*old)))).renames.empty(),
         "a profile needs no rename to match itself");

  Program today = must(describe_profile(*newer));
  if (input.size() % 2 == 0)
    invent_control_flow(today);
  verify_match(*old, std::move(today));
}

std::vector<std::string> seeds() {
  std::vector<std::string> inputs;
  for (const Sample &sample : text_samples()) {
    std::string edited = sample.bytes;
    for (auto [from, to] : {std::pair("parsei", "parsel"),
                            {"2v1", "2v2"},
                            {"leaf", "twig"},
                            {"next]", "step]"},
                            {"uniq.12", "uniq.34"},
                            {" 2: 810", " 5: 810"}})
      for (size_t at = 0; (at = edited.find(from, at)) != std::string::npos;)
        edited.replace(at, std::string_view(from).size(), to);
    inputs.push_back(sample.bytes + std::string(kSeparator) + edited);
    inputs.push_back(inputs.back() + '\n');
  }
  return inputs;
}

} // namespace sprof::fuzz
