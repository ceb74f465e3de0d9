"""Times mods of your own: `check`, a further campaign on one thread, and the memory of one thread and of a second.

Prints one line of JSON for each mod.
"""

import json
from pathlib import Path

from timing import Run, argument_parser, positive, timed


def measure(portent: Path, mod: Path, campaigns: int, rounds: int) -> dict[str, object]:
    def odds(count: int, threads: int) -> Run:
        return timed(portent, "odds", mod, "--format", "csv", "-n", count, "--threads", threads)

    check = min(timed(portent, "check", mod, "--format", "json") for _ in range(rounds))
    runs = [(odds(1, 1), odds(1 + campaigns, 1)) for _ in range(rounds)]
    first, longer = min(run[0] for run in runs), min(run[1] for run in runs)
    return {
        "mod": str(mod),
        "ms_to_check": round(check.seconds * 1000),
        "ms_per_campaign": round((longer.seconds - first.seconds) / campaigns * 1000, 3),
        "peak_mib": round(longer.peak_mib),
        "mib_per_further_thread": round(odds(4, 2).peak_mib - longer.peak_mib),
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("mods", nargs="+", type=Path, help="a mod's folder, or a scenario")
    parser.add_argument("--campaigns", type=positive, default=10, help="how many to time after the first (default: 10)")
    args = parser.parse_args()
    for mod in args.mods:
        print(json.dumps(measure(args.portent, mod, args.campaigns, args.rounds)), flush=True)


if __name__ == "__main__":
    main()
