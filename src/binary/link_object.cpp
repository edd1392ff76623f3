#include "binary/link_object.h"

#include "support/bytes.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Object/Decompressor.h>

namespace sprof::binary {
namespace {

namespace elf = llvm::ELF;
using Section = ElfFile::Section;
using Symbol = llvm::object::ELF64LE::Sym;
using Relocation = llvm::object::ELF64LE::Rela;

/// Debug information takes the address 0 for code that was discarded.
constexpr uint64_t kLoadAddress = 1 << 20;
/// The size and the alignment of an AArch64 instruction, and so of a declared function.
constexpr uint64_t kDeclaredBytes = 4;
/// The part of an AArch64 call or jump that holds its distance, in instructions.
constexpr uint32_t kBranchDistanceMask = (1U << 26) - 1;

class ObjectLinker {
public:
  explicit ObjectLinker(const ElfFile &object)
      : object_(object), headers_(object.object().getELFFile()), image_(object.bytes()),
        sections_(object.sections().begin(), object.sections().end()) {}

  Result<std::string> run() && {
    for (Section &section : sections_)
      SPROF_CHECK(place(section));
    SPROF_CHECK(place_symbols());
    for (Section &section : sections_) {
      if (section.sh_type != elf::SHT_RELA)
        continue;
      SPROF_CHECK(relocate(section));
      // The header is free now. Readers take an address for code only if a section says so.
      section = declared_functions_;
    }
    for (const char *name : {".pseudo_probe", ".pseudo_probe_desc"})
      join_sections(name);
    write_headers();
    return std::move(image_);
  }

private:
  Error damaged(const std::string &what) const {
    return object_.error(ErrorCode::Malformed, "damaged object file: " + what);
  }

  template <class T> Result<T> checked(llvm::Expected<T> value) const {
    if (!value)
      return damaged(llvm::toString(value.takeError()));
    return std::move(*value);
  }

  /// Returns the offset of `bytes`.
  uint64_t append(std::string_view bytes) {
    image_.resize(llvm::alignTo(image_.size(), sizeof(uint64_t)));
    image_ += bytes;
    return image_.size() - bytes.size();
  }

  /// Afterwards its bytes are plain, and lie within the image.
  Result<void> place(Section &section) {
    std::string_view stored = section.sh_type == elf::SHT_NOBITS ? "" : object_.contents(&section);
    section.sh_addr =
        (section.sh_flags & elf::SHF_ALLOC) != 0 ? kLoadAddress + section.sh_offset : 0;
    // The first header has no bytes, and may hold the number of sections as its size.
    if (section.sh_type != elf::SHT_NULL && stored.empty()) {
      section.sh_offset = 0;
      section.sh_size = 0;
    }
    if ((section.sh_flags & elf::SHF_COMPRESSED) == 0)
      return {};
    SPROF_TRY(auto decompressor, checked(llvm::object::Decompressor::create(
                                     "", stored, /*IsLE=*/true, /*Is64Bit=*/true)));
    llvm::SmallString<0> plain;
    if (llvm::Error cause = decompressor.resizeAndDecompress(plain))
      return damaged(llvm::toString(std::move(cause)));
    section.sh_flags &= ~uint64_t{elf::SHF_COMPRESSED};
    section.sh_offset = append(plain.str());
    section.sh_size = plain.size();
    return {};
  }

  Result<void> place_symbols() {
    const Section *table = object_.find_section(".symtab");
    SPROF_TRY(auto symbols, checked(headers_.symbols(table)));
    llvm::ArrayRef<llvm::object::ELF64LE::Word> large_indexes;
    if (const Section *section = object_.find_section(".symtab_shndx")) {
      SPROF_TRY(large_indexes, checked(headers_.getSHNDXTable(*section)));
    }
    declared_functions_.sh_type = elf::SHT_PROGBITS;
    declared_functions_.sh_flags = elf::SHF_ALLOC | elf::SHF_EXECINSTR;
    declared_functions_.sh_size = symbols.size() * kDeclaredBytes;
    declared_functions_.sh_offset = append(std::string(declared_functions_.sh_size, '\0'));
    declared_functions_.sh_addr = kLoadAddress + declared_functions_.sh_offset;

    for (const Symbol &stored : symbols) {
      size_t number = addresses_.size();
      Symbol symbol = stored;
      SPROF_TRY(uint32_t section,
                checked(headers_.getSectionIndex(stored, symbols, large_indexes)));
      if (symbol.isUndefined() && number != 0) {
        symbol.st_value = declared_functions_.sh_addr + number * kDeclaredBytes;
        symbol.st_size = kDeclaredBytes;
        symbol.st_shndx = elf::SHN_ABS;
      } else if (section < sections_.size()) {
        symbol.st_value += sections_[section].sh_addr;
      }
      addresses_.push_back(symbol.st_value);
      store(&image_[table->sh_offset + number * sizeof(Symbol)], symbol);
    }
    return {};
  }

