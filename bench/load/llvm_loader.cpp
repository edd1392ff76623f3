// The calls that LLVM's SampleProfileLoader makes.
#include "load/load.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/ProfileData/SampleProfReader.h>
#include <llvm/ProfileData/SampleProfWriter.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <system_error>

namespace sprof::bench {
namespace {

using namespace llvm::sampleprof;

struct Compilation {
  llvm::LLVMContext context;
  llvm::Module module{"module", context};
};

void throw_if(std::error_code error) {
  if (error)
    throw std::system_error(error, "LLVM");
}

void add_tree(const FunctionSamples &node, Tally &tally) {
  tally.nodes++;
  tally.counts += node.getTotalSamples();
  tally.checksums += node.getFunctionHash();
  for (const auto &[location, line] : node.getBodySamples()) {
    tally.lines++;
    tally.counts += line.getSamples();
    tally.locations += uint64_t{location.LineOffset} << 32 | location.Discriminator;
    for (const auto &[callee, count] : line.getCallTargets()) {
      tally.targets++;
      tally.counts += count;
    }
  }
  for (const auto &[site, inlinees] : node.getCallsiteSamples())
    for (const auto &[callee, inlinee] : inlinees)
      add_tree(inlinee, tally);
}

class LlvmLoaded final : public Loaded {
public:
  LlvmLoaded(const std::string &path, Compilation &compilation) {
    // These describe "the" profile, and the last one read has left them set.
    FunctionSamples::ProfileIsCS = FunctionSamples::ProfileIsProbeBased = false;
    FunctionSamples::ProfileIsPreInlined = FunctionSamples::ProfileIsFS = false;
    FunctionSamples::UseMD5 = false;

    auto reader = SampleProfileReader::create(
        path, compilation.context, *llvm::vfs::getRealFileSystem(), FSDiscriminatorPass::PassLast);
    throw_if(reader.getError());
    reader_ = std::move(*reader);
    if (!compilation.module.empty())
      reader_->setModule(&compilation.module);
    throw_if(reader_->read());
  }

  size_t record_count() const override { return reader_->getProfiles().size(); }

  Tally tally() const override {
    Tally tally;
    for (const auto &[key, function] : reader_->getProfiles())
      add_tree(function, tally);
    return tally;
  }

  void print() const override {
    auto writer = SampleProfileWriter::create("-", SPF_Text);
    throw_if(writer.getError());
    throw_if((*writer)->write(reader_->getProfiles()));
  }

private:
  std::unique_ptr<SampleProfileReader> reader_;
};

} // namespace

Loader llvm_loader(const std::string &path, const std::vector<std::string> &names) {
  auto compilation = std::make_shared<Compilation>();
  auto *type = llvm::FunctionType::get(llvm::Type::getVoidTy(compilation->context), false);
  for (const std::string &name : names)
    llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, compilation->module)
        ->addFnAttr("sample-profile-suffix-elision-policy", "selected");
  return [=] { return std::make_unique<LlvmLoaded>(path, *compilation); };
}

} // namespace sprof::bench
