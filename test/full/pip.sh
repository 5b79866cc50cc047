#!/usr/bin/env bash
# Installs the last commit with pip from a git URL, in a fresh environment, and runs the sampler of docs/python.md.
set -euo pipefail
source=$PWD
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
unset PERFHIST_PREFIX PYTHONPATH LD_LIBRARY_PATH

python3 -m venv venv
venv/bin/pip install --no-index --no-cache-dir "git+file://$source"
awk '/^```/ && inside { exit } inside; /^```python/ { inside = 1 }' "$source/docs/python.md" >sampler.py
venv/bin/python sampler.py | tee table.txt
grep -q '% .* find_longest_match' table.txt
grep -q '<td>find_longest_match' profile.html

# A user's type checker sees the package's types.
echo 'import perfhist; perfhist.Evlist().add_evsel().add(["f"], period="1")' >wrong.py
mypy --strict --python-executable venv/bin/python wrong.py >types.txt || true
grep 'Argument "period"' types.txt
