"""What a job does once it is idle: train each coming signal, fill its vectors, switch, tag, and drop what is old."""

import time
from collections.abc import Callable, Sequence

from sqlalchemy import Connection, select

from crosslens.internal.v1.ledger_pb2 import ClaimResponse, Training
from crosslens.internal.v1.records_pb2 import CollectionSettings, SignalVersion
from crosslens.v1.jobs_pb2 import Failure, Job
from crosslens_index import versions
from crosslens_index.ledger import collections, items, tables
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.ledger.work import jobs, refreshing, tagging

_GRACE_SECONDS = 1
"""How long a replaced version's vectors stay, for the searches that began with it."""


def take_on(db: Connection, job_id: int, settings: CollectionSettings) -> None:
    """Give a job the coming signals and due taggers that no other has, and save the settings.

    A cancelled job keeps its own, for when it is resumed.
    """
    owners = jobs.unfinished(db)
    for name, version in settings.coming.items():
        if version.job not in owners:
            if version.job and version.state == SignalVersion.STATE_UNTRAINED:
                versions.retrain(settings, name)
            version.job = job_id
            if version.state == SignalVersion.STATE_FILLING:
                version.state = SignalVersion.STATE_TRAINED
    for key, tagger in list(settings.due_taggers.items()):
        begun = tagger.version == (settings.taggers[key].version if key in settings.taggers else 0)
        if tagger.job and tagger.job not in owners and not begun:  # Its job was cancelled, and then deleted.
            del settings.due_taggers[key]
        elif tagger.job not in owners:
            tagger.job = job_id
    collections.save_settings(db, settings)
    if settings.coming or settings.due_taggers or any(version.trained_on for version in settings.signals.values()):
        jobs.change(db, job_id, building=True)


def start(db: Connection, collection: AnyRow, settings: CollectionSettings) -> Job:
    """Save the settings, and create a job that builds what they call for."""
    job_id = refreshing.job_without_sources(db, collection)
    take_on(db, job_id, settings)
    jobs.change(db, job_id, building=True)
    return jobs.describe(jobs.get(db, job_id))


def change_model(db: Connection, collection: AnyRow, model: str, dimensions: int) -> Job:
    """Start a change of model, and call off any change to another that is under way."""
    settings = collections.settings_by_id(db, collection.id)
    others = {version.job for version in settings.coming.values() if version.model not in ("", model)}
    versions.change_model(settings, model, dimensions)
    for name in [name for name, version in settings.coming.items() if version.model]:
        versions.ask_again(settings, name)
    for job_id in others:
        jobs.call_off(db, job_id, f'The change of model was called off, for "{model}"')
    return start(db, collection, settings)


def due(db: Connection) -> Sequence[AnyRow]:
    table = tables.jobs
    idle = table.c.state == Job.STATE_RUNNING, table.c.building, jobs.IDLE, table.c.lease < time.time()
    return db.execute(select(table).where(*idle)).all()


def claim(
    db: Connection, lease_seconds: float, drop_unused: Callable[[CollectionSettings], None], claimed: ClaimResponse
) -> None:
    """No other transaction may write beside this one."""
    table = tables.jobs
    for job in due(db):
        if refreshing.go_on(db, job):
            continue
        earlier = (table.c.collection_id == job.collection_id) & (table.c.id < job.id)
        busy = select(table.c.id).where(earlier, table.c.state == Job.STATE_RUNNING, ~jobs.IDLE)
        settings = collections.settings_by_id(db, job.collection_id, lock=True)
        has_work = _own(job, settings) or any(each.job == job.id for each in settings.due_taggers.values())
        if has_work and db.scalar(busy.limit(1)):
            continue  # What an earlier job is still bringing belongs in the sample.
        lease = time.time() + lease_seconds
        if training := _next_training(db, job, settings):
            jobs.change(db, job.id, training=next(iter(training.settings.signals)), lease=lease)
            claimed.trainings.append(training)
        elif _fill(db, job, settings) or _switch(db, job, settings):
            pass
        elif due_tagging := tagging.next_tagging(db, job, settings):
            jobs.change(db, job.id, training=due_tagging.key.partition("/")[2], lease=lease)
            claimed.taggings.append(due_tagging)
        else:
            drop_unused(settings)
            jobs.change(db, job.id, building=False, training="")
            jobs.tally(db, job.id, {}, ())
        collections.save_settings(db, settings)


