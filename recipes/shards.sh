# What the recipes share. Each defines `play`, which takes shard numbers, and then sources this file.
set -euo pipefail

if [ $# -lt 3 ]; then
  echo "usage: $0 FOLDER SHARDS SCENARIO [flags of portent odds]" >&2
  exit 2
fi
folder=$1
count=$2
shift 2
mkdir -p "$folder"

# The command for one shard, which takes its number from $SHARD.
printf -v command '%q ' "${PORTENT:-portent}" odds "$@"
printf -v command '%s --shard "$SHARD/%d" --out %q"/$SHARD.json"' "$command" "$count" "$folder"

for attempt in 1 2 3; do
  missing=()
  for shard in $(seq "$count"); do
    [ -e "$folder/$shard.json" ] || missing+=("$shard")
  done
  [ ${#missing[@]} -gt 0 ] || break
  play "${missing[@]}" || echo "a shard failed in attempt $attempt" >&2
done
"${PORTENT:-portent}" merge "$folder"/*.json
