#!/usr/bin/env bash
# Checks the format of, and lints, all C, C++, shell, Python, Rust, Go, JavaScript and CSS code.
# Every check runs, even after one fails. --full adds the slowest checks of clang-tidy.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

case $* in
  '') slow_checks= ;;
  --full) slow_checks=performance-unnecessary-value-param,misc-unused-using-decls
          slow_checks+=,bugprone-standalone-empty,bugprone-stringview-nullptr ;;
  *) echo 'usage: test/lint.sh [--full]' >&2; exit 2 ;;
esac

cmake/setup.sh build test lint
cmake --preset lint --log-level=WARNING >/dev/null

sources=() headers=() shell=() python=() typed=()
while IFS= read -r -d '' file; do
  first_line=
  [[ ! -x $file ]] || read -r first_line <"$file" || true
  case $file:$first_line in
    *.c:* | *.cpp:*) sources+=("$file") ;;
    *.h:* | *.[hi]pp:*) headers+=("$file") ;;
    *.sh:* | *:'#!'*sh) shell+=("$file") ;;
    test/*.py:*) python+=("$file") ;; # Tests need no types.
    *.py:* | *:'#!'*python3) python+=("$file") typed+=("$file") ;;
  esac
done < <(find . \( -path './build*' -o -name .git -o -name node_modules -o -name .mypy_cache \) -prune \
  -o -type f -printf '%P\0' | sort -z)

failed=()
check() { # COMMAND...
  echo "== $1 (at $SECONDS s)"
  "$@" || failed+=("$1")
}

page() (
  cd lib/write/page
  [[ node_modules -nt package-lock.json ]] || npm ci --silent --no-audit --no-fund
  npm run --silent lint
)

rust() (
  cd capi/rust
  # As for documentation, the library is then not built.
  cargo fmt --check && DOCS_RS=1 cargo clippy --quiet --offline --all-targets --target-dir ../../build-lint/rust -- -D warnings
)

golang() (
  cd examples/go
  # No library is linked, so the header is all that cgo needs.
  ! gofmt -d . | grep . && PKG_CONFIG=true CGO_CFLAGS="-I$PWD/../../include" go vet
)

check clang-format-19 --dry-run --Werror "${sources[@]}" "${headers[@]}"
check shellcheck "${shell[@]}"
check flake8 --max-line-length 120 "${python[@]}"
check mypy --strict --scripts-are-modules --cache-dir "${XDG_CACHE_HOME:-$HOME/.cache}/perfhist/mypy" "${typed[@]}"
check page
check rust
check golang
check test/tools/tidy.py --checks="$slow_checks" build-lint "${sources[@]}"

((${#failed[@]} == 0)) || { echo "== Failed: ${failed[*]}" >&2; exit 1; }
echo "== Lint is clean ($SECONDS s)"
