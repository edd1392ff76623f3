// An entry is a file that is named by a hash of its key: u64 hash of the contents, the contents.
#include "ir/cache_folder.h"

#include "sprof/files.h"
#include "support/bytes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include <array>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr std::array kCompilerVariables = {
    "CPATH",   "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",   "OBJC_INCLUDE_PATH",
    "INCLUDE", "SDKROOT",        "CCC_OVERRIDE_OPTIONS", "CL",
    "_CL_"};
/// llvm::pruneCache() removes only files that start so.
constexpr const char *kEntryPrefix = "llvmcache-";

} // namespace

std::string stamp_of(const fs::path &file) {
  std::error_code missing;
  auto size = fs::file_size(file, missing);
  auto time = fs::last_write_time(file, missing).time_since_epoch().count();
  return missing ? "" : " " + std::to_string(size) + " " + std::to_string(time);
}

CacheFolder::CacheFolder(fs::path folder)
    : folder_(std::move(folder)), surroundings_(stamp_of("/proc/self/exe")) {
  for (const char *variable : kCompilerVariables)
    surroundings_ += llvm::sys::Process::GetEnv(variable).value_or("") + '\0';
  if (std::error_code ignored; keeps_entries()) {
    fs::create_directories(folder_, ignored);
    llvm::pruneCache(folder_.native(), {});
  }
}

fs::path CacheFolder::entry_of(const std::string &key) const {
  llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(surroundings_ + key));
  return folder_ / (kEntryPrefix + llvm::utohexstr(hash.high64) + llvm::utohexstr(hash.low64));
}

std::optional<std::string> CacheFolder::read(const std::string &key) const {
  if (!keeps_entries())
    return std::nullopt;
  auto entry = llvm::MemoryBuffer::getFileAsStream(entry_of(key).native());
  if (!entry || (*entry)->getBufferSize() < sizeof(uint64_t))
    return std::nullopt;
  StringRef contents = (*entry)->getBuffer().drop_front(sizeof(uint64_t));
  if (load<uint64_t>((*entry)->getBufferStart()) != llvm::xxh3_64bits(contents))
    return std::nullopt;
  return contents.str();
}

void CacheFolder::write(const std::string &key, std::string_view contents) const {
  if (!keeps_entries())
    return;
  Bytes entry;
  entry.put_u64(llvm::xxh3_64bits(StringRef(contents)));
  entry.put(contents);
  (void)write_file(entry_of(key), entry.view());
}

} // namespace sprof::ir
