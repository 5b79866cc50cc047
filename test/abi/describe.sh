#!/usr/bin/env bash
# Prints the ABI of a library that was built with the tests, less what the C header does not show.
# To accept a member that was appended: test/abi/describe.sh build/lib/libperfhist.so >test/abi/libperfhist.abi
set -euo pipefail
# Headers are matched by their file names, and this folder has only that of the C header.
headers=$(dirname "$(realpath "$0")")/1.0/perfhist
exec abidw --exported-interfaces-only --headers-dir "$headers" --drop-private-types \
  --drop-undefined-syms --no-corpus-path --no-comp-dir-path --no-show-locs --short-locs --no-elf-needed \
  --no-architecture --no-parameter-names --type-id-style hash "${1:?usage: test/abi/describe.sh LIBRARY}"
