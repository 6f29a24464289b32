# shellcheck shell=bash
# What the set-up scripts share. Source it; don't run it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${BERGY_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/bergy-build}
export ROOT CACHE

say() {
    echo "$*" >&2
}

die() {
    say "error: $*"
    exit 1
}

check_sha256() {
    echo "$2  $1" | sha256sum --check --status || die "$(basename "$1") has the wrong checksum"
}

# Holds a lock until the script ends, so that two builds don't fill one cache entry at once.
lock_cache() {
    mkdir -p "$CACHE"
    exec 9>"$CACHE/$1.lock"
    flock 9
}
