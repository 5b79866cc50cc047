#!/usr/bin/env bash
# Reads real recordings from AArch64, cross-builds the library for it, and runs the core's tests under qemu.
set -euo pipefail
folder=$PWD/build-aarch64
root=$folder/root
test/tools/build plain area_programs
test/tools/record-arm64 "$folder/recordings"
PERFHIST_ARM64=$folder/recordings ctest --test-dir build --output-on-failure -R '^aarch64$'

if [[ ! -d $root ]]; then
  # With a state of its own, apt only downloads, and the machine stays as it is.
  apt=(apt-get -qq -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status" -o Dir::Cache="$folder/apt"
       -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root)
  mkdir -p "$folder"/apt/{lists,archives}/partial
  touch "$folder/apt/status"
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends libstdc++-12-dev libabsl-dev libelf-dev libdw-dev \
    libiberty-dev libfmt-dev nlohmann-json3-dev libzstd-dev zlib1g-dev liblzma-dev libprotozero-dev catch2 \
    libzydis-dev libcapstone-dev libpcre2-dev
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb -x "$package" "$root.part"; done
  find "$root.part" -lname '/*' -printf '%l\0%p\0' |
    while IFS= read -rd '' target && IFS= read -rd '' link; do ln -sfn "$root$target" "$link"; done
  mv "$root.part" "$root"
fi

export PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig
cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_SYSROOT="$root" \
  -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER -DCMAKE_{C,CXX}_FLAGS_RELEASE=-O1 -DPERFHIST_COMMAND=OFF -DPERFHIST_CCACHE=ON
cmake --build "$folder" --target perfhist
read -ra libraries <<<"$(pkg-config --libs absl_hash libpcre2-8)"
aarch64-linux-gnu-g++ --sysroot="$root" -std=c++20 -Wall -Wextra -Wconversion -Werror -Wno-missing-field-initializers \
  -DPERFHIST_CATCH_VERSION=2 -Iinclude -Itest -xc++ <(printf '#include "%s"\n' support/main.cpp "$PWD"/test/core/*.cpp) \
  "${libraries[@]}" -o "$folder/core_test"
qemu-aarch64 -L "$root" "$folder/core_test"
