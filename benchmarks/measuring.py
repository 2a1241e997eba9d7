"""Runs a `tom-cmv` command in a process of its own, and measures it."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import click


class Measured(NamedTuple):
    seconds: float
    gigabytes: float  # This is the peak of the largest process.


def measured(home: Path, *arguments: object) -> Measured:
    started = time.monotonic()
    process = subprocess.Popen(
        [str(Path(sys.executable).with_name("tom-cmv")), *map(str, arguments)],
        env=os.environ | {"TOM_CMV_HOME": str(home.absolute())},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException("The command failed, for the reason above.")
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return Measured(time.monotonic() - started, gigabytes)
