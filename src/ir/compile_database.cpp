#include "ir/compile_database.h"

#include "support/io/text_input.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/StringSaver.h>

#include <array>
#include <set>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// An element of compile_commands.json. It has either `command` or `arguments`.
struct DatabaseEntry {
  std::string directory;
  std::string file;
  std::string command;
  std::vector<std::string> arguments;
};

// NOLINTNEXTLINE(readability-identifier-naming): llvm::json looks for this name.
bool fromJSON(const llvm::json::Value &value, DatabaseEntry &entry, llvm::json::Path path) {
  llvm::json::ObjectMapper object(value, path);
  return object && object.map("directory", entry.directory) && object.map("file", entry.file) &&
         object.mapOptional("arguments", entry.arguments) &&
         (!entry.arguments.empty() || object.map("command", entry.command));
}

constexpr std::array kSources = {".c",    ".C",   ".cc", ".cp", ".cpp", ".CPP", ".cxx", ".c++",
                                 ".cppm", ".ixx", ".m",  ".mm", ".cu",  ".hip", ".i",   ".ii"};
/// What else a command may assemble or link.
constexpr std::array kOtherInputs = {".s", ".S", ".o", ".obj", ".a", ".lib", ".so"};
/// The word after one of these is no input, though it may be named like one.
constexpr std::array kFlagsBeforeFileNames = {
    "-o",           "--output", "-MF",      "-MT",      "-MQ",
    "-D",           "-I",       "-isystem", "-iquote",  "-idirafter",
    "-include",     "-imacros", "-Xclang",  "-Xlinker", "-Xpreprocessor",
    "/D",           "/FI",      "-FI",      "-mllvm",   "-dumpbase",
    "-dumpbase-ext"};
constexpr std::array kHeaders = {".h", ".hh", ".hpp", ".hxx"};
/// CMake's configurations, those that a profile is most likely for first.
constexpr std::array kOptimisedConfigurations = {"Release", "RelWithDebInfo", "MinSizeRel"};

Result<std::vector<DatabaseEntry>> read_entries(const fs::path &file) {
  auto buffer = llvm::MemoryBuffer::getFileAsStream(file.native());
  if (!buffer)
    return Error{ErrorCode::Io,
                 buffer.getError().message() +
                     "; CMake writes this file with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                 file};
  StringRef text = without_byte_order_mark((*buffer)->getBuffer());
  auto entries = llvm::json::parse<std::vector<DatabaseEntry>>(text, "commands");
  if (!entries)
    return Error{ErrorCode::Malformed,
                 "expected a compilation database in UTF-8 JSON: " +
                     llvm::toString(entries.takeError()),
                 file};
  return std::move(*entries);
}

// Between single quotes a shell takes a backslash as it is, but LLVM takes it for an escape.
std::string escape_quoted_backslashes(StringRef command) {
  std::string escaped;
  char quote = 0;
  for (size_t at = 0; at < command.size(); at++) {
    char byte = command[at];
    escaped += byte;
    if (byte == '\\' && quote == '\'')
      escaped += byte;
    else if (byte == '\\')
      escaped += command.substr(++at, 1);
    else if (byte == quote)
      quote = 0;
    else if (quote == 0 && (byte == '\'' || byte == '"'))
      quote = byte;
  }
  return escaped;
}

Result<DatabaseCommand> command_of(const DatabaseEntry &entry, const fs::path &database_folder) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  for (const std::string &argument : entry.arguments)
    words.push_back(argument.c_str());
  if (words.empty())
    llvm::cl::TokenizeGNUCommandLine(escape_quoted_backslashes(entry.command), saver, words);

  fs::path directory = database_folder / entry.directory;
  while (words.size() > 2 && StringRef(words[0]) == "cd" && StringRef(words[2]) == "&&") {
    directory /= words[1];
    words.erase(words.begin(), llvm::find(words, StringRef("&&")) + 1);
  }

  // A response file that the build has yet to write stays as it is, and the compiler reports it.
  llvm::cl::ExpansionContext expansion(allocator, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = expansion.setCurrentDir(directory.native()).expandResponseFiles(words))
    return Error{ErrorCode::Malformed, llvm::toString(std::move(error)), entry.file};
  // Except for CMake's list of C++ modules, which most sources do not need.
  llvm::erase_if(words,
                 [](StringRef word) { return word.starts_with("@") && word.ends_with(".modmap"); });
  return DatabaseCommand{entry.file, directory, {words.begin(), words.end()}};
}

bool builds_header(StringRef word) {
  return word == "-emit-pch" || word.ends_with("c-header") || word.ends_with("c++-header");
}

// A generator may take a source too, but has no compiler's flags. Bear also lists the front end
// that a compiler's driver starts.
bool compiles_source(const DatabaseCommand &command) {
  const std::vector<std::string> &words = command.arguments;
  auto language = llvm::find(words, "-x");
  bool names_language = words.end() - language > 1 && (language[1] == "c" || language[1] == "c++");
  auto asks_for_code = [](StringRef word) {
    return word == "-c" || word == "/c" || word == "-S" || word.starts_with("-o") ||
           word.starts_with("/Fo");
  };
  return llvm::any_of(words, asks_for_code) &&
         (names_language || llvm::is_contained(kSources, fs::path(command.source).extension())) &&
         !llvm::is_contained(words, "-cc1") && llvm::none_of(words, builds_header);
}

