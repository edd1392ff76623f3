// The C API: writing a profile to a file or into memory.
#include "c/handles.h"

#include "sprof/slice.h"
#include "sprof/writer.h"

#include <algorithm>

using namespace sprof;
using namespace sprof::c;

namespace {

// By SPROF_FORMAT_* and SPROF_COMPRESSION_*.
constexpr Format kFormats[] = {Format::ExtBinary, Format::Text, Format::Binary, Format::Gcov};
constexpr std::optional<Compression> kCompressions[] = {std::nullopt, Compression::None,
                                                        Compression::Zlib, Compression::Zstd};

/// What to write, and how.
struct Output {
  const Source *source;
  WriteOptions options;
};

Result<Output> output_of(const Source &source, const Limits &limits,
                         const sprof_write_options *given) {
  sprof_write_options options = given ? *given : sprof_write_options{};
  if (options.format >= std::size(kFormats) || options.compression >= std::size(kCompressions))
    return invalid_argument("unknown format or compression");
  return Output{&source,
                {.format = kFormats[options.format],
                 .compression = kCompressions[options.compression],
                 .md5_names = options.md5_names ? std::optional(true) : std::nullopt,
                 .index = !options.no_index,
                 .keep_summary = source.has_summary_of_whole(),
                 .threads = std::max(options.threads, 1U),
                 .limits = limits}};
}

Result<Output> output_of(const sprof_profile *profile, const sprof_write_options *options) {
  SPROF_REQUIRE(profile);
  SPROF_CHECK(require_no_open_function(profile));
  return output_of(profile->profile, profile->limits, options);
}

Result<Output> output_of(const sprof_reader *reader, const sprof_write_options *options) {
  SPROF_REQUIRE(reader);
  return output_of(reader->reader, reader->limits, options);
}

template <class Handle>
sprof_error *write_handle(const Handle *handle, const char *path,
                          const sprof_write_options *options) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(path);
    SPROF_TRY(Output output, output_of(handle, options));
    SPROF_CHECK(write_profile(*output.source, path, output.options));
    return {};
  });
}

template <class Handle>
sprof_error *encode_handle(const Handle *handle, const sprof_write_options *options,
                           sprof_bytes **bytes) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(bytes);
    SPROF_TRY(Output output, output_of(handle, options));
    SPROF_TRY(std::vector<std::byte> encoded, encode(*output.source, output.options));
    *bytes = new sprof_bytes{std::move(encoded)};
    return {};
  });
}

template <class T, size_t Size> uint32_t number_of(const T (&table)[Size], const T &value) {
  return static_cast<uint32_t>(std::ranges::find(table, value) - table);
}

} // namespace

sprof_write_options sprof_slice_write_options() {
  WriteOptions options = slice_write_options();
  return {.format = number_of(kFormats, options.format),
          .compression = number_of(kCompressions, options.compression),
          .threads = options.threads,
          .md5_names = options.md5_names.value_or(false),
          .no_index = !options.index};
}

sprof_error *sprof_profile_write(const sprof_profile *profile, const char *path,
                                 const sprof_write_options *options) {
  return write_handle(profile, path, options);
}

sprof_error *sprof_reader_write(const sprof_reader *reader, const char *path,
                                const sprof_write_options *options) {
  return write_handle(reader, path, options);
}

sprof_error *sprof_profile_encode(const sprof_profile *profile, const sprof_write_options *options,
                                  sprof_bytes **bytes) {
  return encode_handle(profile, options, bytes);
}

sprof_error *sprof_reader_encode(const sprof_reader *reader, const sprof_write_options *options,
                                 sprof_bytes **bytes) {
  return encode_handle(reader, options, bytes);
}
