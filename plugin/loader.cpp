// Runs LLVM's own loader, on a slice of the profile that exists only in memory. With -sprof-match
// the slice is repaired first. Where a slice cannot stand for the file, the loader gets the file.
#include "loader.h"

#include "sprof/ir.h"
#include "sprof/limit_settings.h"
#include "sprof/slice.h"
#include "stored_description.h"
#include "usage.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Transforms/IPO/SampleProfile.h>

#include <mutex>

namespace sprof::plugin {
namespace {

using Phase = llvm::ThinOrFullLTOPhase;

constexpr const char *kSlicePath = "/sprof-slice.prof";

bool is_before_link(Phase phase) {
  return phase == Phase::ThinLTOPreLink || phase == Phase::FullLTOPreLink;
}

bool is_after_link(Phase phase) {
  return phase == Phase::ThinLTOPostLink || phase == Phase::FullLTOPostLink;
}

bool is_flow_sensitive_build() { return host_flag("enable-fs-discriminator"); }

/// Why LLVM must be given the whole file, if it must.
std::optional<std::string> uncovered_mode(const Reader &reader, const LoaderInvocation &invocation,
                                          bool match) {
  if (!invocation.stock.remapping.empty())
    return "a remapping file is not covered";
  if (match && is_flow_sensitive_build())
    return "matching is not covered in a flow-sensitive build, whose back end reads the profile "
           "again (sprof-match can repair it beforehand)";
  // LLVM reads all of such a file, and orders the module's functions by the calls in all of it.
  bool llvm_reads_all =
      reader.format() != Format::ExtBinary && reader.format() != Format::CompactBinary;
  if (!match && llvm_reads_all)
    return std::string("a profile in the ") + format_name(reader.format()) +
           " format is not covered (sprof-merge converts it to extended binary)";
  return std::nullopt;
}

Error refuse_zstd(const std::string &path, const std::string &why) {
  return {ErrorCode::Unsupported,
          "LLVM cannot read a zstd profile, and " + why +
              "; rewrite it with sprof-merge --compress zlib",
          path};
}

Result<void> check_setup(const Reader &reader, const LoaderInvocation &invocation,
                         const Settings &settings) {
  bool is_stock_file = llvm::sys::fs::equivalent(settings.profile, invocation.stock.profile);
  if (is_stock_file && reader.traits().compression == Compression::Zstd &&
      is_flow_sensitive_build()) {
    // The back end runs even after an error, and would crash on the file.
    turn_off_host_flag("enable-fs-discriminator");
    return refuse_zstd(settings.profile, "the back end of a flow-sensitive build reads it again");
  }
  if (!is_stock_file && invocation.phase == Phase::ThinLTOPostLink && link_may_be_cached())
    return Error{ErrorCode::InvalidArgument,
                 "-sprof-profile and -fprofile-sample-use must name one file at a ThinLTO link, "
                 "because the cache notices changes only in the latter",
                 settings.profile};
  return {};
}

/// A function that can carry a remark about `function`: itself, or else a caller.
const llvm::Function *remark_site(const llvm::Function &function) {
  if (!function.empty())
    return &function;
  for (const llvm::User *user : function.users())
    if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user))
      return instruction->getFunction();
  return nullptr;
}

void remark_on_renames(llvm::Module &module, const Match &found, const Reader &reader) {
  llvm::LLVMContext &context = module.getContext();
  bool remarks_wanted = context.getLLVMRemarkStreamer() != nullptr ||
                        context.getDiagHandlerPtr()->isPassedOptRemarkEnabled(kRemarkPass);
  if (!remarks_wanted)
    return;
  // The longer spellings go first, so that "f" stands for "f.llvm.1" rather than for "f.cold".
  llvm::StringMap<const llvm::Function *> sites;
  for (SuffixPolicy policy : {SuffixPolicy::Selected, SuffixPolicy::All})
    for (const llvm::Function &function : module)
      for (std::string_view spelling :
           spellings_of(function.getName(), policy, reader.keeps_unique_suffix()))
        sites.try_emplace(spelling, remark_site(function));

  using Value = llvm::DiagnosticInfoOptimizationBase::Argument;
  for (const Rename &rename : found.renames) {
    std::string name = found.names[rename.new_name].str();
    if (const llvm::Function *site = sites.lookup(name))
      context.diagnose(llvm::OptimizationRemark(kRemarkPass, "Renamed", site)
                       << "'" << Value("Function", printable(name)) << "' takes the profile of '"
                       << Value("ProfileName", printable(found.names[rename.old_name].str()))
                       << "' (" << Value("Samples", rename.samples) << " samples; evidence: "
                       << Value("Evidence", llvm::join(rename.evidence.words(), ", ")) << ")");
  }
}

Result<Profile> matched_slice(llvm::Module &module, const Reader &reader, Program &program,
                              Phase phase, const MatchLimits &limits) {
  // LLVM's own matching would move again what sprof has already moved.
  static std::once_flag salvaging;
  std::call_once(salvaging, [] {
    turn_off_host_flag("salvage-stale-profile");
    turn_off_host_flag("salvage-unused-profile");
  });
  if (is_before_link(phase))
    store_description(module, program);
  if (is_after_link(phase))
    recover_description(module, program);
  SPROF_TRY(Match found, match_module(reader, program, {.limits = limits}));
  remark_on_renames(module, found, reader);
  return repaired_slice(reader, program, found, {.rename_candidates = false});
}

