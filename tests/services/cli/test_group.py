import subprocess
import sys

import click
from click.testing import CliRunner

from crosslens_cli.commands.group import crosslens


def run(*arguments):
    """What a new process says, and the modules that it has loaded."""
    program = "import sys; from crosslens_cli.main import main\ntry: main()\nfinally: print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    return ran.stderr, set(ran.stdout.splitlines()[-1].split())


def test_every_command_is_listed_under_its_own_name():
    listed, context = CliRunner().invoke(crosslens, ["--help"]).output, click.Context(crosslens)
    for name in crosslens.list_commands(context):
        assert crosslens.get_command(context, name).name == name and f"\n  {name} " in listed


def test_search_loads_no_other_command_and_nothing_heavy():
    _, modules = run("search", "--help")
    assert "crosslens_cli.commands.searching.search" in modules
    assert not modules & {"crosslens_cli.commands.contents", "crosslens.methods.table", "numpy", "urllib.request"}


def test_misspelt_command_gets_a_suggestion():
    assert "Did you mean 'ingest'" in run("injest")[0]
