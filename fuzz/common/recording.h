#pragma once

#include "common/verify.h"
#include "recording/count/count_addresses.h"
#include "support/io/descriptor.h"

#include <algorithm>
#include <sys/mman.h>

namespace sprof::fuzz {

/// Any bytes, as a recording of /bin/app, are refused or give counts that add up.
inline void verify_recording(std::string_view bytes) {
  Descriptor file(memfd_create("recording", MFD_CLOEXEC));
  verify(write_all(file.get(), bytes), "the input can be stored");
  const std::filesystem::path paths[] = {"/proc/self/fd/" + std::to_string(file.get())};
  Result<recording::AddressCounts> counts =
      recording::count_addresses({"/bin/app", "abcd", {{0x400000, 0x1000, 0}}}, paths, {});
  if (!counts) {
    verify(counts.error().file == paths[0], "an error names the recording");
    return;
  }
  const RecordingReport &report = counts->report;
  uint64_t samples = report.samples_in_binary;
  for (const OtherSamples &other : report.elsewhere)
    samples += other.samples;
  verify(samples == report.samples, "each sample is in the binary or elsewhere");
  verify(report.samples_with_branches <= report.samples_in_binary, "a part is at most the whole");
  for (const recording::PairCount &range : counts->ranges)
    verify(std::max(range.from, range.to) != recording::kOutside, "a range is in the binary");
}

} // namespace sprof::fuzz
