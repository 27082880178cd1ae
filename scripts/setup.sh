#!/usr/bin/env bash
# Installs what spivot's checks need on Debian or Ubuntu. What is there already is left alone.
# A default build needs only Rust.
#
# Usage: scripts/setup.sh [build|test|benchmark|lint|systems]
#   build      LLVM 22 and a C++ compiler, for a build with the feature `llvm` (the default)
#   test       front ends from apt, and a validator, two OpenCL runtimes, lavapipe and every release of LLVM from conda-forge
#   benchmark  all that, and the library of Khronos's newest translator
#   lint       the linters of the scripts, of C++ and of Python
#   systems    linkers and emulators for Windows and Arm, and the source of Rust's standard library
# conda-forge's packages go to $SPIVOT_TOOLS, by default ~/.cache/spivot.
set -euo pipefail
tools=${SPIVOT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/spivot}
python_requirements=$(dirname "$0")/../python/tests/requirements.txt

fail() {
  echo "error: $*" >&2
  exit 1
}

apt_install() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  command -v apt-get >/dev/null || fail "this script needs apt; elsewhere, install the equivalents of: $*"
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}" >&2
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
    fail "apt could not install ${missing[*]}; if this release has no LLVM 22, add LLVM's own apt repository"
}

# Prints the path of micromamba. A machine that has none gets it from conda-forge, through conda's Python client.
micromamba_path() {
  command -v micromamba && return
  if [[ ! -x $tools/micromamba/bin/micromamba ]]; then
    apt_install python3-venv ca-certificates
    python3 -m venv "$tools/bootstrap" >&2
    "$tools/bootstrap/bin/pip" install -q py-rattler >&2
    "$tools/bootstrap/bin/python" "$(dirname "$0")/get_micromamba.py" "$tools/micromamba" >&2 ||
      fail "could not install micromamba; put it on PATH and run this again"
    rm -rf "$tools/bootstrap"
  fi
  echo "$tools/micromamba/bin/micromamba"
}

# conda_install FOLDER PACKAGE...
conda_install() {
  local prefix=$tools/$1 micromamba
  shift
  [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
  echo "Installing $* in $prefix" >&2
  micromamba=$(micromamba_path)
  rm -rf "$prefix"
  "$micromamba" create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2
  echo "$*" >"$prefix/.packages"
}

# The packages that the tests of python/ install, so that those need no network.
fetch_wheels() {
  local requirements wheels=$tools/wheels
  requirements=$(cat "$python_requirements" && python3 --version)
  [[ -f $wheels/.packages && $(<"$wheels/.packages") == "$requirements" ]] && return
  echo "Fetching Python packages into $wheels" >&2
  rm -rf "$wheels"
  python3 -m venv "$wheels/venv"
  "$wheels/venv/bin/pip" download -q --only-binary=:all: -d "$wheels" -r "$python_requirements"
  rm -rf "$wheels/venv"
  echo "$requirements" >"$wheels/.packages"
}

# The C++ interface and the feature `llvm` are compiled against these.
llvm=(g++ llvm-22-dev libpolly-22-dev libzstd-dev zlib1g-dev)

case ${1:-build} in
build) apt_install "${llvm[@]}" ;;
test)
  apt_install "${llvm[@]}" llvm-14 clang-22 libclang-rt-22-dev clang-19 llvm-19 clang-15 clang-14 mlir-22-tools libclc-22 \
    lld-22 ocl-icd-opencl-dev opencl-headers pkg-config valgrind git time cmake make llvm-15-dev libncurses-dev python3-venv \
    strace
  conda_install spirv-tools spirv-tools=2026.4 # Debian's validator is too old for recent extensions
  conda_install pocl pocl-cpu=7.1              # brings Khronos's llvm-spirv-19 too
  conda_install intel intel-opencl-rt=2026.2
  conda_install vulkan mesa-lavapipe=26.2 libvulkan-loader vulkan-validation-layers
  conda_install cuda cuda-nvcc-tools=12.9 cuda-nvvm-tools=12.9 # NVIDIA's assembler and math library
  # NVIDIA ships that library as bitcode from before LLVM 14.
  opt-22 "$tools/cuda/nvvm/libdevice/libdevice.10.bc" -o "$tools/cuda/libdevice.bc"
  for release in {15..22}; do
    conda_install "llvm-$release" "libllvm$release"
  done
  conda_install llvm-23 libllvm23 clang-23
  fetch_wheels
  ;;
benchmark)
  "$0" test
  conda_install khronos libllvmspirv23
  ;;
lint)
  apt_install "${llvm[@]}" shellcheck python3-venv clang-format-22 clang-tidy-22 llvm-15-dev
  # The type checker also needs what the scripts and examples import.
  if [[ ! -x $tools/lint/bin/maturin ]]; then
    python3 -m venv "$tools/lint"
    "$tools/lint/bin/pip" install -q 'ruff==0.17.*' 'mypy==2.4.*' py-rattler -r "$python_requirements"
  fi
  ;;
systems)
  apt_install clang-22 llvm-22 gcc-mingw-w64-x86-64-win32 wine wine64 gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
  conda_install rust-src --no-deps "rust-src=$(rustc --version | cut -d' ' -f2)"
  ;;
*) fail "usage: scripts/setup.sh [build|test|benchmark|lint|systems]" ;;
esac
