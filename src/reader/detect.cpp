#include "reader/detect.h"

#include "format/layout.h"
#include "reader/binary_store.h"
#include "reader/gcov_reader.h"
#include "reader/text_reader.h"
#include "support/io/packing.h"

namespace sprof {
namespace {

struct ForeignFormat {
  std::string_view magic;
  const char *advice;
};

constexpr const char *kInstrumentation =
    "this is an instrumentation profile, not a sample profile; use it with `llvm-profdata merge` "
    "and `clang -fprofile-use`";

// Files that people mistake for sample profiles.
constexpr ForeignFormat kForeignFormats[] = {
    {"PERFILE2", "this is a perf.data recording, not a profile; convert it with `sprof-gen "
                 "--binary PROGRAM FILE -o PROFILE`"},
    {"\x81rforpl\xFF", kInstrumentation},
    {"\x81Rforpl\xFF", kInstrumentation},
    {"\xFFlprofi\x81", kInstrumentation},
    {":ir\n", kInstrumentation},
    {":fe\n", kInstrumentation},
    {":csir\n", kInstrumentation},
    {"# IR level Instrumentation Flag", kInstrumentation},
    {"# CSIR level Instrumentation Flag", kInstrumentation},
    {"\x7F"
     "ELF",
     "this is an ELF program or object, not a profile; record the program with `perf record` "
     "and convert the recording with `sprof-gen`"},
};

Result<std::unique_ptr<Store>> open_by_format(const InputFile &file, const ReadOptions &options) {
  std::string_view bytes = file.bytes();
  // A file that ends within a magic number counts as that format, and is then reported as cut.
  for (auto [magic, kind] : {std::pair(format::kExtMagic, Format::ExtBinary),
                             std::pair(format::kRawMagic, Format::Binary),
                             std::pair(format::kCompactMagic, Format::CompactBinary)})
    if (!bytes.empty() && magic.starts_with(bytes.substr(0, magic.size())))
      return open_binary(file, kind, options);

  // A text profile may start with the same four letters, but has no NUL, as gcov's header does.
  constexpr size_t kGcovHeaderBytes = 12;
  if (bytes.starts_with(format::gcov::kMagic) &&
      bytes.substr(0, kGcovHeaderBytes).find('\0') != bytes.npos) {
    // Every record has a small number in four bytes, so it has a NUL.
    SPROF_CHECK(file.check_unpacked_items(options.limits, {"\0", 1}, 1));
    return open_gcov(file, options);
  }

  // The shortest target or frame is like " f:1".
  constexpr uint64_t kLeastTextItemBytes = 4;
  SPROF_CHECK(file.check_unpacked_items(options.limits, ":@", kLeastTextItemBytes));
  Result<std::unique_ptr<Store>> text = open_text(file, options);
  if (text)
    return text;
  SPROF_CHECK(require_plain(bytes, file.name()));
  for (const ForeignFormat &foreign : kForeignFormats)
    if (bytes.starts_with(foreign.magic))
      return Error{ErrorCode::UnknownFormat, foreign.advice, file.name(), {}, 0};
  return text;
}

} // namespace

Result<std::unique_ptr<Store>> open_store(InputFile &file, const ReadOptions &options) {
  // A text profile may start with any bytes, so a file counts as packed only if it is no profile.
  Result<std::unique_ptr<Store>> store = open_by_format(file, options);
  SPROF_CHECK(file.check_unchanged());
  if (store)
    return store;
  SPROF_TRY(bool unpacked, file.unpack(options.file, options.limits));
  return unpacked ? open_by_format(file, options) : std::move(store);
}

} // namespace sprof
