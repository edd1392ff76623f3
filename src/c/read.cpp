// The C API: opening a profile, and loading its functions.
#include "c/handles.h"

#include "sprof/writer.h"

#include <cstddef>

using namespace sprof;
using namespace sprof::c;

namespace {

// Its entries are handed out in place.
static_assert(sizeof(sprof_summary_entry) == sizeof(SummaryEntry) &&
              offsetof(sprof_summary_entry, min_count) == offsetof(SummaryEntry, min_count) &&
              offsetof(sprof_summary_entry, num_counts) == offsetof(SummaryEntry, num_counts));

Result<const Summary *> kept_summary(const sprof_reader &reader) {
  std::scoped_lock lock(reader.summary_mutex);
  if (!reader.summary) {
    SPROF_TRY(reader.summary, summary_of(reader.reader));
  }
  return &*reader.summary;
}

Result<ReadOptions> read_options(const sprof_read_options *given) {
  ReadOptions options;
  if (given == nullptr)
    return options;
  if (given->discriminator_passes > static_cast<uint32_t>(DiscriminatorPass::PassLast))
    return invalid_argument("discriminator_passes must be from 0 to 4");
  if (given->discriminator_passes != 0)
    options.discriminator_pass = static_cast<DiscriminatorPass>(given->discriminator_passes - 1);
  override_default(options.threads, given->threads);
  override_default(options.limits.max_inline_depth, given->max_inline_depth);
  override_default(options.limits.max_context_frames, given->max_context_frames);
  override_default(options.limits.max_name_bytes, given->max_name_bytes);
  override_default(options.limits.max_inflation_ratio, given->max_inflation_ratio);
  override_default(options.limits.max_inflated_bytes, given->max_inflated_bytes);
  return options;
}

template <class Open>
sprof_error *open_reader(const sprof_read_options *given, sprof_reader **reader, Open &&open) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader);
    SPROF_TRY(ReadOptions options, read_options(given));
    SPROF_TRY(Reader opened, open(options));
    *reader = new sprof_reader(std::move(opened), options.limits);
    return {};
  });
}

} // namespace

sprof_error *sprof_reader_open(const char *path, const sprof_read_options *options,
                               sprof_reader **reader) {
  return open_reader(options, reader, [&](const ReadOptions &chosen) -> Result<Reader> {
    SPROF_REQUIRE(path);
    return Reader::open(path, chosen);
  });
}

sprof_error *sprof_reader_open_copy(const char *path, const sprof_read_options *options,
                                    sprof_reader **reader) {
  return open_reader(options, reader, [&](ReadOptions chosen) -> Result<Reader> {
    SPROF_REQUIRE(path);
    chosen.file.copy = true;
    return Reader::open(path, chosen);
  });
}

sprof_error *sprof_reader_borrow(const void *bytes, size_t size, const sprof_read_options *options,
                                 sprof_reader **reader) {
  return open_reader(options, reader, [&](const ReadOptions &chosen) -> Result<Reader> {
    SPROF_TRY(auto file, array_of("bytes", static_cast<const std::byte *>(bytes), size));
    return Reader::borrow(file, chosen);
  });
}

sprof_error *sprof_reader_of_profile(const sprof_profile *profile, sprof_reader **reader) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(profile, reader);
    SPROF_CHECK(require_no_open_function(profile));
    const Limits &limits = profile->limits;
    SPROF_TRY(std::vector<std::byte> bytes,
              encode(profile->profile, {.compression = Compression::None, .limits = limits}));
    SPROF_TRY(Reader opened, Reader::borrow(bytes, {.limits = limits}));
    *reader = new sprof_reader(std::move(opened), limits, std::move(bytes));
    return {};
  });
}

void sprof_reader_free(sprof_reader *reader) { delete reader; }

uint32_t sprof_reader_traits(const sprof_reader *reader) {
  if (reader == nullptr)
    return 0;
  uint32_t bits = 0;
  for (size_t bit = 0; bit < std::size(kTraitBits); bit++)
    bits |= uint32_t{reader->reader.traits().*kTraitBits[bit]} << bit;
  return bits;
}

