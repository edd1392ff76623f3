#!/usr/bin/env bash
# Measures the plugin and slices on the programs of bench/stale.
#
#   run.sh identity OUT [PAIR...]   objects and ThinLTO programs against stock clang's (slow)
#   run.sh scores OUT [PAIR...]     overlap under -sprof-match, LLVM's salvaging and sprof-match
#
# OUT holds sources and scratch files. Needs `./dev build`. $KINDS limits `identity` to some kinds of
# profile.
set -euo pipefail
plugin_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=bench/stale/build.sh
source "$plugin_dir/../stale/build.sh"

build=${SPROF_BUILD:-$plugin_dir/../../build/release}
plugin=$build/lib/sprof-plugin.so
PATH=$build/bin:$PATH
profdata=("llvm-profdata-$llvm" merge --sample --extbinary)

# record_contexts DIR: records call stacks of the described release, as DIR/{contexts,pre-inlined}.prof.
record_contexts() {
  local profgen=("llvm-profgen-$llvm" --perfscript "$1/perf.txt" --binary "$1/program" --format extbinary)
  [[ -f $1/pre-inlined.prof ]] && return
  [[ -x $out/soft-lbr ]] || "clang-$llvm" -O2 "$plugin_dir/../../examples/demo/soft-lbr.c" -o "$out/soft-lbr"
  build_program "$1" -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
  "$out/soft-lbr" -g -o "$1/perf.txt" -- "$1/program" "${workload[@]:0:${#workload[@]}-1}" $((workload[-1] / 4))
  "${profgen[@]}" --csspgo-preinliner=0 --gen-cs-nested-profile=0 --output "$1/contexts.prof"
  "${profgen[@]}" --output "$1/pre-inlined.prof"
} >/dev/null 2>&1

# make_profile PAIR KIND sets the mode, `profile`, and `extra`, the flags that go with it.
make_profile() {
  local fresh=$here/$1/fresh.line.prof
  profile=$out/$1/$2.prof extra=(-ffunction-sections)
  set_mode line
  case $2 in
  line) profile=$fresh ;;
  md5) "${profdata[@]}" --use-md5 --compress-all-sections "$fresh" -o "$profile" ;;
  split) "${profdata[@]}" --split-layout "$fresh" -o "$profile" ;;
  symbols | accurate)
    "llvm-nm-$llvm" --defined-only -j "$out/$1/new/line/ir/"*.bc | sed -n '/[^:]$/{p;n}' >"$out/$1/symbols.txt"
    "${profdata[@]}" --prof-sym-list="$out/$1/symbols.txt" "$fresh" -o "$profile"
    [[ $2 == symbols ]] || extra+=(-fprofile-sample-accurate)
    ;;
  probe) set_mode probe && profile=$here/$1/fresh.probe.prof ;;
  stale-probe)
    set_mode probe && profile=$here/$1/old.probe.prof
    extra+=(-mllvm -min-functions-for-staleness-error=1000000)
    ;;
  contexts | pre-inlined)
    set_mode probe && record_contexts "$out/$1/stacks"
    profile=$out/$1/stacks/$2.prof
    ;;
  esac
}

# compile SOURCE OUTPUT FLAG...
compile() { (cd "$root" && $compiler "${mode_flags[@]}" "${flags[@]}" "${@:3}" -c "$1" -o "$2"); }

# slice OUTPUT SOURCE...: the unrepaired slice of $profile for these sources.
slice() {
  local source modules=()
  for source in "${@:2}"; do
    modules+=("$work/$source.bc")
    compile "$source" "${modules[-1]}" -emit-llvm -Xclang -disable-llvm-passes
  done
  sprof-match --slice --no-repair "$profile" "${modules[@]}" -o "$1"
}

# is_stock_object SOURCE OBJECT. Where LLVM salvages renames, stock clang's own object can differ
# from run to run, so it gets several tries.
is_stock_object() {
  local try
  for ((try = 0; try < 8; try++)); do
    cmp -s "$work/stock.o" "$2" && return
    compile "$1" "$work/stock.o" "${extra[@]}" -fprofile-sample-use="$profile"
  done
  failed=1
  return 1
}

