"""The Celery task that learns a tagger and applies it to every item, or takes back what it gave."""

import base64
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import batched
from typing import Any

import numpy as np
from google.protobuf.struct_pb2 import Struct
from numpy.typing import NDArray

from crosslens import names
from crosslens.errors import CrosslensError, TooLittleDataError, UnavailableError
from crosslens.field_values import spelling, values_at
from crosslens.fields import from_struct
from crosslens.internal.v1.ledger_pb2 import InferRequest, RenewRequest, Tagging
from crosslens.internal.v1.ranking_pb2 import MarkedItems
from crosslens.internal.v1.records_pb2 import Inference, Record, TaggerVersion
from crosslens.internal.v1.text_pb2 import EmbedTextsRequest
from crosslens.priority import give_way
from crosslens.signals.stored import stored_vectors
from crosslens.tensors import Dense, values_of
from crosslens.training import archives
from crosslens.training.fitting import Fitter
from crosslens.v1.concepts_pb2 import ListLabelsRequest
from crosslens.v1.taggers_pb2 import Lesson
from crosslens.wiring.leases import holding
from crosslens.wiring.pipeline import patiently
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import encoders_key
from crosslens.wiring.storage.disposal import write_unless_deleted
from crosslens_ranking.marks import Marks
from crosslens_ranking.stored import read_vectors, record_pages
from crosslens_ranking.taggers import Items, Report, Tagger
from crosslens_ranking.taggers.subjects import known_vectors
from crosslens_ranking.tagging.collection_tagger import CollectionTagger
from crosslens_ranking.tagging.examples import Examples, concept_examples, field_examples
from crosslens_ranking.tagging.views import as_views

_VALUES_KEPT = 200
_TEXTS_AT_ONCE = 32


class Learning:
    def __init__(self, context: Context, marks: Marks, fitter: Fitter) -> None:
        self._context, self._peers, self._marks, self._fitter = context, context.peers, marks, fitter

    def __call__(self, encoded: str) -> None:
        tagging, ledger = Tagging.FromString(base64.b64decode(encoded)), self._peers.ledger
        job = tagging.tagger.job
        with patiently(f"job {job}"), holding(ledger, RenewRequest(job=job), self._context.settings.lease_seconds):
            try:
                tagger = self._learn(tagging) if tagging.tagger.version else None
                if not (ledger.UseTagger(tagging).go_on and self._apply(tagging, tagger)):
                    return
            except TooLittleDataError as error:
                tagging.problem = f"it needs {error}"
            except UnavailableError:
                raise
            except CrosslensError as error:
                tagging.problem = str(error)
            ledger.FinishTagging(tagging)

    def _learn(self, tagging: Tagging) -> CollectionTagger:
        tagger = CollectionTagger(tagging.key, tagging.tagger)
        records, items = self._examples(tagging, tagger)
        labelled = sum(map(bool, items.values))
        if not (labelled if tagger.learns_values else records):
            raise TooLittleDataError(
                f'some items that have the field "{tagger.name}", and none has' if tagger.learns_values else "items"
            )
        fit = partial(_fit, tagger.method, items, self._embed(tagging, tagger, items))
        tagger.method.learned, report = self._fitter(fit)
        if tagger.is_concept:
            tagger.keep_labels(records, items.values)
        key = encoders_key(tagging.settings.id, tagging.tagger.version)
        write_unless_deleted(
            self._context.blobs, tagging.settings.id, key, archives.save(tagger.learners), durable=True
        )
        tagging.tagger.tagger.lesson.CopyFrom(_lesson(report, labelled))
        return tagger

    def _examples(self, tagging: Tagging, tagger: CollectionTagger) -> Examples:
        if not tagger.is_concept:
            return field_examples(self._peers, tagging.settings, tagger)
        parent = names.member_name(tagging.collection, "concepts", tagger.name)
        labels = self._peers.concepts.ListLabels(ListLabelsRequest(parent=parent)).labels
        right, wrong = ([label.id for label in labels if label.right == verdict] for verdict in (True, False))
        return concept_examples(
            self._peers, self._marks, tagger, MarkedItems(settings=tagging.settings, right=right, wrong=wrong)
        )

    def _embed(self, tagging: Tagging, tagger: CollectionTagger, items: Items) -> Dense:
        settings = tagging.settings
        of_model = any(each.signal.shared_space and each.name in items.views for each in stored_vectors(settings))
        texts = tagger.method.texts() if of_model else ()
        vectors = known_vectors(settings.model) if texts else {}
        for some in batched([text for text in texts if text not in vectors], _TEXTS_AT_ONCE):
            self._pause()
            made = self._peers.text.EmbedTexts(EmbedTextsRequest(model=settings.model, texts=some))
            vectors.update(zip(some, values_of(made).reshape(len(some), -1), strict=True))
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, settings.dimensions)

    def _apply(self, tagging: Tagging, tagger: CollectionTagger | None) -> bool:
        """Whether it came to the end."""
        lesson, counts = tagging.tagger.tagger.lesson, Counter[str]()
        head = Tagging(key=tagging.key, tagger=TaggerVersion(version=tagging.tagger.version, job=tagging.tagger.job))
        for records in record_pages(self._peers, tagging.settings.id):
            self._pause()
            found = self._infer(tagging, tagger, [each for each in records if tagger.wants(each)]) if tagger else {}
            changed = {
                record.id: new
                for record in records
                if (new := found.get(record.id, Inference())) != record.inferred.get(tagging.key, Inference())
            }
            if not self._peers.ledger.Infer(InferRequest(tagging=head, inferences=changed)).go_on:
                return False
            given = [from_struct(Struct(fields={"": each.value})) for each in found.values() if each.confidence]
            lesson.tagged += len(given)
            counts.update(spelling(value) for each in given for value in values_at(each, ""))
        lesson.values.update(dict(counts.most_common(_VALUES_KEPT)))
        return True

    def _infer(self, tagging: Tagging, tagger: CollectionTagger, records: Sequence[Record]) -> dict[str, Inference]:
        ids = [record.id for record in records]
        vectors = {view: read_vectors(self._peers, tagging.settings, view, ids) for view in tagger.views}
        return (
            dict(zip(ids, tagger.infer(tagging.settings, records, as_views(vectors, ids)), strict=True)) if ids else {}
        )

    def _pause(self) -> None:
        give_way()
        self._fitter.check()


def _fit(method: Tagger, items: Items, text_vectors: Dense) -> tuple[dict[str, NDArray[Any]], Report]:
    report = method.fit(items, text_vectors)
    return method.learned, report


def _lesson(report: Report, labelled: int) -> Lesson:
    weights: dict[str, float] = {}
    for view, weight in report.weights.items():
        signal = view.partition(".")[0]
        weights[signal] = round(weights.get(signal, 0) + weight, 3)
    accuracies = {name: round(accuracy, 4) for name, accuracy in report.accuracies.items()}
    return Lesson(labelled=labelled, classifier=report.classifier, accuracies=accuracies, weights=weights)
