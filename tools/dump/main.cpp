// sprof-dump: shows what is in a profile.
#include "common/diagnosis.h"
#include "common/limits.h"
#include "common/name_options.h"
#include "common/profile_io.h"
#include "common/report_flags.h"
#include "common/warnings.h"
#include "dump/json_printer.h"
#include "dump/output_stream.h"
#include "dump/text_printer.h"
#include "sprof/files.h"
#include "sprof/pprof.h"
#include "sprof/search.h"

#include <unistd.h>

#include <algorithm>

namespace sprof::tool {
namespace {

constexpr std::string_view kHelp = R"(Shows what is in a sample profile.

  sprof-dump app.prof                              one screen: traits, counts, hottest functions
  sprof-dump app.prof --function Parser::next      one function's samples, line by line
  sprof-dump app.prof --calls Parser::next         its callers, callees and inlined copies
  sprof-dump app.prof --format text                all of it, in LLVM's text form
  sprof-dump app.prof --format folded | flamegraph.pl > app.svg

Usage: sprof-dump PROFILE [OPTION...]

Views, which can be combined. A NAME is mangled, demangled or a GUID:
  --hottest                 The hottest functions, inlined copies counted
  --function NAME           A function's record, or each of its contexts
  --functions-from LIST     What a compiler loads for these symbols, one a line
  --calls NAME              Who calls a function, where it was inlined, and what it calls
  --hot-calls               Hot calls that were not inlined
  --indirect-calls          Indirect calls with one dominant target
  --heat                    How much code is hot, warm and cold, and if there are enough samples
  --sizes                   Which functions take the file's bytes
  --sections                The file's sections
  --check                   Decode and verify the whole file

Options:
  --by own|total            Rank a function by its own lines (default), or with its inlinees
  --dominant PERCENT        The share that makes a target dominant (default 80)
  --names-from FILE         Name MD5 hashes from a profile, an ELF file or a list
  -o FILE                   Write here instead of to standard output
  --format FORMAT           report (default) or json for any view; text, folded or pprof for records
)";

enum class DumpFormat : uint8_t { Report, Json, Text, Folded, Pprof };

bool holds_only_records(DumpFormat format) {
  return format != DumpFormat::Report && format != DumpFormat::Json;
}

enum class Rank : uint8_t { Own, Total };

struct Flags {
  cl::opt<std::string> profile{cl::Positional};
  cl::opt<bool> hottest{"hottest"};
  cl::list<std::string> functions{"function"};
  cl::opt<std::string> functions_from{"functions-from"};
  cl::opt<std::string> calls{"calls"};
  cl::opt<bool> hot_calls{"hot-calls"};
  cl::opt<bool> indirect_calls{"indirect-calls"};
  cl::opt<bool> heat{"heat"};
  cl::opt<bool> sizes{"sizes"};
  cl::opt<bool> sections{"sections"};
  cl::opt<bool> check{"check"};

  cl::opt<DumpFormat> format{"format", cl::init(DumpFormat::Report),
                             cl::values(clEnumValN(DumpFormat::Report, "report", ""),
                                        clEnumValN(DumpFormat::Json, "json", ""),
                                        clEnumValN(DumpFormat::Text, "text", ""),
                                        clEnumValN(DumpFormat::Folded, "folded", ""),
                                        clEnumValN(DumpFormat::Pprof, "pprof", ""))};
  ReportFlags report;
  cl::opt<Rank> by{
      "by", cl::init(Rank::Own),
      cl::values(clEnumValN(Rank::Own, "own", ""), clEnumValN(Rank::Total, "total", ""))};
  cl::opt<std::string> dominant{"dominant", cl::init("80")};
  cl::list<std::string> names_from{"names-from"};

  cl::opt<std::string> output{"output", cl::init("-")};
  cl::alias output_alias{"o", cl::aliasopt(output)};

