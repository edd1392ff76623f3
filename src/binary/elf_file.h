// The headers and sections of a mapped ELF file, which is a binary or its debug information.
#pragma once

#include "binary/binary.h"
#include "support/io/input_file.h"

#include <llvm/Object/ELFObjectFile.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sprof::binary {

class ElfFile {
public:
  using Object = llvm::object::ELF64LEObjectFile;
  using Section = llvm::object::ELF64LE::Shdr;

  /// Refuses, by name, what is not 64-bit ELF for a supported processor.
  static Result<std::unique_ptr<ElfFile>> open(const std::filesystem::path &path,
                                               const FileOptions &options);

  /// The same for bytes that outlive the result.
  static Result<std::unique_ptr<ElfFile>> borrow(std::string_view bytes, std::string name);

  const std::string &path() const { return file_.name(); }
  std::string_view bytes() const { return file_.bytes(); }
  const Object &object() const { return *object_; }
  uint16_t type() const { return object_->getELFFile().getHeader().e_type; }
  Architecture architecture() const { return architecture_; }
  const std::string &build_id() const { return build_id_; }
  const std::vector<Segment> &segments() const { return segments_; }
  llvm::ArrayRef<Section> sections() const { return sections_; }
  AddressRange got() const { return got_; }

  /// The first section of this name that has bytes in the file, or null.
  const Section *find_section(std::string_view name) const;
  /// Empty if `section` is null, or lies outside the file.
  std::string_view contents(const Section *section) const;
  /// The bytes from `address` to the end of its segment. Empty if the file has none there.
  std::string_view bytes_at(uint64_t address) const;
  /// The pointer that the loader leaves at `address`, if that is one into this file.
  std::optional<uint64_t> pointer_at(uint64_t address) const;
  /// The name of the function whose address the loader puts in the PLT's slot at `address`, if any.
  std::string_view imported_function_at(uint64_t address) const;
  /// Whether one executable section holds all of `range`. Linkers leave the debug information of a
  /// function that they discarded at a false address, such as 0, which this rules out.
  bool is_code(AddressRange range) const;

  /// Takes the pages under `part` out of resident memory, if it is part of the file.
  void release(std::string_view part) const { file_.release(part); }

  Error error(ErrorCode code, std::string what) const { return {code, std::move(what), path()}; }

private:
  using Relocation = llvm::object::ELF64LE::Rela;

  explicit ElfFile(InputFile file) : file_(std::move(file)) {}

  static Result<std::unique_ptr<ElfFile>> read(InputFile input);
  Result<void> read_headers();
  llvm::ArrayRef<Relocation> relocations_in(const Section *section) const;

  InputFile file_;
  std::optional<Object> object_;
  Architecture architecture_ = Architecture::X86;
  std::string build_id_;
  std::vector<Segment> segments_;
  llvm::ArrayRef<Section> sections_;
  std::vector<AddressRange> code_sections_;
  AddressRange got_;
  llvm::ArrayRef<Relocation> dynamic_relocations_;
  const Section *plt_relocations_ = nullptr;
};

} // namespace sprof::binary
