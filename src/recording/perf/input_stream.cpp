#include "recording/perf/input_stream.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>

namespace sprof::recording {
namespace {

constexpr size_t kReadBytes = size_t{256} << 10;

} // namespace

Result<InputStream> InputStream::open(const std::filesystem::path &path,
                                      std::function<void(uint64_t)> on_read) {
  bool is_stdin = path == "-";
  InputStream input;
  input.name_ = is_stdin ? "standard input" : path.string();
  input.file_ = Descriptor(is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status = {};
  if (!input.file_.valid() || fstat(input.file_.get(), &status) != 0)
    return system_error("open", input.name_);
  // Standard input may be a file of which a part has been read already.
  if (S_ISREG(status.st_mode) && lseek(input.file_.get(), 0, SEEK_CUR) == 0)
    input.size_ = static_cast<uint64_t>(status.st_size);
  input.on_read_ = std::move(on_read);
  input.window_.resize(kReadBytes);
  return input;
}

void InputStream::refill(size_t wanted) {
  if (has_ended_)
    return;
  std::memmove(window_.data(), window_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  while (end_ < wanted && !has_ended_) {
    // The window grows with what has arrived, and not with what a damaged field asks for.
    window_.resize(std::max(window_.size(), end_ + kReadBytes));
    ssize_t got = read(file_.get(), window_.data() + end_, kReadBytes);
    if (got < 0 && wait_to_retry(file_.get(), POLLIN))
      continue;
    if (got < 0)
      status_ = system_error("read", name_);
    has_ended_ = got <= 0;
    if (has_ended_)
      return;
    end_ += static_cast<size_t>(got);
    if (on_read_)
      on_read_(static_cast<uint64_t>(got));
  }
}

bool InputStream::skip(uint64_t bytes) {
  while (bytes != 0) {
    size_t step = std::min<uint64_t>(bytes, peek(1).size());
    if (step == 0)
      return false;
    consume(step);
    bytes -= step;
  }
  return true;
}

std::string InputStream::read_at(uint64_t offset, uint64_t bytes) const {
  if (offset >= *size_)
    return {};
  std::string part(std::min(bytes, *size_ - offset), '\0');
  ssize_t got = pread(file_.get(), part.data(), part.size(), static_cast<off_t>(offset));
  part.resize(static_cast<size_t>(std::max<ssize_t>(got, 0)));
  return part;
}

} // namespace sprof::recording
