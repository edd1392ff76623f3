#include "binary/debug_file.h"

#include "support/bytes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>

#include <functional>

namespace sprof::binary {
namespace {

namespace fs = std::filesystem;

// .gnu_debuglink:     file name, NUL, padding to 4 bytes, CRC-32 of that file
// .gnu_debugaltlink:  file name, NUL, build id of that file
struct Link {
  std::string_view name;
  std::string_view rest;
};

Link read_link(const ElfFile &file, std::string_view section) {
  auto [name, rest] = llvm::StringRef(file.contents(file.find_section(section))).split('\0');
  return {name, rest};
}

/// False only if the build ids or, without those, the link's checksum show otherwise.
bool may_belong_to(const ElfFile &debug_file, const ElfFile &binary) {
  if (!binary.build_id().empty())
    return debug_file.build_id() == binary.build_id();
  std::string_view rest = read_link(binary, ".gnu_debuglink").rest;
  if (rest.size() < sizeof(uint32_t))
    return true;
  return load<uint32_t>(rest.data() + rest.size() - sizeof(uint32_t)) ==
         llvm::crc32(llvm::arrayRefFromStringRef(debug_file.bytes()));
}

fs::path path_by_build_id(const std::string &id, const OpenOptions &options) {
  constexpr size_t kFolderDigits = 2;
  if (id.size() <= kFolderDigits)
    return {};
  return options.debug_folder / ".build-id" / id.substr(0, kFolderDigits) /
         (id.substr(kFolderDigits) + ".debug");
}

fs::path real_folder_of(const ElfFile &file) {
  std::error_code ignored;
  return fs::canonical(file.path(), ignored).parent_path();
}

std::unique_ptr<ElfFile> open_first(const std::vector<fs::path> &paths, const OpenOptions &options,
                                    const std::function<bool(const ElfFile &)> &fits) {
  for (const fs::path &path : paths) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored))
      continue;
    if (auto file = ElfFile::open(path, options.files); file && fits(**file))
      return *std::move(file);
  }
  return nullptr;
}

} // namespace

bool has_dwarf(const ElfFile &file) {
  return file.find_section(".debug_info") && file.find_section(".debug_line");
}

std::string_view debug_link(const ElfFile &binary) {
  return read_link(binary, ".gnu_debuglink").name;
}

Result<std::unique_ptr<ElfFile>> open_debug_file(const ElfFile &binary,
                                                 const OpenOptions &options) {
  if (!options.debug_file.empty()) {
    SPROF_TRY(std::unique_ptr<ElfFile> file, ElfFile::open(options.debug_file, options.files));
    if (!may_belong_to(*file, binary))
      return file->error(ErrorCode::Incompatible,
                         "this is the debug information of another build than " + binary.path() +
                             ": name the file that was split from that one");
    return file;
  }
  if (has_dwarf(binary))
    return nullptr;

  std::vector<fs::path> paths = {path_by_build_id(binary.build_id(), options)};
  if (std::string_view name = debug_link(binary); !name.empty()) {
    fs::path folder = real_folder_of(binary);
    paths.insert(paths.end(), {folder / name, folder / ".debug" / name,
                               options.debug_folder / folder.relative_path() / name});
  }
  return open_first(paths, options,
                    [&](const ElfFile &file) { return may_belong_to(file, binary); });
}

Result<std::unique_ptr<ElfFile>> open_supplementary_file(const ElfFile &file,
                                                         const OpenOptions &options) {
  Link link = read_link(file, ".gnu_debugaltlink");
  if (link.name.empty())
    return nullptr;
  std::string id = llvm::toHex(link.rest, /*LowerCase=*/true);
  std::unique_ptr<ElfFile> found =
      open_first({real_folder_of(file) / link.name, path_by_build_id(id, options)}, options,
                 [&](const ElfFile &candidate) { return candidate.build_id() == id; });
  if (!found)
    return file.error(ErrorCode::Io, "part of the debug information is in " +
                                         std::string(link.name) +
                                         ", which is missing or of another build: put it back");
  return found;
}

} // namespace sprof::binary
