#!/bin/sh
# Runs a command in a mount namespace where it may write /proc/modules, /proc/kallsyms and /sys/module. The rest of
# /proc is the real one's, as far as the command and its first process need it.
set -eu
mkdir -p real_proc
mount --rbind /proc real_proc
mount -t tmpfs none /sys/module
mount -t tmpfs none /proc
for name in self thread-self sys stat uptime "$$"; do ln -s "$PWD/real_proc/$name" "/proc/$name"; done
: >/proc/modules
exec "$@"
