"""Runs the product as a user does: real processes on a home of their own."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from fsspec import url_to_fs

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "demo/photos"
DATA = Path(os.environ.get("CROSSLENS_TEST_DATA", ROOT.parent / "shared/data"))
COMMAND = str(Path(sys.executable).with_name("crosslens"))
NOTHING = {"added": 0, "updated": 0, "unchanged": 0, "removed": 0, "skipped": 0, "failed": 0, "failures": []}

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are absent: set CROSSLENS_TEST_DATA")


def photo(name):
    return (DEMO / f"{name}.jpg").read_bytes()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


class Home:
    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.environment = os.environ | {"CROSSLENS_HOME": str(folder)} | environment

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        return subprocess.Popen([COMMAND, *map(str, arguments)], env=self.environment, text=True, **pipes)

    def run(self, *arguments, exits=0):
        process = self.start(*arguments)
        stdout, stderr = process.communicate()
        assert process.returncode == exits, stderr
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(arguments, exits, stdout, stderr)

    def json(self, *arguments, exits=0):
        return json.loads(self.run(*arguments, "--json", exits=exits).stdout)

    @property
    def blobs(self):
        """The file system that holds the blobs, and their folder in it."""
        if url := self.environment.get("CROSSLENS_BLOBS_URL"):
            names = {"endpoint_url": "ENDPOINT_URL", "key": "ACCESS_KEY_ID", "secret": "SECRET_ACCESS_KEY"}
            options = {option: self.environment[f"AWS_{name}"] for option, name in names.items()}
            return url_to_fs(url, use_listings_cache=False, **options)
        return url_to_fs(str(self.folder / "blobs"))

    def find_blobs(self, pattern):
        files, root = self.blobs
        return files.glob(f"{root}/{pattern}", detail=True)

    def inferences(self):
        """Differs after any run of the model on an item, since each run writes its result to the cache."""
        found = self.find_blobs("features/*/*/*/[!.]*")
        return {path: facts.get("mtime") or facts["LastModified"] for path, facts in found.items()}


class Server:
    def __init__(self, home, *arguments):
        self.home, self._log = home, home.folder.with_suffix(".log")
        command = [COMMAND, "serve", "--port", "0", "--grpc-port", "0", *arguments]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, env=home.environment, stderr=log)
        eventually(lambda: "Ready" in self.log or self.process.poll() is not None, seconds=280)
        assert self.process.poll() is None, self.log
        self.url, self.grpc = re.search(r"HTTP +(\S+)", self.log)[1], re.search(r"gRPC +(\S+)", self.log)[1]

    @property
    def log(self):
        return self._log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self.process.terminate()
        self.process.wait()
        assert "Traceback" not in self.log, self.log
