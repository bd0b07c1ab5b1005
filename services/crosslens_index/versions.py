"""Changes to the signals in a collection's settings. `filled` is whether it has items."""

from collections.abc import Iterable, Sequence

from crosslens import limits
from crosslens.errors import FailedPreconditionError, InvalidArgumentError
from crosslens.extras import check_extra
from crosslens.internal.v1.records_pb2 import CollectionSettings, SignalVersion
from crosslens.records import given_feature
from crosslens.signals.checks import check_known
from crosslens.signals.defaults import WHOLE_SIGNALS
from crosslens.signals.presets import PRESETS
from crosslens.signals.recipes import signal_of, spell_out
from crosslens.signals.stored import signal_at

_ENOUGH_TO_TRAIN_ON = 1000
_OUTGROWN = 4


def add_named(settings: CollectionSettings, names: Iterable[str], filled: bool, field: str = "signals") -> None:
    """Add the presets that the collection lacks."""
    for name in names:
        check_known(settings, [name], field)
        if name in settings.coming:
            ask_again(settings, name)
        elif name not in settings.signals:
            put(settings, name, [name], filled, field)


def put(settings: CollectionSettings, name: str, given: Sequence[str], filled: bool, field: str) -> None:
    """A signal is in use at once if there is nothing to train or to fill. Otherwise it is coming."""
    stages = _checked(name, given, field)
    for extraction in signal_of(stages).extractions:
        if extraction.medium == "vector" and (wanted := extraction.steps[0].values[0]) not in settings.given_lengths:
            raise InvalidArgumentError(field, f'no item has been given a vector "{wanted}"; import some first')
    changing = settings.coming_model and signal_of(stages).of_model
    if name in settings.signals and tuple(settings.signals[name].stages) == stages and not changing:
        settings.coming.pop(name, None)
        return
    if len({name, *settings.signals, *settings.coming}) > limits.SIGNALS:
        raise InvalidArgumentError(field, f"a collection may have up to {limits.SIGNALS} signals")
    settings.coming.pop(name, None)
    version = _new_version(settings, stages)
    if signal_of(stages).trained:
        version.state = SignalVersion.STATE_UNTRAINED
    elif filled or changing:
        version.state = SignalVersion.STATE_TRAINED
    (settings.coming if version.state else settings.signals)[name].CopyFrom(version)


def declare_given(settings: CollectionSettings, lengths: Iterable[tuple[str, int]]) -> bool:
    """The first of the user's vectors of a name makes it a signal. Returns whether there was such a one."""
    before = len(settings.given_lengths)
    for name, length in lengths:
        if name not in settings.given_lengths:
            if name in PRESETS or name in settings.signals or name in settings.coming:
                raise InvalidArgumentError("vectors", f'"{name}" names a signal already; give the vectors another name')
            settings.given_lengths[name] = length
            put(settings, name, [given_feature(name), "cosine"], False, "vectors")
        if length != (usual := settings.given_lengths[name]):
            raise InvalidArgumentError(
                f"vectors.{name}", f"it has {length:,} numbers, and the collection's have {usual:,}"
            )
    return len(settings.given_lengths) > before


def retrain(settings: CollectionSettings, name: str) -> None:
    if name not in settings.coming:
        if not signal_at(settings.signals[name]).trained:
            raise FailedPreconditionError(f'"{name}" has nothing to train')
        settings.coming[name].CopyFrom(_new_version(settings, settings.signals[name].stages))
    coming = settings.coming[name]
    if coming.job:  # What that job learns or has stored is not to be mixed with this training's.
        coming.CopyFrom(_new_version(settings, coming.stages))
    coming.state = SignalVersion.STATE_UNTRAINED if signal_at(coming).trained else SignalVersion.STATE_TRAINED


def ask_again(settings: CollectionSettings, name: str) -> None:
    """Free a coming signal for a new job, so that whoever asks for it can wait for it, and hears what became of it."""
    coming = settings.coming[name]
    if coming.job and coming.state == SignalVersion.STATE_UNTRAINED:
        retrain(settings, name)
    coming.job, coming.problem = 0, ""


def renew_outgrown(settings: CollectionSettings, size: int) -> list[str]:
    """What was learnt from a small collection is learnt again once that has grown severalfold. Returns the names."""
    outgrown = [
        name
        for name, version in settings.signals.items()
        if 0 < version.trained_on < _ENOUGH_TO_TRAIN_ON
        and size >= _OUTGROWN * version.trained_on
        and name not in settings.coming
    ]
    for name in outgrown:
        retrain(settings, name)
        settings.signals[name].trained_on = size  # Or a training that fails would be begun again and again.
    return outgrown


def change_model(settings: CollectionSettings, model: str, dimensions: int) -> None:
    """Give each signal that uses the model a coming version that uses this one. The one in use calls that off."""
    settings.coming_model, settings.coming_dimensions = ("", 0) if model == settings.model else (model, dimensions)
    for name, version in {**settings.signals, **settings.coming}.items():
        if signal_at(version).of_model and version.model != settings.coming_model:
            put(settings, name, list(version.stages), True, "model")


def switch(settings: CollectionSettings, name: str) -> bool:
    """Put a coming signal to use. Returns whether it replaced a version."""
    replaced, version = name in settings.signals, settings.coming[name]
    version.state, version.job = SignalVersion.STATE_UNSPECIFIED, 0
    settings.signals[name].CopyFrom(version)
    del settings.coming[name]
    return replaced


def switch_model(settings: CollectionSettings) -> bool:
    """Put the coming model to use, if its signals are all filled or have too little to train on. Returns whether."""
    its = {name: version for name, version in settings.coming.items() if version.model}
    settled = (each.state == SignalVersion.STATE_FILLED or (each.problem and not each.job) for each in its.values())
    if not (settings.coming_model and all(settled)):
        return False
    for name, version in its.items():
        version.model = ""
        settings.signals.pop(name, None)
        if version.state == SignalVersion.STATE_FILLED:
            switch(settings, name)
    settings.model, settings.dimensions = settings.coming_model, settings.coming_dimensions
    settings.coming_model, settings.coming_dimensions = "", 0
    return True


def remove(settings: CollectionSettings, name: str) -> None:
    settings.signals.pop(name, None)
    settings.coming.pop(name, None)
    settings.tuning.weights.pop(name, None)


def _new_version(settings: CollectionSettings, stages: Sequence[str]) -> SignalVersion:
    settings.last_version += 1
    model = settings.coming_model if signal_of(tuple(stages)).of_model else ""
    return SignalVersion(version=settings.last_version, stages=stages, model=model)


def _checked(name: str, given: Sequence[str], field: str) -> tuple[str, ...]:
    try:
        stages = spell_out(given)
    except ValueError as error:
        raise InvalidArgumentError(field, str(error)) from None
    if name == "fused":
        raise InvalidArgumentError("name", '"fused" is what evaluations call all signals together')
    if stages[0] in WHOLE_SIGNALS and stages[0] not in (name, "semantic"):
        raise InvalidArgumentError(field, f'the signal "{stages[0]}" cannot have another name')
    if name in PRESETS and signal_of(stages).extractions[0].steps[-1].name != _extractor(name):
        raise InvalidArgumentError(
            field, f'"{name}" means a signal that begins with {_extractor(name)}; give these stages a name of their own'
        )
    for extraction in signal_of(stages).extractions:
        if extra := extraction.steps[-1].stage.extra:
            check_extra(f'"{name}"', extra)
    return stages


def _extractor(preset: str) -> str:
    return signal_of(spell_out([preset])).extractions[0].steps[-1].name
