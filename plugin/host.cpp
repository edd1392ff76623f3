#include "host.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/IPO/SampleProfile.h>

#include <dlfcn.h>

namespace sprof::plugin {

// The plugin needs some of LLVM's private members: without PassBuilder's profile options, it would
// drop -fprofile-remapping-file silently. An explicit instantiation may name a private member.
template <class Name, auto Member> struct Expose {
  friend auto &member(Name, const typename Name::Class &object) { return object.*Member; }
};
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in parentheses.
#define SPROF_EXPOSE(Name, Owner, Member)                                                          \
  struct Name {                                                                                    \
    using Class = Owner;                                                                           \
  };                                                                                               \
  auto &member(Name, const Owner &);                                                               \
  template struct Expose<Name, &Owner::Member>

SPROF_EXPOSE(ProfileOptions, llvm::PassBuilder, PGOOpt);
SPROF_EXPOSE(Passes, llvm::ModulePassManager, Passes);
SPROF_EXPOSE(LoaderPhase, llvm::SampleProfileLoaderPass, LTOPhase);

namespace {

template <class T> llvm::cl::opt<T> *host_option(llvm::StringRef name) {
  return static_cast<llvm::cl::opt<T> *>(llvm::cl::getRegisteredOptions().lookup(name));
}

template <class T> T value_of(llvm::StringRef name) {
  const llvm::cl::opt<T> *option = host_option<T>(name);
  return option ? option->getValue() : T();
}

} // namespace

std::optional<StockFiles> pipeline_files(const llvm::PassBuilder &builder) {
  const std::optional<llvm::PGOOptions> &options = member(ProfileOptions(), builder);
  if (!options || options->Action != llvm::PGOOptions::SampleUse)
    return std::nullopt;
  StockFiles files{options->ProfileFile, options->ProfileRemappingFile};
  if (files.remapping.empty())
    files.remapping = option_files().remapping;
  return files;
}

StockFiles option_files() {
  return {value_of<std::string>("sample-profile-file"),
          value_of<std::string>("sample-profile-remapping-file")};
}

std::optional<llvm::ThinOrFullLTOPhase> phase_of_last_loader(llvm::ModulePassManager &passes) {
  using Loader = llvm::SampleProfileLoaderPass;
  using Model = llvm::detail::PassModel<llvm::Module, Loader, llvm::ModuleAnalysisManager>;
  for (const auto &pass : llvm::reverse(member(Passes(), passes)))
    if (pass->name() == Loader::name())
      return member(LoaderPhase(), static_cast<const Model &>(*pass).Pass);
  return std::nullopt;
}

bool host_flag(llvm::StringRef name) { return value_of<bool>(name); }

void turn_off_host_flag(llvm::StringRef name) {
  if (llvm::cl::opt<bool> *option = host_option<bool>(name))
    option->addOccurrence(0, name, "false");
}

bool link_may_be_cached() {
  auto command_line = llvm::MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  // A response file may hold the option.
  return !command_line ||
         llvm::any_of(llvm::split((*command_line)->getBuffer(), '\0'), [](llvm::StringRef word) {
           return word.starts_with("@") || word.contains("cache-dir");
         });
}

// LLVM lets no plugin add to the key. But the key covers each entry of the -mattr list, and the
// back end passes over entries that are empty. So the number of empty entries carries a hash.
void add_plugin_to_cache_key() {
  constexpr uint64_t kDistinctKeys = 1 << 16;
  auto *features =
      static_cast<llvm::cl::list<std::string> *>(llvm::cl::getRegisteredOptions().lookup("mattr"));
  Dl_info self{};
  if (!features || !link_may_be_cached() || dladdr(kRemarkPass, &self) == 0)
    return;
  if (auto bytes = llvm::MemoryBuffer::getFile(self.dli_fname))
    for (uint64_t left = llvm::xxh3_64bits((*bytes)->getBuffer()) % kDistinctKeys; left != 0;
         left--)
      features->push_back("");
}

} // namespace sprof::plugin
