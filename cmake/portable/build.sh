#!/usr/bin/env bash
# Builds the tarball and the Python wheel that run on any x86-64 Linux with glibc 2.28. It needs Debian 12 and micromamba.
# usage: cmake/portable/build.sh [FOLDER]    (default: build-portable)
set -euo pipefail
shopt -s inherit_errexit
here=$(dirname "$(realpath "$0")")
source=${here%/cmake/portable}
build=$(realpath --canonicalize-missing "${1:-$source/build-portable}")
tools=$build/tools libraries=$build/libraries
tool=$tools/bin/x86_64-conda-linux-gnu

if [[ $(uname -m) != x86_64 ]] || ! command -v micromamba >/dev/null; then
  echo 'portable: this needs an x86-64 machine, and micromamba for the toolchain of conda-forge' >&2
  exit 1
fi
"$source/cmake/setup.sh" build
mkdir -p "$build"
[[ $build/toolchain.done -nt $here/toolchain.sh ]] || { rm -rf "$build/cmake" && "$here/toolchain.sh" "$build"; }

# Debian gives only what has no code for glibc, such as libraries that are all headers, so its folder comes last.
flags="-isystem $libraries/include -idirafter /usr/include -ffile-prefix-map=$source/= -ffile-prefix-map=$build/="
export PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig CC=$tool-cc CXX=$tool-c++
cmake -S "$source" -B "$build/cmake" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF \
  -DCMAKE_{C,CXX}_FLAGS="$flags" -DCMAKE_{EXE,SHARED}_LINKER_FLAGS='-static-libstdc++ -static-libgcc' \
  -DCMAKE_MODULE_LINKER_FLAGS=-Wl,-z,defs -DCMAKE_PREFIX_PATH="$libraries" -DCMAKE_INSTALL_LIBDIR=lib \
  -DPERFHIST_CCACHE=ON -Dfmt_DIR=/usr/lib/x86_64-linux-gnu/cmake/fmt \
  -DPERFHIST_LIBIBERTY="$libraries/lib/libperfhist_iberty.so"
cmake --build "$build/cmake" --parallel "$(nproc)" --target perfhist perfhist_static perfhist_cli {cpu,heap}_profiler

version=$(sed -n 's/^Version: //p' "$build/cmake/perfhist.pc")
name=perfhist-$version-linux-x86_64
out=$build/$name
rm -rf "$out" "$build"/*.{whl,tar.gz}
cmake --install "$build/cmake" --prefix "$out" --strip >/dev/null

# The C++ API needs the host's own Abseil and libstdc++, so only the C ABI is shipped.
find "$out/include/perfhist" -mindepth 1 ! -name perfhist.h -delete
rm "$out"/lib/*.a "$out"/lib/cmake/perfhist/perfhist-{c,c-*,cxx*,pcre2}.cmake
cp "$here/perfhist-config.cmake" "$out/lib/cmake/perfhist/"
sed -i 's/^Libs.private:.*/Libs.private: -lperfhist_elf -lperfhist_iberty -ldl -lm -pthread/' "$out/lib/pkgconfig/perfhist.pc"

cp --no-dereference "$libraries"/lib/libperfhist_*.so* "$out/lib/"
cp --dereference /usr/lib/x86_64-linux-gnu/libZydis.so.4.0 "$out/lib/"
"$tool-strip" "$out"/lib/libperfhist_{elf,iberty}.so.1
# shellcheck disable=SC2016 # The loader expands it.
{
  "$tools/bin/patchelf" --remove-rpath "$out"/lib/libperfhist_{elf,iberty}.so.1
  "$tools/bin/patchelf" --set-rpath '$ORIGIN' "$out/lib/libperfhist.so.$version"
  "$tools/bin/patchelf" --set-rpath '$ORIGIN/..' "$out"/lib/perfhist/*.so
  "$tools/bin/patchelf" --set-rpath '$ORIGIN/../lib' "$out/bin/perfhist"
}

# The archive is one object, in which all is local but the C ABI. That is hidden, so whatever links it exports none of it.
cd "$build/cmake"
grep -o 'ph_\w*' "$source/capi/perfhist.map" >abi.txt
sed 's/.*/.globl &; .hidden &/; $a .section .note.GNU-stack,"",@progbits' abi.txt | "$tool-as" -o hidden.o
"$tool-ld" --relocatable --force-group-allocation -o perfhist.o hidden.o --start-group capi/libperfhist.a \
  "$libraries"/lib/lib{absl_*,pcre2-8,z,zstd,lzma}.a "$("$CXX" -print-file-name=libstdc++.a)" \
  "$("$CXX" -print-file-name=libgcc_eh.a)" --end-group
"$tool-nm" perfhist.o | awk '$2 == "u" { print $3 }' >unique.txt # Only weak and global names can be made local.
"$tool-objcopy" --weaken-symbols=unique.txt perfhist.o
"$tool-objcopy" --strip-debug --keep-global-symbols=abi.txt perfhist.o
"$tool-ar" rcsD "$out/lib/libperfhist.a" perfhist.o

notices=$out/share/doc/perfhist
mkdir -p "$notices"
for package in libabsl libpcre2 zlib1g libzstd liblzma libelf libiberty libstdc++-12 libprotozero libfmt nlohmann-json3 \
               libcli11 libncurses libzydis; do
  cp "/usr/share/doc/$package-dev/copyright" "$notices/$package.txt"
done
cp /usr/share/common-licenses/{Apache-2.0,GPL-3,LGPL-2.1,LGPL-3} "$notices/"
sed -E 's/\[([^]]*)\]\([^)]*\)/\1/g' "$source/docs/licences.md" >"$notices/licences.md"
basename -s .json "$libraries"/conda-meta/*.json "$tools"/conda-meta/gcc_impl*.json >"$notices/conda-forge-builds.txt"
tar --create --gzip --owner=0 --group=0 --file "$out.tar.gz" --directory "$build" "$name"

rm -rf "$build/wheel"
PERFHIST_PREFIX=$out "$build/python/bin/pip" wheel --quiet --no-index --wheel-dir "$build/wheel" "$source"
PATH=$tools/bin:$PATH LD_LIBRARY_PATH=$out/lib auditwheel repair --plat manylinux_2_28_x86_64 --only-plat \
  --wheel-dir "$build" "$build"/wheel/*.whl 2>"$build/wheel/log" || { cat "$build/wheel/log" >&2 && exit 1; }
ls "$build"/*.{tar.gz,whl}
