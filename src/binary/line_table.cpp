// A line table is a header and a program (DWARF 5, section 6.2):
//
//     length             u32, or 0xffffffff and then u64
//     version            u16
//     address size, segment size        u8 each, from version 5
//     header length      u32, or u64 with a long length
//     instruction size   u8
//     operations         u8, from version 4
//     is statement       u8
//     line base i8, line range u8, opcode base u8
//     operands           u8 x (opcode base - 1), the number that each standard opcode takes
//     folders and files, up to the header's length
//
// Up to version 4, each of those two lists ends with an empty name, and files count from 1:
//
//     folder             text with a NUL
//     file               text with a NUL, and 3 uleb
//
// From version 5 they count from 0, and each list is:
//
//     u8 n, n x {uleb content, uleb form}, uleb m, m x {a value in each of the n forms}
//
// The program's opcodes move an address and a line, and add rows. A sequence of rows covers
// contiguous code, and ends with a row at the address past that.
#include "binary/line_table.h"

#include "binary/fields.h"
#include "binary/range_index.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace sprof::binary {
namespace {

namespace dwarf = llvm::dwarf;

constexpr uint16_t kOldestVersion = 2;
constexpr uint16_t kNewestVersion = 5;
constexpr uint8_t kLastOpcode = 255;

struct Header {
  uint64_t version = 0;
  /// Of an offset into another section.
  size_t offset_size = 0;
  uint8_t instruction_size = 0;
  int8_t line_base = 0;
  uint8_t line_range = 0;
  uint8_t opcode_base = 0;
  std::string_view operand_counts;
  std::string_view folders_and_files;
  std::string_view program;
};

Header read_header(std::string_view bytes, Fault &fault) {
  Cursor outer(bytes, fault);
  uint64_t length = outer.u32("the length of a line table");
  bool is_long = length == dwarf::DW_LENGTH_DWARF64;
  if (is_long)
    length = outer.u64("the length of a line table");
  Cursor unit(outer.take(length, "a line table"), fault);
  uint64_t version = read_unsigned(unit, sizeof(uint16_t), "a line table's version");
  if (version < kOldestVersion || version > kNewestVersion)
    unit.fail(bytes.data(), "a line table of DWARF 2 to 5");
  if (version >= 5)
    unit.take(2, "the sizes of addresses and segments");
  size_t offset_size = is_long ? sizeof(uint64_t) : sizeof(uint32_t);
  uint64_t header_length = read_unsigned(unit, offset_size, "a header's length");
  Cursor in(unit.take(header_length, "a line table's header"), fault);

  Header header;
  header.version = version;
  header.offset_size = offset_size;
  header.instruction_size = read_byte(in, "the size of an instruction");
  in.take(version >= 4 ? 2 : 1, "the defaults of a line table");
  header.line_base = static_cast<int8_t>(read_byte(in, "a line base"));
  header.line_range = read_byte(in, "a line range");
  header.opcode_base = read_byte(in, "an opcode base");
  if (header.line_range == 0 || header.opcode_base == 0)
    in.fail(bytes.data(), "a line range and an opcode base above 0");
  header.operand_counts = in.take(header.opcode_base - 1, "the operands of standard opcodes");
  header.folders_and_files = {in.position(), in.remaining()};
  header.program = unit.take(unit.remaining(), "a line program");
  return header;
}

std::string_view read_text(Cursor &in) {
  std::string_view rest(in.position(), in.remaining());
  std::string_view text = rest.substr(0, rest.find('\0'));
  in.take(text.size() + 1, "a path that ends in a NUL");
  return text;
}

std::vector<std::string_view> read_files_up_to_version_4(Cursor &in) {
  while (!in.failed() && !read_text(in).empty())
    continue;
  std::vector<std::string_view> files(1);
  for (std::string_view file; !in.failed() && !(file = read_text(in)).empty();) {
    files.push_back(file);
    for (const char *what : {"a file's folder", "a file's time", "a file's size"})
      in.uleb(what);
  }
  return files;
}

/// Returns the value's text, if it has any here or in `strings`.
std::string_view read_value(Cursor &in, dwarf::Form form, const Header &header,
                            std::string_view strings) {
  constexpr const char *kWhat = "a value in a list of paths";
  if (form == dwarf::DW_FORM_string)
    return read_text(in);
  if (form == dwarf::DW_FORM_line_strp) {
    uint64_t offset = read_unsigned(in, header.offset_size, kWhat);
    std::string_view rest = strings.substr(std::min<uint64_t>(offset, strings.size()));
    return rest.substr(0, rest.find('\0'));
  }
  dwarf::FormParams sizes{kNewestVersion, sizeof(uint64_t),
                          header.offset_size == sizeof(uint64_t) ? dwarf::DWARF64 : dwarf::DWARF32};
  if (form == dwarf::DW_FORM_udata)
    in.uleb(kWhat);
  else if (uint8_t size = dwarf::getFixedFormByteSize(form, sizes).value_or(0); size != 0)
    in.take(size, kWhat);
  else
    in.fail(in.position(), kWhat);
  return {};
}

std::vector<std::string_view> read_paths(Cursor &in, const Header &header,
                                         std::string_view strings) {
  std::vector<std::pair<uint64_t, dwarf::Form>> fields(read_byte(in, "the number of fields"));
  for (auto &[content, form] : fields) {
    content = in.uleb("a field's content");
    form = static_cast<dwarf::Form>(in.uleb("a field's form"));
  }
  std::vector<std::string_view> paths(in.count(/*item_bytes=*/1, "the number of paths"));
  for (std::string_view &path : paths)
    for (auto [content, form] : fields)
      if (std::string_view text = read_value(in, form, header, strings);
          content == dwarf::DW_LNCT_path)
        path = text;
  return paths;
}

/// Calls `add_row(row, ends_sequence)` for each row.
template <class AddRow> void run_program(const Header &header, Fault &fault, AddRow add_row) {
  constexpr LineTable::Row kStart = {0, {1, 0}};
  LineTable::Row row = kStart;
  auto emit = [&] {
    add_row(row, false);
    row.source.discriminator = 0;
  };
  auto advance_as = [&](uint8_t opcode) {
    row.address += (opcode - header.opcode_base) / header.line_range * header.instruction_size;
  };

  for (Cursor in(header.program, fault); !in.at_end() && !in.failed();) {
    uint8_t opcode = read_byte(in, "an opcode");
    if (opcode >= header.opcode_base) {
      advance_as(opcode);
      row.source.line += header.line_base + (opcode - header.opcode_base) % header.line_range;
      emit();
    } else if (opcode == dwarf::DW_LNS_extended_op) {
      Cursor operands(in.take(in.small_uleb("an opcode's length"), "an extended opcode"), fault);
      uint8_t extended = read_byte(operands, "an extended opcode");
      if (extended == dwarf::DW_LNE_end_sequence)
        add_row({std::exchange(row, kStart).address, {}}, true);
      else if (extended == dwarf::DW_LNE_set_address)
        row.address = read_unsigned(operands, operands.remaining(), "an address");
      else if (extended == dwarf::DW_LNE_set_discriminator)
        row.source.discriminator = operands.small_uleb("a discriminator");
    } else if (opcode == dwarf::DW_LNS_copy) {
      emit();
    } else if (opcode == dwarf::DW_LNS_advance_pc) {
      row.address += in.small_uleb("a step in the address") * header.instruction_size;
    } else if (opcode == dwarf::DW_LNS_advance_line) {
      row.source.line += read_sleb(in, "a step in the line");
    } else if (opcode == dwarf::DW_LNS_set_column) {
      row.source.column = static_cast<uint16_t>(in.small_uleb("a column"));
    } else if (opcode == dwarf::DW_LNS_const_add_pc) {
      advance_as(kLastOpcode);
    } else if (opcode == dwarf::DW_LNS_fixed_advance_pc) {
      row.address += read_unsigned(in, sizeof(uint16_t), "a step in the address");
    } else {
      for (auto left = static_cast<uint8_t>(header.operand_counts[opcode - 1]); left > 0; left--)
        in.small_uleb("an operand");
    }
  }
}

} // namespace

