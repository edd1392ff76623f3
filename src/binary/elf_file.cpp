#include "binary/elf_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>

#include <algorithm>

namespace sprof::binary {
namespace {

namespace elf = llvm::ELF;

/// Why `bytes` are not a file that can be read here, or nothing if they may be.
std::optional<std::string> objection_to_format(std::string_view bytes) {
  if (bytes.starts_with("#!"))
    return "this is a script: name the program that it runs";
  if (bytes.starts_with("PERFILE2"))
    return "this is a recording: name the program that was recorded";
  if (llvm::identify_magic(bytes) == llvm::file_magic::archive)
    return "this is an archive: name the program or shared library that it was linked into";
  if (!bytes.starts_with(elf::ElfMagic))
    return "not an ELF file";
  auto [word_size, byte_order] = llvm::object::getElfArchType(bytes);
  if (word_size == elf::ELFCLASS32)
    return "this is 32-bit code, as -m32 gives, and only 64-bit ELF files are supported";
  if (word_size != elf::ELFCLASS64 || byte_order != elf::ELFDATA2LSB)
    return "only 64-bit little-endian ELF files are supported";
  return std::nullopt;
}

/// LLVM allocates what a compressed section claims to hold, and ends the process if it cannot.
bool claims_too_much(std::string_view compressed) {
  // The most that deflate can shrink anything. Debug information shrinks about 4 times.
  constexpr uint64_t kMaxCompression = 1032;
  using Header = elf::Elf64_Chdr;
  return compressed.size() >= sizeof(Header) &&
         load<Header>(compressed.data()).ch_size / kMaxCompression > compressed.size();
}

/// A file of debug information keeps its notes as sections, but its program headers may be wrong.
std::string read_build_id(const ElfFile &file) {
  std::string id;
  for (const ElfFile::Section &section : file.sections()) {
    if (section.sh_type != elf::SHT_NOTE)
      continue;
    llvm::Error damage = llvm::Error::success();
    for (const auto &note : file.object().getELFFile().notes(section, damage))
      if (note.getType() == elf::NT_GNU_BUILD_ID && note.getName() == elf::ELF_NOTE_GNU)
        id = llvm::toHex(note.getDesc(section.sh_addralign), /*LowerCase=*/true);
    llvm::consumeError(std::move(damage));
  }
  return id;
}

} // namespace

Result<std::unique_ptr<ElfFile>> ElfFile::open(const std::filesystem::path &path,
                                               const FileOptions &options) {
  SPROF_TRY(InputFile input, InputFile::open(path, options));
  return read(std::move(input));
}

Result<std::unique_ptr<ElfFile>> ElfFile::borrow(std::string_view bytes, std::string name) {
  return read(InputFile(bytes, std::move(name)));
}

Result<std::unique_ptr<ElfFile>> ElfFile::read(InputFile input) {
  std::unique_ptr<ElfFile> file(new ElfFile(std::move(input)));
  if (std::optional<std::string> objection = objection_to_format(file->bytes()))
    return file->error(ErrorCode::UnknownFormat, *objection);
  SPROF_CHECK(file->read_headers());
  return file;
}

Result<void> ElfFile::read_headers() {
  auto damaged = [&](llvm::Error cause) {
    return error(ErrorCode::Malformed, "damaged ELF file: " + llvm::toString(std::move(cause)));
  };
  llvm::Expected<Object> object = Object::create(llvm::MemoryBufferRef(bytes(), path()));
  if (!object)
    return damaged(object.takeError());
  object_.emplace(std::move(*object));
  const auto &headers = object_->getELFFile();

  uint16_t machine = headers.getHeader().e_machine;
  if (machine != elf::EM_X86_64 && machine != elf::EM_AARCH64)
    return error(ErrorCode::Unsupported, "the code is for " +
                                             elf::convertEMachineToArchName(machine).str() +
                                             ", and only x86-64 and AArch64 are supported");
  architecture_ = machine == elf::EM_X86_64 ? Architecture::X86 : Architecture::AArch64;

  auto program_headers = headers.program_headers();
  if (!program_headers)
    return damaged(program_headers.takeError());
  for (const auto &header : *program_headers)
    if (header.p_type == elf::PT_LOAD)
      segments_.push_back(
          {header.p_offset, header.p_filesz, header.p_vaddr, (header.p_flags & elf::PF_X) != 0});

  if (llvm::Error cause = headers.sections().moveInto(sections_))
    return damaged(std::move(cause));
  for (const Section &section : sections_) {
    if ((section.sh_flags & elf::SHF_EXECINSTR) != 0)
      code_sections_.push_back({section.sh_addr, section.sh_addr + section.sh_size});
    if ((section.sh_flags & elf::SHF_COMPRESSED) != 0 && claims_too_much(contents(&section)))
      return error(ErrorCode::Malformed, "damaged ELF file: the compressed section at offset " +
                                             std::to_string(section.sh_offset) +
                                             " claims more bytes than it can hold");
  }
  dynamic_relocations_ = relocations_in(find_section(".rela.dyn"));
  plt_relocations_ = find_section(".rela.plt");
  if (const Section *got = find_section(".got"))
    got_ = {got->sh_addr, got->sh_addr + got->sh_size};
  build_id_ = read_build_id(*this);
  return {};
}

const ElfFile::Section *ElfFile::find_section(std::string_view name) const {
  for (const Section &section : sections_) {
    auto found = llvm::expectedToOptional(object_->getELFFile().getSectionName(section));
    if (found == llvm::StringRef(name) && section.sh_type != elf::SHT_NOBITS)
      return &section;
  }
  return nullptr;
}

std::string_view ElfFile::contents(const Section *section) const {
  if (!section)
    return {};
  auto found = llvm::expectedToOptional(object_->getELFFile().getSectionContents(*section));
  return found ? llvm::toStringRef(*found) : llvm::StringRef();
}

std::string_view ElfFile::bytes_at(uint64_t address) const {
  for (const Segment &segment : segments_) {
    std::string_view loaded =
        llvm::StringRef(bytes()).substr(segment.file_offset, segment.file_size);
    if (address - segment.address < loaded.size())
      return loaded.substr(address - segment.address);
  }
  return {};
}

bool ElfFile::is_code(AddressRange range) const {
  return range.start < range.end && std::ranges::any_of(
                                        code_sections_,
                                        [&](AddressRange section) {
                                          return section.start <= range.start &&
                                                 range.end <= section.end;
                                        });
}

llvm::ArrayRef<ElfFile::Relocation> ElfFile::relocations_in(const Section *section) const {
  if (!section)
    return {};
  auto found = llvm::expectedToOptional(object_->getELFFile().relas(*section));
  return found ? *found : llvm::ArrayRef<Relocation>();
}

// LLVM's getPltEntries() would end the process on a damaged file.
std::string_view ElfFile::imported_function_at(uint64_t address) const {
  llvm::ArrayRef<Relocation> relocations = relocations_in(plt_relocations_);
  const auto *found = llvm::partition_point(
      relocations, [&](const Relocation &each) { return each.r_offset < address; });
  if (found == relocations.end() || found->r_offset != address ||
      plt_relocations_->sh_link >= sections_.size())
    return {};
  const auto &headers = object_->getELFFile();
  const Section &table = sections_[plt_relocations_->sh_link];
  auto symbol = llvm::expectedToOptional(headers.getRelocationSymbol(*found, &table));
  auto names = llvm::expectedToOptional(headers.getStringTableForSymtab(table));
  if (!symbol || !*symbol || !names)
    return {};
  return llvm::expectedToOptional((*symbol)->getName(*names)).value_or("");
}

std::optional<uint64_t> ElfFile::pointer_at(uint64_t address) const {
  std::string_view stored = bytes_at(address);
  if (stored.size() < sizeof(uint64_t))
    return std::nullopt;
  if (auto pointer = load<uint64_t>(stored.data()); pointer != 0)
    return pointer;

  // lld leaves the bytes 0. Linkers put the relative relocations first, sorted by address.
  uint32_t relative = object_->getELFFile().getRelativeRelocationType();
  auto is_relative = [&](const Relocation &each) {
    return each.getType(/*isMips64EL=*/false) == relative;
  };
  const auto *found = llvm::partition_point(dynamic_relocations_, [&](const Relocation &each) {
    return is_relative(each) && each.r_offset < address;
  });
  if (found == dynamic_relocations_.end() || !is_relative(*found) || found->r_offset != address)
    return std::nullopt;
  return found->r_addend;
}

} // namespace sprof::binary
