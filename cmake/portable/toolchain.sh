#!/usr/bin/env bash
# Fills a folder with a compiler for glibc 2.28, a Python, and all the libraries that the portable build links.
# usage: cmake/portable/toolchain.sh FOLDER
set -euo pipefail
tools=$1/tools libraries=$1/libraries python=$1/python
rm -rf "$tools" "$libraries" "$python"
create() { micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"; }
create "$tools" gxx_linux-64=13 sysroot_linux-64=2.28 patchelf auditwheel
# An extension for every Python from 3.9 is compiled with the headers of 3.9.
create "$python" python=3.9 pip
create "$libraries" --no-deps libabseil-static=20220623 pcre2 pcre2-static zlib zstd zstd-static liblzma-devel \
  liblzma-static elfutils
cc=$tools/bin/x86_64-conda-linux-gnu-cc
cd "$libraries/lib"

# A libdw crashes on another release's libelf, so ours has a name and a version node that nothing else asks for.
# We link a copy with no versions, so that any libelf can still take its place. zlib and zstd are inside.
mapfile -t elf < <(nm --dynamic --defined-only libelf.so.1 | awk '$2 == "T" { sub(/@.*/, ""); print $3 }')
rm -f -- *.so *.so.*
link_libelf() { # FILE NODE
  echo "$2 { global: ${elf[*]/%/;} local: *; };" >libelf.map
  "$cc" -shared -o "$1" -Wl,-soname,libperfhist_elf.so.1,--version-script=libelf.map,-Bsymbolic,-z,defs \
    "${elf[@]/#/-u}" libelf.a libz.a libzstd.a -pthread
}
link_libelf libelf.so ''
link_libelf libperfhist_elf.so.1 PERFHIST_ELF
ln -s libperfhist_elf.so.1 libperfhist_elf.so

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
