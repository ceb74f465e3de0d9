"""Times a whole process."""

import argparse
import os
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
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        began = time.perf_counter()
        try:
            process = subprocess.Popen(words, stdout=output, stderr=messages)
        except OSError as error:
            sys.exit(f"cannot run {words[0]}: {error.strerror}")
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            messages.seek(0)
            sys.exit(f"{messages.read()}failed: {' '.join(words)}")
        output.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, output.read())


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--portent", default=TARGET / "release" / "portent", help="default: the release build")
    parser.add_argument("--rounds", type=positive, default=3, help="the best of this many runs counts (default: 3)")
    return parser


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)
