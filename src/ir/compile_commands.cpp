// Turns each command of a build into one that describes its source. Only the build's own compiler
// knows the names, discriminators and probes that it will look up, so no other stands in for it.
//
// The folder and the spelling of the source path stay as the build has them, because clang hashes
// that spelling into the names of static functions.
#include "ir/compile_commands.h"

#include "ir/compile_database.h"
#include "ir/compiler_identity.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;
using Arguments = llvm::ArrayRef<std::string>;
using Family = CompilerIdentity::Family;

// Programs that a build may put before the compiler, and that would only be in the way.
constexpr std::array kLaunchers = {"ccache", "sccache", "distcc", "icecc", "gomacc", "buildcache"};

// The flags to drop: whatever writes a file, stops before IR, or reads a profile that may not be
// written yet.
constexpr std::array kDroppedWithValue = {"-o",
                                          "--output",
                                          "-MF",
                                          "-MT",
                                          "-MQ",
                                          "-MJ",
                                          "-mllvm",
                                          "-dependency-file",
                                          "--serialize-diagnostics",
                                          "-serialize-diagnostics",
                                          "-gen-cdb-fragment-path",
                                          "-aux-info",
                                          "-dumpdir",
                                          "-dumpbase"};
constexpr std::array kDropped = {"-S",
                                 "-E",
                                 "-fsyntax-only",
                                 "--coverage",
                                 "-ftest-coverage",
                                 "-fstack-usage",
                                 "-gsplit-dwarf",
                                 "-g0",
                                 "--write-dependencies",
                                 "--write-user-dependencies",
                                 "-fmodules-ts",
                                 "-ffat-lto-objects"};
constexpr std::array kDroppedPrefixes = {"-M",
                                         "-Wa,-a",
                                         "-fdiagnostics-format=",
                                         "-fdiagnostics-add-output=",
                                         "-fdiagnostics-set-output=",
                                         "-fmodules-cache-path=",
                                         "-mllvm=",
                                         "--output=",
                                         "-save-temps",
                                         "--save-temps",
                                         "-save-stats",
                                         "-ftime-trace",
                                         "-fproc-stat-report",
                                         "-fsave-optimization-record",
                                         "-foptimization-record-",
                                         "-fmodule-output",
                                         "-fprofile-sample-use",
                                         "-fauto-profile",
                                         "-fprofile-use",
                                         "-fprofile-instr-use",
                                         "-fprofile-remapping-file",
                                         "-fmemory-profile-use",
                                         "-fpass-plugin",
                                         "-fdepfile-entry",
                                         "-fmodule-mapper=",
                                         "-fdeps-",
                                         "-fdump-",
                                         "-fopt-info",
                                         "-fcallgraph-info"};

// The same for clang-cl, without the `/` or `-` that may start each.
constexpr std::array kDroppedMsvcPrefixes = {"Fo",
                                             "Fd",
                                             "Fp",
                                             "Fa",
                                             "FA",
                                             "Fi",
                                             "Yc",
                                             "Yu",
                                             "showIncludes",
                                             "sourceDependencies",
                                             "clang:-M",
                                             "clang:-o",
                                             "clang:-fprofile-sample-use"};

bool is_dropped_msvc_flag(StringRef flag) {
  return (flag.consume_front("/") || flag.consume_front("-")) &&
         llvm::any_of(kDroppedMsvcPrefixes,
                      [&](StringRef prefix) { return flag.starts_with(prefix); });
}

bool is_dropped(StringRef flag) {
  bool joined_output = flag.starts_with("-o") && !flag.starts_with("-obj");
  return joined_output || llvm::is_contained(kDropped, flag) ||
         llvm::any_of(kDroppedPrefixes, [&](StringRef prefix) { return flag.starts_with(prefix); });
}

const std::string &take_word(Arguments &words) {
  return std::exchange(words, words.drop_front()).front();
}

/// A word of a command, or one that `-Xclang` passes on.
struct Flag {
  StringRef text;
  bool is_for_front_end = false;
};

Flag take_flag(Arguments &words) {
  bool is_for_front_end = words.size() > 1 && words[0] == "-Xclang";
  if (is_for_front_end)
    words = words.drop_front();
  return {take_word(words), is_for_front_end};
}