def finish_training(db: Connection, training: Training) -> None:
    """Only the latest attempt counts."""
    [(name, trained)] = training.settings.signals.items()
    if (job := jobs.find(db, training.job, lock=True)) is None:
        return
    settings = collections.settings_by_id(db, job.collection_id, lock=True)
    if name in settings.coming and (version := settings.coming[name]).version == trained.version:
        version.problem, version.trained_on = training.problem, trained.trained_on
        if training.problem:
            _give_up(db, job, settings, name, failed=training.failed)
        else:
            version.state = SignalVersion.STATE_TRAINED
        collections.save_settings(db, settings)
    jobs.change(db, job.id, training="", lease=0)


def _next_training(db: Connection, job: AnyRow, settings: CollectionSettings) -> Training | None:
    size = collections.counts(db, settings.id)[0]
    for name in versions.renew_outgrown(settings, size):
        settings.coming[name].job = job.id
    for name, version in sorted(_own(job, settings).items()):
        if version.state != SignalVersion.STATE_UNTRAINED:
            continue
        if version.problem and version.trained_on == size:  # It would end as it did the last time.
            version.job = 0
            continue
        if job.training:  # An attempt that may still be running must not write over this one's blob.
            version.version = settings.last_version = settings.last_version + 1
        version.problem = ""
        alone = CollectionSettings(
            id=settings.id, model=version.model or settings.model, tuning=settings.tuning, signals={name: version}
        )
        alone.signals[name].trained_on, alone.signals[name].model = size, ""
        return Training(job=job.id, settings=alone)
    return None


def _give_up(db: Connection, job: AnyRow, settings: CollectionSettings, name: str, *, failed: bool) -> None:
    """Too small a collection is tried again by a later job. A fault is not."""
    version = settings.coming[name]
    version.job = 0
    if failed:
        jobs.tally(db, job.id, {}, [Failure(source=f'signal "{name}"', reason=version.problem)])
        if version.model:
            _keep_model(db, job, settings)
        settings.coming.pop(name, None)
    else:
        notice = f'"{name}" is not trained yet, since {version.problem}. A later ingest that brings enough trains it'
        jobs.change(db, job.id, notices=[*jobs.get(db, job.id).notices, notice])


def _fill(db: Connection, job: AnyRow, settings: CollectionSettings) -> bool:
    """Whether there are now items to wait for."""
    trained = [version for version in _own(job, settings).values() if version.state == SignalVersion.STATE_TRAINED]
    for version in trained:
        version.state = SignalVersion.STATE_FILLING
    if not (trained and items.any_in(db, settings.id)):
        return False
    jobs.resume(db, job.id)
    refreshing.begin_all(db, settings.id, job.id)
    return refreshing.go_on(db, jobs.get(db, job.id))


def _switch(db: Connection, job: AnyRow, settings: CollectionSettings) -> bool:
    """Whether any version was replaced."""
    replaced = False
    if job.failed and any(version.model for version in _own(job, settings).values()):
        _keep_model(db, job, settings)
    for name, version in _own(job, settings).items():
        if version.model:
            version.state, version.job = SignalVersion.STATE_FILLED, 0
        else:
            replaced |= versions.switch(settings, name)
    replaced |= versions.switch_model(settings)
    jobs.change(db, job.id, lease=time.time() + _GRACE_SECONDS * replaced)
    return replaced


def _keep_model(db: Connection, job: AnyRow, settings: CollectionSettings) -> None:
    versions.change_model(settings, settings.model, settings.dimensions)
    notice = "The model is unchanged, because of what failed. To leave those items behind, change it again"
    jobs.call_off(db, job.id, notice)


def _own(job: AnyRow, settings: CollectionSettings) -> dict[str, SignalVersion]:
    return {name: version for name, version in settings.coming.items() if version.job == job.id}