LineTable::LineTable(std::string_view bytes, const ElfFile &binary, Fault &fault) {
  // Each sequence as the positions of its first row and of the one past its last.
  using Sequences = RangeIndex<std::pair<size_t, size_t>>;
  std::vector<Sequences::Item> sequences;
  std::vector<Row> rows;
  size_t first = 0;
  run_program(read_header(bytes, fault), fault, [&](Row row, bool ends_sequence) {
    if (rows.size() == first || row.address >= rows.back().address)
      rows.push_back(row);
    if (!ends_sequence)
      return;
    if (AddressRange range{rows[first].address, rows.back().address}; binary.is_code(range))
      sequences.push_back({range, {first, rows.size()}});
    else
      rows.resize(first);
    first = rows.size();
  });

  rows_.reserve(rows.size());
  Sequences in_order(std::move(sequences));
  for (const Sequences::Item &sequence : in_order.items())
    for (size_t i = sequence.value.first; i < sequence.value.second; i++)
      rows_.push_back({std::max(rows[i].address, sequence.range.start), rows[i].source});
}

SourceLine LineTable::at(uint64_t address) const {
  auto after = std::ranges::upper_bound(rows_, address, {}, &Row::address);
  return after == rows_.begin() ? SourceLine() : after[-1].source;
}

std::vector<std::string_view> read_file_names(std::string_view bytes, std::string_view strings,
                                              Fault &fault) {
  Header header = read_header(bytes, fault);
  Cursor in(header.folders_and_files, fault);
  if (header.version < kNewestVersion)
    return read_files_up_to_version_4(in);
  read_paths(in, header, strings); // The folders.
  return read_paths(in, header, strings);
}

} // namespace sprof::binary
