#!/usr/bin/env bash
# Makes FOLDER/tools, a compiler for glibc 2.28, and FOLDER/libraries, which has all that the portable build links.
# usage: cmake/portable/toolchain.sh FOLDER
set -euo pipefail
tools=$1/tools libraries=$1/libraries
rm -rf "$tools" "$libraries"
create() { micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"; }
create "$tools" gxx_linux-64=13 sysroot_linux-64=2.28 patchelf auditwheel
create "$libraries" --no-deps libabseil-static=20220623 pcre2 pcre2-static zlib zstd zstd-static liblzma-devel \
  liblzma-static elfutils
cc=$tools/bin/x86_64-conda-linux-gnu-cc
cd "$libraries/lib"

# libelf gets its own zlib and zstd, so that it brings no further library into a process.
nm --dynamic --defined-only libelf.so.1 | awk '$2 == "T" { print $3 }' >libelf.symbols
awk -F @@ '{ names[$2] = names[$2] $1 "; " }
           END { for (node in names) print node " { global: " names[node] (n++ ? "" : "local: *; ") "};" }' \
  libelf.symbols >libelf.map
sed 's/@.*//; s/^/-u /' libelf.symbols >libelf.wanted
rm -f -- *.so *.so.*
"$cc" -shared -o libelf.so.1 -Wl,-soname,libelf.so.1,--version-script=libelf.map,-z,defs \
  @libelf.wanted libelf.a libz.a libzstd.a -pthread
ln -s libelf.so.1 libelf.so

# libiberty comes only as an archive, but its licence is the LGPL too.
iberty=(cplus_demangle_v3_callback md5_buffer rust_demangle_callback)
echo "{ global: ${iberty[*]/%/;} local: *; };" >libiberty.map
"$cc" -shared -o libperfhist_iberty.so.1 -Wl,-soname,libperfhist_iberty.so.1,--version-script=libiberty.map,-z,defs \
  "${iberty[@]/#/-u}" -liberty
ln -s libperfhist_iberty.so.1 libperfhist_iberty.so

# Debian's ncurses knows where systems keep their terminals' descriptions; conda-forge's looks only in its own folder.
cp /usr/lib/x86_64-linux-gnu/lib{ncursesw,tinfo}.a .
printf '%s\n' 'Name: ncursesw' 'Description:' 'Version: 6' "Libs: -L$PWD -lncursesw -ltinfo" \
  'Cflags: -D_DEFAULT_SOURCE -D_XOPEN_SOURCE=600' >pkgconfig/ncursesw.pc
# The toolchain's kernel headers lack the later records of perf.
ln -s /usr/include/{linux,asm-generic,x86_64-linux-gnu/asm} ../include/
touch "$1/toolchain.done"
