// Compresses and restores logs and tables as blocks, as a stream, and as frames. Usage: driver ROUNDS
#include <lz4.h>
#include <lz4frame.h>
#include <lz4hc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 96 << 10, PAGE = 4096, MESSAGE = 1024 };
static char logs[SIZE + 256], table[SIZE], packed[2 * SIZE], restored[SIZE];
static size_t total;

static unsigned next(unsigned bound) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (state >> 33) % bound;
}

static void generate(void) {
  static const char *const events[] = {"request served", "cache miss for key", "connection closed by peer",
                                       "slow query on table orders", "retrying upload of chunk"};
  for (int at = 0, time = 0; at < SIZE; time += next(900))
    at += sprintf(logs + at, "12:%02d:%02d.%03d %s worker-%u %s id=%x took %ums\n", time / 60000 % 60, time / 1000 % 60,
                  time % 1000, next(8) ? "INFO" : "WARN", next(12), events[next(5)], next(1 << 20), next(300));
  for (unsigned at = 0, key = 0; at < SIZE; at += 32) {
    unsigned row[8] = {key += 1 + next(3), next(4), next(6) ? 0 : next(1u << 31), 1000 + next(20)};
    if (at / PAGE % 8 == 7) for (int i = 0; i < 8; ++i) row[i] = next(1u << 31);
    if (at % PAGE < PAGE - 512) memcpy(table + at, row, sizeof row);
  }
}

static void check(int passed) {
  if (!passed) fputs("the data did not come back\n", stderr), exit(1);
}

static void block(const char *data, int size, int level) {
  int length = level ? LZ4_compress_HC(data, packed, size, sizeof packed, level)
                     : LZ4_compress_default(data, packed, size, sizeof packed);
  for (int reads = 0; reads < 3; ++reads) check(LZ4_decompress_safe(packed, restored, length, size) == size);
  check(!memcmp(data, restored, size));
  total += length;
}

static void stream(const char *data) {
  LZ4_stream_t *writer = LZ4_createStream();
  LZ4_streamDecode_t *reader = LZ4_createStreamDecode();
  for (int at = 0; at < SIZE; at += MESSAGE) {
    int length = LZ4_compress_fast_continue(writer, data + at, packed, MESSAGE, sizeof packed, 1);
    check(LZ4_decompress_safe_continue(reader, packed, restored + at, length, MESSAGE) == MESSAGE);
    total += length;
  }
  check(!memcmp(data, restored, SIZE));
  LZ4_freeStream(writer), LZ4_freeStreamDecode(reader);
}

static void frame(const char *data) {
  LZ4F_preferences_t preferences = {.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled};
  size_t length = LZ4F_compressFrame(packed, sizeof packed, data, SIZE, &preferences), done = 0;
  LZ4F_dctx *reader;
  check(!LZ4F_isError(length) && !LZ4F_isError(LZ4F_createDecompressionContext(&reader, LZ4F_VERSION)));
  for (size_t at = 0, in, out; at < length; at += in, done += out) {
    in = length - at < PAGE ? length - at : PAGE, out = SIZE - done;
    check(!LZ4F_isError(LZ4F_decompress(reader, restored + done, &out, packed + at, &in, NULL)));
  }
  check(done == SIZE && !memcmp(data, restored, SIZE));
  LZ4F_freeDecompressionContext(reader);
  total += length;
}

int main(int argc, char **argv) {
  generate();
  for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; --round) {
    const char *data = round % 2 ? logs : table;
    for (int at = 0; at < SIZE; at += PAGE) block(data + at, PAGE, 0);
    block(data, SIZE, 0), stream(data), frame(data);
    block(data + round % 6 * 4 * PAGE, 4 * PAGE, round % 3 ? 4 : 9);
    if (round % 5 == 0) block(logs + round % 24 * PAGE, PAGE, 11);
  }
  printf("%zu\n", total);
}