void keep_flag(Flag flag, std::vector<std::string> &arguments) {
  // `-Wp,` passes on a list, in which `-MD,FILE` would write a file.
  StringRef kept = flag.text.starts_with("-Wp,") ? flag.text.split(",-M").first : flag.text;
  if (flag.is_for_front_end)
    arguments.emplace_back("-Xclang");
  if (kept != "-Wp")
    arguments.push_back(kept.str());
}

/// Takes the words that start the compiler, such as `env -u X cc` or `zig cc`, from the front of
/// `words`.
std::vector<std::string> take_compiler(Arguments &words, const DatabaseCommand &command) {
  std::vector<std::string> compiler;
  auto take = [&] { compiler.push_back(take_word(words)); };
  if (llvm::sys::path::filename(words[0]) == "env")
    take();
  else if (sets_variable(words[0]))
    compiler.emplace_back("env");
  while (words.size() > 1 && (sets_variable(words[0]) || words[0].starts_with('-')))
    for (int count = words[0] == "-u" || words[0] == "-C" ? 2 : 1; count > 0; count--)
      take();
  while (words.size() > 1 && llvm::is_contained(kLaunchers, llvm::sys::path::filename(words[0])))
    words = words.drop_front();

  auto is_compilers_input = [&](const std::string &word) {
    return is_flag(word) || fs::path(word).extension() == fs::path(command.source).extension();
  };
  for (bool is_first = true; !words.empty() && (is_first || !is_compilers_input(words[0]));
       is_first = false)
    take();
  for (const std::string &word : words)
    if (word.starts_with("--driver-mode="))
      compiler.push_back(word);
  return compiler;
}

CompilerOutput output_of(const CompilerIdentity &compiler, bool probes) {
  if (compiler.family == Family::Gcc || compiler.release > LLVM_VERSION_MAJOR)
    return CompilerOutput::Object;
  return probes && compiler.release != LLVM_VERSION_MAJOR ? CompilerOutput::OptimisedIr
                                                          : CompilerOutput::FrontEndIr;
}

std::vector<std::string> added_flags(Family family, CompilerOutput output, bool probes) {
  std::vector<std::string> flags = {"-w"};
  if (output == CompilerOutput::Object)
    llvm::append_values(flags, "-fno-lto", "-gno-split-dwarf");
  if (family == Family::Gcc) {
    llvm::append_values(flags, "-g1", "-fdiagnostics-color=never");
    return flags;
  }
  llvm::append_values(flags, "-gline-tables-only",
                      probes ? "-fpseudo-probe-for-profiling" : "-fdebug-info-for-profiling",
                      "-fno-crash-diagnostics", "-fno-color-diagnostics");
  if (output == CompilerOutput::OptimisedIr)
    flags.emplace_back("-flto=thin");
  if (family == Family::ClangCl)
    for (std::string &flag : flags)
      flag.insert(0, "/clang:");
  if (output == CompilerOutput::FrontEndIr)
    llvm::append_values(flags, "-Xclang", "-emit-llvm-bc", "-Xclang", "-disable-llvm-passes");
  return flags;
}

class CommandChanger {
public:
  CommandChanger(const CompileDatabase &database, bool probes, const CacheFolder &cache)
      : database_(database), probes_(probes), cache_(cache) {}

  Result<CompileCommand> change(const DatabaseCommand &original) {
    Arguments words = original.arguments;
    CompileCommand command{original.source, original.directory, take_compiler(words, original)};
    SPROF_TRY(CompilerIdentity compiler, identify(command));
    command.failure = compiler.failure;
    command.compiler_stamp = compiler.stamp;
    if (probes_ && compiler.family == Family::Gcc)
      command.failure =
          Error{ErrorCode::Incompatible, "the profile is probe-based, and GCC has no probes"};
    command.output = output_of(compiler, probes_);
    command.has_msvc_flags = compiler.family == Family::ClangCl;

    // After `--` there are only sources.
    Arguments flags = words.take_until([](const std::string &word) { return word == "--"; });
    copy_flags(flags, command);
    llvm::append_range(command.arguments, added_flags(compiler.family, command.output, probes_));
    llvm::append_range(command.arguments, words.drop_front(flags.size()));
    return command;
  }

private:
  Result<CompilerIdentity> identify(const CompileCommand &command) {
    auto is_relative_path = [](const std::string &word) {
      return word.find('/') != std::string::npos && !word.starts_with('/');
    };
    // No compiler can be started in a folder that is missing.
    std::error_code ignored;
    bool folder_matters = llvm::any_of(command.arguments, is_relative_path) ||
                          !fs::is_directory(command.directory, ignored);
    std::pair key(command.arguments, folder_matters ? command.directory : fs::path());
    if (auto known = compilers_.find(key); known != compilers_.end())
      return known->second;
    SPROF_TRY(CompilerIdentity compiler,
              identify_compiler(command.arguments, command.directory, cache_));
    compilers_.emplace(std::move(key), compiler);
    return compiler;
  }

