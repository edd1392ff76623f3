// GCC's AutoFDO files. Numbers are fixed-width, and "n x" is a u32 count and that many items.
//
//   file      = "adcg", u32 version, u32 0, [summary], names, functions, ignored sections
//   summary   = u32 tag, 5 u64, u64 n, n of {u32, u64, u64}                       ; version 3
//   names     = u32 tag, u32 length, n x string                                   ; up to version 2
//             | u32 tag, u32 length, n x source file, n x {string, u32 file}      ; version 3
//   functions = u32 tag, u32 length, n x {u64 head, [u64 timestamp], node}
//   node      = u32 name, u32 lines, u32 inlinees,
//               lines of {u32 position, u32 targets, u64 count, targets of {u32 7, u64 name, u64}},
//               inlinees of {u32 position, node}
//   string    = u32 size, bytes padded with NULs; the size counts 4-byte words up to version 1
//
// The version does not settle the dialect: "*704" is written with the oldest layout and the newest,
// 2 with either kind of string, and 3 with and without timestamps. Each that fits is tried in turn.
#include "reader/gcov_reader.h"

#include "format/layout.h"
#include "names/name_list.h"
#include "profile/access.h"
#include "profile/gcov_symbols.h"
#include "profile/stored_function.h"
#include "reader/memory_store.h"
#include "reader/read_options.h"
#include "reader/section_bytes.h"

namespace sprof {
namespace {

using namespace format::gcov;

constexpr size_t kCounterBytes = 8;
constexpr size_t kSummaryCounters = 5;
constexpr size_t kSummaryEntryBytes = kWordBytes + 2 * kCounterBytes;
// The fewest bytes that an item of each kind takes, which bound the counts of items.
constexpr size_t kNodeBytes = 3 * kWordBytes;
constexpr size_t kFunctionBytes = kCounterBytes + kNodeBytes;
constexpr size_t kInlineeBytes = kWordBytes + kNodeBytes;
constexpr size_t kLineBytes = 2 * kWordBytes + kCounterBytes;
constexpr size_t kTargetBytes = kWordBytes + 2 * kCounterBytes;

struct Dialect {
  bool word_strings = false; ///< The size of a string counts words, not bytes.
  bool version3 = false;     ///< There is a summary, and names have source files.
  bool timestamps = false;
};

class GcovParser {
public:
  GcovParser(std::string_view body, Dialect dialect, const Limits &limits, Fault &fault)
      : in_(body, fault), dialect_(dialect), limits_(limits) {}

  Profile parse() && {
    if (dialect_.version3)
      skip_summary();
    read_names();
    begin_section(kFunctionsTag, "the tag of the functions");
    std::vector<OwnedFunction> functions;
    for (uint32_t count = in_.count_u32(kFunctionBytes, "the number of functions"); count != 0;
         count--) {
      uint64_t head = in_.u64("a head count");
      uint64_t timestamp = dialect_.timestamps ? in_.u64("a timestamp") : 0;
      NameId name = read_name(kWordBytes);
      if (timestamp != 0 && !in_.failed())
        add_timestamp(name, timestamp);
      builder_.start(name);
      builder_.add_head(head);
      read_node(NodeId::Root, 0);
      if (in_.failed())
        break;
      functions.emplace_back(builder_.finish());
    }
    adopt_functions(profile_, std::move(functions));
    profile_.traits().gcov_symbols = as_trait(symbols_.by_final_name());
    if (!in_.at_end())
      expect(kModulesTag, "the end of the functions");
    return std::move(profile_);
  }

private:
  void expect(uint32_t value, const char *what) {
    const char *start = in_.position();
    if (in_.u32(what) != value)
      in_.fail(start, what);
  }

  void begin_section(uint32_t tag, const char *what) {
    expect(tag, what);
    in_.u32("a section's length");
  }

  void skip_summary() {
    expect(kSummaryTag, "the tag of the summary");
    in_.take(kSummaryCounters * kCounterBytes, "the summary");
    uint64_t entries = in_.u64("the number of summary entries");
    in_.take(std::min<uint64_t>(entries, in_.remaining()) * kSummaryEntryBytes,
             "the summary's entries");
  }

  std::string_view read_string() {
    const char *start = in_.position();
    uint64_t size = in_.u32("the size of a name");
    std::string_view padded = in_.take(size * (dialect_.word_strings ? kWordBytes : 1), "a name");
    std::string_view text = padded.substr(0, padded.find('\0'));
    bool ends_in_nuls =
        text.size() < padded.size() && padded.find_first_not_of('\0', text.size()) == padded.npos;
    if (size != 0 && !ends_in_nuls)
      in_.fail(start, "a name that ends in a NUL");
    if (text.size() > limits_.max_name_bytes)
      in_.fail(start, kWithinNameBytes, ErrorCode::LimitExceeded);
    return text;
  }

  void read_names() {
    begin_section(kNamesTag, "the tag of the names");
    if (dialect_.version3) {
      read_names_with_files();
      return;
    }
    names_.resize(in_.count_u32(kWordBytes, "the number of names"));
    for (NameId &id : names_)
      id = add_name(read_string());
  }

