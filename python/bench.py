"""Times the package beside the program: `python bench.py PROGRAM SCENARIO CAMPAIGNS`."""

import subprocess
import sys
import timeit
from collections.abc import Callable

import portent

program, path, campaigns = sys.argv[1:]


def best(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=5))


def step(scenario: portent.Scenario, campaigns: range, months: list[str]) -> None:
    for session in map(scenario.session, campaigns):
        for month in months:
            session.advance(month)


command = [program, "odds", path, "-n", campaigns, "--format", "json"]
by_command = best(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True))
by_package = best(lambda: portent.Scenario(path).odds(int(campaigns)).events)
print(f"odds: {by_command:.3f} s by the command, {by_package:.3f} s in Python: {by_package / by_command:.2f} times")

loaded, numbers = portent.Scenario(path), range(max(1, int(campaigns) // 10))
first, last = (int(loaded.odds(1).json[field][:4]) for field in ("start", "end"))
every_month = [f"{year}-{month:02}" for year in range(first + 1, last + 1) for month in range(1, 13)]
played = best(lambda: [loaded.run(number) for number in numbers])
stepped = best(lambda: step(loaded, numbers, every_month))
print(f"one by one: {played:.3f} s played, {stepped:.3f} s stepped by the month: {stepped / played:.2f} times")
