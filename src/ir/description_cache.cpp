// An entry is: count x { path, u64 hash }, the input.
#include "ir/description_cache.h"

#include "ir/input_bytes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/xxhash.h>

#include <array>
#include <numeric>
#include <set>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr std::array kHeaderFolderFlags = {"-I", "/I", "-iquote", "-isystem", "-idirafter"};
/// What a build adds to its folders, and no source includes.
constexpr std::array kProducts = {".o", ".obj", ".d", ".a", ".so", ".prof", ".afdo"};

uint64_t hash_now(const fs::path &path) {
  std::error_code unknown;
  if (!fs::is_directory(path, unknown)) {
    auto contents = llvm::MemoryBuffer::getFileAsStream(path.native());
    return contents ? llvm::xxh3_64bits((*contents)->getBuffer()) : 0;
  }
  uint64_t sum = 1;
  for (fs::directory_iterator each(path, unknown), end; each != end; each.increment(unknown))
    if (std::string name = each->path().filename();
        !name.starts_with('.') && !llvm::is_contained(kProducts, each->path().extension()))
      sum += llvm::xxh3_64bits(name);
  return sum;
}

/// What follows the colon in the rule `code.o: a.c a.h`. Empty if it cannot be read.
std::set<fs::path> files_read(const fs::path &dependencies, const fs::path &directory) {
  auto contents = llvm::MemoryBuffer::getFileAsStream(dependencies.native());
  if (!contents)
    return {};
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::tokenizeConfigFile((*contents)->getBuffer().split(": ").second, saver, words);
  std::set<fs::path> files;
  for (const char *word : words)
    files.insert(directory / word);
  return files;
}

std::vector<fs::path> header_folders(const CompileCommand &command) {
  std::vector<fs::path> folders;
  const std::vector<std::string> &words = command.arguments;
  for (size_t i = 0; i < words.size(); i++)
    for (const char *flag : kHeaderFolderFlags)
      if (StringRef rest = words[i]; rest.consume_front(flag))
        folders.push_back(command.directory /
                          (rest.empty() && i + 1 < words.size() ? words[i + 1] : rest.str()));
  return folders;
}

/// Where a new header could hide one of `files`. For `include/net/socket.h`, those are `net` and
/// `include/net` under each of `header_folders`, and those folders themselves.
std::set<fs::path> searched_folders(const std::vector<fs::path> &header_folders,
                                    const std::set<fs::path> &files) {
  std::set<fs::path> folders;
  for (const fs::path &file : files)
    folders.insert(file.parent_path());
  std::set<fs::path> endings = {""};
  for (const fs::path &folder : folders)
    for (auto part = folder.begin(); part != folder.end(); ++part)
      if (part->is_relative() && *part != "..")
        endings.insert(std::accumulate(part, folder.end(), fs::path(), std::divides()));
  std::error_code missing;
  for (const fs::path &folder : header_folders)
    for (const fs::path &ending : endings)
      if (ending.empty() || fs::is_directory(folder / ending, missing))
        folders.insert(folder / ending);
  return folders;
}

} // namespace

std::string DescriptionCache::key_of(const CompileCommand &command) const {
  std::string key = {profile_.probe_based ? 'p' : 'l', profile_.unique_suffixes ? 'u' : 's'};
  key += command.compiler_stamp + command.directory.native();
  for (const std::string &word : command.arguments)
    key += '\0' + word;
  return key;
}

uint64_t DescriptionCache::hash_of(const std::string &path) {
  std::unique_lock lock(mutex_);
  if (auto known = hashes_.find(path); known != hashes_.end())
    return known->second;
  lock.unlock();
  uint64_t hash = hash_now(path);
  lock.lock();
  return hashes_.emplace(path, hash).first->second;
}

std::optional<DescribedInput> DescriptionCache::find(const CompileCommand &command) {
  std::optional<std::string> entry = folder_.read(key_of(command));
  if (!entry)
    return std::nullopt;
  Fault fault;
  Cursor in(*entry, fault);
  for (uint32_t count = in.count(sizeof(uint64_t), kCacheEntry); count != 0; count--)
    if (std::string path(read_text(in)); in.u64(kCacheEntry) != hash_of(path))
      return std::nullopt;
  DescribedInput input = read_input(in);
  return fault ? std::nullopt : std::optional(std::move(input));
}

void DescriptionCache::add(const CompileCommand &command, const fs::path &dependencies,
                           const DescribedInput &input) {
  if (!folder_.keeps_entries())
    return;
  std::set<fs::path> files = files_read(dependencies, command.directory);
  std::set<fs::path> paths = searched_folders(header_folders(command), files);
  paths.insert(files.begin(), files.end());
  Bytes body;
  body.put_uleb(paths.size());
  for (const fs::path &path : paths) {
    put_text(body, path.native());
    body.put_u64(hash_of(path));
  }
  // The compiler may have read other bytes than were hashed.
  auto is_in_doubt = [&](const fs::path &file) {
    std::error_code missing;
    return fs::last_write_time(file, missing) > start_ || missing;
  };
  if (files.empty() || llvm::any_of(files, is_in_doubt))
    return;
  put_input(body, input);
  folder_.write(key_of(command), body.view());
}

} // namespace sprof::ir
