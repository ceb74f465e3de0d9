#!/usr/bin/env bash
# Plays the shards of a run with GNU parallel, and merges them.

play() {
  parallel --quote env SHARD={} bash -c "$command --threads 1" ::: "$@"
}

source "$(dirname "$0")/shards.sh"
