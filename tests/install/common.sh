# shellcheck shell=bash
# Sourced by the tests of installing. They work in a scratch folder, outside the checkout.
set -euo pipefail
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset LD_LIBRARY_PATH
cp "$root"/examples/minuet.{mid,ogg} .

# check_program PROGRAM: it does its job, and finds its plugins.
check_program() {
  "$1" devices
  "$1" replay minuet.mid minuet.ogg >positions.csv
  grep -q following positions.csv
  "$1" spectrogram minuet.ogg power.fits
  "$1" haar power.fits pyramid.npy
  "$1" spectrogram minuet.ogg picture.png
}

# check_example LAST_LINE COMMAND...: an example of the library follows the minuet to its end.
check_example() {
  sox minuet.ogg -t f32 -r 48000 -c 1 - | "${@:2}" minuet.mid | tail -1 | tee last-line
  grep -q "$1" last-line
}

# build_example [CMAKE_OPTION]...: builds the C example as a project of its own, and runs it.
build_example() {
  rm -rf example && cp -r "$root/examples/library" example
  cmake -S example -B example/build -G Ninja --log-level=WARNING "$@"
  cmake --build example/build >/dev/null
  check_example '^bar 16 ' example/build/follow
}

# check_hosts PREFIX BUILD: the LV2 plugin, the Pd external and Link follow a player from there.
check_hosts() {
  LV2_PATH=$1/lib/lv2 "$2/tests/plugins/test_lv2"
  PD_EXTRA=$1/lib/pd/extra python3 -B "$root/tests/plugins/test_pd.py"
  "$2/test_live_link" "$1/bin/collaparte" || (($? == 77))
}

# make_repository FOLDER: a git repository that holds the checkout's files as they are now.
make_repository() {
  git init --quiet --initial-branch=main "$1"
  git -C "$root" ls-files -z | tar -C "$root" --null -T - -c | tar -C "$1" -x
  git -C "$1" add --all
  git -C "$1" -c user.name=test -c user.email=test@localhost commit --quiet --message=Snapshot
}
