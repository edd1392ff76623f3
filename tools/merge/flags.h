#pragma once

#include "common/profile_io.h"

#include <cstdint>
#include <string>

namespace sprof::tool {

enum class FailureMode : uint8_t { Any, All, Warn };
enum class Layout : uint8_t { Same, Nest, Flat };

/// sprof-merge's command line. It has every option of `llvm-profdata merge --sample`.
struct MergeFlags {
  cl::list<std::string> inputs{cl::Positional};
  cl::list<std::string> weighted_inputs{"weighted-input"};
  cl::list<std::string> input_lists{"input-files"};
  cl::alias input_lists_alias{"f", cl::aliasopt(input_lists)};
  cl::opt<bool> dump_inputs{"dump-input-file-list"};
  cl::opt<FailureMode> failure_mode{"failure-mode", cl::init(FailureMode::Any),
                                    cl::values(clEnumValN(FailureMode::Any, "any", ""),
                                               clEnumValN(FailureMode::All, "all", ""),
                                               clEnumValN(FailureMode::Warn, "warn", ""))};
  cl::opt<std::string> shard{"shard"};
  cl::opt<bool> consume{"consume"};
  cl::opt<bool> equal_weights{"equal-weights"};
  cl::opt<uint64_t> seed{"seed"};
  cl::opt<bool> flow_sensitive{"profile-isfs"};
  cl::opt<DiscriminatorPass> discriminator_pass{
      "fs-discriminator-pass", cl::init(DiscriminatorPass::PassLast),
      cl::values(clEnumValN(DiscriminatorPass::Base, "Base", ""),
                 clEnumValN(DiscriminatorPass::Pass1, "Pass1", ""),
                 clEnumValN(DiscriminatorPass::Pass2, "Pass2", ""),
                 clEnumValN(DiscriminatorPass::Pass3, "Pass3", ""),
                 clEnumValN(DiscriminatorPass::PassLast, "PassLast", ""))};
  cl::opt<uint64_t> max_symbols{"profile-symbol-list-cutoff"};

  cl::list<std::string> names_from{"names-from"};
  cl::opt<std::string> renames{"remapping-file"};
  cl::alias renames_alias{"r", cl::aliasopt(renames)};
  cl::alias renames_long_alias{"use-renames", cl::aliasopt(renames)};
  cl::opt<unsigned> drop_folded{"drop-folded"};
  cl::list<std::string> remove{"remove"};
  cl::opt<bool> merge_cold{"sample-merge-cold-context"};
  cl::opt<bool> trim_cold{"sample-trim-cold-context"};
  cl::opt<unsigned> cold_frames{"sample-frame-depth-for-cold-context", cl::init(1)};
  cl::opt<unsigned> cold_cutoff{"profile-summary-cutoff-cold", cl::init(kColdCutoff)};
  cl::opt<uint64_t> cold_count{"profile-summary-cold-count"};
  cl::opt<bool> contextless{"profile-summary-contextless", cl::init(true)};
  cl::opt<Layout> layout{
      "convert-sample-profile-layout", cl::init(Layout::Same),
      cl::values(clEnumValN(Layout::Nest, "nest", ""), clEnumValN(Layout::Flat, "flat", ""))};
  cl::opt<bool> merged_base_profiles{"generate-merged-base-profiles"};
  cl::opt<unsigned> max_inline_depth{"max-inline-depth"};
  cl::opt<unsigned> max_inlinees{"max-inlinees"};
  cl::list<std::string> keep_patterns{"function"};
  cl::list<std::string> drop_patterns{"no-function"};
  cl::list<std::string> keep_lists{"keep-list"};
  cl::opt<std::string> keep_hottest{"keep-hottest"};
  cl::opt<unsigned> max_functions{"max-functions"};
  cl::opt<bool> drop_indirect_targets{"drop-indirect-targets"};
  cl::opt<unsigned> max_targets{"max-targets"};
  cl::opt<bool> keep_summary{"keep-summary"};
  cl::opt<uint64_t> size_limit{"output-size-limit"};

  OutputFlags output;
  cl::opt<bool> partial{"gen-partial-profile"};
  cl::opt<bool> vtables{"extbinary-write-vtable-type-prof"};
  cl::list<std::string> symbol_lists{"prof-sym-list"};

  cl::opt<bool> instrumented{"instr"};

  // These change nothing in llvm-profdata's result either.
  cl::opt<bool> sample{"sample", cl::ZeroOrMore};
  cl::opt<unsigned> hot_cutoff{"profile-summary-cutoff-hot"};
  cl::opt<uint64_t> hot_count{"profile-summary-hot-count"};
};

} // namespace sprof::tool
