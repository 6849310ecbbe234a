# shellcheck shell=bash
# Sourced by the scripts that need a build. It sets $root and $build, and defines what follows.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

has_command() { command -v "$1" >/dev/null; }
has_file() { [[ -e $1 ]]; }
has_library() { pkg-config --exists "$1"; }

# need CHECK NAME=PACKAGE...: installs each Debian package whose NAME fails CHECK. Asking for what
# a package provides leaves alone a JACK, or anything else, that came from elsewhere.
need() {
  local check=$1 pair missing=() sudo=()
  shift
  for pair in "$@"; do
    "$check" "${pair%%=*}" || missing+=("${pair#*=}")
  done
  ((${#missing[@]})) || return 0

  if ! has_command apt-get; then
    echo "Install your system's equivalents of these Debian packages: ${missing[*]}" >&2
    return 1
  fi
  echo "Installing: ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get -qq update || echo "Going on with the package lists as they are" >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends --no-remove "${missing[@]}" >&2
}

install_dependencies() {
  need has_command gcc=build-essential g++=g++ cmake=cmake ninja=ninja-build \
    pkg-config=pkg-config jackd=jackd2
  need has_library cairo=libcairo2-dev cfitsio=libcfitsio-dev cmocka=libcmocka-dev \
    expat=libexpat1-dev fftw3f=libfftw3-dev fluidsynth=libfluidsynth-dev inih=libinih-dev \
    jack=libjack-jackd2-dev liblo=liblo-dev libpng=libpng-dev minizip=libminizip-dev \
    libavformat=libavformat-dev rubberband=librubberband-dev \
    jansson=libjansson-dev libmicrohttpd=libmicrohttpd-dev libqrencode=libqrencode-dev \
    sndfile=libsndfile1-dev speexdsp=libspeexdsp-dev
  need has_file /usr/include/ableton/Link.hpp=ableton-link-dev
  "$root/scripts/install-engraver" || echo "Going on without the engraver" >&2
}

# build_in FOLDER [CMAKE_OPTION]...: configures and builds. A folder keeps its earlier options.
build_in() {
  local folder=$1 generator=()
  shift
  # For the LV2 plugin and the Pd external, which the demo does without.
  need has_library lilv-0=liblilv-dev lv2=lv2-dev pd=puredata-dev
  need has_command sox=sox
  [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S "$root" -B "$folder" --log-level=WARNING "${generator[@]}" "$@" >&2
  cmake --build "$folder" --parallel "$(nproc)" >&2
}

# test_in FOLDER [CTEST_OPTION]...: the tests against a JACK server mostly wait, so several overlap.
test_in() {
  need has_command h2cli=hydrogen pipewire=pipewire-bin pw-jack=pipewire-jack python3=python3
  need has_command ffmpeg=ffmpeg jalv=jalv lv2bench=lilv-utils pd=puredata-core sord_validate=sordi
  need has_command chromium=chromium chromedriver=chromium-driver zbarimg=zbar-tools
  need has_file /usr/lib/python3/dist-packages/selenium=python3-selenium
  need has_file /usr/share/sounds/sf2/TimGM6mb.sf2=timgm6mb-soundfont
  ctest --test-dir "$1" --parallel 4 --output-on-failure --no-tests=error "${@:2}"
}

# set_up [CMAKE_OPTION]...: all that a fresh machine needs before $build/collaparte runs.
set_up() {
  install_dependencies
  build_in "$build" "$@"
}