Result<Profile> slice_for(llvm::Module &module, const Reader &reader, Program &program, Phase phase,
                          bool match, const MatchLimits &limits) {
  bool probes = reader.traits().probe_based;
  if (match && !program.functions.empty()) {
    if (program.probe_based == probes)
      return matched_slice(module, reader, program, phase, limits);
    note_once("nothing is matched: a build needs -fpseudo-probe-for-profiling if its profile is "
              "probe-based, and only then");
  }
  return slice(reader, program,
               {.rename_candidates = probes || host_flag("salvage-unused-profile")});
}

Result<LimitSettings> parse_limits(const Settings &settings) {
  LimitSettings limits;
  for (const std::string &setting : settings.limits)
    if (Result<void> result = limits.set(setting); !result)
      return Error{ErrorCode::InvalidArgument, "-sprof-limit: " + result.error().what};
  return limits;
}

// The signals are the compiler's, so only a copy is safe from a file that is cut short. A large
// file is mapped, as LLVM's loader maps it, or each module would pay for the whole of it.
bool should_copy(const Settings &settings) {
  constexpr uintmax_t kCheapToCopyBytes = 1 << 20;
  std::error_code unknown;
  return settings.copy ||
         std::filesystem::file_size(settings.profile, unknown) <= kCheapToCopyBytes;
}

llvm::PreservedAnalyses run_stock_loader(llvm::Module &module,
                                         llvm::ModuleAnalysisManager &analyses,
                                         const LoaderInvocation &invocation,
                                         const std::string &path,
                                         llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files) {
#if LLVM_VERSION_MAJOR >= 20
  llvm::SampleProfileLoaderPass loader(path, invocation.stock.remapping, invocation.phase,
                                       std::move(files),
                                       /*DisableSampleProfileInlining=*/invocation.unoptimised,
                                       /*UseFlattenedProfile=*/invocation.unoptimised);
#else
  llvm::SampleProfileLoaderPass loader(path, invocation.stock.remapping, invocation.phase,
                                       std::move(files));
#endif
  return loader.run(module, analyses);
}

Result<llvm::PreservedAnalyses> load_slice(llvm::Module &module,
                                           llvm::ModuleAnalysisManager &analyses,
                                           const LoaderInvocation &invocation,
                                           const Settings &settings) {
  SPROF_TRY(LimitSettings limits, parse_limits(settings));
  SPROF_TRY(Reader reader,
            Reader::open(settings.profile,
                         {.limits = limits.profile, .file = {.copy = should_copy(settings)}}));
  SPROF_CHECK(check_setup(reader, invocation, settings));
  if (std::optional<std::string> why = uncovered_mode(reader, invocation, settings.match)) {
    if (reader.traits().compression == Compression::Zstd)
      return refuse_zstd(settings.profile, *why);
    note_once(*why + ", so the stock loader runs");
    return run_stock_loader(module, analyses, invocation, settings.profile, nullptr);
  }

  Program program = ir::describe_module(module);
  Result<Profile> part =
      slice_for(module, reader, program, invocation.phase, settings.match, limits.match);
  SPROF_CHECK(reader.check_unchanged());
  SPROF_CHECK(part);
  WriteOptions options = slice_write_options();
  options.limits = limits.profile;
  SPROF_TRY(std::vector<std::byte> bytes, encode(*part, options));
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->addFile(kSlicePath, /*ModificationTime=*/0,
                 llvm::MemoryBuffer::getMemBufferCopy(
                     {reinterpret_cast<const char *>(bytes.data()), bytes.size()}, kSlicePath));

  // After a link, the IR has lost locations, and the first run has reported on each module.
  ModuleSlice slice{std::move(program), *std::move(part)};
  if (!is_after_link(invocation.phase))
    remark_on_usage(module, slice);
  llvm::PreservedAnalyses preserved =
      run_stock_loader(module, analyses, invocation, kSlicePath, files);
  if (invocation.phase != Phase::ThinLTOPostLink)
    warn_if_nothing_fits(module, slice, settings.profile,
                         invocation.phase == Phase::FullLTOPostLink);
  return preserved;
}

} // namespace

llvm::PreservedAnalyses load_profile(llvm::Module &module, llvm::ModuleAnalysisManager &analyses,
                                     const LoaderInvocation &invocation, const Settings &settings) {
  Result<llvm::PreservedAnalyses> loaded = load_slice(module, analyses, invocation, settings);
  if (loaded)
    return *std::move(loaded);
  bool names_a_limit = loaded.error().code == ErrorCode::LimitExceeded;
  module.getContext().emitError("sprof-plugin: " + loaded.error().message() +
                                (names_a_limit ? "; -sprof-limit=NAME=NUMBER moves that" : ""));
  return llvm::PreservedAnalyses::all();
}

void note_once(const llvm::Twine &message) {
  static std::once_flag noted;
  std::call_once(noted, [&] { llvm::errs() << "sprof-plugin: note: " << message << "\n"; });
}

} // namespace sprof::plugin
