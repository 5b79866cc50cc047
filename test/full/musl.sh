#!/usr/bin/env bash
# Compiles the minimal build against musl, with zig's clang and libc++. Without libelf, which has no build for musl
# here, it also links and runs hosts.
set -euo pipefail
command -v micromamba >/dev/null || { echo 'Skipped: micromamba is not installed'; exit 0; }
folder=$PWD/build-musl
[[ -d $folder/zig ]] || micromamba create -y -q -p "$folder/zig" -c conda-forge zig=0.15
export ZIG_GLOBAL_CACHE_DIR=$folder/cache ZIG_LOCAL_CACHE_DIR=$folder/cache

if [[ ! -d $folder/sources ]]; then
  # With a state of its own, apt only downloads, and the machine stays as it is.
  mkdir -p "$folder"/{apt/{lists/partial,sources},sources.part}
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
    [[ ! -f $list ]] || sed -E 's/^(Types: )?deb\b.?(-src)?/\1deb-src /' "$list" >"$folder/apt/sources/${list##*/}"
  done
  apt=(apt-get -qq -o Dir::State="$folder/apt" -o Dir::Cache="$folder/apt" -o Dir::Etc::SourceList=/dev/null
       -o Dir::Etc::SourceParts="$folder/apt/sources" -o APT::Sandbox::User=root)
  "${apt[@]}" update || true # One source may have no sources.
  (cd "$folder/sources.part" && "${apt[@]}" source --download-only abseil pcre2 &&
    for tarball in *.orig.tar.gz; do tar -xf "$tarball"; done)
  mv "$folder"/sources{.part,}
fi

# Of the system's headers, only those of these libraries may be seen.
mkdir -p "$folder/include"
ln -sf /usr/include/{protozero,libiberty,libelf.h,gelf.h,zlib.h,zconf.h} "$folder/include"
for compiler in cc c++; do
  printf '#!/bin/sh\nexec "%s" %s -target %s-linux-musl -isystem "%s" "$@"\n' \
    "$folder/zig/bin/zig" $compiler "$(uname -m)" "$folder/include" >"$folder/$compiler"
  chmod +x "$folder/$compiler"
done

cat >"$folder/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.21)
project(host C CXX)
set(CMAKE_CXX_STANDARD 20)
list(APPEND CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)
list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)
add_subdirectory($(echo "$folder"/sources/abseil-*/) abseil EXCLUDE_FROM_ALL)
add_subdirectory($(echo "$folder"/sources/pcre2-*/) pcre2 EXCLUDE_FROM_ALL)
add_library(perfhist::pcre2 ALIAS pcre2-8-static)
target_include_directories(pcre2-8-static INTERFACE \${CMAKE_BINARY_DIR}/pcre2)
add_subdirectory($PWD perfhist EXCLUDE_FROM_ALL)
add_executable(quickstart $PWD/examples/quickstart.c)
target_link_libraries(quickstart perfhist::static)
foreach(kind IN ITEMS static dynamic)
  add_executable(unwind_\${kind} $PWD/test/unwind/small_host.c)
  target_link_libraries(unwind_\${kind} perfhist::static -\${kind})
endforeach()
END
build() { # ELF TARGET...
  CC=$folder/cc CXX=$folder/c++ cmake -S "$folder" -B "$folder/elf-$1" -G Ninja --log-level=ERROR -Wno-dev \
    -DCMAKE_{C,CXX}_FLAGS='-O1 -g0' -DPERFHIST_MINIMAL=ON -DPERFHIST_ELF="$1" -DCMAKE_LIBRARY_PATH="/usr/lib/$(cc -print-multiarch)"
  cmake --build "$folder/elf-$1" --target "${@:2}"
}
build ON perfhist_static
build OFF quickstart unwind_{static,dynamic}
"$folder/elf-OFF/unwind_static"
"$folder/elf-OFF/unwind_dynamic"
diff <("$folder/elf-OFF/quickstart") - <<END
60% main > parse > read
30% main > render > draw
END
