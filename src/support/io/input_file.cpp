// llvm::MemoryBuffer would do, but it copies small files and cannot release part of a mapping.
#include "support/io/input_file.h"

#include "support/inflation.h"
#include "support/io/file_stamp.h"
#include "support/io/packing.h"

#include <algorithm>
#include <fcntl.h>
#include <functional>
#include <sys/mman.h>

namespace sprof {

Result<InputFile> InputFile::open(const std::filesystem::path &path, const FileOptions &options) {
  bool is_stdin = path.native() == "-";
  InputFile input({}, is_stdin ? "standard input" : path.string());
  Descriptor file(is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status = {};
  if (!file.valid() || fstat(file.get(), &status) != 0)
    return system_error("open", input.name_);

  bool is_regular = S_ISREG(status.st_mode);
  size_t size = is_regular ? static_cast<size_t>(status.st_size) : 0;
  if (options.copy || is_stdin || size == 0) {
    SPROF_CHECK(input.read_to_end(file, size));
    if (is_regular && FileStamp::of(file.get()) != FileStamp::of(status))
      return Error{ErrorCode::Io, kChangedWhileRead, input.name_};
    return input;
  }

  if (options.on_map)
    input.watch_ = options.on_map(input.name_, file.get());
  void *address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED)
    return system_error("map", input.name_);
  input.mapping_ = {address, Unmap{size}};
  input.bytes_ = {static_cast<const char *>(address), size};
  input.status_ = status;
  // A program may hold more small files open than it may have descriptors.
  if (size >= kLargeRegion)
    input.descriptor_ = std::move(file);
  return input;
}

Result<void> InputFile::read_to_end(const Descriptor &file, size_t expected_bytes) {
  constexpr size_t kReadBytes = 1 << 16;
  size_t wanted = expected_bytes != 0 ? expected_bytes : kReadBytes;
  while (ssize_t got = read(file.get(), copy_.claim(wanted), wanted)) {
    if (got > 0)
      copy_.set_end(copy_.end() + got);
    else if (!wait_to_retry(file.get(), POLLIN))
      return system_error("read", name_);
    // The caller sees from the file's stamp whether it has grown.
    if (expected_bytes != 0 && copy_.size() == expected_bytes)
      break;
    wanted = kReadBytes;
  }
  bytes_ = copy_.view();
  return {};
}

Result<bool> InputFile::unpack(const FileOptions &options, const Limits &limits) {
  std::optional<Packing> packing = packing_of(bytes_);
  if (!packing || !options.unpack)
    return false;
  Result<std::string> contents =
      options.unpack(*packing, bytes_, max_unpacked_bytes(limits, bytes_.size()));
  SPROF_CHECK(check_unchanged());
  if (!contents)
    return Error{contents.error().code, contents.error().what, name_};
  InputFile unpacked({}, name_);
  unpacked.unpacked_ = std::make_unique<std::string>(*std::move(contents));
  unpacked.bytes_ = *unpacked.unpacked_;
  unpacked.packed_size_ = bytes_.size();
  std::swap(*this, unpacked);
  return true;
}

Result<void> InputFile::check_unpacked_items(const Limits &limits, std::string_view marks,
                                             uint64_t bytes_per_item) const {
  if (!was_packed())
    return {};
  uint64_t items = 0;
  for (char mark : marks)
    items += static_cast<uint64_t>(std::ranges::count(bytes_, mark));
  if (items * bytes_per_item <= allowed_inflation(limits, stored_size()))
    return {};
  return Error{ErrorCode::LimitExceeded,
               "unpacks to more entries than max_inflated_bytes and max_inflation_ratio allow",
               name_};
}

Result<void> InputFile::check_unchanged() const {
  struct stat now = {};
  bool is_same_file = is_mapped() && stat(name_.c_str(), &now) == 0 &&
                      now.st_dev == status_.st_dev && now.st_ino == status_.st_ino;
  if (is_same_file && FileStamp::of(now) != FileStamp::of(status_))
    return Error{ErrorCode::Io, kChangedWhileRead, name_};
  return {};
}

void InputFile::copy(std::string_view region, std::string_view part, char *out) const {
  bool copied = prefers_copies(region) && pread(descriptor_.get(), out, part.size(),
                                                part.data() - bytes_.data()) == std::ssize(part);
  if (!copied)
    part.copy(out, part.size());
}

void InputFile::expect_scattered_reads(bool scattered) const {
  if (!descriptor_.valid())
    return;
  madvise(mapping_.get(), bytes_.size(), scattered ? MADV_RANDOM : MADV_NORMAL);
  posix_fadvise(descriptor_.get(), 0, 0, scattered ? POSIX_FADV_RANDOM : POSIX_FADV_NORMAL);
}

void InputFile::release(std::string_view part) const {
  bool is_in_file = std::greater_equal()(part.data(), bytes_.data()) &&
                    std::less_equal()(part.data() + part.size(), bytes_.data() + bytes_.size());
  if (!mapping_ || !is_in_file)
    return;
  auto offset = static_cast<size_t>(part.data() - bytes_.data());
  size_t offset_in_page = offset % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  madvise(static_cast<char *>(mapping_.get()) + offset - offset_in_page,
          part.size() + offset_in_page, MADV_DONTNEED);
}

void InputFile::Unmap::operator()(void *address) const { munmap(address, size); }

} // namespace sprof
