"""Finds the files in a folder and everything below it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crosslens.locations import printable
from crosslens.media import RAW_SUFFIXES
from crosslens_intake.sources.findings import FileEntry, Finding, Skipped, Unreadable
from crosslens_intake.sources.folder.exclusions import Exclusions
from crosslens_intake.sources.folder.live_photos import MOTION_SUFFIXES, is_motion
from crosslens_intake.sources.folder.media import medium_of, suffix_of
from crosslens_intake.sources.folder.sidecars import SIDECAR_SUFFIXES, Sidecars

_OF_THE_SYSTEM = frozenset(
    {"@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "$recycle.bin", "__macosx", "lost+found"}
    | {"system volume information", "node_modules", "__pycache__"}
)
_DEVELOPED = frozenset({".jpg", ".jpeg", ".heic", ".heif", ".hif"})


class _Listing:
    """The files of one folder."""

    def __init__(self, children: Iterable[os.DirEntry[str]]) -> None:
        self.paths: dict[str, str] = {}
        self.by_stem = defaultdict[str, list[os.DirEntry[str]]](list)
        for child in children:
            self.paths[child.name] = child.path
            self.by_stem[_stem_of(child.name)].append(child)
        self.sidecars = Sidecars(self.paths)


@dataclass(frozen=True)
class Walk:
    exclusions: Exclusions
    home: Path
    """Crosslens's own folder, whose thumbnails are nobody's photos."""
    check_link: Callable[[Path], object]
    """Raises OSError for a link that may not be followed."""
    _listings: dict[Path, _Listing] = field(default_factory=dict, init=False)
    """`*.jpg` names thousands of files in one folder, which is listed once for them all."""

    def folder(self, root: str) -> Iterator[Finding]:
        """The newest files come first, so that this year's photos can be searched while the rest are read."""
        files, folders = [], [root]
        while folders:
            for finding in self._children(folders.pop(), folders):
                if isinstance(finding, FileEntry):
                    files.append(finding)
                else:
                    yield finding
        yield from sorted(files, key=lambda file: (-file.status.st_mtime_ns, file.path))

    def file(self, path: Path) -> Iterator[Finding]:
        """One file, as it would be found in its folder."""
        if path.parent not in self._listings:
            with os.scandir(path.parent) as children:
                self._listings[path.parent] = _Listing(children)
        listing = self._listings[path.parent]
        kin = self._files(listing.by_stem[_stem_of(path.name)], listing)
        files = (found for found in kin if isinstance(found, FileEntry))
        return (file for file in files if str(path) in (file.path, file.raw, file.motion))

    def _children(self, folder: str, folders: list[str]) -> Iterator[Finding]:
        try:
            with os.scandir(folder) as listing:
                children = list(listing)
        except OSError as error:
            yield Unreadable(printable(folder), f"the folder cannot be read: {error.strerror}")
            return
        files = []
        for child in children:
            is_folder = child.is_dir(follow_symlinks=False)
            if child.name.startswith("."):
                yield Skipped("hidden")
            elif is_folder and (child.name.lower() in _OF_THE_SYSTEM or child.path == str(self.home)):
                yield Skipped("of the system")
            elif self.exclusions.covers(child.path, folder=is_folder):
                yield Skipped("excluded")
            elif is_folder:
                folders.append(child.path)
            else:
                files.append(child)
        yield from self._files(files, _Listing(files))

    def _files(self, children: list[os.DirEntry[str]], listing: _Listing) -> Iterator[Finding]:
        paths, sidecars = listing.paths, listing.sidecars
        stems = {name: _stem_of(name) for name in sorted(child.name for child in children)}
        developed = {stem: name for name, stem in stems.items() if suffix_of(name) in _DEVELOPED}
        raws = {developed[s]: name for name, s in stems.items() if s in developed and suffix_of(name) in RAW_SUFFIXES}
        beside_photos = (
            (developed[s], name) for name, s in stems.items() if s in developed and suffix_of(name) in MOTION_SUFFIXES
        )
        motions = {photo: name for photo, name in beside_photos if is_motion(paths[name])}
        used = {*raws.values(), *motions.values()}
        others = []
        for child in children:
            name, raw = child.name, raws.get(child.name, "")
            if name in used or suffix_of(name) in SIDECAR_SUFFIXES:
                others.append(name)
                continue
            try:
                if child.is_symlink():
                    self.check_link(Path(child))
                medium = medium_of(child.path, name) if child.is_file() else None
                if medium is None:
                    yield Skipped(
                        "links" if child.is_symlink() else printable(suffix_of(name)[:12]) or "with no suffix"
                    )
                    continue
                beside = (sidecars.of(name) or sidecars.of(raw)) if medium == "picture" else []
                beside = sidecars.subtitles_of(name) if medium == "recording" else beside
                used.update(beside)
                yield FileEntry(
                    child.path,
                    child.stat(),
                    medium,
                    tuple(map(paths.__getitem__, beside)),
                    paths.get(raw, ""),
                    paths.get(motions.get(name, ""), ""),
                )
            except OSError as error:
                yield Unreadable(printable(child.path), f"the file cannot be read: {error.strerror or error}")
        yield from (Skipped(suffix_of(name)) for name in others if name not in used)


def _stem_of(name: str) -> str:
    return name.rpartition(".")[0].lower()
