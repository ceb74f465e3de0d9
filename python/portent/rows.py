"""The rows of the results' tables. A list of any of them goes straight into `pandas.DataFrame` or `polars.DataFrame`.

A column is named after a field of the result's JSON. `chance` and `chance_low` are the `value` and the `low` of the
estimate `chance`. A number that is unknown or infinite is None.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Row:
    pass


R = TypeVar("R", bound=Row)


def _cell(record: Json, column: str) -> Any:
    if column in record:
        cell = record[column]
        return cell.get("value") if isinstance(cell, dict) else cell
    group, _, field = column.partition("_")
    return (record.get(group) or {}).get(field)


def table(row: type[R], records: Iterable[Json]) -> list[R]:
    columns = [field.name for field in fields(row)]
    return [row(*(_cell(record, column) for column in columns)) for record in records]


@dataclass(frozen=True)
class Timing(Row):
    """How often an event comes, and in which year it first does."""

    id: str
    title: str | None
    chance: float | None
    chance_low: float | None
    chance_high: float | None
    firings: float | None
    first_p10: float | None
    first_median: float | None
    first_p90: float | None


@dataclass(frozen=True)
class Event(Timing):
    decision: bool
    kind: str | None
    reach: str | None
    grade: str | None


@dataclass(frozen=True)
class Option(Row):
    event: str
    option: int
    text: str
    share: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class NationEvent(Row):
    event: str
    nation: str
    chance: float
    low: float
    high: float
    firings: float


@dataclass(frozen=True)
class Goal(Row):
    """The answer to a goal or a question. One about a text has a row for each `text`, with its share."""

    name: str
    measure: str
    text: str | None
    value: float | None
    low: float | None
    high: float | None
    verdict: str | None


@dataclass(frozen=True)
class DatedGoal(Goal):
    date: str


@dataclass(frozen=True)
class Finding(Row):
    code: str
    cause: str | None
    urgency: str | None
    message: str
    help: str | None
    file: str | None
    line: int | None
    events: list[str] | None


@dataclass(frozen=True)
class Diagnostic(Finding):
    severity: str


@dataclass(frozen=True)
class Firing(Row):
    date: str
    nation: str
    event: str
    title: str | None
    option: int | None
    text: str | None
    cause: str
    parent: int | None


@dataclass(frozen=True)
class Clause(Row):
    text: str
    share: float | None
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Driver(Row):
    """Something that decides an outcome, and the answer with it turned `low` and `high`."""

    kind: str
    name: str
    event: str | None
    option: int | None
    low: float | None
    low_setting: str
    high: float | None
    high_setting: str
    change: float | None


@dataclass(frozen=True)
class Shift(Row):
    before: float | None
    after: float | None
    change: float | None
    change_low: float | None
    change_high: float | None
    measure: str
    verdict: str


@dataclass(frozen=True)
class EventShift(Shift):
    id: str
    option: int | None
    significant: bool


@dataclass(frozen=True)
class GoalShift(Shift):
    name: str


@dataclass(frozen=True)
class SweptGoal(Goal):
    """`x` is the value of the first thing that was varied, and `y` that of the second."""

    x: bool | float | str
    y: bool | float | str | None


@dataclass(frozen=True)
class SweptEvent(Timing):
    x: bool | float | str
    y: bool | float | str | None


@dataclass(frozen=True)
class Change(Row):
    """A number to change. `name` is what a what-if calls it."""

    name: str
    before: float
    after: float
    file: str
    line: int
