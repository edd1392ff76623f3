// The bytes of a partial sum. Numbers are ULEB128, `text` is a length and bytes, and a list is a
// count and its items.
//
//   magic         8 bytes, of which the last is the version
//   flags         a number for each of flags_of()
//   compression, gcov version
//   fractional    contents seed, truncated, fractions (low and high half), list of fingerprints
//   names         list of name: 0 and a GUID, or 1 and a text
//   symbols       list of name
//   gcov symbols  list of { symbol text, file text, timestamp }
//   functions     list of { function, 0 or else 1 and the function of fractions }
//   descriptions  list of { name index, checksum, text }
//   checksum      4 bytes, of all that comes before
//
//   function      name index, list of { name index, location }, head, node
//                 then a list of { index of the parent, location, name index, node }, in preorder
//   node          total, checksum, attributes, list of { location, count }, targets, vtables
//   targets       list of { location, name index, count }
//   location      line, discriminator
#include "transform/partial_sum.h"

#include "profile/versions.h"
#include "support/bytes.h"
#include "support/io/codec.h"
#include "support/io/cursor.h"

#include <array>
#include <span>

namespace sprof {
namespace {

constexpr std::string_view kMagic = "SPROFPS\x01";
constexpr size_t kChecksumBytes = sizeof(uint32_t);
constexpr uint64_t kPastLargest32 = uint64_t{1} << 32;

template <class Sum> auto flags_of(Sum &sum) {
  // This names every trait, so that a new one does not compile until it is carried.
  auto &[context_sensitive, probe_based, pre_inlined, flow_sensitive, partial, md5_names,
         unique_suffixes, vtables, split_layout, compression, gcov_version, derived_totals,
         gcov_symbols] = sum.traits;
  return std::array{&context_sensitive,  &probe_based,   &pre_inlined,
                    &flow_sensitive,     &partial,       &md5_names,
                    &unique_suffixes,    &vtables,       &split_layout,
                    &derived_totals,     &sum.has_input, &sum.has_functions,
                    &sum.has_own_totals, &sum.saturated, &sum.fractional.fades};
}

/// Writes one part of a partial sum.
class Encoder {
public:
  /// `parts` gives the part of each name. The first part also takes what belongs to no function.
  Encoder(const PartialSum &whole, std::span<const uint32_t> parts, uint32_t part)
      : whole_(whole), is_first_(part == 0), indexes_(parts.size()) {
    // Every name goes to some part even if nothing uses it, since its text may be all that another
    // input's GUID has.
    std::vector<bool> is_listed(parts.size());
    for (const UnroundedFunction &function : whole.functions) {
      if (parts[index_of((*function.sum).name())] == part) {
        functions_.push_back(&function);
        (*function.sum).for_each_name([&](NameId id) { is_listed[index_of(id)] = true; });
      }
    }
    for (const DescribedBody &body : whole.descriptions)
      if (parts[index_of(body.key.name)] == part)
        descriptions_.push_back(&body);
    for (uint32_t id = 0; id < parts.size(); id++) {
      if (is_listed[id] || parts[id] == part) {
        indexes_[id] = static_cast<uint32_t>(names_.size());
        names_.push_back(whole.names[NameId{id}]);
      }
    }
  }

  std::string encode() && {
    out_.put(kMagic);
    for (const bool *flag : flags_of(whole_))
      out_.put_uleb(*flag ? 1 : 0);
    out_.put_uleb(static_cast<uint64_t>(whole_.traits.compression));
    out_.put_uleb(whole_.traits.gcov_version);
    put(is_first_ ? whole_.fractional : FractionalInputs());
    put_list(names_);
    put_list(std::span(whole_.symbols).first(is_first_ ? whole_.symbols.size() : 0));
    put_list(std::span(whole_.gcov_symbols).first(is_first_ ? whole_.gcov_symbols.size() : 0));
    put_list(functions_);
    put_list(descriptions_);
    out_.put_u32(checksum32(out_.view()));
    return std::string(out_.view());
  }

private:
  template <class... Fields> void put_all(const Fields &...fields) { (put(fields), ...); }

