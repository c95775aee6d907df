# shellcheck shell=bash
# What scripts/run, scripts/test and scripts/lint share. They build in build/, or OSCAR_BUILD_DIR.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=$(realpath -m "${OSCAR_BUILD_DIR:-$root/build}")

install_packages() {
  "$root/scripts/install-packages" "$@"
}

# Takes CMake's -D options. A tree that exists keeps its generator and its other settings.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" --log-level=WARNING "$@" >/dev/null
}

build_targets() {
  cmake --build "$build" --target "$@" </dev/null
}

# Every package and every part, with warnings as errors.
configure_everything() {
  local lists
  mapfile -t lists < <(basename --suffix=.txt "$root"/scripts/packages/*.txt)
  install_packages "${lists[@]}"
  configure -DOSCAR_TESTS=ON -DOSCAR_BENCHMARKS=ON -DOSCAR_WERROR=ON
}
