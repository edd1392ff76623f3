# shellcheck shell=bash
# Sourced by a test. Enters a new folder with a C program whose hot function is in lib/.
sources=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
export XDG_CACHE_HOME=$work/.cache

skip() { echo "SKIPPED: $1" && exit 0; }
fail() { echo "FAILED: $1" && exit 1; }
need() { command -v "$1" >/dev/null || skip "needs $1"; }
perf() { command perf --buildid-dir "$work/build-ids" "$@"; }
rename_hot_function() { sed -i s/count_steps/count_moves/ main.c lib/steps.c; }
# Puts the parts of the package that the CMake helper needs in prefix/, given the built tools.
lay_out_package() {
  mkdir -p prefix/lib/cmake/sprof
  ln -s "$1" prefix/bin
  cp "$1"/../package/sprofConfig*.cmake "$sources/cmake/SprofProfile.cmake" prefix/lib/cmake/sprof
}
perf record -q -e cpu-clock:u -o perf.data -- true || skip "needs a perf that may record"

mkdir lib
cat >lib/steps.c <<'END'
long count_steps(long n) {
  long steps = 0;
  while (n != 1) {
    n = n % 2 ? 3 * n + 1 : n / 2;
    steps++;
  }
  return steps;
}
END
cat >main.c <<'END'
#include <stdio.h>
long count_steps(long n);
int main(void) {
  long sum = 0;
  for (long n = 1; n < 500000; n++) {
    sum += count_steps(n);
    for (long divisor = 2; divisor < 60; divisor++)
      sum += n % divisor;
  }
  printf("%ld\n", sum);
}
END
