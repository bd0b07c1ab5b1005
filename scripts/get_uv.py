"""Installs uv into a folder, with nothing but the standard library. Some systems' Python has no pip."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen, urlretrieve


def pip_command(folder: Path) -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    with urlopen("https://pypi.org/pypi/pip/json") as answer:
        wheel = next(file for file in json.load(answer)["urls"] if file["filename"].endswith(".whl"))
    folder.parent.mkdir(parents=True, exist_ok=True)
    path, _ = urlretrieve(wheel["url"], folder.with_name(wheel["filename"]))
    return [sys.executable, f"{path}/pip"]


if __name__ == "__main__":
    target = Path(sys.argv[1])
    print(f"Installing uv into {target}")
    subprocess.run([*pip_command(target), "install", "--quiet", "--upgrade", "--target", str(target), "uv"], check=True)
