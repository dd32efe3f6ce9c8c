# shellcheck shell=bash disable=SC2034
# Shared by the scripts beside it: installs Debian packages and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${GPU_VALIDATION_BUILD:-$root/build}

build_packages=(cmake ninja-build ccache clang-22 lld-22 llvm-22-dev llvm-22-tools
  libmlir-22-dev mlir-22-tools libzstd-dev zlib1g-dev spirv-headers python3)
test_packages=(libgtest-dev spirv-tools glslang-tools glslc make libvulkan-dev
  mesa-vulkan-drivers vulkan-validationlayers vulkan-tools)

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# show_progress LABEL: on a terminal, keeps the latest line of its input in view
# and then erases it. Elsewhere it prints the label once. A build that has
# nothing to do shows nothing.
show_progress() {
  local line size width=0 shown=
  if [ -t 2 ] && [ "${TERM:-dumb}" != dumb ]; then
    size=$(stty size <&2 2>/dev/null) || true
    width=${size#* }
    [ "${width:-0}" -gt 1 ] || width=80
  fi
  while IFS= read -r line; do
    case $line in
    '' | *'no work to do'* | *'Re-checking globbed'* | *'Built target'*) continue ;;
    esac
    if [ "$width" -gt 0 ]; then
      line="$1: ${line//[[:cntrl:]]/}"
      printf '\r%s\033[K' "${line:0:width-1}" >&2
    elif [ -z "$shown" ]; then
      echo "$1..." >&2
    fi
    shown=1
  done
  if [ "$width" -gt 0 ] && [ -n "$shown" ]; then printf '\r\033[K' >&2; fi
}

# quietly LABEL COMMAND...: runs the command behind a progress line. It prints
# the whole log if the command fails, and otherwise only the warnings of the
# compiler and of CMake.
quietly() (
  set +e
  log=$(mktemp) || exit
  trap 'rm -f "$log"' EXIT
  "${@:2}" </dev/null 2>&1 | tee "$log" | show_progress "$1"
  status=${PIPESTATUS[0]}
  if [ "$status" -eq 0 ]; then
    sed -n -E -e '/:[0-9]+: warning: /p' -e '/^CMake Warning/,/^$/p' "$log" >&2
  else
    cat "$log" >&2
    echo "$1 failed with status $status." >&2
  fi
  exit "$status"
)

# Installs those of the given packages that are missing. Elsewhere than on
# Debian it names them, and leaves it to CMake to find what there is.
install_packages() {
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! grep -qx 'ID=debian' /etc/os-release 2>/dev/null; then
    echo "This is not Debian, so nothing is installed. These Debian packages," \
      "or their equivalents, are needed: ${missing[*]}" >&2
    return 0
  fi
  echo "Installing with apt-get: ${missing[*]}" >&2
  quietly "Updating the package lists" as_root apt-get update -q
  quietly Installing as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -q --no-install-recommends "${missing[@]}"
}

# Configures the build folder with the given options. A new one gets Clang, LLD
# and ccache where they exist.
configure() {
  local options=()
  if [ ! -f "$build/CMakeCache.txt" ]; then
    options+=(-G Ninja)
    command -v clang++-22 >/dev/null &&
      options+=(-DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22)
    command -v clang++-22 >/dev/null && command -v ld.lld-22 >/dev/null &&
      options+=(-DCMAKE_{EXE,MODULE}_LINKER_FLAGS=-fuse-ld=lld)
    command -v ccache >/dev/null && options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  quietly Configuring cmake -S "$root" -B "$build" --log-level=WARNING "${options[@]}" "$@"
}

build_targets() {
  quietly Building cmake --build "$build" --target "$@"
}
