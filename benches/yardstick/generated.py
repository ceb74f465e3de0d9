"""Times portent beside a C and a Lua baseline on generated mods, and checks that their results agree.

Prints one line of JSON for each mod. Exits with 1 if an event's mean number of firings differs from the C baseline's,
or if portent's output depends on the number of threads.
"""

import hashlib
import json
import math
import os
import sys
from pathlib import Path

import emit
import workloads
from timing import TARGET, argument_parser, positive, timed

CAMPAIGNS = {"small": 20000, "recurring": 100, "overhaul": 100, "overhaul-events-x10": 10, "overhaul-nations-x10": 10}
# Only these shapes have baselines.
LUA_CAMPAIGNS = {"small": 500, "recurring": 1, "overhaul": 1}
GCC = ["gcc", "-O3", "-march=native", "-mprefer-vector-width=512", "-ffast-math", "-fsingle-precision-constant"]
# Among thousands of events, chance alone seldom puts one this many standard errors out.
WORST_Z = 5.5

# By event: its mean firings in a campaign, and the standard error of that.
Firings = dict[str, tuple[float, float]]


def prepare(shape: str, seed: int) -> Path:
    """Writes a mod and builds its C baseline, unless that has been done with these same sources."""
    sources = b"".join((emit.HERE / name).read_bytes() for name in ["workloads.py", "emit.py", "poll.h", "poll.c"])
    digest = hashlib.sha256(sources + bytes(emit.HERE) + " ".join(GCC).encode()).hexdigest()[:8]
    folder = TARGET / "yardstick" / digest / f"{shape}-{seed}"
    if not (folder / "ready").exists():
        folder.mkdir(parents=True, exist_ok=True)
        workload = workloads.build(shape, seed)
        emit.write_portent(workload, folder)
        if shape in LUA_CAMPAIGNS:
            emit.write_c(workload, folder)
            emit.write_lua(workload, folder)
            timed(*GCC, f"-I{emit.HERE}", folder / "workload.c", "-o", folder / "workload", "-lm")
        (folder / "ready").touch()
    return folder


def from_baseline(output: str, n: int) -> Firings:
    rows = (line.split() for line in output.splitlines())
    means = ((name, float(total) / n, float(squares) / n) for name, total, squares in rows)
    return {name: (mean, math.sqrt(max(0, square - mean**2) / n)) for name, mean, square in means}


def from_portent(output: str) -> Firings:
    rows = ((event["id"], event["firings"]) for event in json.loads(output)["events"])
    return {name: (it["value"], (it["high"] - it["low"]) / (2 * 1.96)) for name, it in rows}


def worst_gap(ours: Firings, theirs: Firings, n: int) -> tuple[float, str]:
    """The event that differs most, in standard errors. One firing in all `n` campaigns is the least error."""
    return max(
        (abs(ours[event][0] - mean) / math.hypot(ours[event][1], error, 1 / n), event)
        for event, (mean, error) in theirs.items()
    )


def measure(portent: Path, shape: str, seed: int, rounds: int, lua: bool) -> dict[str, object]:
    folder, n = prepare(shape, seed), CAMPAIGNS[shape]
    odds: list[object] = [portent, "odds", folder / "scenario.toml", "-n", n, "--format", "json", "--threads"]
    contenders = {"portent": [*odds, 1], "threads": [*odds, os.cpu_count()]}
    if shape in LUA_CAMPAIGNS:
        contenders["c"] = [folder / "workload", n]
    runs = [{name: timed(*command) for name, command in contenders.items()} for _ in range(rounds)]
    best = {name: min(run[name] for run in runs) for name in contenders}
    seconds, peak_mib, output = best["portent"]
    ours, agrees = from_portent(output), output == best["threads"].output
    row: dict[str, object] = {
        "shape": shape,
        "seed": seed,
        "ms_per_campaign": round(seconds / n * 1000, 3),
        "firings": round(sum(mean for mean, _ in ours.values())),
        "peak_mib": round(peak_mib),
        "thread_gain": round(seconds / best["threads"].seconds, 2),
    }
    if "c" in best:
        z, event = worst_gap(ours, from_baseline(best["c"].output, n), n)
        row |= {"times_c": round(best["c"].seconds / seconds, 2), "worst_z": round(z, 1), "worst_event": event}
        agrees &= z < WORST_Z
        if lua:
            lua_seconds = timed("luajit", folder / "workload.lua", LUA_CAMPAIGNS[shape]).seconds
            row["times_lua"] = round(lua_seconds / LUA_CAMPAIGNS[shape] / (seconds / n))
    return row | {"agrees": agrees, "folder": str(folder)}


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--shapes", nargs="+", choices=CAMPAIGNS, default=list(CAMPAIGNS), help="default: all")
    parser.add_argument("--seeds", nargs="+", type=positive, default=[1], help="each is another mod of every shape")
    parser.add_argument("--lua", action="store_true", help="also time the Lua baseline, which needs luajit")
    args = parser.parse_args()
    agreed = True
    for shape in args.shapes:
        for seed in args.seeds:
            row = measure(args.portent, shape, seed, args.rounds, args.lua)
            agreed &= bool(row["agrees"])
            print(json.dumps(row), flush=True)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
