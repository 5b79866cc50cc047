#!/usr/bin/env bash
# Installs the Debian packages that are missing for the given groups. On other systems it names them.
# usage: cmake/setup.sh [build|test|lint|bench|full]...    (default: build)
set -euo pipefail

packages=()
for group in "${@:-build}"; do
  case $group in
    build) packages+=(g++ cmake ninja-build pkg-config libabsl-dev libelf-dev libdw-dev libiberty-dev libcli11-dev
                      libfmt-dev nlohmann-json3-dev libzstd-dev zlib1g-dev liblzma-dev libprotozero-dev libncurses-dev
                      libzydis-dev libcapstone-dev libpcre2-dev) ;;
    test) packages+=(catch2 libbenchmark-dev python3 linux-perf ccache time git dpkg-dev file tmux chromium abigail-tools procps
                     xz-utils zstd lz4 dwz lld llvm-19 debuginfod binutils-aarch64-linux-gnu libjemalloc-dev
                     python3-dev python3-pandas)
          command -v cargo >/dev/null || packages+=(cargo)
          command -v go >/dev/null || packages+=(golang-go) ;;
    lint) packages+=(clang-format-19 clang-tidy-19 shellcheck mypy flake8)
          cargo clippy --version &>/dev/null || packages+=(rust-clippy)
          command -v rustfmt >/dev/null || packages+=(rustfmt)
          command -v npm >/dev/null || packages+=(npm) ;;
    bench) packages+=(python3 linux-perf time dpkg-dev tcl libunwind8 heaptrack python3-dev) ;;
    full) packages+=(clang-19 libclang-rt-19-dev libc++-19-dev libc++abi-19-dev gcovr firefox-esr
                     g++-aarch64-linux-gnu qemu-user redis-server sqlite3 debootstrap heaptrack google-perftools musl
                     python3-venv mypy) ;;
    *) echo "setup: unknown group '$group'; the groups are build, test, lint, bench and full" >&2; exit 2 ;;
  esac
done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "setup: this is not Debian; you need your system's equivalents of: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='<${db:Status-Status}>' "$package" 2>/dev/null) || true
  [[ $status == *'<installed>'* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
((EUID == 0)) || apt=(sudo "${apt[@]}")
echo "setup: installing ${missing[*]}" >&2
# One unreachable source fails the update, though the others may have all that is missing.
"${apt[@]}" update >&2 || true
if ! "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null; then
  echo "setup: that failed; as root, run: apt-get install ${missing[*]}" >&2
  exit 1
fi
