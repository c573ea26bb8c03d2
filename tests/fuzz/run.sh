#!/bin/bash
# run.sh [SECONDS [TARGET...]]: builds the fuzzer and runs each target, or those named, for that long (10).
# An input that breaks something is saved in findings/<target>/, where the tests replay it from then on.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-10}
shift || true
build=../build/fuzz
fuzzer=$build/tests/fuzz/tandem_fuzz

[ -f $build/build.ninja ] || cmake -S .. -B $build --preset dev -DCMAKE_CXX_COMPILER=clang++ >/dev/null
cmake --build $build --target tandem_fuzz >&2

targets=$(env -u TANDEM_FUZZ_TARGET $fuzzer -runs=0 2>/dev/null)
for name in "$@"; do
  grep -q "^$name " <<<"$targets" || { echo "there is no target '$name'; they are:"$'\n'"$targets" >&2; exit 2; }
done

status=0
while read -r name seeds; do
  [[ $# -eq 0 || " $* " == *" $name "* ]] || continue
  mkdir -p "$build/corpus/$name" "fuzz/findings/$name"
  if TANDEM_FUZZ_TARGET=$name $fuzzer -max_total_time="$seconds" -max_len=4096 -timeout=10 \
    -artifact_prefix="fuzz/findings/$name/" "$build/corpus/$name" "$seeds" >"$build/$name.log" 2>&1; then
    echo "$name: $(tail -n 1 "$build/$name.log")"
  else
    echo "$name: FAILED; see build/fuzz/$name.log"
    status=1
  fi
  rmdir --ignore-fail-on-non-empty "fuzz/findings/$name"
done <<<"$targets"
exit $status
