#!/usr/bin/env bash
# Rust hosts outside the checkout. One takes the crate from the last commit by git, and builds the library from source.
# The other links an installation that has been moved.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PERFHIST_PREFIX LD_LIBRARY_PATH

# Cargo keeps its clones in its home. rustup has another, so the toolchain is still found.
CARGO_HOME=$work/cargo python3 -B test/rust/doc_host.py "$work/from-git" \
  "git = \"file://$PWD\", rev = \"$(git rev-parse HEAD)\""

built=("$work"/from-git/target/debug/build/perfhist-*/out/build)
cmake --build "${built[0]}" --parallel "$(nproc)"
cmake --install "${built[0]}" --prefix "$work/installed" >/dev/null
mv "$work/installed" "$work/moved prefix"
PERFHIST_PREFIX="$work/moved prefix" python3 -B test/rust/doc_host.py "$work/by-path" "path = \"$PWD/capi/rust\""
