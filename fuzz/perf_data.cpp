// Any bytes, as a perf.data.
#include "common/fuzzer.h"
#include "common/perf_data_builder.h"
#include "common/recording.h"

namespace sprof::fuzz {

void run(std::string_view input) { verify_recording(input); }

std::vector<std::string> seeds() {
  PerfDataBuilder data({"cycles:u", "instructions:u"});
  data.add_build_id("/bin/app", "\xAB\xCD");
  data.exec(1);
  data.map(1, 0x5000, 0x1000, 0x1000, "/bin/app");
  data.map(1, 0x5800, 0x1000, 0, "/lib/c.so");
  data.fork(1, 2, 2);
  data.sample({.process = 2, .address = 0x5010, .branches = {{0x5020, 0x5000}, {0x5900, 0x5008}}});
  data.sample({.address = 0x5010, .callers = {0x5100, 0x5900}, .event = 1});
  data.lose(3);
  data.exit(2, 2);
  std::vector<std::string> files = {data.file_form(), data.pipe_form()};
  for (bool is_aligned : {false, true}) {
    PerfDataBuilder compressed = data;
    compressed.compress(/*piece_bytes=*/200, is_aligned);
    compressed.end_round();
    files.push_back(compressed.pipe_form());
  }
  return files;
}

} // namespace sprof::fuzz
