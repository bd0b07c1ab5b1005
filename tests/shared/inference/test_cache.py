import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from crosslens.errors import FailedPreconditionError
from crosslens.inference.cache import build_once

STALLED_BUILDER = """
import pathlib, sys, time
from crosslens.inference.cache import build_once
build_once(pathlib.Path(sys.argv[1]), lambda folder: ((folder / "half").touch(), print(flush=True), time.sleep(60)))
"""


def test_rival_builders_build_once(tmp_path):
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(build_once, [tmp_path / "model"] * 4, [build] * 4))
    assert len(builds) == 1


def test_killed_builder_leaves_nothing_behind(tmp_path):
    target = tmp_path / "model"
    with subprocess.Popen([sys.executable, "-c", STALLED_BUILDER, target], stdout=subprocess.PIPE) as builder:
        builder.stdout.readline()
        builder.kill()
    assert not target.exists()
    build_once(target, lambda folder: (folder / "whole").touch())
    assert [path.name for path in tmp_path.glob("**/*") if path.suffix != ".lock"] == ["model", "whole"]


def test_unwritable_cache_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FailedPreconditionError, match="CROSSLENS_CACHE"):
        build_once(tmp_path / "file" / "model", print)
