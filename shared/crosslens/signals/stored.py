"""A collection's signals, at the versions that its settings name."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from crosslens.errors import FailedPreconditionError
from crosslens.internal.v1.records_pb2 import CollectionSettings, SignalVersion
from crosslens.signals.defaults import DEFAULT_SIGNALS
from crosslens.signals.recipes import signal_of
from crosslens.signals.signal import Extraction, Medium, Signal, Vector


@dataclass(frozen=True)
class StoredVector:
    """A signal's vector at the version that a collection uses."""

    signal_name: str
    signal: Signal
    vector: Vector
    version: int

    @cached_property
    def name(self) -> str:
        return f"{self.signal_name}.{self.vector.name}@{self.version}"

    @property
    def searched(self) -> bool:
        return all(other.details != self.vector.name for other in self.signal.vectors)

    @property
    def details(self) -> str | None:
        """The stored name of the vector that holds its details."""
        return f"{self.signal_name}.{self.vector.details}@{self.version}" if self.vector.details else None


def default_signals() -> dict[str, SignalVersion]:
    return {name: SignalVersion(version=1, stages=[name]) for name in DEFAULT_SIGNALS}


def signal_at(version: SignalVersion) -> Signal:
    try:
        signal = signal_of(tuple(version.stages))
    except ValueError as error:
        raise FailedPreconditionError(
            f'a collection has a signal of "{" ".join(version.stages)}", which another build of Crosslens added. '
            "Use that build, or remove it with crosslens signals remove"
        ) from error
    if not version.model:
        return signal
    vectors = (
        replace(each, extraction=replace(each.extraction, model=version.model)) if each.extraction.of_model else each
        for each in signal.vectors
    )
    return replace(signal, vectors=tuple(vectors))


def signals_in_use(settings: CollectionSettings) -> dict[str, Signal]:
    return {name: signal_at(version) for name, version in sorted(settings.signals.items())}


def vectors_at(name: str, version: SignalVersion) -> list[StoredVector]:
    signal = signal_at(version)
    return [StoredVector(name, signal, vector, version.version) for vector in signal.vectors]


def stored_vectors(settings: CollectionSettings) -> Iterator[StoredVector]:
    """Those that searches use."""
    for name, version in sorted(settings.signals.items()):
        yield from vectors_at(name, version)


def asked_by(settings: CollectionSettings, features: Collection[str]) -> Iterator[tuple[StoredVector, Extraction]]:
    """The vectors that a query with these features can search, each with the extraction that asks for it."""
    for stored in stored_vectors(settings):
        for asking in stored.signal.asker(stored.vector).askers if stored.searched else ():
            if asking.name in features:
                yield stored, asking


def written_vectors(settings: CollectionSettings) -> Iterator[StoredVector]:
    """Those that an item gets: the ones in use, and the ones that are being filled to take their place."""
    yield from stored_vectors(settings)
    for name, version in sorted(settings.coming.items()):
        if version.state != SignalVersion.STATE_UNTRAINED:
            yield from vectors_at(name, version)


def views_of(settings: CollectionSettings, signals: Collection[str] = (), *, of_texts: bool = True) -> list[str]:
    """The stored vectors that a tagger can go by. A common space only repeats others, and may have seen the labels."""
    return [
        stored.name
        for stored in stored_vectors(settings)
        if not stored.vector.sparse
        and (stored.signal_name in signals if signals else not stored.signal.space)
        and (of_texts or stored.vector.medium != "text")
    ]


def item_extractions(settings: CollectionSettings, medium: Medium) -> list[Extraction]:
    """Signals that are still to be trained count too, so that a picture is decoded only once."""
    signals = map(signal_at, (*settings.signals.values(), *settings.coming.values()))
    return _of_medium((each for signal in signals for each in signal.extractions), medium)


def query_extractions(settings: CollectionSettings, medium: Medium) -> list[Extraction]:
    return _of_medium(
        (each for signal in signals_in_use(settings).values() for each in signal.query_extractions), medium
    )


def _of_medium(extractions: Iterable[Extraction], medium: Medium) -> list[Extraction]:
    return [each for each in dict.fromkeys(extractions) if each.medium == medium]
