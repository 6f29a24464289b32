# shellcheck shell=bash
# What the manual's shell examples run under. $PATH holds only the programs that reader.py lists.
set -euo pipefail

# A server runs until it listens, at a free loopback port, and must then stop cleanly.
serve() {
    local log line
    exec {log}< <(exec bergy "$@" --listen 127.0.0.1:0 2>&1)
    local server=$!
    while read -r -u "$log" line; do
        echo "$line" >&2
        if [[ $line == *"listening on"* ]]; then
            kill "$server"
            wait "$server"
            return
        fi
    done
    return 1
}

bergy() {
    if [[ " $* " == *" serve "* ]]; then
        serve "$@"
    else
        command bergy "$@"
    fi
}

curl() {
    command curl --disable --noproxy '*' --silent --show-error --fail-with-body "$@"
}

# CI runs the targets themselves, so here they only have to exist.
make() {
    local word
    for word; do
        if [[ $word != *=* && $(<"$MAKEFILE") != *$'\n'"$word":* ]]; then
            echo "the Makefile has no target $word" >&2
            return 1
        fi
    done
}

# usage: fails MESSAGE COMMAND...
fails() {
    local output
    if output=$("${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
        echo "it should have failed with '$1': $output" >&2
        return 1
    fi
}