  bool selects_records() const { return !functions.empty() || given(functions_from); }
  /// Whether a view has to read every record.
  bool scans_profile() const {
    return hottest || given(calls) || hot_calls || indirect_calls || heat || sizes;
  }
};

// A profile under the names of --names-from, if that was given.
class WithKnownNames {
public:
  static Result<WithKnownNames> create(const Source &source, const NameTable &known) {
    WithKnownNames named;
    named.source_ = &source;
    if (known.size() > 0) {
      SPROF_TRY(named.view_, with_names(source, known, threads()));
    }
    return named;
  }

  const Source &operator*() const { return view_ ? *view_ : *source_; }
  const Source *operator->() const { return &**this; }

private:
  const Source *source_ = nullptr;
  View view_;
};

// What each query names. An exact name needs only a look-up; the others share a search of all
// names.
Result<std::vector<std::vector<NameId>>> find_typed_names(const Reader &reader, const Source &named,
                                                          std::span<const std::string> queries) {
  std::vector<std::vector<NameId>> found(queries.size());
  std::vector<std::string> inexact;
  for (size_t i = 0; i < queries.size(); i++) {
    SPROF_TRY(std::optional<NameId> exact, reader.find_name(queries[i]));
    if (std::optional<Guid> guid = parse_guid(queries[i]); guid && !exact) {
      SPROF_TRY(exact, reader.find_name(*guid));
    }
    if (exact)
      found[i] = {*exact};
    else
      inexact.push_back(queries[i]);
  }
  if (inexact.empty())
    return found;
  SPROF_CHECK(named.prepare(threads()));
  std::vector<std::vector<NameId>> searched = search_names(named.names(), inexact, threads());
  for (size_t i = 0, next = 0; i < queries.size(); i++) {
    if (found[i].empty())
      found[i] = std::move(searched[next++]);
    if (found[i].empty())
      return failure(no_such_name(named.names(), queries[i]));
  }
  return found;
}

Result<std::vector<FunctionIndex>> records_named(const Reader &reader, std::span<const NameId> ids,
                                                 const std::string &query) {
  std::vector<Name> names;
  for (NameId id : ids) {
    SPROF_TRY(names.emplace_back(), reader.name(id));
  }
  // select() adds the contexts of callees, as a compiler needs them. They are not wanted here.
  SPROF_TRY(std::vector<FunctionIndex> loadable, reader.select(names));
  std::vector<FunctionIndex> records;
  for (FunctionIndex index : loadable) {
    SPROF_TRY(NameId id, reader.name_of(index));
    if (std::ranges::find(ids, id) != ids.end())
      records.push_back(index);
  }
  if (records.empty())
    return failure("'" + query +
                   "' has no record of its own; --calls shows where it is inlined "
                   "or called");
  return records;
}

// The longest spelling of `symbol` that the profile has, or else the shortest.
Result<Name> longest_known_spelling(const Reader &reader, std::string_view symbol) {
  std::vector<std::string_view> spellings =
      spellings_of(symbol, SuffixPolicy::Selected, reader.keeps_unique_suffix());
  for (std::string_view spelling : std::span(spellings).first(spellings.size() - 1)) {
    SPROF_TRY(std::optional<NameId> known, reader.find_name(spelling));
    if (known)
      return Name(spelling);
  }
  return Name(spellings.back());
}

Result<std::vector<FunctionIndex>> records_listed(const Reader &reader, const std::string &list) {
  SPROF_TRY(std::vector<ListLine> lines, read_list(list));
  std::vector<Name> names;
  for (const ListLine &line : lines) {
    SPROF_TRY(names.emplace_back(), longest_known_spelling(reader, line.text));
    if (std::optional<Guid> guid = parse_guid(line.text))
      names.emplace_back(*guid);
  }
  return reader.select(names);
}

Result<Profile> selected_records(const Flags &flags, const Reader &reader, const Source &named) {
  std::vector<FunctionIndex> records;
  if (given(flags.functions_from)) {
    SPROF_TRY(records, records_listed(reader, flags.functions_from));
  }
  std::vector<std::string> queries(flags.functions.begin(), flags.functions.end());
  SPROF_TRY(auto ids_by_query, find_typed_names(reader, named, queries));
  for (size_t i = 0; i < queries.size(); i++) {
    SPROF_TRY(std::vector<FunctionIndex> found, records_named(reader, ids_by_query[i], queries[i]));
    records.insert(records.end(), found.begin(), found.end());
  }

  // No view shows descriptions, so they are not read unless they tell versions apart.
  SPROF_TRY(Profile selected,
            reader.extract(records, reader.has_versions() ? Versions::All : Versions::Heaviest));
  // What is shown or written describes only the chosen records.
  selected.set_stored_summary(std::nullopt);
  return selected;
}

// The views last as long as `profile`, which keeps its versions.
Result<std::vector<Record>> records_of(const Profile &profile) {
  std::vector<Record> records;
  for (Function function : profile.functions())
    records.push_back({function});
  SPROF_CHECK(for_each_version(profile, 1, [&](Function version, FunctionIndex index, unsigned) {
    records[index_of(index)].versions.push_back(version);
    return Result<void>();
  }));
  // A sole version with no more nodes than compilers see is the function itself.
  for (Record &record : records)
    if (record.versions.size() == 1 &&
        record.versions[0].node_count() == record.function.node_count())
      record.versions.clear();
  return records;
}

Result<void> write_records(const Flags &flags, const Source &records, DumpFormat format) {
  uint64_t max_bytes = limits().max_function_text_bytes;
  note_hidden_versions(flags.profile, records);
  if (format == DumpFormat::Text)
    return save_profile(
        *heaviest_versions(records), flags.output,
        {.format = Format::Text, .max_function_text_bytes = max_bytes, .threads = threads()});
  SPROF_TRY(OutputFile file, OutputFile::create(flags.output.getValue()));
  auto sink = [&](std::string_view bytes) { return file.write(bytes); };
  bool demangle = !flags.report.no_demangle;
  SPROF_CHECK(format == DumpFormat::Pprof
                  ? write_pprof(records, sink, {demangle})
                  : write_folded(records, sink, {demangle, threads(), max_bytes}));
  SPROF_CHECK(check_inputs_unchanged());
  return file.commit();
}

Result<void> print_surveys(const Flags &flags, const Reader &reader, const Source &source,
                           bool overview, Printer &printer) {
  if (!overview && !flags.hottest && !flags.heat)
    return {};
  bool by_total = flags.by == Rank::Total;
  SPROF_TRY(Survey found, survey(source, {flags.report.rows(), by_total, threads()}));
  if (overview) {
    SPROF_TRY(std::vector<Name> symbols, source.symbols());
    SPROF_TRY(HiddenVersions hidden, hidden_versions(source, threads()));
    SPROF_TRY(std::optional<DescribedFunctions> described, count_described(source, threads()));
    printer.overview(flags.profile, reader, found, {symbols.size(), hidden, described});
  }
  if (overview || flags.hottest)
    printer.hottest(found, by_total);
  if (flags.heat)
    printer.heat(found);
  return {};
}

Result<void> print_calls(const Flags &flags, const Reader &reader, const Source &source,
                         Printer &printer) {
  if (given(flags.calls)) {
    SPROF_TRY(auto found, find_typed_names(reader, source, {&flags.calls.getValue(), 1}));
    const std::vector<NameId> &functions = found.front();
    if (functions.size() > 1)
      note("'" + flags.calls + "' names " + std::to_string(functions.size()) +
           " functions, which are shown together");
    SPROF_TRY(FunctionCalls calls, calls_of(source, functions, threads()));
    printer.calls(calls);
  }
  if (flags.hot_calls) {
    SPROF_TRY(Summary summary, summary_of(source, threads()));
    uint64_t threshold = std::max<uint64_t>(summary.hot_threshold().value_or(0), 1);
    SPROF_TRY(std::vector<CallSite> sites, hot_calls(source, threshold, threads()));
    printer.hot_calls(sites, threshold);
  }
  if (flags.indirect_calls) {
    SPROF_TRY(double share, parse_percent("--dominant", flags.dominant));
    SPROF_TRY(std::vector<IndirectCall> calls, dominated_calls(source, share, threads()));
    printer.indirect_calls(calls, share);
  }
  return {};
}

Result<void> dump(const Flags &flags, const Reader &reader, DumpFormat format) {
  if (flags.check)
    SPROF_CHECK(reader.check(threads()));
  SPROF_TRY(NameTable known, read_known_names(flags.names_from));
  SPROF_TRY(WithKnownNames whole, WithKnownNames::create(reader, known));
  Profile part;
  if (flags.selects_records()) {
    SPROF_TRY(part, selected_records(flags, reader, *whole));
  }
  SPROF_TRY(WithKnownNames named_part, WithKnownNames::create(part, known));
  if (holds_only_records(format))
    return write_records(flags, flags.selects_records() ? *named_part : *whole, format);

  PrintOptions options{flags.report.rows(), !flags.report.no_demangle,
                       Palette::for_output(flags.output)};
  auto make_printer = format == DumpFormat::Json ? make_json_printer : make_text_printer;
  SPROF_TRY(OutputFile file, OutputFile::create(flags.output.getValue()));
  OutputStream out(std::move(file));
  std::unique_ptr<Printer> printer = make_printer(whole->names(), options, out);
  if (flags.check)
    printer->checked(flags.profile, reader);
  if (flags.sections)
    printer->sections(reader);
  bool overview =
      !flags.check && !flags.sections && !flags.scans_profile() && !flags.selects_records();
  SPROF_CHECK(print_surveys(flags, reader, *whole, overview, *printer));
  if (flags.selects_records()) {
    SPROF_TRY(std::vector<Record> records, records_of(part));
    printer->records(named_part->names(), records);
  }
  SPROF_CHECK(print_calls(flags, reader, *whole, *printer));
  if (flags.sizes) {
    SPROF_TRY(std::vector<FunctionBytes> functions, function_bytes(*whole, threads()));
    printer->sizes(functions);
  }
  printer.reset();
  // A wrongly built recording is still a valid file, so it does not fail --check.
  if (overview || flags.check)
    SPROF_CHECK(warn_of_recording(flags.profile, reader));
  return out.commit();
}

Result<void> run(const Flags &flags) {
  SPROF_CHECK(refuse_repeats({&flags.functions_from, &flags.calls}));
  if (!given(flags.profile))
    return usage_error("no profile was given");
  bool reports = flags.scans_profile() || flags.sections;
  // A list of symbols comes from a script, which wants the records as a profile.
  bool wants_profile = given(flags.functions_from) && !reports;
  DumpFormat format =
      given(flags.format).value_or(wants_profile ? DumpFormat::Text : DumpFormat::Report);
  if (flags.report.json)
    format = DumpFormat::Json;
  if (reports && holds_only_records(format))
    return usage_error("the text, folded and pprof formats hold only records; other views are in "
                       "--format report and json");
  if (format == DumpFormat::Pprof && is_standard_output(flags.output.getValue()) &&
      isatty(STDOUT_FILENO) != 0)
    return usage_error("pprof's format is not for a terminal: give -o FILE");
  std::vector<std::string> inputs(flags.names_from.begin(), flags.names_from.end());
  inputs.insert(inputs.end(), {flags.profile, flags.functions_from});
  SPROF_CHECK(check_paths(inputs, flags.output));
  SPROF_TRY(Reader reader, open_profile(flags.profile));
  SPROF_CHECK(dump(flags, reader, format));
  warn_of_skipped(flags.profile, reader);
  return {};
}

} // namespace
} // namespace sprof::tool

int main(int argc, char **argv) {
  using namespace sprof::tool;
  Flags flags;
  return run_tool("sprof-dump", std::string(kHelp).append(kReportHelp), argc, argv,
                  [&] { return run(flags); });
}