  /// Meson names a precompiled header by its file name alone, and finds it in the build folder.
  std::optional<fs::path> find_precompiled(const fs::path &header) const {
    auto found = llvm::find_if(database_.precompiled_headers, [&](const fs::path &source) {
      return source.filename() == header.filename();
    });
    return found == database_.precompiled_headers.end() ? std::nullopt : std::optional(*found);
  }

  // A precompiled header may not be built yet, and would not fit our flags, so its source is read
  // instead. CMake names that source itself, next to the precompiled form.
  void include_source_of(const fs::path &precompiled, Arguments all,
                         CompileCommand &command) const {
    fs::path source = fs::path(precompiled).replace_extension();
    std::error_code ignored;
    if (llvm::is_contained(all, source.native()))
      return;
    if (fs::exists(command.directory / source, ignored) || find_precompiled(source))
      include(source, command);
    else
      llvm::append_values(command.arguments, "-include-pch", precompiled.native());
  }

  void include(const fs::path &header, CompileCommand &command) const {
    std::error_code ignored;
    bool exists = fs::exists(command.directory / header, ignored);
    llvm::append_values(command.arguments, "-include",
                        (exists ? header : find_precompiled(header).value_or(header)).native());
  }

  void copy_flags(Arguments all, CompileCommand &command) const {
    for (Arguments rest = all; !rest.empty();) {
      Flag flag = take_flag(rest);
      if (flag.text.ends_with("pseudo-probe-for-profiling"))
        command.build_has_probes = !flag.text.contains("-fno-");
      if (command.has_msvc_flags && is_dropped_msvc_flag(flag.text) && flag.text != command.source)
        continue;

      // In clang-cl, -MD and -MT choose the run-time library.
      bool is_msvc_flag = command.has_msvc_flags && !flag.is_for_front_end &&
                          (flag.text.starts_with("/") || flag.text.starts_with("-M"));
      bool has_value = !rest.empty();
      if (is_msvc_flag)
        command.arguments.push_back(flag.text.str());
      else if (has_value && flag.text == "-include-pch")
        include_source_of(take_flag(rest).text.str(), all, command);
      else if (has_value && flag.text == "-include" && !flag.is_for_front_end)
        include(take_word(rest), command);
      else if (has_value && llvm::is_contained(kDroppedWithValue, flag.text))
        take_flag(rest);
      else if (!is_dropped(flag.text))
        keep_flag(flag, command.arguments);
    }
  }

  const CompileDatabase &database_;
  bool probes_;
  const CacheFolder &cache_;
  /// By the start of the command, and by its folder if that matters.
  std::map<std::pair<std::vector<std::string>, fs::path>, CompilerIdentity> compilers_;
};

} // namespace

std::vector<std::string> CompileCommand::writing_to(const fs::path &code,
                                                    const fs::path &dependencies) const {
  std::vector<std::string> words = arguments;
  auto sources = llvm::find(words, "--");
  if (has_msvc_flags)
    words.insert(sources,
                 {"/c", "/Fo" + code.native(), "/clang:-MD", "/clang:-MF" + dependencies.native()});
  else
    words.insert(sources, {"-c", "-o", code.native(), "-MD", "-MF", dependencies.native()});
  return words;
}

Result<std::vector<CompileCommand>> read_compile_commands(const fs::path &database,
                                                          const std::string &configuration,
                                                          bool probes, const CacheFolder &cache,
                                                          std::vector<std::string> &warnings) {
  SPROF_TRY(CompileDatabase read, read_compile_database(database, configuration, warnings));
  CommandChanger changer(read, probes, cache);
  std::vector<CompileCommand> commands;
  for (const DatabaseCommand &original : read.commands) {
    SPROF_TRY(CompileCommand command, changer.change(original));
    commands.push_back(std::move(command));
  }
  std::ranges::sort(commands, {}, &CompileCommand::key);
  commands.erase(std::ranges::unique(commands, {}, &CompileCommand::key).begin(), commands.end());
  return commands;
}

} // namespace sprof::ir