compare_objects() {
  local source by_plugin=0 by_slice=0
  for source in "${sources[@]}"; do
    slice "$work/slice.prof" "$source"
    rm -f "$work/stock.o"
    compile "$source" "$work/plugin.o" "${extra[@]}" -fprofile-sample-use="$profile" -fpass-plugin="$plugin"
    compile "$source" "$work/slice.o" "${extra[@]}" -fprofile-sample-use="$work/slice.prof"
    is_stock_object "$source" "$work/plugin.o" && by_plugin=$((by_plugin + 1))
    is_stock_object "$source" "$work/slice.o" && by_slice=$((by_slice + 1))
  done
  echo "$1 objects: plugin $by_plugin, slices $by_slice of ${#sources[@]} identical"
}

# link_thin NAME PROFILE [FLAG...]: links $work/lto/*.o as $work/NAME.
link_thin() {
  $compiler "${mode_flags[@]}" -w -ffunction-sections -flto=thin -fuse-ld=lld -Wl,--thinlto-jobs=1 \
    -fprofile-sample-use="$2" "${@:3}" "$work"/lto/*.o "${libs[@]}" -o "$work/$1"
}

compare_programs() {
  local way source verdict
  mkdir -p "$work/lto"
  for way in stock plugin slice; do
    for source in "${sources[@]}"; do
      local use=(-fprofile-sample-use="$profile")
      [[ $way == plugin ]] && use+=(-fpass-plugin="$plugin")
      [[ $way == slice ]] && slice "$work/slice.prof" "$source" && use=(-fprofile-sample-use="$work/slice.prof")
      compile "$source" "$work/lto/$source.o" "${extra[@]}" -flto=thin "${use[@]}"
    done
    case $way in
    stock) link_thin stock "$profile" && continue ;;
    plugin) link_thin plugin "$profile" -Wl,--load-pass-plugin="$plugin" ;;
    slice) slice "$work/slice.prof" "${sources[@]}" && link_thin slice "$work/slice.prof" ;;
    esac
    if cmp -s "$work/stock" "$work/$way"; then verdict=identical; else verdict=DIFFERENT failed=1; fi
    echo "$1 ThinLTO program: $way $verdict"
  done
}

identity() {
  local kind
  for kind in ${KINDS:-line probe stale-probe contexts pre-inlined md5 split symbols accurate}; do
    make_profile "$1" "$kind"
    compare_objects "$1 $kind"
    [[ $kind == stale-probe || $kind == accurate ]] || compare_programs "$1 $kind"
  done
}

scores() {
  local mode
  for mode in line probe; do
    local old=$here/$1/old.$mode.prof modules=("$out/$1/new/$mode/ir/"*.bc)
    local overlap=(python3 "$here/block_overlap.py" -r "$here/$1/fresh.$mode.prof" "${modules[@]}")
    sprof-match "$old" "${modules[@]}" -o "$work/repaired.prof" >/dev/null
    echo "$1 $mode:" \
      "LLVM $("${overlap[@]}" -c "$old" -- -salvage-stale-profile -salvage-unused-profile \
        -min-functions-for-staleness-error=1000000)," \
      "-sprof-match $("${overlap[@]}" -c "$old" -- -load-pass-plugin="$plugin" -sprof-match)," \
      "offline $("${overlap[@]}" -c "$work/repaired.prof")"
  done
}

if (($# < 2)) || [[ ! $1 =~ ^(identity|scores)$ ]]; then
  sed -n '2,8s/^# \?//p' "$plugin_dir/run.sh" >&2
  exit 2
fi
job=$1 failed=0
mkdir -p "$2/src"
out=$(cd "$2" && pwd)
shift 2
(($#)) || set -- lua json fmt
for pair; do
  [[ -d $out/$pair/new/probe/ir ]] || "$here/build.sh" "$out" "$pair"
  load_pair "$pair" new
  work=$(mktemp -d -p "$out")
  case $job in
  identity) identity "$pair" ;;
  scores) scores "$pair" ;;
  esac
  rm -r "$work"
done
((failed == 0))
