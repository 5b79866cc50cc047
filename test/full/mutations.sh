#!/usr/bin/env bash
# Breaks each invariant in a copy of the sources. A test must then fail.
# usage: test/full/mutations.sh [WORD]    Only the invariants with that word.
set -euo pipefail
copy=$PWD/build-mutations
mkdir -p "$copy"
git ls-files -z | xargs -0 cp --parents -t "$copy"
cd "$copy"
cmake -S . -B build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE=-O0 \
  -DPERFHIST_WERROR=OFF -DPERFHIST_CCACHE=ON
survivors=0 only=${1-}
build() { cmake --build build --target model_test c_diff_test c_live_test >/dev/null; }
passes() { ctest --test-dir build --stop-on-failure -R '^(model|c_diff|c_live)_test$' >/dev/null 2>&1; }

mutate() { # INVARIANT FILE OLD NEW
  [[ $1 == *"$only"* ]] || return 0
  local file=include/perfhist/$2 original
  original=$(<"$file")
  [[ $original == *"$3"* ]] || { echo "$file no longer has: $3"; exit 1; }
  echo "${original/"$3"/"$4"}" >"$file"
  build
  if passes; then echo "Not caught: $1" && survivors=$((survivors + 1)); else echo "Caught: $1"; fi
  echo "$original" >"$file"
}

build && passes
mutate 'a node is the sum of what lies below it' detail/snapshot/tree_builder.hpp 'branch.total - branching_.ended()' 'branch.total'
mutate 'a parent is the sum of its children' detail/snapshot/self_sums.hpp 'has_levels ? data_.entries[id].parent : kNone' 'kNone'
mutate 'decay does not punish spread' detail/evlist/table_decay.hpp 'kDecayScale / 16' 'kDecayScale'
mutate 'hidden samples stay in the total' detail/view/selection.hpp 'verdict == Filters::Verdict::uncounted' 'verdict != Filters::Verdict::shown'
mutate 'a merge equals adding' detail/ingest/row_writer.hpp 'rows[row].weight + Weight{' 'Weight{'
mutate 'order goes by magnitude' detail/snapshot/entry_order.hpp 'return magnitude(data_.figure' 'return (data_.figure'
mutate 'order goes by content' detail/view/keys/key_value.hpp 'tables.strings[x] <=> tables.strings[y]' 'x <=> y'
mutate 'a diff goes by name' detail/view/keys/symbol.hpp '!places.naming.by_name && !symbol.inlined' '!symbol.inlined'
((survivors == 0))
