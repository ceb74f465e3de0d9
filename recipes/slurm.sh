#!/usr/bin/env bash
# Plays the shards of a run as a Slurm job array, and merges them. SBATCH_* variables set the partition, time and so on.

play() {
  local IFS=,
  printf '#!/usr/bin/env bash\nSHARD=$SLURM_ARRAY_TASK_ID\nexec %s\n' "$command" |
    sbatch --wait --quiet --job-name=portent --array="$*" --output="$folder/%a.log" >&2
}

source "$(dirname "$0")/shards.sh"
