#!/usr/bin/env bash
# OpenTelemetry's own classes must decode what we export, know all its fields, and find our totals.
set -euo pipefail
command -v micromamba >/dev/null || { echo 'Skipped: micromamba is not installed'; exit 0; }
prefix=$PWD/build-conda/otlp
[[ -d $prefix ]] || micromamba create -y -q -p "$prefix" -c conda-forge 'opentelemetry-proto>=1.45'
test/tools/build plain perfhist_cli
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
if (($# == 0)); then
  python3 -B test/support/samples.py "$folder"
  set -- "$folder"/{folded,pprof,perf_file,otlp,cpuprofile}/seed0
fi
for profile; do
  build/bin/perfhist export -q -i "$profile" --to otlp -o "$folder/stored"
  build/bin/perfhist report -q -i "$profile" --no-branch-stack -g none -s comm --json | "$prefix/bin/python" -c '
import json, sys
from opentelemetry.proto.profiles.v1development.profiles_pb2 import ProfilesData
data = ProfilesData.FromString(open(sys.argv[1], "rb").read())
size = data.ByteSize()
data.DiscardUnknownFields()
assert data.ByteSize() == size, "it has unknown fields"
def key(index):
    return data.dictionary.string_table[data.dictionary.attribute_table[index].key_strindex]
totals = [sum(sum(sample.values) for sample in profile.samples)
          for resource in data.resource_profiles for scope in resource.scope_profiles for profile in scope.profiles
          if "perfhist.counts" not in map(key, profile.attribute_indices)]
assert sorted(totals) == sorted(event["period"] for event in json.load(sys.stdin)["events"]), totals' "$folder/stored"
  echo "$profile: the totals agree"
done
