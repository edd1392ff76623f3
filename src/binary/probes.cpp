// .pseudo_probe_desc has one of these for each function, inlined or not:
//
//     guid u64, checksum u64, name size uleb128, name
//
// .pseudo_probe has one record for each function or piece of one that has code:
//
//     record   = guid u64, probes uleb128, inlinees uleb128,
//                probe x probes, (site uleb128, record) x inlinees
//     probe    = index uleb128, flags u8, (step sleb128 | value u64), [discriminator uleb128]
//     flags    = bits 0 to 3: 0 for a block, or a kind of call
//                bit 5: a sentinel; bit 6: it has a discriminator; bit 7: it has a step
//
// A step counts from the probe before, or from the symbol whose GUID the record has. A sentinel is
// no probe: it comes first, and its value is the GUID of another symbol to count from. The value of
// any other probe is its address, as older releases wrote it. There the steps run on from one
// record into the next.
//
// An inlined probe can lose track of where it was inlined, as when two blocks are merged. It is
// then in a record of the callee, which counts from the caller's symbol.
#include "binary/probes.h"

#include "binary/fields.h"
#include "sprof/names.h"

#include <algorithm>

namespace sprof::binary {
namespace {

constexpr const char *kDescriptorSection = ".pseudo_probe_desc";
constexpr const char *kProbeSection = ".pseudo_probe";

constexpr uint8_t kTypeMask = 0x0F;
constexpr uint8_t kIsSentinel = 0x20;
constexpr uint8_t kHasDiscriminator = 0x40;
constexpr uint8_t kHasStep = 0x80;

constexpr size_t kMinProbeBytes = 3;
constexpr size_t kMinInlineeBytes = 11;

struct Probe {
  Location location;
  uint8_t flags = 0;
  /// The step, or the value.
  uint64_t operand = 0;
};

Probe read_probe(Cursor &in) {
  Probe probe;
  probe.location.line = static_cast<uint32_t>(in.small_uleb("a probe's index"));
  probe.flags = read_byte(in, "a probe's flags");
  probe.operand = (probe.flags & kHasStep) != 0 ? read_sleb(in, "a probe's address")
                                                : in.u64("a probe's address");
  if ((probe.flags & kHasDiscriminator) != 0)
    probe.location.discriminator = static_cast<uint32_t>(in.small_uleb("a probe's discriminator"));
  return probe;
}

uint64_t address_of(const Probe &probe, uint64_t previous) {
  return (probe.flags & kHasStep) != 0 ? previous + probe.operand : probe.operand;
}

/// Reads one top-level record. Calls `on_function(guid, site, depth)` for it and for each inlinee,
/// and after each `on_probe(probe)` for the probes of that function.
template <class OnFunction, class OnProbe>
void read_record(Cursor &in, OnFunction on_function, OnProbe on_probe) {
  // For each function that is being read, the inlinees that are still to come.
  llvm::SmallVector<uint32_t> pending;
  do {
    uint32_t site = 0;
    if (!pending.empty()) {
      pending.back()--;
      site = static_cast<uint32_t>(in.small_uleb("the probe of an inlined call"));
    }
    on_function(in.u64("a function's GUID"), site, pending.size());
    uint32_t probes = in.count(kMinProbeBytes, "a number of probes");
    pending.push_back(in.count(kMinInlineeBytes, "a number of inlinees"));
    for (uint32_t i = 0; i < probes; i++)
      on_probe(read_probe(in));
    while (!pending.empty() && pending.back() == 0)
      pending.pop_back();
  } while (!pending.empty() && !in.failed());
}

bool is_with_or_without_suffix(std::string_view symbol, std::string_view name) {
  return symbol.starts_with(name) && (symbol.size() == name.size() || symbol[name.size()] == '.');
}

Error error_of(const Fault &fault, const ElfFile &file, const char *section) {
  Error error = file.error(fault.code, std::string("expected ") + fault.expected);
  error.section = section;
  error.offset = fault.at - file.bytes().data();
  return error;
}

} // namespace

bool Probes::are_in(const ElfFile &file) {
  return file.find_section(kDescriptorSection) && file.find_section(kProbeSection);
}

Result<std::unique_ptr<Probes>> Probes::open(const ElfFile &file, const SymbolTable &symbols) {
  std::unique_ptr<Probes> probes(new Probes(file, symbols));
  SPROF_CHECK(probes->index_descriptors());
  SPROF_CHECK(probes->index_records());
  return probes;
}

Result<void> Probes::index_descriptors() {
  std::string_view section = file_.contents(file_.find_section(kDescriptorSection));
  Fault fault;
  for (Cursor in(section, fault); !in.at_end();) {
    Descriptor &descriptor = descriptors_.emplace_back();
    descriptor.guid = in.u64("a function's GUID");
    descriptor.checksum = in.u64("a function's checksum");
    descriptor.name = in.take(in.small_uleb("the size of a name"), "a function's name");
  }
  if (fault)
    return error_of(fault, file_, kDescriptorSection);
  std::ranges::sort(descriptors_, {}, [](const Descriptor &descriptor) {
    return std::pair(descriptor.guid, descriptor.name.data());
  });
  file_.release(section);
  return {};
}

Result<void> Probes::index_records() {
  std::string_view section = file_.contents(file_.find_section(kProbeSection));
  Fault fault;
  // That of the last probe, once one has had a whole address.
  std::optional<uint64_t> address;
  for (Cursor in(section, fault); !in.at_end();) {
    const char *start = in.position();
    Record record{.bytes = {}, .origin = address};
    auto on_function = [&](uint64_t guid, uint32_t, size_t depth) {
      if (depth == 0)
        record.symbol = guid;
    };
    std::optional<uint64_t> first_address;
    read_record(in, on_function, [&](const Probe &probe) {
      if ((probe.flags & kIsSentinel) != 0)
        record.symbol = probe.operand;
      else if (address || (probe.flags & kHasStep) == 0)
        address = address_of(probe, address.value_or(0));
      if (!first_address)
        first_address = address;
    });
    record.bytes = {start, in.position()};
    if (first_address) {
      const SymbolTable::Symbol *symbol = symbols_.containing(*first_address);
      record.symbol = symbol ? static_cast<uint64_t>(guid_of(symbol->name)) : 0;
    }
    records_.push_back(record);
  }
  if (fault)
    return error_of(fault, file_, kProbeSection);
  std::ranges::sort(records_, {}, [](const Record &record) {
    return std::pair(record.symbol, record.bytes.data());
  });
  file_.release(section);
  return {};
}

const Probes::Descriptor *Probes::find_descriptor(uint64_t guid) const {
  auto found = std::ranges::lower_bound(descriptors_, guid, {}, &Descriptor::guid);
  return found != descriptors_.end() && found->guid == guid ? &*found : nullptr;
}

std::span<const Probes::Record> Probes::records_of(const SymbolTable::Symbol &symbol) const {
  auto guid = static_cast<uint64_t>(guid_of(symbol.name));
  return std::ranges::equal_range(records_, guid, {}, &Record::symbol);
}

std::string_view Probes::name_of(const Function &function) const {
  for (const SymbolTable::Symbol &symbol : symbols_.starting_at(function.entry()))
    for (const Record &record : records_of(symbol)) {
      const Descriptor *descriptor = find_descriptor(load<uint64_t>(record.bytes.data()));
      if (descriptor && is_with_or_without_suffix(symbol.name, descriptor->name))
        return descriptor->name;
    }
  return {};
}

Result<void> Probes::locate_record(std::string_view record, uint64_t address, const Code &code,
                                   LocationMap &map) const {
  Fault fault;
  Cursor in(record, fault);
  std::vector<uint32_t> path;
  auto on_function = [&](uint64_t guid, uint32_t site, size_t depth) {
    path.resize(depth);
    Scope &scope = map.scopes.emplace_back();
    // Site 0 is a call that lost its probe, so the compiler could not find an inlinee there.
    if (site != 0)
      scope = {.name = {}, .parent = path.back(), .site = {site, 0}};
    path.push_back(map.scopes.size() - 1);
    if (const Descriptor *descriptor = find_descriptor(guid)) {
      scope.name = descriptor->name;
      scope.checksum = descriptor->checksum;
    } else {
      in.fail(in.position() - sizeof guid, "the GUID of a function in .pseudo_probe_desc");
    }
    scope.listed_under = map.scopes[path.front()].name;
  };
  auto on_probe = [&](const Probe &probe) {
    if ((probe.flags & kIsSentinel) != 0)
      return;
    address = address_of(probe, address);
    if (std::optional<uint32_t> instruction = code.instruction_at(address))
      map.locations.push_back({.instruction = *instruction,
                               .scope = path.back(),
                               .location = probe.location,
                               .takes_calls = (probe.flags & kTypeMask) != 0});
  };
  read_record(in, on_function, on_probe);
  if (fault)
    return error_of(fault, file_, kProbeSection);
  return {};
}

Result<LocationMap> Probes::locate(const Function &function, const Code &code) const {
  LocationMap map;
  for (AddressRange range : function.ranges)
    for (const SymbolTable::Symbol &symbol : symbols_.starting_at(range.start))
      for (const Record &record : records_of(symbol))
        SPROF_CHECK(locate_record(record.bytes, record.origin.value_or(range.start), code, map));
  std::ranges::sort(map.locations, {}, [](const InstructionLocation &each) {
    return std::tuple(each.instruction, each.scope, each.location);
  });
  return map;
}

} // namespace sprof::binary
