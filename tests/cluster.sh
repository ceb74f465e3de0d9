#!/usr/bin/env bash
# Runs a recipe with one task killed part-way, and compares the merged odds with an unsharded run.
# Usage: tests/cluster.sh PORTENT RECIPE. The Slurm recipe needs a cluster to be up.
set -euo pipefail
real=$(realpath "$1")
recipe=$(realpath "$2")
run=("$(realpath "$(dirname "$0")/../scenarios/1848.toml")" -n 2000 --ask 'count(hasFired("barricades")) > 9')
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat > flaky <<SCRIPT
#!/usr/bin/env bash
if [[ " \$* " == *" 3/4 "* ]] && mkdir "$scratch/killed" 2>/dev/null; then
  exec timeout --signal=KILL 0.02 "$real" "\$@"
fi
exec "$real" "\$@"
SCRIPT
chmod +x flaky

PORTENT=$scratch/flaky "$recipe" "my parts" 4 "${run[@]}" > merged.txt 2> messages.txt || { cat messages.txt; exit 1; }
grep -q "a shard failed in attempt 1" messages.txt
"$real" odds "${run[@]}" | cmp - merged.txt
echo "$(basename "$recipe"): the same bytes, with one task killed and run again"
