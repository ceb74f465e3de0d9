"""Times a whole process."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

TARGET = Path(__file__).resolve().parents[2] / "target"


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: str


def timed(*command: object) -> Run:
    """Exits with the command's messages if it fails."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        try:
            # Linux counts a parent's memory in its child's peak, so the parent has to be small.
            process = subprocess.run(
                ["time", "-f", "\n%M", *words], stdout=output, stderr=subprocess.PIPE, text=True, check=False
            )
        except OSError as error:
            sys.exit(f"cannot run GNU time: {error.strerror}")
        seconds = time.perf_counter() - began
        messages, _, peak_kib = process.stderr.rstrip().rpartition("\n")
        if process.returncode:
            sys.exit(f"{messages}failed: {' '.join(words)}")
        output.seek(0)
        return Run(seconds, int(peak_kib) / 1024, output.read())


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--portent", default=TARGET / "release" / "portent", help="default: the release build")
    parser.add_argument("--rounds", type=positive, default=3, help="the best of this many runs counts (default: 3)")
    return parser


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)
