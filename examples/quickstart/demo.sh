#!/bin/sh
# Makes a scratch git repository of this example, slows it down, and shows `ctest -L bench` catching that.
# Succeeds if the slowdown is caught.
set -eu

if [ $# -lt 1 ] || [ $# -gt 2 ] || [ ! -x "$1/bin/tandem" ]; then
  echo "usage: $0 PREFIX [FOLDER]" >&2
  echo "PREFIX is where Tandem is installed. A new FOLDER keeps the scratch repository." >&2
  exit 2
fi
example=$(cd "$(dirname "$0")" && pwd)
prefix=$(cd "$1" && pwd)
if [ $# -eq 2 ]; then
  mkdir "$2"
  scratch=$2
else
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 130' INT TERM
fi
cd "$scratch"
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE TANDEM_BASELINE

step() {
  printf '\n== %s\n' "$1"
}

step "Committing the example to a new repository"
cp -R "$example/CMakeLists.txt" "$example/src" "$example/bench" .
echo /build >.gitignore
git init -q -b main
git add -A
git -c user.name=Demo -c user.email=demo@example.org -c commit.gpgSign=false commit -q --no-verify -m "Index text"

step "Making a small mistake"
git apply "$example/slowdown.patch"
git --no-pager diff -U1

step "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build"
cmake -B build -DCMAKE_BUILD_TYPE=Release "-DCMAKE_PREFIX_PATH=$prefix" >/dev/null
cmake --build build --parallel >/dev/null

step "ctest --test-dir build -L bench"
if ! ctest --test-dir build -L bench && grep -q '"verdict": *"regressed"' build/tandem/results.json; then
  step "CTest failed, as it should: Tandem built the last commit itself and caught the slowdown."
else
  step "The slowdown was not caught."
  exit 1
fi
