"""The installed package, against closed forms and against its own command."""

import dataclasses
import json
import math
import os
import re
import runpy
import shutil
import signal
import subprocess
import sys
import threading
import types
import typing
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import portent

ROOT = Path(__file__).parents[2]
SPRING = ROOT / "scenarios/1848.toml"
COMMAND = Path(sys.executable).with_name("portent")
SCRIPT = """
{ id = "storm"  eventRepetitionLimit = 1  mtth = { years = 10 }
  options = [{ text = "Mend."  weight = 3  effect = { gold -= 2  mood = "glad" } }  { text = "Wait." }] }
"""
SETUP = """
mods = ["main.events"]
start = 1900
end = 1910
variables = { gold = 5, mood = "calm", rich = false }
nations = { Port = {} }
"""


@pytest.fixture
def wharf(tmp_path):
    (tmp_path / "main.events").write_text(SCRIPT)
    (tmp_path / "scenario.toml").write_text(SETUP)
    return tmp_path


def is_of_type(value, hint):
    if isinstance(hint, types.UnionType):
        return any(is_of_type(value, it) for it in typing.get_args(hint))
    return isinstance(value, (int, float) if hint is float else typing.get_origin(hint) or hint)


def test_odds_are_those_of_the_command():
    printed = subprocess.run(
        [COMMAND, "odds", SPRING, "-n", "200", "--format", "json"], capture_output=True, check=True
    )
    assert portent.Scenario(SPRING).odds(200).json == json.loads(printed.stdout)


def test_the_command_fails_as_the_program_does():
    ended = subprocess.run([COMMAND, "odds", "nowhere"], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert "nowhere" in ended.stderr


def test_what_ifs_are_a_dict(wharf):
    scenario = portent.Scenario(wharf, {"storm.years": 5, "rich": True}, ask=["rich", "mood"], nation="Port")
    odds = scenario.odds(20_000, each=True)
    assert odds.events[0].chance == pytest.approx(1 - math.exp(-2), abs=0.01)
    assert [option.share for option in odds.options] == pytest.approx([0.75, 0.25], abs=0.015)
    assert [goal.text for goal in odds.goals] == [None, "glad", "calm"]
    assert odds.goals[0].value == 1
    assert sum(row["mood"] == "glad" for row in odds.each) == round(odds.goals[1].value * 20_000)


def test_every_table_is_typed_and_goes_into_a_data_frame(wharf):
    (wharf / "main.events").write_text(
        SCRIPT + '{ id = "never"  eligibility = { hasModifier("x") }  mtth = { years = 1 } }'
    )
    scenario = portent.Scenario(SPRING)
    odds, diff = scenario.odds(100, every_months=12), scenario.diff({"hungaryBreaksAway.months": 90}, 100)
    sweep = scenario.sweep({"hungaryBreaksAway.months": [3, 30], "law": "mean,median"}, 50)
    asked = portent.Scenario(wharf, ask="gold < 5", nation="Port")
    tuning = asked.tune("storm", chance=0.5)
    tables = [odds.events, odds.options, odds.nations, odds.goals, odds.series, diff.events, diff.goals, sweep.goals]
    tables += [
        sweep.events,
        scenario.run().firings,
        scenario.why("barricades", 50).clauses,
        scenario.test(budget=50).goals,
    ]
    tables += [asked.odds(10).findings, asked.drivers().drivers, tuning.changes, portent.check(wharf).diagnostics]
    for table in tables:
        hints = typing.get_type_hints(type(table[0]))
        assert pd.DataFrame(table).shape == pl.DataFrame(table).shape == (len(table), len(hints))
        for row in table:
            assert all(is_of_type(value, hints[name]) for name, value in dataclasses.asdict(row).items()), row


def test_a_sweep_follows_the_closed_form(wharf):
    for point in portent.Scenario(wharf).sweep({"storm.years": [5, 20]}, 10_000).events:
        assert point.chance == pytest.approx(1 - math.exp(-10 / point.x), abs=0.02)


def test_tuning_is_written_only_when_asked(wharf):
    tuning = portent.Scenario(wharf).tune("storm", chance=0.5, by=1905)
    assert tuning.met
    assert tuning.changes[0].after == pytest.approx(5 / math.log(2), rel=0.06)
    assert (wharf / "main.events").read_text() == SCRIPT
    tuning.apply()
    assert f"years = {tuning.changes[0].after:g} " in (wharf / "main.events").read_text()


def test_a_result_is_written_in_the_form_that_its_name_says(wharf):
    odds = portent.Scenario(wharf).odds(10)
    for name, start in [("a.html", "<!doctype"), ("a.CSV", "row,id"), ("a.txt", "10 campaigns")]:
        odds.write(wharf / name)
        assert (wharf / name).read_text().lower().startswith(start)
    with pytest.raises(portent.Error, match="no form"):
        odds.write(wharf / "a.xls")
    assert not (wharf / "a.xls").exists()


def test_errors_have_the_usual_message(wharf):
    with pytest.raises(portent.Error, match="storm"):
        portent.Scenario(wharf).why("strom")
    (wharf / "main.events").write_text('{ id = "a"  mtth = { yeras = 1 } }')
    with pytest.raises(portent.Error, match=r"main\.events:1:"):
        portent.Scenario(wharf)
    assert portent.check(wharf).diagnostics[0].severity == "error"


def test_a_session_stops_at_a_choice_and_is_saved_there(wharf):
    scenario = portent.Scenario(wharf, {"storm.years": 0.5})
    session = scenario.session()
    session.control("Port")
    choice = session.advance()
    assert (choice.event, choice.options) == ("storm", {0: "Mend.", 1: "Wait."})
    again = scenario.restore(session.save())
    session.choose(0)
    again.set("Port", "gold", 50)
    again.choose(1)
    assert (session.advance("1905"), session.date, session.get("Port", "gold")) == (None, "1905-01-01", 3)
    assert (again.advance(), again.is_over, again.get("Port", "gold")) == (None, True, 50)


def test_ctrl_c_from_another_thread_stops_a_study():
    # The timer can run only if the study has let go of the GIL.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        portent.Scenario(SPRING).odds(10**12)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in ["mods", "scenarios"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    return tmp_path


def test_the_notebook_draws_its_plot(checkout):
    chances = runpy.run_path(ROOT / "python/examples/notebook.py")["curve"]["chance"].tolist()
    assert chances[0] > chances[-1] + 0.2
    assert (checkout / "1848.png").read_bytes().startswith(b"\x89PNG")


def test_the_manual_runs(checkout):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/libraries.md").read_text(), re.DOTALL)
    assert blocks
    (checkout / "manual.py").write_text("\n".join(blocks))
    runpy.run_path("manual.py")
    assert (checkout / "odds.html").exists()
