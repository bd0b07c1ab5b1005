"""Picks the items to ask a user about."""

import numpy as np

from crosslens.errors import TooLittleDataError
from crosslens.internal.v1.ranking_pb2 import AskRequest
from crosslens.internal.v1.records_pb2 import TaggerVersion
from crosslens.signals.stored import views_of
from crosslens.wiring.rpc.peers import Peers
from crosslens_ranking.marks import Marks
from crosslens_ranking.taggers.concept import Concept
from crosslens_ranking.tagging.collection_tagger import CollectionTagger
from crosslens_ranking.tagging.examples import concept_examples


def questions(peers: Peers, marks: Marks, request: AskRequest) -> list[str]:
    """None while there are too few labels to learn from."""
    tagger = CollectionTagger("concept/", TaggerVersion(views=views_of(request.marked.settings)))
    records, items = concept_examples(peers, marks, tagger, request.marked)
    try:
        (concept := Concept()).fit(items, np.zeros(0, np.float32))
    except TooLittleDataError:
        return []
    return [records[row].id for row in concept.questions(items, request.count)]
