"""What the manual names exists, and it leaves out no page, command or stage."""

import ast
import os
import re
from functools import cache
from urllib.parse import unquote, urlsplit

import click
import pytest

from crosslens.methods.table import STAGES
from crosslens.signals.defaults import WHOLE_SIGNALS
from crosslens.signals.recipes import spell_out
from crosslens_cli.commands.group import crosslens
from tests.docs.manual import PAGES, anchors, blocks, commands, links, spans
from tests.product import ROOT

FOLDERS = ("benchmarks", "demo", "deploy", "docs", "protos", "scripts", "services", "shared", "tests")
ROOTED_PATH = rf"(?<![\w/.-])(?:{'|'.join(FOLDERS)})/[\w./-]*[\w/]"
each_page = pytest.mark.parametrize("page", PAGES)


@cache
def sources():
    return [path for name in FOLDERS for path in (ROOT / name).rglob("*") if "__pycache__" not in path.parts]


def target_of(page, link):
    return os.path.normpath(os.path.join(os.path.dirname(page), unquote(link.path))) if link.path else page


def shell_commands(page):
    scripts = [block.text for block in blocks(page) if block.language == "sh"]
    scripts += [span for span in spans(page) if re.match(r"(crosslens|make) [a-z]", span)]
    return [words for script in scripts for words in commands(script)]


def unknown_words(words):
    """The commands and options among a `crosslens` command's arguments that it does not have."""
    command, unknown = crosslens, []
    for word in words:
        if word.startswith("-"):
            options = [name for parameter in command.params for name in parameter.opts + parameter.secondary_opts]
            unknown += [word] * (word.partition("=")[0] not in [*options, "--help"])
        elif isinstance(command, click.Group) and (inner := command.get_command(click.Context(command), word)):
            command = inner
        elif isinstance(command, click.Group) and not command.invoke_without_command:
            unknown.append(word)
    return unknown


@each_page
def test_links_and_their_anchors_exist(page):
    broken = []
    for link in map(urlsplit, links(page)):
        target = target_of(page, link)
        if not link.scheme and not (
            (ROOT / target).exists() and (not link.fragment or link.fragment in anchors(target))
        ):
            broken.append(link.geturl())
    assert not broken


@each_page
def test_paths_exist(page):
    text = "\n".join([*spans(page), *(block.text for block in blocks(page))])
    made = {block.file for block in blocks(page)}
    missing = [path for path in re.findall(ROOTED_PATH, text) if path not in made and not (ROOT / path).exists()]
    for span in spans(page):
        if re.fullmatch(r"[\w/]+\.(py|js|proto)", span) and span not in made:
            missing += [span] * (not any(path.as_posix().endswith(f"/{span}") for path in sources()))
    assert not missing


def test_paths_in_the_notice_exist():
    paths = re.findall(ROOTED_PATH, (ROOT / "NOTICE").read_text("utf-8"))
    assert paths
    assert not [path for path in paths if not (ROOT / path).exists()]


def test_pages_that_the_code_names_exist():
    files = [path for path in sources() if path.suffix in (".py", ".proto", ".js", ".sh", ".yml")]
    named = {
        page
        for file in [*files, ROOT / "docker-compose.yml", ROOT / "Makefile"]
        for page in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text("utf-8"))
    }
    assert named
    assert not named - set(PAGES)


@each_page
def test_commands_options_and_targets_exist(page):
    targets = re.findall(r"^([\w-]+):(?!=)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for words in shell_commands(page):
        if "crosslens" in words:
            assert not unknown_words(words[words.index("crosslens") + 1 :]), words
        elif words[0] == "make":
            assert words[1] in targets
    for block in blocks(page):
        if block.language == "python":
            ast.parse(block.text)


def test_mistyped_command_and_option_are_noticed():
    assert unknown_words(["keys", "make"]) == ["make"]
    assert unknown_words(["keys", "create", "web", "--rate", "5", "--prune"]) == ["--prune"]


def test_readme_leads_to_every_page():
    listed = {target_of("README.md", urlsplit(link)) for link in links("README.md")}
    assert not {page for page in PAGES if page.startswith("docs/")} - listed


def test_every_command_is_listed():
    assert not crosslens.commands.keys() - {span.split()[0] for span in spans("docs/reference/commands.md")}


def test_every_stage_that_users_may_combine_is_listed():
    combinable = {name for name, stage in STAGES.items() if stage.gives} - {"picture-embedding", *WHOLE_SIGNALS}
    assert not combinable - set(spans("docs/searching/own-signals.md"))


def test_lists_of_stages_fit_together():
    starts = rf"(?:{'|'.join([*STAGES, 'semantic'])})(?::\S+)? "
    lists = [span for span in spans("docs/searching/own-signals.md") if re.match(starts, span)]
    assert lists
    for stages in lists:
        spell_out([stages])
