#include "binary/debug_info.h"

#include "binary/debug_file.h"
#include "binary/producer.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>

namespace sprof::binary {

namespace dwarf = llvm::dwarf;
namespace fs = std::filesystem;

namespace {

std::string_view line_section_of(const llvm::DWARFUnit &unit) {
  return unit.getContext().getDWARFObj().getLineSection().Data;
}

} // namespace

Result<std::unique_ptr<DebugInfo>> DebugInfo::open(const ElfFile &binary, const ElfFile &file,
                                                   const OpenOptions &options) {
  std::unique_ptr<DebugInfo> info(new DebugInfo(binary, file));
  SPROF_TRY(info->supplementary_file_, open_supplementary_file(file, options));
  if (info->supplementary_file_)
    info->supplement_ = info->make_context(*info->supplementary_file_, "");

  std::string dwp = options.dwp_file;
  if (dwp.empty())
    dwp = binary.path() + ".dwp";
  else // LLVM would pass over a package that it cannot open.
    SPROF_CHECK(ElfFile::open(dwp, options.files));
  info->context_ = info->make_context(file, dwp);

  info->index_units();
  if (!info->describes_code() && !info->complaint_.empty())
    return file.error(ErrorCode::Malformed, "damaged debug information: " + info->complaint_);
  return info;
}

std::unique_ptr<llvm::DWARFContext> DebugInfo::make_context(const ElfFile &file,
                                                            const std::string &dwp) {
  auto note = [this](llvm::Error error) {
    std::string text = llvm::toString(std::move(error));
    if (complaint_.empty())
      complaint_ = std::move(text);
  };
  return llvm::DWARFContext::create(
      file.object(), llvm::DWARFContext::ProcessDebugRelocations::Ignore, nullptr, dwp, note, note);
}

Error DebugInfo::damaged(const char *section, uint64_t offset, const std::string &what) const {
  return file_.error(ErrorCode::Malformed, "damaged debug information in " + std::string(section) +
                                               " at offset " + std::to_string(offset) + ": " +
                                               what);
}

std::vector<AddressRange> DebugInfo::code_ranges(llvm::DWARFDie entry) const {
  std::vector<AddressRange> ranges;
  if (auto listed = llvm::expectedToOptional(entry.getAddressRanges()))
    for (const llvm::DWARFAddressRange &range : *listed)
      if (binary_.is_code({range.LowPC, range.HighPC}))
        ranges.push_back({range.LowPC, range.HighPC});
  return ranges;
}

// clang writes no .debug_aranges, so the ranges come from each unit's first entry.
void DebugInfo::index_units() {
  std::vector<RangeIndex<uint32_t>::Item> ranges;
  for (const std::unique_ptr<llvm::DWARFUnit> &unit : context_->compile_units()) {
    llvm::DWARFDie entry = unit->getUnitDIE();
    if (!entry)
      continue;
    for (AddressRange range : code_ranges(entry))
      ranges.push_back({range, static_cast<uint32_t>(units_.size())});
    units_.push_back({unit.get()});
  }
  unit_by_address_ = RangeIndex<uint32_t>(std::move(ranges));
}

Result<llvm::DWARFUnit *> DebugInfo::find_full_unit(llvm::DWARFUnit &linked) const {
  if (!linked.getDWOId())
    return &linked;
  fs::path name = text_of(linked.getUnitDIE(), {dwarf::DW_AT_dwo_name, dwarf::DW_AT_GNU_dwo_name},
                          supplement_.get());
  // A build folder that has moved keeps its layout, and files that were gathered lie together.
  fs::path folder = fs::path(binary_.path()).parent_path();
  for (const fs::path &elsewhere : {folder / name.relative_path(), folder / name.filename()}) {
    llvm::DWARFDie entry = linked.getNonSkeletonUnitDIE(true, elsewhere.native());
    if (entry && entry.getDwarfUnit()->isDWOUnit())
      return entry.getDwarfUnit();
  }
  return binary_.error(ErrorCode::Io, "the split debug information " + name.string() +
                                          " is missing or of another build: put that file, or " +
                                          fs::path(binary_.path()).filename().string() +
                                          ".dwp, beside the binary");
}

void DebugInfo::release(const llvm::DWARFUnit &unit) const {
  file_.release(unit.getInfoSection().Data.slice(unit.getOffset(), unit.getNextUnitOffset()));
}

Result<void> DebugInfo::scan(Unit &unit) {
  if (unit.full)
    return {};
  SPROF_TRY(llvm::DWARFUnit * full, find_full_unit(*unit.linked));
  llvm::DWARFDie root = full->getUnitDIE();
  std::vector<RangeIndex<uint64_t>::Item> ranges;
  bool is_whole = for_each_entry(*full, root.getOffset(), [&](llvm::DWARFDie entry, uint32_t) {
    if (entry.getTag() == dwarf::DW_TAG_subprogram)
      for (AddressRange range : code_ranges(entry))
        ranges.push_back({range, entry.getOffset()});
  });
  if (!is_whole)
    return damaged(".debug_info", full->getOffset(), "the unit has an entry that cannot be read");
  release(*full);
  unit.full = full;
  unit.compiler = compiler_of(text_of(root, dwarf::DW_AT_producer, supplement_.get()));
  unit.functions = RangeIndex<uint64_t>(std::move(ranges));
  return {};
}

Result<std::string_view> DebugInfo::line_table_bytes(llvm::DWARFUnit &unit) const {
  std::string_view section = line_section_of(unit);
  auto offset = dwarf::toSectionOffset(unit.getUnitDIE().find(dwarf::DW_AT_stmt_list));
  if (!offset || *offset >= section.size())
    return damaged(".debug_info", unit.getOffset(), "the unit has no line table");
  return section.substr(*offset);
}

Error DebugInfo::damaged_line_table(llvm::DWARFUnit &unit, const Fault &fault) const {
  return damaged(".debug_line", fault.at - line_section_of(unit).data(),
                 std::string("expected ") + fault.expected);
}

Result<Declaration> DebugInfo::declaration_in(const Unit &unit, llvm::DWARFDie function) {
  Declaration declaration = declaration_of(function, supplement_.get());
  std::optional<FileNumber> file =
      unit.compiler.looks_up_files() ? file_number_of(function, supplement_.get()) : std::nullopt;
  if (!file)
    return declaration;
  // A split unit uses the line table of its skeleton.
  llvm::DWARFUnit &owner = file->unit->isDWOUnit() ? *unit.linked : *file->unit;
  if (!file_names_.contains(&owner)) {
    SPROF_TRY(std::string_view bytes, line_table_bytes(owner));
    Fault fault;
    std::vector<std::string_view> names =
        read_file_names(bytes, owner.getContext().getDWARFObj().getLineStrSection(), fault);
    if (fault)
      return damaged_line_table(owner, fault);
    file_names_.emplace(&owner, std::move(names));
  }
  if (const std::vector<std::string_view> &names = file_names_[&owner]; file->number < names.size())
    declaration.file = names[file->number];
  return declaration;
}

Result<const Function *> DebugInfo::function_at(uint64_t address,
                                                llvm::function_ref<void(Function &)> complete) {
  const uint32_t *index = unit_by_address_.find(address);
  if (!index)
    return nullptr;
  Unit &unit = units_[*index];
  SPROF_CHECK(scan(unit));
  const uint64_t *offset = unit.functions.find(address);
  if (!offset)
    return nullptr;

  Function &function = functions_[{*index, *offset}];
  if (!function.debug_entry) {
    llvm::DWARFDebugInfoEntry storage;
    llvm::DWARFDie entry = entry_at(*unit.full, *offset, storage);
    SPROF_TRY(Declaration declaration, declaration_in(unit, entry));
    function = {.name = declaration.name,
                .ranges = code_ranges(entry),
                .debug_entry = Function::DebugEntry{*index, *offset},
                .compiler = unit.compiler,
                .file = declaration.file,
                .has_linkage_name = declaration.is_linkage_name};
    complete(function);
  }
  return &function;
}

Result<std::vector<uint64_t>> DebugInfo::function_addresses() {
  std::vector<uint64_t> addresses;
  for (const auto &item : unit_by_address_.items())
    SPROF_CHECK(scan(units_[item.value]));
  for (const Unit &unit : units_)
    for (const auto &item : unit.functions.items())
      addresses.push_back(item.range.start);
  return addresses;
}

Result<std::vector<InlineScope>> DebugInfo::inline_scopes(Function::DebugEntry function) {
  std::vector<InlineScope> scopes;
  // For each ancestor of the entry, the scope that holds it. Under a nested function there is none.
  std::vector<std::optional<uint32_t>> enclosing;
  std::optional<Error> damage;
  auto visit = [&](llvm::DWARFDie entry, uint32_t depth) {
    enclosing.resize(depth);
    std::optional<uint32_t> parent = depth == 0 ? std::nullopt : enclosing.back();
    bool is_scope = depth == 0 || (parent && entry.getTag() == dwarf::DW_TAG_inlined_subroutine);
    if (!is_scope) {
      enclosing.push_back(entry.getTag() == dwarf::DW_TAG_subprogram ? std::nullopt : parent);
      return;
    }
    auto number = [&](dwarf::Attribute attribute) {
      return static_cast<uint32_t>(dwarf::toUnsigned(entry.find(attribute), 0));
    };
    enclosing.emplace_back(scopes.size());
    Result<Declaration> declaration = declaration_in(units_[function.unit], entry);
    if (!declaration)
      damage = declaration.error();
    scopes.push_back({declaration ? *declaration : Declaration(),
                      parent,
                      {number(dwarf::DW_AT_call_line), number(dwarf::DW_AT_GNU_discriminator)},
                      code_ranges(entry)});
  };
  if (!for_each_entry(*units_[function.unit].full, function.offset, visit))
    return damaged(".debug_info", function.offset, "the function has an entry that cannot be read");
  if (damage)
    return *damage;
  return scopes;
}

Result<void> DebugInfo::load_line_table(uint32_t unit) {
  if (line_table_unit_ == unit)
    return {};
  // The caller has moved on from the unit before, and so from the pages that it read for it.
  if (line_table_unit_)
    release(*units_[*line_table_unit_].full);

  llvm::DWARFUnit &linked = *units_[unit].linked;
  SPROF_TRY(std::string_view bytes, line_table_bytes(linked));
  Fault fault;
  LineTable table(bytes, binary_, fault);
  if (fault)
    return damaged_line_table(linked, fault);
  file_.release(line_section_of(linked));
  line_table_ = std::move(table);
  line_table_unit_ = unit;
  return {};
}

Result<std::vector<SourceLine>> DebugInfo::lines(Function::DebugEntry function,
                                                 std::span<const Instruction> instructions) {
  SPROF_CHECK(load_line_table(function.unit));
  std::vector<SourceLine> lines;
  lines.reserve(instructions.size());
  for (const Instruction &instruction : instructions)
    lines.push_back(line_table_.at(instruction.address));
  return lines;
}

} // namespace sprof::binary
