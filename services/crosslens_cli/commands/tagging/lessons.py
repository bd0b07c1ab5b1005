"""Runs the job that learns a tagger or a concept, and shows what it came to."""

import sys
from collections.abc import Callable, Mapping

from crosslens.v1.jobs_pb2 import Job
from crosslens.v1.taggers_pb2 import Lesson
from crosslens_cli.following import follow, report
from crosslens_cli.session import Session
from crosslens_cli.terminal import show_table

_VALUES_SHOWN = 40


def finish(session: Session, job: Job, as_json: bool = False) -> None:
    """Returns only if the job has done all that it should."""
    job = follow(session, job)
    if job.state != Job.STATE_FINISHED or job.counts.failed:
        report(session.client, job, as_json)
        sys.exit(1)


def show_lesson(lesson: Lesson) -> None:
    rows = [("learnt from", f"{lesson.labelled:,} labelled items")] * bool(lesson.labelled)
    if lesson.accuracies:
        rows += [("classifier", lesson.classifier), ("cross-validated", _ranked(lesson.accuracies, "{:.1%}".format))]
    if lesson.weights:
        rows += [("signals", _ranked(lesson.weights, "{:.2f}".format))]
    values = sorted(lesson.values.items(), key=lambda entry: (-entry[1], entry[0]))
    rows += [
        ("tagged", f"{lesson.tagged:,} items"),
        *((f"{count:11,}", value) for value, count in values[:_VALUES_SHOWN]),
    ]
    show_table(rows + [("", "...")] * (len(values) > _VALUES_SHOWN))


def _ranked(numbers: Mapping[str, float], spell: Callable[[float], str]) -> str:
    return ", ".join(
        f"{name} {spell(numbers[name])}" for name in sorted(numbers, key=lambda name: (-numbers[name], name))
    )