/// Whether the word at this position names an input with one of these extensions.
bool is_input(const DatabaseCommand &command, size_t at, llvm::ArrayRef<const char *> extensions) {
  const std::string &word = command.arguments[at];
  if (at == 0 || !llvm::is_contained(extensions, fs::path(word).extension()) ||
      llvm::is_contained(kFlagsBeforeFileNames, command.arguments[at - 1]))
    return false;
  // A folder may be named like a source too, as in `-isystem llama.cpp` or `ROOT=llama.cpp cc`.
  std::error_code ignored;
  bool is_other_word =
      is_flag(word) || sets_variable(word) || fs::is_directory(command.directory / word, ignored);
  return word == command.source || !is_other_word;
}

/// A compiler gives one output only for one input, so `cc a.c b.c c.o -o app` becomes a command for
/// `a.c` and one for `b.c`.
std::vector<DatabaseCommand> one_for_each_source(const DatabaseCommand &command) {
  std::vector<DatabaseCommand> commands;
  std::vector<std::string> others;
  std::vector<size_t> positions;
  for (size_t at = 0; at < command.arguments.size(); at++) {
    if (is_input(command, at, kSources)) {
      commands.push_back({command.arguments[at], command.directory, {}});
      positions.push_back(others.size());
    } else if (!is_input(command, at, kOtherInputs)) {
      others.push_back(command.arguments[at]);
    }
  }
  if (commands.empty())
    return {command};
  for (auto [single, position] : llvm::zip(commands, positions)) {
    single.arguments = others;
    single.arguments.insert(single.arguments.begin() + static_cast<ptrdiff_t>(position),
                            single.source);
  }
  // Messages name a source as the database does, if it can mean only that one.
  if (commands.size() == 1)
    commands[0].source = command.source;
  return commands;
}

/// Empty unless CMake generated several configurations.
std::string configuration_of(const DatabaseCommand &command) {
  for (StringRef word : command.arguments)
    if (word.consume_front("-DCMAKE_INTDIR="))
      return word.trim('"').str();
  return {};
}

// Their bodies differ, as by assertions, and a profile is for one of them.
Result<void> keep_one_configuration(std::vector<DatabaseCommand> &commands, std::string chosen,
                                    const fs::path &file, std::vector<std::string> &warnings) {
  std::set<std::string> all;
  for (const DatabaseCommand &command : commands)
    all.insert(configuration_of(command));
  all.erase("");
  if (!chosen.empty() && !all.contains(chosen))
    return Error{
        ErrorCode::InvalidArgument,
        "there is no configuration " + chosen +
            (all.empty() ? "; the build has only one" : "; the build has " + llvm::join(all, ", ")),
        file};
  if (all.size() <= 1)
    return {};
  if (chosen.empty()) {
    const auto *optimised = llvm::find_if(kOptimisedConfigurations,
                                          [&](const char *name) { return all.contains(name); });
    chosen = optimised != kOptimisedConfigurations.end() ? *optimised : *all.begin();
    warnings.push_back("of the build's configurations (" + llvm::join(all, ", ") + "), " + chosen +
                       " is used; --config chooses another");
  }
  std::erase_if(commands, [&](const DatabaseCommand &command) {
    std::string own = configuration_of(command);
    return !own.empty() && own != chosen;
  });
  return {};
}

} // namespace

bool is_flag(const std::string &word) {
  std::error_code ignored;
  bool is_msvc_flag = word.starts_with('/') && !fs::is_regular_file(word, ignored);
  return word.starts_with('-') || word.starts_with('@') || is_msvc_flag;
}

bool sets_variable(std::string_view word) {
  auto [name, value] = StringRef(word).split('=');
  return name.size() != word.size() && !name.contains('/');
}

Result<CompileDatabase> read_compile_database(const fs::path &database,
                                              const std::string &configuration,
                                              std::vector<std::string> &warnings) {
  std::error_code ignored;
  fs::path file = fs::absolute(database, ignored);
  if (fs::is_directory(file, ignored))
    file /= "compile_commands.json";
  SPROF_TRY(std::vector<DatabaseEntry> entries, read_entries(file));
  CompileDatabase read;
  for (const DatabaseEntry &entry : entries) {
    SPROF_TRY(DatabaseCommand command, command_of(entry, file.parent_path()));
    if (compiles_source(command))
      llvm::append_range(read.commands, one_for_each_source(command));
    else if (llvm::is_contained(kHeaders, fs::path(entry.file).extension()))
      read.precompiled_headers.emplace_back(entry.file);
  }
  SPROF_CHECK(keep_one_configuration(read.commands, configuration, file, warnings));
  return read;
}

} // namespace sprof::ir
