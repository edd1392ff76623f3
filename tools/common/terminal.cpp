#include "common/terminal.h"

#include "support/io/descriptor.h"
#include "support/io/paths.h"

#include <unistd.h>

#include <cstdlib>

namespace sprof::tool {
namespace {

using namespace std::chrono_literals;

// Work that ends sooner than this needs no progress line.
constexpr auto kProgressDelay = 500ms;
constexpr auto kProgressInterval = 100ms;

std::string_view environment(const char *variable) {
  const char *value = std::getenv(variable); // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value ? value : "";
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

} // namespace

Palette::Palette(int descriptor)
    : colour_(is_terminal(descriptor) && environment("NO_COLOR").empty()) {}

Palette Palette::for_output(std::string_view path) {
  return is_standard_output(path) ? Palette(STDOUT_FILENO) : Palette();
}

Palette Palette::for_messages() { return Palette(STDERR_FILENO); }

std::string Palette::paint(Style style, std::string_view text) const {
  if (!colour_ || style == Style::Plain)
    return std::string(text);
  return "\033[" + std::to_string(static_cast<int>(style)) + "m" + std::string(text) + "\033[0m";
}

Progress::Progress(std::string label, size_t total)
    : label_(std::move(label)), total_(total),
      next_update_(std::chrono::steady_clock::now() + kProgressDelay) {}

Progress::~Progress() {
  if (shown_)
    print_to_standard_error(erase_progress());
}

void Progress::advance() {
  std::scoped_lock lock(mutex_);
  done_++;
  auto now = std::chrono::steady_clock::now();
  if (now < next_update_)
    return;
  next_update_ = now + kProgressInterval;
  shown_ = is_terminal(STDERR_FILENO);
  if (shown_)
    print_to_standard_error("\r" + label_ + " " + std::to_string(done_) +
                            (total_ != 0 ? "/" + std::to_string(total_) : ""));
}

void print_to_standard_error(std::string_view text) { write_all(STDERR_FILENO, text); }

const char *erase_progress() { return is_terminal(STDERR_FILENO) ? "\r\033[K" : ""; }

} // namespace sprof::tool