uint32_t sprof_reader_function_count(const sprof_reader *reader) {
  return reader != nullptr ? reader->reader.function_count() : 0;
}

uint64_t sprof_reader_records_decoded(const sprof_reader *reader) {
  return reader != nullptr ? reader->reader.records_decoded() : 0;
}

sprof_error *sprof_reader_thresholds(const sprof_reader *reader, uint64_t *hot, uint64_t *cold) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, hot, cold);
    SPROF_TRY(const Summary *summary, kept_summary(*reader));
    *hot = summary->thresholds().hot;
    *cold = summary->thresholds().cold;
    return {};
  });
}

sprof_error *sprof_reader_summary(const sprof_reader *reader, sprof_summary *summary) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, summary);
    SPROF_TRY(const Summary *from, kept_summary(*reader));
    *summary = {.total_count = from->total_count,
                .max_count = from->max_count,
                .max_function_count = from->max_function_count,
                .num_counts = from->num_counts,
                .num_functions = from->num_functions,
                .entries = reinterpret_cast<const sprof_summary_entry *>(from->entries.data()),
                .entry_count = from->entries.size()};
    return {};
  });
}

sprof_error *sprof_reader_check(const sprof_reader *reader) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader);
    return reader->reader.check();
  });
}

sprof_error *sprof_reader_name(const sprof_reader *reader, uint32_t name_id, sprof_name *name) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, name);
    SPROF_TRY(Name found, reader->reader.name(NameId{name_id}));
    *name = to_c(found);
    return {};
  });
}

sprof_error *sprof_reader_canonical_name(const sprof_reader *reader, sprof_name ir_name,
                                         uint32_t suffix_policy, sprof_name *name) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, ir_name.text, name);
    SPROF_TRY(SuffixPolicy policy, suffix_policy_of(suffix_policy));
    *name =
        to_c(canonical_name(from_c(ir_name).text(), policy, reader->reader.keeps_unique_suffix()));
    return {};
  });
}

sprof_error *sprof_reader_has_name(const sprof_reader *reader, sprof_name name, bool *found) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, name, found);
    SPROF_TRY(std::optional<NameId> id, reader->reader.find_name(from_c(name)));
    *found = id.has_value();
    return {};
  });
}

sprof_error *sprof_reader_in_symbol_list(const sprof_reader *reader, sprof_name name, bool *found) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, name, found);
    SPROF_TRY(*found, reader->reader.in_symbol_list(from_c(name)));
    return {};
  });
}

sprof_error *sprof_reader_load(const sprof_reader *reader, sprof_name name,
                               const sprof_function **function) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, name, function);
    Name wanted = from_c(name);
    SPROF_TRY(std::optional<Function> loaded, wanted.has_text()
                                                  ? reader->lookup.function(wanted.text())
                                                  : reader->reader.load(wanted));
    *function = loaded ? handle_of(*loaded) : nullptr;
    return {};
  });
}

sprof_error *sprof_reader_read_remapping_file(sprof_reader *reader, const char *path) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, path);
    return reader->lookup.read_remapping_file(path);
  });
}

sprof_error *sprof_reader_load_at(const sprof_reader *reader, uint32_t index,
                                  const sprof_function **function) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, function);
    if (index >= reader->reader.function_count())
      return invalid_argument("the profile has no function " + std::to_string(index));
    SPROF_TRY(Function loaded, reader->reader.load(FunctionIndex{index}));
    *function = handle_of(loaded);
    return {};
  });
}

sprof_error *sprof_reader_load_module(const sprof_reader *reader, const sprof_name *names,
                                      size_t name_count,
                                      void (*visit)(void *context, const sprof_function *function),
                                      void *context) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, visit);
    SPROF_TRY(auto ir_names, array_of("names", names, name_count));
    std::vector<IrName> module;
    for (sprof_name name : ir_names) {
      if (name.text == nullptr)
        return invalid_argument("the names of a module must have text");
      module.push_back({from_c(name).text()});
    }
    SPROF_TRY(std::vector<Function> functions, reader->reader.load_module(module));
    for (Function function : functions)
      visit(context, handle_of(function));
    return {};
  });
}
