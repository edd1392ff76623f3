// What every tool's main() shares. Declare llvm::cl options as members of one struct, then:
//
//   int main(int argc, char **argv) {
//     Flags flags;
//     return run_tool("sprof-x", kHelp, argc, argv, [&] { return run(flags); });
//   }
#pragma once

#include "sprof/result.h"

#include <llvm/Support/CommandLine.h>

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace sprof::tool {

namespace cl = llvm::cl;

/// Parses the command line, runs `body`, prints its error, and returns the exit status: 0 for
/// success, 2 for bad usage (ErrorCode::InvalidArgument), 1 for any other failure. `help` starts
/// with examples and lists the tool's own options; -j, --help and --version are added to it. Lay it
/// out as common/help.h says, since `--generate man|bash|zsh` makes the reference from it.
///
/// ErrorCode::LimitExceeded gets the advice to use --limit. Turn an error that --limit cannot cure
/// into a failure().
int run_tool(std::string_view name, std::string_view help, int argc, char **argv,
             const std::function<Result<void>()> &body);

/// The value of -j, or the number of cores that this process's affinity and CPU quota allow.
unsigned threads();

/// An error that ends the tool with status 2.
Error usage_error(std::string what);
/// An error that ends the tool with status 1, such as a threshold that was not met.
Error failure(std::string what);

/// Each prints one line on standard error, after the tool's name. Control bytes are escaped.
void warn(std::string_view message);
void note(std::string_view message);

/// A share from 0 to 1, given to `option` as "95" or "95%".
Result<double> parse_percent(std::string_view option, std::string_view text);

/// A usage error if one of these was given twice. For an option that names a file or a function,
/// the later would silently take the place of the earlier.
Result<void> refuse_repeats(std::initializer_list<const cl::Option *> options);

/// The value of an option, if the command line has it.
template <class T> std::optional<T> given(const cl::opt<T> &option) {
  return option.getNumOccurrences() > 0 ? std::optional<T>(option.getValue()) : std::nullopt;
}

} // namespace sprof::tool