  template <class Items> void put_list(const Items &items) {
    out_.put_uleb(items.size());
    for (const auto &item : items)
      put(item);
  }

  void put(uint64_t number) { out_.put_uleb(number); }
  void put(NameId id) { put(indexes_[index_of(id)]); }
  void put(Location location) { put_all(location.line, location.discriminator); }
  void put(const Frame &frame) { put_all(frame.name, frame.location); }
  void put(const Line &line) { put_all(line.location, line.count); }
  void put(const Target &target) { put_all(target.location, target.name, target.count); }

  void put_text(std::string_view text) {
    put(text.size());
    out_.put(text);
  }

  void put(Name name) {
    put(name.has_text() ? 1U : 0U);
    if (name.has_text())
      put_text(name.text());
    else
      put(static_cast<uint64_t>(name.guid()));
  }

  void put(const FractionalInputs &inputs) {
    put_all(inputs.contents_seed, inputs.truncated, static_cast<uint64_t>(inputs.fractions),
            static_cast<uint64_t>(inputs.fractions >> 64));
    put_list(inputs.stalling);
  }

  void put(const GcovSymbol &symbol) {
    put_text(symbol.symbol);
    put_text(symbol.file);
    put(symbol.timestamp);
  }

  void put(const DescribedBody *body) {
    put_all(body->key.name, body->key.checksum);
    put_text(body->description);
  }

  void put(Node node) {
    put_all(node.total(), node.checksum(), node.attributes());
    put_list(node.lines());
    put_list(node.targets());
    put_list(node.vtables());
  }

  void put(Function function) {
    put(function.name());
    put_list(function.callers());
    put_all(function.head(), function.root(), function.node_count() - 1);
    parents_.resize(function.node_count());
    for (Node node : function.nodes()) {
      if (node.index() != 0)
        put_all(parents_[node.index()], node.site(), node.name(), node);
      for (Node inlinee : node.inlinees())
        parents_[inlinee.index()] = node.index();
    }
  }

  void put(const UnroundedFunction *function) {
    put_all(*function->sum, function->fractions ? 1U : 0U);
    if (function->fractions)
      put(*function->fractions);
  }

  const PartialSum &whole_;
  bool is_first_;
  std::vector<uint32_t> indexes_; ///< Into `names_`, by the whole's name id.
  std::vector<Name> names_;
  std::vector<const UnroundedFunction *> functions_;
  std::vector<const DescribedBody *> descriptions_;
  std::vector<uint32_t> parents_; ///< By node.
  Bytes out_;
};

class Decoder {
public:
  Decoder(std::string_view fields, Fault &fault) : in_(fields, fault) {}

  PartialSum decode() && {
    for (bool *flag : flags_of(sum_))
      *flag = read_flag();
    sum_.traits.compression = static_cast<Compression>(
        in_.index(static_cast<uint64_t>(Compression::Zstd) + 1, "a kind of compression"));
    sum_.traits.gcov_version = read_32_bits();
    read_fractional(sum_.fractional);
    read_list([&] { sum_.names.add(read_name()); });
    read_list([&] { sum_.symbols.push_back(read_name()); });
    // The members of a braced list are read in order.
    read_list([&] {
      sum_.gcov_symbols.push_back({std::string(read_text()), std::string(read_text()), read()});
    });
    read_list([&] {
      sum_.functions.push_back({read_function(), read_flag() ? read_function() : OwnedFunction()});
    });
    read_list(
        [&] { sum_.descriptions.push_back({{read_id(), read()}, std::string(read_text())}); });
    in_.expect_end("the checksum");
    return std::move(sum_);
  }

private:
  template <class ReadItem> void read_list(ReadItem read_item) {
    for (uint32_t count = in_.count(1, "a list's length"); count != 0 && !in_.failed(); count--)
      read_item();
  }

