#!/usr/bin/env bash
# Times sprof-gen and llvm-profgen on a short recording of a binary of over 100 MB.
#
#   large_binary.sh SPROF_GEN OUT [COPIES_RUN]
#
# The binary is 80 copies of the json pair of bench/stale, each in a namespace of its own. COPIES_RUN
# of them are recorded, 8 by default. Prints the best time of three runs, and the peak memory. Exits
# with 1 if the two tools' counts differ. Needs GNU time.
# shellcheck source=bench/gen/profgen.sh
source "$(dirname "${BASH_SOURCE[0]}")/profgen.sh"

copies=80
rounds_per_copy=30

(($# >= 2)) || usage
sprof_gen=$1 copies_run=${3-8}
mkdir -p "$2/src" "$2/large"
out=$(cd "$2" && pwd)
dir=$out/large

# The new namespace is as long as the old, so the object file needs no other change.
build_large_program() {
  local copy mains=()
  load_pair json new
  set_mode line
  build_objects "$dir/obj" -fno-strict-return -Dmain=nlohmann_main -Ddocument=nlohmann_document
  for copy in $(seq -f %03g "$copies"); do
    LC_ALL=C sed "s/nlohmann/nlohm$copy/g" "$dir/obj/driver.cpp.o" >"$dir/copy$copy.o"
    mains+=("nlohm${copy}_main")
  done
  $compiler -O2 -x c++ -c - -o "$dir/main.o" <<END
#include <cstdlib>
$(printf 'int %s(int, char **);\n' "${mains[@]}")
int (*mains[])(int, char **) = {$(printf '%s, ' "${mains[@]}")};
int main(int, char **argv) { for (int i = std::atoi(argv[2]); i--;) mains[i](2, argv); }
END
  $compiler -fuse-ld=lld "$dir/main.o" "$dir"/copy*.o -o "$dir/program"
  rm "$dir"/*.o
}

# measure COMMAND...: prints seconds and kilobytes.
measure() {
  for _ in 1 2 3; do
    command time -f '%e %M' -o "$dir/time.txt" "$@" >/dev/null 2>"$dir/log.txt" ||
      fail "$(<"$dir/log.txt")"
    cat "$dir/time.txt"
  done | sort -n | sed -n 1p
}

[[ -x $dir/program ]] || build_large_program
build_recorder
recording=$dir/branches$copies_run.txt
[[ -s $recording ]] ||
  "$out/soft-lbr" -o "$recording" -- "$dir/program" "$rounds_per_copy" "$copies_run" >/dev/null 2>&1

theirs=$(measure "llvm-profgen-$llvm" --binary "$dir/program" --perfscript "$recording" -o "$dir/profgen.prof")
ours=$(measure "$sprof_gen" --binary "$dir/program" "$recording" -o "$dir/sprof.prof")
compare_profiles "$dir" || fail "the counts differ: see $dir/counts.diff"
echo "$(du -m "$dir/program" | cut -f1) $(wc -l <"$recording") $theirs $ours" | awk '{
  printf "a binary of %d MB, %d samples\n", $1, $2
  printf "llvm-profgen %6.2f s %6d MB\n", $3, $4 / 1024
  printf "sprof-gen    %6.2f s %6d MB: %.1f times as fast, in %.0f%% of the memory\n",
    $5, $6 / 1024, $3 / $5, 100 * $6 / $4
}'
