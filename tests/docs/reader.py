"""Follows a page's examples as a reader would, in a folder of its own and against the test's server alone."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.docs.manual import commands
from tests.product import COMMAND, DEMO

HTTP, GRPC = "localhost:8470", "127.0.0.1:8471"
_PRELUDE = f'from crosslens.client import Client, new_item\nshop = Client("{GRPC}").collection("shop")\n'
_PROGRAMS = {"crosslens", "curl", "mv"}
_ELSEWHERE = {"serve", "service", "change-model", "--model", "--server", "--watch"}
_PARIS = '{"latitude": 48.86, "longitude": 2.35}'
_PRODUCTS = [
    ("Espresso cup", "coffee", "kitchen"),
    ("Tabby poster", "cat", "prints"),
    ("Leather dress", "horse", "clothes"),
    ("Summer shirt", "grass", "clothes"),
    ("Rocket poster", "rocket", "prints"),
    ("Stone mug", "bricks", "kitchen"),
]


def variables():
    """Ours, less any that would send a command to another server or store."""
    kept = ("CROSSLENS_CACHE", "CROSSLENS_PRECISION")
    return {name: value for name, value in os.environ.items() if name in kept or not name.startswith("CROSSLENS_")}


def furnish(folder):
    """Makes the files that the examples speak of. The folder is the reader's `~` too."""
    shutil.copytree(DEMO, folder / "demo/photos")
    shutil.copytree(DEMO, folder / "Pictures")
    shutil.copy(DEMO / "horse.jpg", folder / "dog.jpg")
    rows, queries, qrels = ["id,title,price,colour,size,brand,category,subcategory,in_stock,status,image"], [], []
    for n in range(24):
        (title, picture, category), colour, id = _PRODUCTS[n % 6], ["red", "black", "blue", "white"][n // 6], 40 + n
        fields = f"{5 + 3 * n},{colour},{'SML'[n % 3]},{['nike', 'acme'][n % 2]},{category},{picture * (n < 18)}"
        rows.append(f"{id},{colour} {title},{fields},yes,active,{folder}/demo/photos/{picture}.jpg")
        queries.append(json.dumps({"id": f"q{n}", "text": f"{colour} {title}"}))
        qrels.append(f"q{n} 0 {id} 1")
    (folder / "judged").mkdir()
    for name, lines in {
        "shop.csv": rows,
        "stock.csv": ["Ref,Name,Front,Back", "A1,Espresso cup,Pictures/coffee.jpg,Pictures/coins.jpg"],
        "judged/items.csv": rows,
        "judged/queries.jsonl": queries[:10],
        "judged/qrels.txt": qrels[:10],
        "vectors.jsonl": ['{"id": "44", "vector": [0.9, 0.1, 0.1]}'],
        "Pictures/coffee.jpg.json": ['{"photoTakenTime": {"timestamp": "1563100000"}, "geoData": ' + _PARIS + "}"],
        "query.json": ["[0.1, 0.6, 0.3]"],
    }.items():
        (folder / name).write_text("\n".join(lines) + "\n")


def strays(block):
    """What in a block could reach beyond the test's server, or never end."""
    text = re.sub(r"--origin \S+", "", block.text).replace(HTTP, "").replace(f'Client("{GRPC}")', "")
    found = re.findall(r"\w+://\S+|localhost\S*|\d+\.\d+\.\d+\.\d+|Client\(|CROSSLENS_\w+", text)
    for program, *words in commands(block.text) if block.language == "sh" else ():
        if program not in _PROGRAMS and not re.fullmatch(r"[A-Z]+=\$", program):
            found.append(program)
        found += [word for word in words if word.partition("=")[0] in _ELSEWHERE]
    return found


def edit(block, folder):
    """Saves a block that is a file, and applies one that is a diff."""
    if block.file:
        (folder / block.file).write_text(block.text, "utf-8")
    elif block.language == "diff":
        header, *lines = block.text.splitlines(keepends=True)
        file = folder / header.removeprefix("--- ").strip()
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        text = file.read_text("utf-8")
        assert text.count(old) == 1, f"{file.name} does not have these lines once:\n{old}"
        file.write_text(text.replace(old, new), "utf-8")


class Reader:
    def __init__(self, server, folder):
        self._server, self._folder = server, folder
        path = os.pathsep.join([str(Path(COMMAND).parent), os.environ["PATH"]])
        self._environment = server.home.environment | {"HOME": str(folder), "PATH": path}

    def follow(self, block):
        """Saves, applies or runs a block, and gives what it printed."""
        edit(block, self._folder)
        if block.runs:
            assert not strays(block), "mark this block as not run"
            return self._shell(block.text) if block.language == "sh" else self._python(block.text)
        return ""

    def _shell(self, script):
        address = self._server.url.removeprefix("http://")
        # Whatever host an example names, --connect-to sends it to our server.
        curl = f'curl() {{ command curl -q -sS --fail-with-body --noproxy "*" --connect-to ::{address} "$@"; }}\n'
        return self._run("bash", "-euo", "pipefail", "-c", curl + script.replace(HTTP, address))

    def _python(self, code):
        return self._run(sys.executable, "-c", (_PRELUDE + code).replace(GRPC, self._server.grpc))

    def _run(self, *command):
        done = subprocess.run(
            command, cwd=self._folder, env=self._environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"
        return done.stdout