  uint64_t read() { return in_.uleb("a number"); }
  uint32_t read_32_bits() { return in_.small_index(kPastLargest32, "a number of 32 bits"); }
  bool read_flag() { return in_.small_index(2, "0 or 1") != 0; }
  NameId read_id() { return NameId{in_.index(sum_.names.size(), "the index of a name")}; }
  Location read_location() { return {read_32_bits(), read_32_bits()}; }
  Target read_target() { return {read_location(), read_id(), read()}; }
  std::string_view read_text() { return in_.take(read(), "a text"); }
  Name read_name() { return read_flag() ? Name(read_text()) : Name(Guid{read()}); }

  void read_fractional(FractionalInputs &inputs) {
    inputs.contents_seed = read();
    inputs.truncated = read();
    inputs.fractions = read();
    inputs.fractions |= Wide{read()} << 64;
    read_list([&] { inputs.stalling.push_back(read()); });
  }

  void read_node(NodeId node) {
    builder_.add_total(node, read());
    builder_.set_checksum(node, read());
    builder_.add_attributes(node, read_32_bits());
    lines_.clear();
    targets_.clear();
    read_list([&] { lines_.push_back({read_location(), read()}); });
    read_list([&] { targets_.push_back(read_target()); });
    // The builder need not sort if each line comes with its targets.
    auto target = targets_.begin();
    for (const Line &line : lines_) {
      builder_.add_line(node, line.location, line.count);
      for (; target != targets_.end() && target->location == line.location; ++target)
        builder_.add_target(node, line.location, target->name, target->count);
    }
    if (target != targets_.end())
      in_.fail(in_.position(), "a line for each target");
    read_list([&] {
      Target vtable = read_target();
      builder_.add_vtable(node, vtable.location, vtable.name, vtable.count);
    });
  }

  OwnedFunction read_function() {
    NameId name = read_id();
    std::vector<Frame> callers;
    read_list([&] { callers.push_back({read_id(), read_location()}); });
    builder_.start(name, callers);
    builder_.add_head(read());
    read_node(NodeId::Root);
    nodes_ = {NodeId::Root};
    read_list([&] {
      NodeId parent = nodes_[in_.index(nodes_.size(), "the index of an earlier node")];
      Location site = read_location();
      read_node(nodes_.emplace_back(builder_.add_inlinee(parent, site, read_id())));
    });
    return OwnedFunction(builder_.finish());
  }

  Cursor in_;
  PartialSum sum_;
  VersionedBuilder builder_;
  std::vector<NodeId> nodes_; ///< Of the function being read.
  std::vector<Line> lines_;
  std::vector<Target> targets_;
};

} // namespace

void FractionalInputs::add(const FractionalInputs &more) {
  contents_seed += more.contents_seed;
  truncated += more.truncated;
  fractions += more.fractions;
  fades |= more.fades;
  stalling.insert(stalling.end(), more.stalling.begin(), more.stalling.end());
}

std::vector<std::string> encode_in_parts(const PartialSum &whole, uint32_t count) {
  std::vector<uint32_t> parts(whole.names.size());
  if (count > 1)
    for (uint32_t id = 0; id < parts.size(); id++)
      parts[id] = static_cast<uint64_t>(whole.names[NameId{id}].guid()) % count;
  std::vector<std::string> encoded;
  encoded.reserve(count);
  for (uint32_t part = 0; part < count; part++)
    encoded.push_back(Encoder(whole, parts, part).encode());
  return encoded;
}

Result<PartialSum> decode_partial_sum(std::string_view bytes) {
  if (!bytes.starts_with(kMagic) || bytes.size() < kMagic.size() + kChecksumBytes)
    return Error{ErrorCode::UnknownFormat, "this is not a partial sum of this release of sprof"};
  std::string_view checked = bytes.substr(0, bytes.size() - kChecksumBytes);
  if (checksum32(checked) != load<uint32_t>(checked.data() + checked.size()))
    return Error{ErrorCode::Malformed, "the partial sum is cut short or damaged"};
  Fault fault;
  PartialSum sum = Decoder(checked.substr(kMagic.size()), fault).decode();
  if (fault)
    return Error{.code = fault.code,
                 .what = std::string("expected ") + fault.expected + " in the partial sum",
                 .offset = fault.at - bytes.data()};
  return sum;
}

} // namespace sprof