  Result<void> relocate(const Section &relocations) {
    if (relocations.sh_info >= sections_.size() ||
        sections_[relocations.sh_info].sh_type == elf::SHT_NULL)
      return damaged("relocations for a section that does not exist");
    const Section &section = sections_[relocations.sh_info];
    uint64_t size = section.sh_size;
    SPROF_TRY(auto list, checked(headers_.relas(relocations)));
    for (const Relocation &relocation : list) {
      uint32_t symbol = relocation.getSymbol(/*isMips64EL=*/false);
      if (symbol >= addresses_.size() || relocation.r_offset > size)
        return damaged("a relocation outside its section, or for a symbol that does not exist");
      std::span<char> field(&image_[section.sh_offset + relocation.r_offset],
                            size - relocation.r_offset);
      uint64_t value = addresses_[symbol] + static_cast<uint64_t>(relocation.r_addend);
      apply(relocation.getType(/*isMips64EL=*/false), value,
            value - section.sh_addr - relocation.r_offset, field);
    }
    return {};
  }

  /// `field` lasts to the end of its section. The two processors' types have different numbers.
  static void apply(uint32_t type, uint64_t value, uint64_t distance, std::span<char> field) {
    if (field.size() < sizeof(uint32_t))
      return;
    switch (type) {
    case elf::R_X86_64_64:
    case elf::R_AARCH64_ABS64:
      if (field.size() >= sizeof(value))
        store(field.data(), value);
      break;
    case elf::R_X86_64_32:
    case elf::R_AARCH64_ABS32:
      store(field.data(), static_cast<uint32_t>(value));
      break;
    case elf::R_X86_64_PC32:
    case elf::R_X86_64_PLT32:
      store(field.data(), static_cast<uint32_t>(distance));
      break;
    case elf::R_AARCH64_CALL26:
    case elf::R_AARCH64_JUMP26:
      store(field.data(),
            (load<uint32_t>(field.data()) & ~kBranchDistanceMask) |
                (static_cast<uint32_t>(distance / kDeclaredBytes) & kBranchDistanceMask));
      break;
    default:
      break;
    }
  }

  /// An object has one for each inline function, and readers look only at the first.
  void join_sections(llvm::StringRef name) {
    const Section *first = object_.find_section(name);
    if (!first)
      return;
    std::string joined;
    for (const Section &section : sections_)
      if (llvm::expectedToOptional(headers_.getSectionName(section)) == name)
        joined += image_.substr(section.sh_offset, section.sh_size);
    Section &section = sections_[static_cast<size_t>(first - object_.sections().data())];
    section.sh_offset = append(joined);
    section.sh_size = joined.size();
  }

  void write_headers() {
    auto header = load<elf::Elf64_Ehdr>(image_.data());
    for (size_t i = 0; i < sections_.size(); i++)
      store(&image_[header.e_shoff + i * sizeof(Section)], sections_[i]);
    elf::Elf64_Phdr segment = {};
    segment.p_type = elf::PT_LOAD;
    segment.p_flags = elf::PF_R | elf::PF_X;
    segment.p_vaddr = kLoadAddress;
    segment.p_filesz = image_.size();
    header.e_type = elf::ET_EXEC;
    header.e_phoff = append({reinterpret_cast<const char *>(&segment), sizeof(segment)});
    header.e_phentsize = sizeof(segment);
    header.e_phnum = 1;
    store(image_.data(), header);
  }

  const ElfFile &object_;
  const llvm::object::ELF64LEFile &headers_;
  std::string image_;
  std::vector<Section> sections_;
  Section declared_functions_ = {};
  /// By symbol.
  std::vector<uint64_t> addresses_;
};

} // namespace

Result<std::string> link_object(const ElfFile &object) { return ObjectLinker(object).run(); }

} // namespace sprof::binary
