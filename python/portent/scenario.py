"""A mod, and the questions that can be put to it."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from os import PathLike

from . import _native, results

Path = str | PathLike[str]
Value = bool | float | str
Names = str | Iterable[str]


def _spelt(value: object) -> str:
    return str(value).lower() if str(value) in ("True", "False") else str(value)


def _settings(what_if: Mapping[str, Value] | None) -> list[str]:
    return [f"{name}={_spelt(value)}" for name, value in (what_if or {}).items()]


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _loading(path: Path, what_if: Mapping[str, Value] | None, **given: object) -> dict[str, object]:
    unset = dict.fromkeys(["seed", "nation", "language", "suppose_from", "resume"])
    return {**unset, "path": path, "settings": _settings(what_if), "questions": [], "suppose": [], **given}


def check(path: Path, what_if: Mapping[str, Value] | None = None) -> results.Checked:
    """Finds the mistakes in a mod. Errors are among the result's diagnostics, and are not raised."""
    return results.Checked(_native.check(_loading(path, what_if)))


class Scenario:
    """A scenario's file, a mod's folder or a single script, read and compiled.

    `what_if` takes the names that `--set` does, such as `{"riot.months": 24, "end": 1900}`. `ask` adds questions to its
    goals. With a `nation`, they are put to that one, and only its events are counted.
    """

    def __init__(
        self,
        path: Path,
        what_if: Mapping[str, Value] | None = None,
        *,
        ask: Names = (),
        nation: str | None = None,
        seed: int | None = None,
        language: str | None = None,
        suppose: Names = (),
        suppose_from: int | str | None = None,
        resume: Path | None = None,
    ) -> None:
        given = {"seed": seed, "nation": nation, "language": language, "resume": resume}
        lists = {"questions": _listed(ask), "suppose": _listed(suppose)}
        self._loaded = _native.Scenario(_loading(path, what_if, suppose_from=_text(suppose_from), **given, **lists))

    def what_if(self, changes: Mapping[str, Value]) -> Scenario:
        """The same scenario, with further what-ifs."""
        changed = copy.copy(self)
        changed._loaded = self._loaded.with_settings(_settings(changes))
        return changed

    def run(self, campaign: int = 0, *, secrets: bool = False) -> results.Chronicle:
        """Plays one campaign, and records all of it."""
        return results.Chronicle(self._loaded.run(campaign, secrets))

    def odds(self, campaigns: int = 1000, *, every_months: int = 0, each: bool = False) -> results.Odds:
        """How often and when does each event come? Also gives the answers over time, or for each campaign."""
        return results.Odds(self._loaded.odds(campaigns, every_months, each))

    def why(self, event: str, campaigns: int = 1000) -> results.Why:
        """What blocks an event, or how does it come about?"""
        return results.Why(self._loaded.why(event, campaigns))

    def drivers(self, goal: str | None = None, campaigns: int = 1000) -> results.Drivers:
        """What decides the goal of this name, or else the last question?"""
        return results.Drivers(self._loaded.drivers(goal, campaigns))

    def diff(self, after: Scenario | Mapping[str, Value], campaigns: int = 1000) -> results.Diff:
        """What does another version change, or some what-ifs?"""
        other = after if isinstance(after, Scenario) else self.what_if(after)
        return results.Diff(self._loaded.diff(other._loaded, campaigns))

    def sweep(self, vary: Mapping[str, str | Iterable[Value]], campaigns: int = 1000) -> results.Sweep:
        """Plays the same campaigns at each value of one or two things. A range is written `"12..60"`."""
        axes = {name: it if isinstance(it, str) else ",".join(map(_spelt, it)) for name, it in vary.items()}
        return results.Sweep(self._loaded.sweep(_settings(axes), campaigns))

    def test(self, *, strict: bool = False, budget: int | str | None = None) -> results.Trial:
        """Plays until each goal is met or missed. A budget is a number of campaigns, or a time such as `"90s"`."""
        return results.Trial(self._loaded.test(strict, _text(budget)))

    def tune(
        self,
        event: Names = (),
        *,
        chance: float | None = None,
        by: int | str | None = None,
        option: int | str | None = None,
        vary: Names = (),
        budget: int | str | None = None,
    ) -> results.Tuning:
        """Finds the numbers that meet the goals; or that give an event, an option or the last question a `chance`."""
        names = {"events": _listed(event), "vary": _listed(vary)}
        wanted = {**names, "chance": chance, "by": _text(by), "option": _text(option)}
        return results.Tuning(self._loaded.tune(wanted, _text(budget)))

    def session(self, campaign: int = 0) -> _native.Session:
        """Starts a campaign that is played step by step."""
        return self._loaded.session(campaign)

    def restore(self, save: bytes) -> _native.Session:
        """Goes on from what `Session.save` returned."""
        return self._loaded.restore(save)