  void read_names_with_files() {
    std::vector<std::string_view> files(in_.count_u32(kWordBytes, "the number of source files"));
    for (std::string_view &file : files)
      file = read_string();
    std::vector<std::string_view> long_names(in_.count_u32(kWordBytes, "the number of names"));
    for (std::string_view &name : long_names) {
      std::string_view text = read_string();
      name = symbols_.add(symbol_spelt_as(text, read_file(files)));
      profile_.traits().unique_suffixes |= has_unique_suffix(text);
    }
    for (std::string_view name : long_names) {
      names_.push_back(profile_.names().intern(symbols_.final_name(name)));
      long_names_.emplace(names_.back(), name);
    }
  }

  std::string_view read_file(std::span<const std::string_view> files) {
    constexpr const char *kWhat = "the number of a source file";
    const char *start = in_.position();
    uint32_t number = in_.u32(kWhat);
    if (number < files.size())
      return files[number];
    if (number != kNoFile)
      in_.fail(start, kWhat);
    return {};
  }

  NameId add_name(std::string_view text) {
    profile_.traits().unique_suffixes |= has_unique_suffix(text);
    return profile_.names().intern(text);
  }

  void add_timestamp(NameId id, uint64_t timestamp) {
    GcovSymbol symbol = symbols_.by_long_name().find(long_names_.at(id))->second;
    symbol.timestamp = timestamp;
    symbols_.add(symbol);
  }

  NameId read_name(size_t bytes) {
    constexpr const char *kWhat = "the number of a name in the name table";
    const char *start = in_.position();
    uint64_t number = bytes == kWordBytes ? in_.u32(kWhat) : in_.u64(kWhat);
    if (number < names_.size())
      return names_[number];
    in_.fail(start, kWhat);
    return {};
  }

  Location read_position() {
    uint32_t position = in_.u32("a position");
    return {position >> kDiscriminatorBits, position & kMaxPositionPart};
  }

  /// Totals are not stored; returns the sum of the node's lines and those below it.
  uint64_t read_node(NodeId node, uint32_t depth) {
    uint32_t lines = in_.count_u32(kLineBytes, "the number of body lines");
    uint32_t inlinees = in_.count_u32(kInlineeBytes, "the number of inlinees");
    uint64_t total = 0;
    for (; lines != 0 && !in_.failed(); lines--) {
      Location location = read_position();
      uint32_t targets = in_.count_u32(kTargetBytes, "the number of call targets");
      uint64_t count = in_.u64("a line's count");
      builder_.add_line(node, location, count);
      total = saturating_add(total, count);
      for (; targets != 0; targets--) {
        expect(kCallTargetKind, "a call target (kind 7)");
        NameId callee = read_name(kCounterBytes);
        builder_.add_target(node, location, callee, in_.u64("a target's count"));
      }
    }
    if (inlinees != 0 && depth == limits_.max_inline_depth)
      in_.fail(in_.position(), kWithinInlineDepth, ErrorCode::LimitExceeded);
    for (; inlinees != 0 && !in_.failed(); inlinees--) {
      Location site = read_position();
      total = saturating_add(
          total, read_node(builder_.add_inlinee(node, site, read_name(kWordBytes)), depth + 1));
    }
    builder_.add_total(node, total);
    return total;
  }

  Cursor in_;
  Dialect dialect_;
  const Limits &limits_;
  Profile profile_;
  std::vector<NameId> names_;
  /// These two are for version 3.
  GcovSymbolTable symbols_;
  std::map<NameId, std::string_view> long_names_;
  FunctionBuilder builder_;
};

std::vector<Dialect> dialects_of(uint32_t version) {
  constexpr Dialect kWords = {.word_strings = true};
  constexpr Dialect kBytes = {};
  constexpr Dialect kTimestamped = {.version3 = true, .timestamps = true};
  constexpr Dialect kUntimestamped = {.version3 = true};
  switch (version) {
  case kLegacyVersion:
    return {kWords, kTimestamped, kUntimestamped, kBytes};
  case kVersionWithWordStrings:
    return {kWords};
  case kDefaultVersion:
    return {kBytes, kWords};
  case kVersionWithFiles:
    return {kTimestamped, kUntimestamped};
  default:
    return {};
  }
}

} // namespace

Result<std::unique_ptr<Store>> open_gcov(const InputFile &file, const ReadOptions &options) {
  SectionBytes whole(file, "gcov", file.bytes());
  Fault furthest;
  Cursor in(file.bytes().substr(kMagic.size()), furthest);
  uint32_t version = in.u32("the version");
  in.u32("the rest of the header");
  SPROF_CHECK(whole.status(furthest));

  // If no dialect fits, the fault to report is that of the one that read furthest.
  for (Dialect dialect : dialects_of(version)) {
    Fault fault;
    Profile profile =
        GcovParser({in.position(), in.remaining()}, dialect, options.limits, fault).parse();
    if (!fault) {
      profile.traits().flow_sensitive = options.flow_sensitive;
      profile.traits().gcov_version = version == kLegacyVersion ? 0 : version;
      profile.traits().derived_totals = true;
      std::unique_ptr<Store> store = make_memory_store(std::move(profile), Format::Gcov);
      store->version = version;
      return store;
    }
    if (!furthest || fault.at > furthest.at)
      furthest = fault;
  }
  if (furthest)
    return whole.error(furthest);
  return whole.error(ErrorCode::Unsupported, kMagic.size(),
                     "version " + std::to_string(version) +
                         " is not an AutoFDO version that sprof reads (*704, 1, 2 or 3); a .gcda "
                         "file from -fprofile-generate is for `gcc -fprofile-use`");
}

} // namespace sprof
