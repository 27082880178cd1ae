"""Builds the wheel with maturin, after adding the programs: maturin packs a library or programs, but not both.

They are native programs and not Python entry points, because starting Python takes longer than most translations.
"""

import argparse
import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin

Settings = Mapping[str, Any] | None


def add_programs(settings: Settings) -> None:
    """Builds spivot with the profile that maturin was given, and puts it where maturin finds a wheel's scripts."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--profile", default="release")
    profile = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))[0].profile
    build = ["cargo", "build", "--locked", "--package=spivot", f"--profile={profile}"]
    messages = subprocess.check_output([*build, "--message-format=json-render-diagnostics"]).splitlines()
    (program,) = filter(None, (json.loads(message).get("executable") for message in messages))
    scripts = Path("data/scripts")
    scripts.mkdir(parents=True, exist_ok=True)
    # A wheel cannot hold a link, so the second name is a copy.
    for name in ["spivot", "llvm-spirv"]:
        shutil.copy(program, scripts / (name + Path(program).suffix))


def add_libclc() -> None:
    """Adds the math library of Vulkan modules with its licence, if this machine has it. Both go to share/spivot."""
    library = Path(os.environ.get("SPIVOT_LIBCLC", "/usr/lib/clc/nvptx64--.bc"))
    licence = Path(os.environ.get("SPIVOT_LIBCLC_LICENCE", "/usr/share/doc/libclc-22/copyright"))
    if library.is_file() and licence.is_file():
        folder = Path("data/data/share/spivot")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, folder / "nvptx64--.bc")
        shutil.copy(licence, folder / "libclc-licence")


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    add_programs(config_settings)
    add_libclc()
    return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    add_programs(config_settings)
    return maturin.build_editable(wheel_directory, config_settings, metadata_directory)
