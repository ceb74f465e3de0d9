"""What the studies return. Each prints as its command does, and has tables of plain rows."""

import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from os import PathLike
from typing import Any

from . import _native, rows
from .rows import Json, table


def _by_text(goals: Iterable[Json]) -> Iterator[Json]:
    for goal in goals:
        shares = goal.get("shares") or {None: {}}
        yield from ({**goal, **share, "text": text} for text, share in shares.items())


class Result:
    def __init__(self, report: _native.Report) -> None:
        self._report = report

    @cached_property
    def json(self) -> dict[str, Any]:
        """All of it, as `--format json` gives it."""
        return dict(json.loads(self._report.text("json")))

    def write(self, path: str | PathLike[str]) -> None:
        """Writes it in the form that the name ends in: .txt, .json, .csv, or .html where there is a page."""
        self._report.write(path)

    def __repr__(self) -> str:
        return self._report.text("txt")


class Answers(Result):
    @cached_property
    def goals(self) -> list[rows.Goal]:
        return table(rows.Goal, _by_text(self.json["goals"]))


class Checked(Result):
    @cached_property
    def diagnostics(self) -> list[rows.Diagnostic]:
        return table(rows.Diagnostic, self.json["diagnostics"])


class Chronicle(Result):
    @cached_property
    def firings(self) -> list[rows.Firing]:
        return table(rows.Firing, self.json["firings"])


class Odds(Answers):
    @cached_property
    def events(self) -> list[rows.Event]:
        return table(rows.Event, self.json["events"])

    @cached_property
    def options(self) -> list[rows.Option]:
        numbered = ((event, *option) for event in self.json["events"] for option in enumerate(event["options"], 1))
        return table(rows.Option, ({**it, "event": event["id"], "option": number} for event, number, it in numbered))

    @cached_property
    def nations(self) -> list[rows.NationEvent]:
        pairs = ((event, *nation) for event in self.json["events"] for nation in event["nations"].items())
        return table(rows.NationEvent, ({**it, "event": event["id"], "nation": nation} for event, nation, it in pairs))

    @cached_property
    def findings(self) -> list[rows.Finding]:
        return table(rows.Finding, self.json["findings"])

    @cached_property
    def series(self) -> list[rows.DatedGoal]:
        """Each answer as time goes by, if `every_months` was given."""
        points = ((goal, point) for goal in self.json["goals"] for point in goal.get("series", []))
        return table(rows.DatedGoal, _by_text({"name": g["name"], "measure": g["measure"], **p} for g, p in points))

    @cached_property
    def each(self) -> list[dict[str, bool | float | str | None]]:
        """Each campaign's answers, by the goals' names, if `each` was asked for."""
        return self._report.rows()


class Why(Result):
    @property
    def summary(self) -> str:
        return str(self.json["summary"])

    @cached_property
    def clauses(self) -> list[rows.Clause]:
        """The parts of its condition, each with the share of the time in which it held."""
        return table(rows.Clause, self.json["eligibility"]["clauses"])


class Drivers(Result):
    @cached_property
    def drivers(self) -> list[rows.Driver]:
        return table(rows.Driver, self.json["drivers"])


class Diff(Result):
    @cached_property
    def events(self) -> list[rows.EventShift]:
        """A row for each thing that was measured of each event."""
        return table(rows.EventShift, ({**event, **it} for event in self.json["events"] for it in event["measures"]))

    @cached_property
    def goals(self) -> list[rows.GoalShift]:
        return table(rows.GoalShift, self.json["goals"])


class Sweep(Result):
    def _at_each_point(self, field: str) -> Iterator[Json]:
        for point in self.json["points"]:
            yield from ({**it, **dict(zip("xy", point["values"].values(), strict=False))} for it in point[field])

    @cached_property
    def goals(self) -> list[rows.SweptGoal]:
        return table(rows.SweptGoal, _by_text(self._at_each_point("goals")))

    @cached_property
    def events(self) -> list[rows.SweptEvent]:
        return table(rows.SweptEvent, self._at_each_point("events"))


class Trial(Answers):
    @property
    def passed(self) -> bool:
        return bool(self.json["passed"])


class Tuning(Answers):
    @property
    def met(self) -> bool:
        return bool(self.json["met"])

    @cached_property
    def changes(self) -> list[rows.Change]:
        return table(rows.Change, ({**it, "before": it["from"], "after": it["to"]} for it in self.json["changes"]))

    def apply(self) -> None:
        """Puts the new numbers into the scripts, as `tune --write` does."""
        self._report.apply()
