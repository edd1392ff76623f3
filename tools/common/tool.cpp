#include "common/tool.h"

#include "common/completion.h"
#include "common/heap.h"
#include "common/limits.h"
#include "common/man_page.h"
#include "common/mapped_inputs.h"
#include "common/stack.h"
#include "common/terminal.h"
#include "sprof/files.h"
#include "sprof/names.h"
#include "support/cpu_quota.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <new>
#include <span>

namespace sprof::tool {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;
// Each thread has buffers of its own, so a mistyped -j must not start thousands.
constexpr unsigned kMaxThreads = 256;

constexpr std::string_view kSharedHelp = R"(
General:
  -j N                      Use N threads (default: the cores it may use); the output is the same
  --limit NAME=NUMBER       Move a limit that an error names, such as max_inline_depth
  --help, --version         Print the help, or the version

Options take one dash or two, @FILE reads more of them, and - is standard input or output.
The exit status is 0 for success, 1 for a failure and 2 for bad usage.
)";

// A process runs one tool.
std::string_view tool_name;
std::string error_prefix; ///< For messages that must allocate nothing.
unsigned requested_threads = 0;

void print_message(Style style, std::string_view label, std::string_view message) {
  Palette palette = Palette::for_messages();
  std::string line = std::string(erase_progress()) + std::string(tool_name) + ": " +
                     palette.paint(style, label) + " " + printable(message) + "\n";
  print_to_standard_error(line);
}

void report_no_memory() {
  print_to_standard_error(error_prefix);
  print_to_standard_error("out of memory\n");
}

// Prints the error, if there is one, and returns the exit status.
int report_result(const Result<void> &result) {
  if (result.ok())
    return 0;
  const Error &error = result.error();
  bool names_a_limit = error.code == ErrorCode::LimitExceeded;
  print_message(Style::Red,
                "error:", error.message() + (names_a_limit ? "; --limit moves that" : ""));
  return error.code == ErrorCode::InvalidArgument ? kBadUsage : kFailure;
}

// llvm::cl's own --help and --version would describe LLVM, and put the examples last.
std::optional<std::string> help_or_version(std::span<char *> arguments, std::string_view help) {
  for (std::string_view argument : arguments) {
    if (argument == "--")
      break;
    if (argument.starts_with("--"))
      argument.remove_prefix(1);
    if (argument == "-h" || argument == "-help" || argument.starts_with("-help-"))
      return std::string(help) + std::string(kSharedHelp);
    if (argument == "-version")
      return std::string(tool_name) + " " SPROF_VERSION "\n";
  }
  return std::nullopt;
}

/// What --generate prints, for the build to install.
enum class Reference : uint8_t { Man, Bash, Zsh };

std::string generate_reference(Reference kind, std::string_view help) {
  Help parsed = parse_help(tool_name, std::string(help).append(kSharedHelp));
  if (kind == Reference::Man)
    return man_page(parsed, SPROF_VERSION);
  return kind == Reference::Bash ? bash_completion(parsed) : zsh_completion(parsed);
}

int parse_and_run(std::string_view help, int argc, char **argv,
                  const std::function<Result<void>()> &body) {
  if (std::optional<std::string> answer = help_or_version({argv + 1, argv + argc}, help))
    return report_result(write_file("-", *answer));

  cl::opt<unsigned> jobs("j", cl::Prefix, cl::ZeroOrMore);
  cl::alias jobs_alias("num-threads", cl::aliasopt(jobs));
  cl::list<std::string> limit_settings("limit");
  cl::opt<Reference> reference("generate", cl::values(clEnumValN(Reference::Man, "man", ""),
                                                      clEnumValN(Reference::Bash, "bash", ""),
                                                      clEnumValN(Reference::Zsh, "zsh", "")));
  if (!cl::ParseCommandLineOptions(argc, argv, "", &llvm::errs()))
    return kBadUsage;
  if (given(reference))
    return report_result(write_file("-", generate_reference(reference, help)));
  requested_threads = jobs;
  for (const std::string &setting : limit_settings)
    if (int status = report_result(set_limit(setting)))
      return status;
  Result<void> result = run_with_stacks(stack_bytes_needed(), body);
  // An input that changed explains any other failure, and spoils what was printed.
  Result<void> unchanged = check_inputs_unchanged();
  return report_result(unchanged ? result : unchanged);
}

} // namespace

int run_tool(std::string_view name, std::string_view help, int argc, char **argv,
             const std::function<Result<void>()> &body) {
  start_heap_on_huge_pages();
  tool_name = name;
  error_prefix = std::string(name) + ": error: ";
  prepare_to_watch_inputs(error_prefix, kFailure);
  // If the parent left this ignored, a compiler's exit status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  // A limit on file size then fails the write, as a full disk does, and does not kill the tool.
  std::signal(SIGXFSZ, SIG_IGN);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) {
    report_no_memory();
    std::_Exit(kFailure);
  });
  try {
    return parse_and_run(help, argc, argv, body);
  } catch (const std::bad_alloc &) {
    report_no_memory();
    return kFailure;
  }
}

unsigned threads() {
  if (requested_threads != 0)
    return std::min(requested_threads, kMaxThreads);
  static const unsigned cores = std::min({llvm::hardware_concurrency().compute_thread_count(),
                                          cpu_quota().value_or(kMaxThreads), kMaxThreads});
  return cores;
}

Error usage_error(std::string what) {
  return {ErrorCode::InvalidArgument,
          std::move(what) + "; see " + std::string(tool_name) + " --help"};
}

Error failure(std::string what) { return {ErrorCode::Incompatible, std::move(what)}; }

Result<double> parse_percent(std::string_view option, std::string_view text) {
  double value = -1;
  text.remove_suffix(text.ends_with('%') ? 1 : 0);
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end == text.end() && value >= 0 && value <= 100)
    return value / 100;
  return usage_error(std::string(option) + " takes a percentage from 0 to 100");
}

Result<void> refuse_repeats(std::initializer_list<const cl::Option *> options) {
  for (const cl::Option *option : options)
    if (option->getNumOccurrences() > 1)
      return usage_error("--" + option->ArgStr.str() + " can be given only once");
  return {};
}

void warn(std::string_view message) { print_message(Style::Yellow, "warning:", message); }

void note(std::string_view message) { print_message(Style::Bold, "note:", message); }

} // namespace sprof::tool
