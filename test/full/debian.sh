#!/usr/bin/env bash
# The README's two commands, on a fresh clone in a minimal Debian root that is then thrown away.
set -euo pipefail
if ((EUID != 0)) || ! command -v debootstrap >/dev/null; then
  echo 'Skipped: it needs root and debootstrap'
  exit 0
fi
root=$(mktemp -d "$PWD/build-debian.XXXXXX")
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase bookworm "$root" >/dev/null
# With the same path and LANG, ccache may have the tests' builds. It still reads every header, so a missing one shows.
git clone -q . "$root$PWD"
cache=$(ccache --get-config cache_dir)
mkdir -p "$cache" "$root/root/.cache/ccache"
# shellcheck disable=SC2016 # The backticks are those of Markdown.
mapfile -t commands < <(sed -n '/^```sh/,/^```$/{/^```$/q;/^```/d;s/ *\[.*//;p}' README.md)
# The first must install nothing that only the tests need.
lean='if dpkg-query --show catch2 || dpkg-query --show chromium || dpkg-query --show golang-go; then exit 1; fi'
# The mounts are those of a namespace of its own, so they end with it.
# shellcheck disable=SC2016 # The inner shell expands these.
unshare --mount sh -ec 'for folder in proc sys dev; do mount --rbind "/$folder" "$1/$folder"; done
  mount --bind "$2" "$1/root/.cache/ccache"
  exec env -i PATH=/usr/sbin:/usr/bin HOME=/root ${LANG:+"LANG=$LANG"} chroot "$1" bash -exc "cd \"$PWD\"; $3"' sh "$root" "$cache" \
  "${commands[0]}; $lean; ${commands[1]}"
