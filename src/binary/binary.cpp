#include "binary/binary.h"

#include "binary/blocks.h"
#include "binary/debug_file.h"
#include "binary/debug_info.h"
#include "binary/disassembler.h"
#include "binary/line_locations.h"
#include "binary/link_object.h"
#include "binary/probes.h"
#include "binary/symbol_table.h"
#include "binary/unusable.h"
#include "names/pass_suffixes.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include <map>

namespace sprof::binary {

struct Binary::Impl {
  Result<void> read_debug_information(const OpenOptions &options);
  void complete_from_symbol(Function &function) const;
  const Function *function_of_symbol(uint64_t address);

  /// What `file` reads, if it was given as an object.
  std::string linked_object;
  std::unique_ptr<ElfFile> file;
  /// This and the two after `symbols` may be null.
  std::unique_ptr<ElfFile> debug_file;
  SymbolTable symbols;
  std::unique_ptr<DebugInfo> debug_info;
  std::unique_ptr<Probes> probes;
  std::unique_ptr<Disassembler> disassembler;
  /// Those without DWARF, by entry.
  std::map<uint64_t, Function> symbol_functions;
  GcovSymbolTable gcov_symbols;
  /// Those that were read and have a source file, by entry.
  std::map<uint64_t, const Function *> functions_with_files;
};

Result<void> Binary::Impl::read_debug_information(const OpenOptions &options) {
  SPROF_TRY(debug_file, open_debug_file(*file, options));
  const ElfFile &described = debug_file ? *debug_file : *file;
  SPROF_TRY(symbols, SymbolTable::read(described.find_section(".symtab") ? described : *file));
  if (has_dwarf(described)) {
    SPROF_TRY(debug_info, DebugInfo::open(*file, described, options));
  }
  if (const ElfFile &probed = Probes::are_in(*file) ? *file : described; Probes::are_in(probed)) {
    SPROF_TRY(probes, Probes::open(probed, symbols));
  }

  // The addresses of probes count from symbols.
  bool is_usable =
      probes ? !symbols.functions().empty() : debug_info && debug_info->describes_code();
  if (!is_usable)
    return explain_missing_locations(*file, symbols);
  return {};
}

/// Adds what DWARF does not say.
void Binary::Impl::complete_from_symbol(Function &function) const {
  std::span<const SymbolTable::Symbol> found = symbols.starting_at(function.entry());
  if (found.empty())
    return;
  OriginalSymbol original = original_symbol_of(found.front().name);
  bool is_gcc = function.compiler.family == Compiler::Family::Gcc;
  function.is_piece = is_gcc && original.is_piece;
  if (function.has_linkage_name)
    return;
  // GCC writes no linkage name for a function that is private to its file, and also looks for
  // inlinees under their plain names. Probes name their inlinees themselves.
  if (is_gcc || probes)
    function.name = original.name;
  bool is_mangled = original.name.starts_with("_Z") || original.name.starts_with("_R");
  function.has_linkage_name = !is_mangled || original.name == function.name;
}

const Function *Binary::Impl::function_of_symbol(uint64_t address) {
  const SymbolTable::Symbol *symbol = symbols.containing(address);
  if (!symbol)
    return nullptr;
  auto [found, is_new] = symbol_functions.try_emplace(symbol->range.start);
  if (is_new) {
    OriginalSymbol original = original_symbol_of(symbol->name);
    found->second = {
        .name = original.name, .ranges = {symbol->range}, .is_piece = original.is_piece};
  }
  return &found->second;
}

Result<Binary> Binary::open(const std::filesystem::path &path, const OpenOptions &options) {
  auto impl = std::make_unique<Impl>();
  SPROF_TRY(impl->file, ElfFile::open(path, options.files));
  return read(std::move(impl), options);
}

Result<Binary> Binary::borrow(std::string_view bytes, const std::string &name) {
  auto impl = std::make_unique<Impl>();
  SPROF_TRY(impl->file, ElfFile::borrow(bytes, name));
  if (impl->file->type() == llvm::ELF::ET_REL) {
    SPROF_TRY(impl->linked_object, link_object(*impl->file));
    SPROF_TRY(impl->file, ElfFile::borrow(impl->linked_object, name));
  }
  return read(std::move(impl), {});
}

Result<Binary> Binary::read(std::unique_ptr<Impl> impl, const OpenOptions &options) {
  SPROF_CHECK(check_is_linked_code(*impl->file));
  SPROF_CHECK(impl->read_debug_information(options));
  impl->disassembler = std::make_unique<Disassembler>(*impl->file);
  return Binary(std::move(impl));
}

Binary::Binary(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Binary::Binary(Binary &&) noexcept = default;
Binary &Binary::operator=(Binary &&) noexcept = default;
Binary::~Binary() = default;

const std::string &Binary::path() const { return impl_->file->path(); }
Architecture Binary::architecture() const { return impl_->file->architecture(); }
const std::string &Binary::build_id() const { return impl_->file->build_id(); }
std::span<const Segment> Binary::segments() const { return impl_->file->segments(); }
bool Binary::is_position_independent() const { return impl_->file->type() == llvm::ELF::ET_DYN; }
bool Binary::has_probes() const { return impl_->probes != nullptr; }

bool Binary::has_flow_sensitive_discriminators() const {
  return impl_->symbols.marks_flow_sensitive();
}

std::optional<uint64_t> Binary::address_of(uint64_t file_offset) const {
  for (const Segment &segment : segments())
    if (segment.executable && file_offset - segment.file_offset < segment.file_size)
      return segment.address + (file_offset - segment.file_offset);
  return std::nullopt;
}

Result<const Function *> Binary::function_at(uint64_t address) {
  if (impl_->debug_info) {
    auto complete = [&](Function &function) {
      impl_->complete_from_symbol(function);
      if (!function.file.empty())
        impl_->functions_with_files.emplace(function.entry(), &function);
    };
    SPROF_TRY(const Function *function, impl_->debug_info->function_at(address, complete));
    if (function)
      return function;
  }
  return impl_->function_of_symbol(address);
}

// Symbols say where to look, so that the DWARF of other units stays unread.
Result<std::vector<const Function *>>
Binary::with_namesakes(std::span<const Function *const> functions) {
  llvm::SetVector<const Function *, std::vector<const Function *>> found(functions.begin(),
                                                                         functions.end());
  llvm::DenseSet<llvm::StringRef> names;
  for (const Function *function : functions)
    names.insert(function->name);
  for (const SymbolTable::Symbol &symbol : impl_->symbols.functions()) {
    if (!names.contains(original_symbol_of(symbol.name).name))
      continue;
    SPROF_TRY(const Function *function, function_at(symbol.range.start));
    if (function && names.contains(function->name))
      found.insert(function);
  }
  return found.takeVector();
}

Result<std::vector<const Function *>> Binary::all_functions() {
  std::vector<uint64_t> addresses;
  if (impl_->debug_info) {
    SPROF_TRY(addresses, impl_->debug_info->function_addresses());
  }
  if (has_probes())
    for (const SymbolTable::Symbol &symbol : impl_->symbols.functions())
      addresses.push_back(symbol.range.start);

  llvm::SetVector<const Function *, std::vector<const Function *>> found;
  for (uint64_t address : addresses) {
    SPROF_TRY(const Function *function, function_at(address));
    if (function && !function->name.empty())
      found.insert(function);
  }
  std::vector<const Function *> functions = found.takeVector();
  std::ranges::sort(functions, {}, &Function::entry);
  return functions;
}

std::string_view Binary::symbol_at(uint64_t address) const {
  if (auto symbols = impl_->symbols.starting_at(address); !symbols.empty())
    return original_symbol_of(symbols.front().name).name;
  std::optional<uint64_t> slot = impl_->disassembler->slot_of_plt_entry(address);
  return slot ? impl_->file->imported_function_at(*slot) : "";
}

std::string_view Binary::callee_at(uint64_t address) const {
  auto found = impl_->functions_with_files.find(address);
  return found == impl_->functions_with_files.end() ? symbol_at(address)
                                                    : profile_name(*found->second);
}

std::vector<std::string_view> Binary::symbols() const {
  std::vector<std::string_view> names;
  for (const SymbolTable::Symbol &symbol : impl_->symbols.functions())
    names.emplace_back(symbol.name);
  return names;
}

Code Binary::decode(const Function &function) const {
  std::vector<AddressRange> ranges = function.ranges;
  std::ranges::sort(ranges, {}, &AddressRange::start);
  Code code;
  uint64_t covered = 0;
  for (AddressRange range : ranges) {
    if (range.start >= covered)
      impl_->disassembler->decode(range, code.instructions);
    covered = std::max(covered, range.end);
  }
  find_blocks(code, function.entry(), find_jump_targets(*impl_->file, *impl_->disassembler, code));
  return code;
}

Result<LocationMap> Binary::locate(const Function &function, const Code &code) {
  if (has_probes())
    return impl_->probes->locate(function, code);
  if (!function.debug_entry)
    return LocationMap();
  return locate_lines(*impl_->debug_info, function, code, has_flow_sensitive_discriminators(),
                      impl_->gcov_symbols);
}

std::string_view Binary::profile_name(const Function &function) const {
  if (!function.debug_entry && !has_probes())
    return {};
  std::string_view probed = has_probes() ? impl_->probes->name_of(function) : "";
  return probed.empty()
             ? name_in_profile(function.name, function.file, function.compiler, impl_->gcov_symbols)
             : probed;
}

const GcovSymbolTable &Binary::gcov_symbols() const { return impl_->gcov_symbols; }

} // namespace sprof::binary
