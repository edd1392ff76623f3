// Any bytes, as the text of perf script.
#include "common/fuzzer.h"
#include "common/recording.h"

namespace sprof::fuzz {

void run(std::string_view input) { verify_recording(input); }

std::vector<std::string> seeds() {
  return {
      "          400010 0x400020/0x400000/P/-/-/0  0x400030(/bin/app)/0x400008(/bin/app)/M/-/-/0\n",
      R"(# captured on a day
app 7 [001] 1.5: PERF_RECORD_COMM exec: app:7/7
app 7 [001] 1.6: PERF_RECORD_MMAP2 7/7: [0x5000(0x1000) @ 0x1000 <abcd>]: r-xp /bin/app
app 7 [001] 1.6: PERF_RECORD_MMAP -1/0: [0xc000(0x1000) @ 0]: x [kernel.kallsyms]_text
app 7 [001] 1.7: PERF_RECORD_FORK(8:8):(7:7)
app 8/8 [001] 1.8:     250000 cpu-clock:u:             5010 main+0x10 (/bin/app)
app 8 [001] 1.8: PERF_RECORD_LOST lost 3
app 8 [001] 1.9: PERF_RECORD_EXIT(8:8):(7:7)
)",
      "PERF_RECORD_MMAP2 7/7: [0x5000(0x1000) @ 0 08:01 5 0]: r-xp /bin/app\n"
      "app 7 1.8: cycles: \n\t10 f (inlined)\n\t10 g (/bin/app)\n\t80 main (/bin/app)\n\n"
      "\t5010\n\t5080\n 0x5020/0x5000/P/-/-/0 0x5030/0x5008/P/-/-/0\n"};
}

} // namespace sprof::fuzz
