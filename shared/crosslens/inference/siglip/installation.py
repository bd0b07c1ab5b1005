"""Where the converted model lives, and how it gets there. Imports nothing heavy, because every start runs it."""

import hashlib
import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from crosslens.errors import FailedPreconditionError
from crosslens.inference.cache import build_once, cache_folder
from crosslens.inference.hub import download
from crosslens.inference.models import Model

PRECISIONS = ("int8+bf16", "int8", "int8-paired", "bf16", "f16", "f32")
RECIPE = ("graph.py", "quantisation.py", "conversion.py", "calibration.npz")
"""The files that decide what a conversion gives. A change to any of them leads to a new one."""


@dataclass(frozen=True)
class Installation:
    weights: Path
    """What every machine shares: the weights in half precision, and the tokenizer."""
    compiled: Path
    """The towers, compiled by this version of OpenVINO for this kind of CPU."""


def install(model: Model) -> Installation:
    """Download and convert the model, unless that has been done."""
    installation = locate(model)
    build_once(installation.weights, partial(_unpack, model))
    build_once(installation.compiled, partial(_run_step, "compile", installation.weights, _precision()))
    return installation


def locate(model: Model) -> Installation:
    root = cache_folder() / model.fingerprint
    return Installation(root / "weights", root / f"{_precision()}-{_toolchain_key()}")


def _precision() -> str:
    precision = os.environ.get("CROSSLENS_PRECISION") or "auto"
    if precision not in ("auto", *PRECISIONS):
        raise FailedPreconditionError(
            f'CROSSLENS_PRECISION is "{precision}": choose from auto, {", ".join(PRECISIONS)}'
        )
    return precision


def _unpack(model: Model, folder: Path) -> None:
    print(f"Fetching the model {model.name} (1.5 GB). This happens once.", file=sys.stderr)
    files = [download(model.source, name, model.revision) for name in ("model.safetensors", "tokenizer.model")]
    _run_step("unpack", *files, folder)


def _run_step(*arguments: str | Path) -> None:
    """Run a step of the conversion in a child, which takes its gigabyte of working memory with it when it ends."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    command = [sys.executable, "-P", "-m", "crosslens.inference.siglip.conversion", *arguments]
    label = {"unpack": "Unpacking the model", "compile": "Tuning the model for this CPU"}[str(arguments[0])]
    with Progress(TextColumn(f"{label} (once)"), BarColumn(), TimeElapsedColumn(), console=Console(stderr=True)) as bar:
        task = bar.add_task(label, total=None)
        child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if child.returncode:
            cause = child.stderr.strip().rpartition("\n")[2] or f"its process ended with status {child.returncode}"
            raise FailedPreconditionError(
                f"cannot convert the model: {cause}. It needs 2 GB of free memory and 1.5 GB in {cache_folder()}"
            )
        bar.update(task, total=1, completed=1)


@cache
def _toolchain_key() -> str:
    recipe = b"".join(Path(__file__).with_name(name).read_bytes() for name in RECIPE)
    machine = f"{version('openvino')} {sys.platform} {platform.machine()} {_cpu_features()}"
    return hashlib.sha256(recipe + machine.encode()).hexdigest()[:12]


def _cpu_features() -> str:
    """Linux lists the instruction sets. Other systems name the CPU's family, which implies them."""
    if sys.platform != "linux":
        return platform.processor()
    with Path("/proc/cpuinfo").open() as lines:
        return next((line for line in lines if line.startswith(("flags", "Features"))), "")
