# shellcheck shell=bash
# Shared by the scripts beside it: installs Debian packages and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${GPU_VALIDATION_BUILD:-$root/build}

build_packages=(cmake ninja-build ccache clang-22 lld-22 llvm-22-dev llvm-22-tools
  libmlir-22-dev mlir-22-tools libzstd-dev zlib1g-dev spirv-headers python3)
test_packages=(libgtest-dev spirv-tools glslang-tools libvulkan-dev
  mesa-vulkan-drivers vulkan-validationlayers vulkan-tools)

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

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
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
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
  cmake -S "$root" -B "$build" --log-level=WARNING "${options[@]}" "$@" >&2
}
