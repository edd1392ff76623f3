#include "recording/perf/record_inflater.h"

#include "recording/perf/data_layout.h"

#include <new>
#include <zstd.h>

namespace sprof::recording {

void RecordInflater::Free::operator()(ZSTD_DCtx *context) const { ZSTD_freeDCtx(context); }

Result<void> RecordInflater::add(std::string_view piece, const Receiver &receive) {
  if (!context_)
    context_.reset(ZSTD_createDCtx());
  if (!context_)
    throw std::bad_alloc();

  constexpr size_t kStepBytes = size_t{128} << 10;
  ZSTD_inBuffer in = {piece.data(), piece.size(), 0};
  for (bool may_have_more = true; may_have_more;) {
    ZSTD_outBuffer out = {inflated_.claim(kStepBytes), kStepBytes, 0};
    if (size_t code = ZSTD_decompressStream(context_.get(), &out, &in); ZSTD_isError(code) != 0)
      return Error{ErrorCode::Malformed,
                   std::string("cannot inflate a compressed record: ") + ZSTD_getErrorName(code)};
    inflated_.grow_by(out.pos);
    SPROF_CHECK(pass_on_whole_records(receive));
    may_have_more = in.pos < in.size || out.pos == out.size;
  }
  return {};
}

Result<void> RecordInflater::pass_on_whole_records(const Receiver &receive) {
  std::string_view rest = inflated_.view();
  while (rest.size() >= sizeof(layout::RecordHeader)) {
    size_t size = load<layout::RecordHeader>(rest.data()).size;
    if (size < sizeof(layout::RecordHeader))
      return Error{ErrorCode::Malformed, "a compressed record is shorter than its own header"};
    if (size > rest.size())
      break;
    SPROF_CHECK(receive(rest.substr(0, size)));
    rest.remove_prefix(size);
  }
  std::memmove(inflated_.data(), rest.data(), rest.size());
  inflated_.resize(rest.size());
  return {};
}

} // namespace sprof::recording
