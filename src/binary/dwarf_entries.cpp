#include "binary/dwarf_entries.h"

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

#include <optional>

namespace sprof::binary {
namespace {

namespace dwarf = llvm::dwarf;

/// Compilers make chains of three or four entries. A damaged file may have a cycle.
constexpr int kMaxReferences = 16;
constexpr uint32_t kNoParent = ~uint32_t{0};

/// Reads the entry at `offset`, and moves `offset` past it.
bool read_entry(llvm::DWARFUnit &unit, const llvm::DWARFDataExtractor &bytes, uint64_t &offset,
                llvm::DWARFDebugInfoEntry &entry) {
  uint64_t end = std::min<uint64_t>(unit.getNextUnitOffset(), bytes.size());
  return offset >= unit.getOffset() && offset < end &&
         entry.extractFast(unit, &offset, bytes, end, kNoParent);
}

/// The entry that `reference` leads to, which is read into `storage`. Invalid if there is none.
llvm::DWARFDie follow(llvm::DWARFUnit &from, const llvm::DWARFFormValue &reference,
                      llvm::DWARFContext *supplement, llvm::DWARFDebugInfoEntry &storage) {
  llvm::DWARFUnit *unit = nullptr;
  uint64_t offset = reference.getRawUValue();
  if (reference.getAsRelativeReference()) {
    unit = &from;
    offset += from.getOffset();
  } else if (reference.getAsDebugInfoReference()) {
    unit = from.getUnitVector().getUnitForOffset(offset);
  } else if (reference.getAsSupplementaryReference() && supplement) {
    unit = supplement->getUnitForOffset(offset);
  }
  // Reading the unit's own entry tells it where its strings are.
  return unit && unit->getUnitDIE() ? entry_at(*unit, offset, storage) : llvm::DWARFDie();
}

/// Visits `function`, its abstract origin and its specification, until `visit` returns true.
template <class Visit>
void visit_origins(llvm::DWARFDie function, llvm::DWARFContext *supplement, Visit visit) {
  llvm::DWARFDebugInfoEntry storage;
  for (int step = 0; function && step < kMaxReferences && !visit(function); step++) {
    auto reference = function.find({dwarf::DW_AT_abstract_origin, dwarf::DW_AT_specification});
    if (!reference)
      break;
    function = follow(*function.getDwarfUnit(), *reference, supplement, storage);
  }
}

} // namespace

llvm::DWARFDie entry_at(llvm::DWARFUnit &unit, uint64_t offset,
                        llvm::DWARFDebugInfoEntry &storage) {
  if (!read_entry(unit, unit.getDebugInfoExtractor(), offset, storage))
    return {};
  return {&unit, &storage};
}

bool for_each_entry(llvm::DWARFUnit &unit, uint64_t offset,
                    llvm::function_ref<void(llvm::DWARFDie entry, uint32_t depth)> visit) {
  llvm::DWARFDataExtractor bytes = unit.getDebugInfoExtractor();
  uint32_t depth = 0;
  do {
    llvm::DWARFDebugInfoEntry entry;
    // Some producers leave out the null entries that close a unit.
    if (!read_entry(unit, bytes, offset, entry))
      return depth > 0 && offset == unit.getNextUnitOffset();
    if (entry.getTag() != dwarf::DW_TAG_null) {
      visit({&unit, &entry}, depth);
      depth += entry.hasChildren() ? 1 : 0;
    } else if (depth > 0) {
      depth--;
    }
  } while (depth > 0);
  return true;
}

std::string_view text_of(llvm::DWARFDie entry, llvm::ArrayRef<dwarf::Attribute> attributes,
                         llvm::DWARFContext *supplement) {
  std::optional<llvm::DWARFFormValue> value = entry.find(attributes);
  if (value && value->getForm() == dwarf::DW_FORM_GNU_strp_alt && supplement) {
    uint64_t offset = value->getRawUValue();
    return supplement->getStringExtractor().getCStrRef(&offset);
  }
  return dwarf::toStringRef(value);
}

Declaration declaration_of(llvm::DWARFDie function, llvm::DWARFContext *supplement) {
  std::string_view linkage_name;
  std::string_view plain_name;
  std::optional<uint64_t> line;
  visit_origins(function, supplement, [&](llvm::DWARFDie entry) {
    if (linkage_name.empty())
      linkage_name =
          text_of(entry, {dwarf::DW_AT_linkage_name, dwarf::DW_AT_MIPS_linkage_name}, supplement);
    if (linkage_name.empty() && plain_name.empty())
      plain_name = text_of(entry, dwarf::DW_AT_name, supplement);
    if (!line)
      line = dwarf::toUnsigned(entry.find(dwarf::DW_AT_decl_line));
    return line && !linkage_name.empty();
  });
  return {linkage_name.empty() ? plain_name : linkage_name, !linkage_name.empty(),
          static_cast<uint32_t>(line.value_or(0))};
}

std::optional<FileNumber> file_number_of(llvm::DWARFDie function, llvm::DWARFContext *supplement) {
  std::optional<FileNumber> file;
  visit_origins(function, supplement, [&](llvm::DWARFDie entry) {
    if (std::optional<uint64_t> number = dwarf::toUnsigned(entry.find(dwarf::DW_AT_decl_file)))
      file = FileNumber{entry.getDwarfUnit(), *number};
    return file.has_value();
  });
  return file;
}

} // namespace sprof::binary
