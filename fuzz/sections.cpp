// Extended binary, from a form in which a mutation rarely breaks the container:
//
//   input = version - 103, { kSeparator, type, flag bits 0-7, flag bits 32-39, codec, payload }
//
// The header is built to fit, and a payload is compressed if its codec says so. Every checksum is 0
// in this program, so that mutations reach what lies behind the checks of sprof's sections.
#include "common/fuzzer.h"
#include "common/properties.h"
#include "common/samples.h"
#include "common/verify.h"
#include "format/layout.h"
#include "format/section_table.h"
#include "support/io/codec.h"

// NOLINTNEXTLINE(readability-identifier-naming): the linker's --wrap names it.
extern "C" uint32_t __wrap_libdeflate_crc32(uint32_t, const void *, size_t) { return 0; }

namespace sprof::fuzz {
namespace {

constexpr std::string_view kSeparator = "\xA5SEC";
constexpr size_t kFields = 4;
// The types of sprof's own sections do not fit in a byte, so the highest bytes stand for them.
constexpr uint64_t kOwnTypes[] = {format::kIndex, format::kVersions, format::kDescriptions};
constexpr uint64_t kHighestByte = 0xFF;
constexpr unsigned kCodecCount = 3;
constexpr unsigned kVersionCount = format::kCompositeVersion - format::kVersion + 1;

uint64_t type_of(uint64_t byte) {
  return kHighestByte - byte < std::size(kOwnTypes) ? kOwnTypes[kHighestByte - byte] : byte;
}

uint64_t byte_of(uint64_t type) {
  const uint64_t *own = std::ranges::find(kOwnTypes, type);
  return own != std::end(kOwnTypes) ? kHighestByte - static_cast<uint64_t>(own - kOwnTypes) : type;
}

void append_compressed(std::string_view raw, Compression codec, Bytes &out) {
  Bytes stream;
  stream.put(stream_header(codec));
  Compressor(codec).add_piece(raw, stream);
  stream.put(stream_trailer(codec, raw));
  out.put_uleb(raw.size());
  out.put_uleb(stream.size());
  out.put(stream.view());
}

std::string assemble(std::string_view input) {
  std::vector<Section> sections;
  Bytes payloads;
  for (size_t at = input.find(kSeparator); at != std::string_view::npos;) {
    size_t start = at + kSeparator.size();
    at = input.find(kSeparator, start);
    std::string_view part = input.substr(start, at - start);
    if (part.size() < kFields)
      continue;
    auto field = [&](size_t i) -> uint64_t { return static_cast<uint8_t>(part[i]); };
    Section section = {type_of(field(0)), field(1) | field(2) << 32, payloads.size()};
    if (auto codec = static_cast<Compression>(field(3) % kCodecCount); codec != Compression::None) {
      append_compressed(part.substr(kFields), codec, payloads);
      section.flags |= format::kCompressed;
    } else {
      payloads.put(part.substr(kFields));
    }
    section.size = payloads.size() - section.offset;
    sections.push_back(section);
  }

  Bytes file;
  file.put(format::kExtMagic);
  file.put_uleb(format::kVersion + static_cast<uint8_t>(input[0]) % kVersionCount);
  file.put_u64(sections.size());
  size_t start = file.size() + sections.size() * format::kSectionEntryBytes;
  for (Section section : sections) {
    section.offset += start;
    format::put_section_entry(section, file);
  }
  file.put(payloads.view());
  return std::string(file.view());
}

std::string take_apart(const Reader &reader, const std::string &file, Compression codec) {
  std::string input(1, static_cast<char>(reader.version() - format::kVersion));
  for (const Section &section : reader.sections()) {
    input += kSeparator;
    for (uint64_t field : {byte_of(section.type), section.flags, section.flags >> 32,
                           section.size ? static_cast<uint64_t>(codec) : 0})
      input += static_cast<char>(field);
    input += file.substr(section.offset, section.size);
  }
  return input;
}

} // namespace

void run(std::string_view input) {
  if (!input.empty())
    verify_profile(assemble(input));
}

std::vector<std::string> seeds() {
  verify(checksum32("bytes") == 0, "checksums are switched off");
  std::vector<std::string> inputs;
  for (const Sample &sample : profile_samples()) {
    Reader reader = must(Reader::borrow(bytes_of(sample.bytes)));
    if (reader.format() != Format::ExtBinary)
      continue;
    inputs.push_back(take_apart(reader, sample.bytes, Compression::None));
    if (sample.name.ends_with("plain"))
      for (Compression codec : {Compression::Zlib, Compression::Zstd})
        inputs.push_back(take_apart(reader, sample.bytes, codec));
  }
  for (const std::string &input : inputs)
    verify(!read_as_compiler(assemble(input)), "each seed is a valid file");
  return inputs;
}

} // namespace sprof::fuzz
