#include "common/tool.h"
#include "sprof/files.h"
#include "sprof/writer.h"
#include "synthetic/synthetic.h"

namespace sprof::bench {
namespace {

namespace cl = llvm::cl;

constexpr std::string_view kHelp = R"(Writes the benchmarks' inputs.

  bench-generate -o big.prof                        100,000 functions, about 110 MB
  bench-generate --kind probes --functions 500 -o small.prof
  bench-generate --request big.prof -o names.txt    1,000 names, 100 of them with records

Options:
  -o FILE            extended binary with no index, or the list of names
  --functions N      the size of the program (default 100000)
  --kind KIND        lines (default), probes or contexts
  --seed N           which program, or which request
  --recording N      which run of that program (default 0, which misses nothing)
  --request PROFILE  write names to ask PROFILE for, instead of a profile
)";

struct Flags {
  cl::opt<std::string> output{"o", cl::Required};
  cl::opt<uint32_t> functions{"functions", cl::init(Shape().functions)};
  cl::opt<Kind> kind{"kind", cl::init(Kind::Lines),
                     cl::values(clEnumValN(Kind::Lines, "lines", ""),
                                clEnumValN(Kind::Probes, "probes", ""),
                                clEnumValN(Kind::Contexts, "contexts", ""))};
  cl::opt<uint64_t> seed{"seed", cl::init(Shape().seed)};
  cl::opt<uint32_t> recording{"recording"};
  cl::opt<std::string> request{"request"};
};

Result<void> write_request(const Flags &flags) {
  SPROF_TRY(Reader profile, Reader::open(flags.request.getValue()));
  SPROF_TRY(std::vector<std::string> names, module_request(profile, flags.seed));
  std::string text;
  for (const std::string &name : names)
    text += name + '\n';
  return write_file(flags.output.getValue(), text);
}

Result<void> run(const Flags &flags) {
  if (!flags.request.empty())
    return write_request(flags);
  Profile profile = generate({flags.functions, flags.seed, flags.kind, flags.recording});
  SPROF_CHECK(write_profile(profile, flags.output.getValue(),
                            {.index = false, .threads = tool::threads()}));
  return {};
}

} // namespace
} // namespace sprof::bench

int main(int argc, char **argv) {
  using namespace sprof::bench;
  Flags flags;
  return sprof::tool::run_tool("bench-generate", kHelp, argc, argv, [&] { return run(flags); });
}
