#include "common/properties.h"

#include "common/verify.h"
#include "sprof/compare.h"
#include "sprof/report.h"
#include "sprof/transform.h"
#include "sprof/writer.h"

#include <set>

namespace sprof::fuzz {
namespace {

// Far below the defaults, so that a fuzzer's time goes on many inputs and it reaches each limit.
constexpr Limits kLimits = {.max_inline_depth = 4,
                            .max_context_frames = 4,
                            .max_name_bytes = 100,
                            .max_inflated_bytes = 1 << 12,
                            .max_inflation_ratio = 4};

std::string spell(const Names &names, NameId id) { return Name(names[id].guid()).str(); }

std::string join(const std::multiset<std::string> &parts) {
  std::string text;
  for (const std::string &part : parts)
    text += part + ' ';
  return text;
}

std::string contents_of(Node node, const Names &names) {
  std::multiset<std::string> parts;
  auto add = [&](char kind, Location location, const std::string &rest) {
    parts.insert(kind + location_text(location) + '=' + rest);
  };
  for (const Line &line : node.lines())
    add('L', line.location, std::to_string(line.count));
  for (auto [kind, targets] : {std::pair('T', node.targets()), std::pair('V', node.vtables())})
    for (const Target &target : targets)
      add(kind, target.location, spell(names, target.name) + ':' + std::to_string(target.count));
  for (Node inlinee : node.inlinees())
    add('I', inlinee.site(), contents_of(inlinee, names));
  return spell(names, node.name()) + " total " + std::to_string(node.total()) + " checksum " +
         std::to_string(node.checksum()) + " attributes " + std::to_string(node.attributes()) +
         " { " + join(parts) + '}';
}

std::string contents_of(Function function, const Names &names) {
  std::string text;
  for (const Frame &frame : function.callers())
    text += spell(names, frame.name) + ':' + location_text(frame.location) + " @ ";
  return text + contents_of(function.root(), names) + " head " + std::to_string(function.head());
}

std::string versions_of(const Source &source) {
  std::multiset<std::string> functions;
  must(for_each_version(source, 1, [&](Function version, FunctionIndex, unsigned) {
    functions.insert(contents_of(version, source.names()) + '\n');
    for (Node node : version.nodes()) {
      std::string description = must(source.description(node.name(), node.checksum()));
      if (!description.empty())
        functions.insert(spell(source.names(), node.name()) + " is " + description + '\n');
    }
    return Result<void>();
  }));
  return join(functions);
}

Error verify_location(const Error &error) {
  std::string message = error.message();
  verify(message == printable(message), "a message is printable");
  verify(error.code == ErrorCode::UnknownFormat || error.offset || error.line != 0,
         "an error says where: " + message);
  return error;
}

void look_up_before_checking(const Reader &reader) {
  auto use = [&](Function function) { contents_of(function, reader.names()); };
  constexpr IrName kModule[] = {{"main"}, {"parse"}, {"leaf.llvm.1"}, {"absent"}};
  if (Result<std::vector<Function>> functions = reader.load_module(kModule))
    std::ranges::for_each(*functions, use);
  for (const IrName &name : kModule) {
    (void)reader.find_name(name.name);
    (void)reader.in_symbol_list(name.name);
  }
  for (uint32_t i = std::min(reader.function_count(), 8U); i-- > 0;) {
    (void)reader.name(NameId{i});
    (void)reader.name_of(FunctionIndex{i});
    if (Result<Function> function = reader.load(FunctionIndex{i}))
      use(*function);
    FunctionIndex index{i};
    if (Result<Profile> part = reader.extract({&index, 1}))
      fuzz::contents_of(*part);
  }
}

void verify_on_demand(const Reader &whole, const Reader &lazy) {
  std::vector<Function> functions = must(whole.load_all());
  for (Function function : functions) {
    Name name = whole.names()[function.name()];
    bool found = false;
    for (FunctionIndex index : must(lazy.select({&name, 1}))) {
      Function loaded = must(lazy.load(index));
      found |= contents_of(loaded, lazy.names()) == contents_of(function, whole.names());
    }
    verify(found, "each function loads on demand as it does with the others");
    function.for_each_name([&](NameId id) {
      verify(must(lazy.find_name(whole.names()[id])).has_value(), "each name is found");
    });
  }
  std::set<NameId> own_names;
  for (Function function : functions)
    own_names.insert(function.name());
  verify(must(lazy.function_names()).size() >= own_names.size(), "each function's name is listed");
  for (Name symbol : must(whole.symbols()))
    verify(must(lazy.in_symbol_list(symbol)), "each symbol is found");
}

// A name table may hold a name twice. Reading keeps the two apart, and writing joins them.
bool has_distinct_names(const Names &names) {
  NameTable distinct;
  distinct.intern_all(names);
  return distinct.size() == names.size();
}

void verify_round_trip(const Reader &reader, const std::string &contents,
                       const WriteOptions &options) {
  std::string bytes;
  auto append = [&](std::string_view more) {
    bytes += more;
    return Result<void>();
  };
  Result<WriteReport> report = write_to(reader, append, options);
  if (!report)
    return verify(report.error().code == ErrorCode::Unsupported, report.error().message());
  Reader reread = must(Reader::borrow(bytes_of(bytes)));
  must(reread.check());
  if (!report->losses.empty() || !has_distinct_names(reader.names()))
    return;
  // Elsewhere a part with no checksum joins its function, which is no loss.
  bool holds_versions = options.format == Format::ExtBinary && options.index;
  // Inside a context, only the versions keep the checksum of an inlinee.
  if (holds_versions && reader.traits().context_sensitive)
    return verify_equal(versions_of(reader), versions_of(reread),
                        "writing then reading changes no version");
  verify_equal(holds_versions
                   ? contents
                   : fuzz::contents_of(*heaviest_versions(*without_descriptions(reader))),
               fuzz::contents_of(reread), "writing then reading changes nothing");
}

void edit_and_query(const Reader &reader) {
  NameId first[] = {NameId{0}};
  std::span names(first, reader.names().size() != 0 ? 1 : 0);
  View removed = must(remove_functions(reader, names));
  View capped = cap_targets(*removed, 1);
  View hottest = must(keep_hottest(*capped, 0.9));
  View filtered = must(filter_functions(*hottest, {.drop = "^le+af"}));
  fuzz::contents_of(*filtered);
  (void)limit_size(reader, 300, {});
  NamePair joined[] = {{"leaf", "main"}, {"parse", "next"}};
  must(rename(reader, joined));
  must(calls_of(reader, names));
  must(dominated_calls(reader, 0.5));
  must(function_bytes(reader));
  must(count_described(reader));
}

void transform_and_report(const Reader &reader) {
  verify(must(compute_summary(reader)).num_functions <= reader.function_count(), "the summary");
  verify(must(flatten(reader)).function_count() >= (reader.function_count() != 0), "flattening");
  must(nest(reader, true));
  must(reduce_cold_contexts(reader, {.threshold = 100, .merge = true, .trim = true}));
  must(survey(reader));
  must(hot_calls(reader, 1));
  must(compare(reader, reader));
  must(write_folded(reader, [](std::string_view) { return Result<void>(); }));
}

} // namespace

std::string contents_of(const Source &source) {
  std::multiset<std::string> functions;
  must(for_each_function(source, 1, [&](Function function, FunctionIndex, unsigned) {
    functions.insert(contents_of(function, source.names()) + '\n');
    return Result<void>();
  }));
  return join(functions) + versions_of(source);
}

std::optional<Error> read_as_compiler(std::string_view bytes, const ReadOptions &options) {
  Result<Reader> reader = Reader::borrow(bytes_of(bytes), options);
  if (!reader)
    return verify_location(reader.error());
  look_up_before_checking(*reader);
  Result<void> checked = reader->check();
  for (const Section &section : reader->sections())
    section.flag_names();
  for (const std::string &note : reader->skipped())
    verify(note == printable(note), "a note is printable");
  return checked ? std::nullopt : std::optional(verify_location(checked.error()));
}

void verify_profile(std::string_view bytes) {
  // The size picks among the options, so that a seed stays a plain profile.
  size_t choice = bytes.size();
  ReadOptions options = {.discriminator_pass = static_cast<DiscriminatorPass>(choice % 5),
                         .limits = kLimits};
  if (choice % 7 == 0)
    read_as_compiler(bytes, {.skip_flat = true, .limits = kLimits});
  if (read_as_compiler(bytes, options))
    return;
  Reader reader = must(Reader::borrow(bytes_of(bytes), options));
  verify_on_demand(reader, must(Reader::borrow(bytes_of(bytes), options)));

  // With masked discriminators a record need not be the heaviest of its versions; see api.md.
  bool is_masked =
      reader.traits().flow_sensitive && options.discriminator_pass != DiscriminatorPass::PassLast;
  std::string contents = contents_of(reader);
  verify_round_trip(reader, contents, {.format = Format::Text});
  verify_round_trip(reader, contents, {.format = choice % 2 ? Format::Binary : Format::Gcov});
  verify_round_trip(reader, contents,
                    {.compression = static_cast<Compression>(choice % 3),
                     .md5_names = choice % 4 == 0,
                     .index = choice % 8 < 6 && !(is_masked && reader.has_versions())});
  if (choice % 2 == 0)
    transform_and_report(reader);
  else
    edit_and_query(reader);
}

} // namespace sprof::fuzz
