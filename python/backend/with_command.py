"""The build backend: maturin's, with the `lanewright` command among the wheel's scripts.

Maturin packs either a program or an extension module. An entry point in Python would add the interpreter's start-up to
every compile, so the program is built here first, with the same profile and target.
"""

import argparse
import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

SCRIPTS = Path("target/wheel-data/scripts")
Settings = Mapping[str, Any] | None

# Maturin wants the folder to exist, whatever it is asked for.
SCRIPTS.mkdir(parents=True, exist_ok=True)


def add_command(settings: Settings) -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target")
    flags, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))
    # With both packages named, the crates that they share get the features that maturin will ask for.
    command = ["cargo", "build", "-p=lanewright", "-p=lanewright-python", "--bin=lanewright"]
    command += ["--message-format=json-render-diagnostics"]
    command += [f"--{name}={value}" for name, value in vars(flags).items() if value]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    [program] = filter(None, (json.loads(line).get("executable") for line in lines))
    shutil.rmtree(SCRIPTS)
    SCRIPTS.mkdir()
    shutil.copy(program, SCRIPTS)


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    add_command(config_settings)
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    add_command(config_settings)
    return str(maturin.build_editable(wheel_directory, config_settings, metadata_directory))
