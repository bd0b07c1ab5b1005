"""Completes a query from the text of items that match it, so nothing hidden or deleted is ever suggested."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from crosslens import paging
from crosslens.errors import FailedPreconditionError
from crosslens.fields import weighted
from crosslens.internal.v1.ledger_pb2 import CompleteWordRequest, GetSettingsRequest, ReadRecordsRequest
from crosslens.internal.v1.points_pb2 import NearestRequest, Probe, Selection
from crosslens.internal.v1.records_pb2 import CollectionSettings, Record
from crosslens.internal.v1.text_pb2 import AnalyseTextsRequest
from crosslens.records import texts_in
from crosslens.signals.stored import stored_vectors
from crosslens.tensors import pack, values_of
from crosslens.v1.search_pb2 import SuggestRequest, SuggestResponse
from crosslens.wiring.rpc.peers import Peers
from crosslens.words.folding import squeeze
from crosslens.words.splitting import is_character, tidy, words_in
from crosslens.words.stop_words import stop_words
from crosslens.words.terms import sparse
from crosslens_gateway.search.queries.checks import check_length
from crosslens_gateway.search.queries.visibility import salt_for

_DEFAULT_SIZE, _MOST = 8, 100
_SPARE_COMPLETIONS = 24
_ITEMS, _LEAST_PER_PROBE = 32, 3
_EARLIER_WEIGHT, _NEIGHBOUR_VOTES = 3.0, 3
_CHARACTERS_READ, _CHARACTERS_AHEAD = 2000, 8

_SPELLING = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:[-'’.][\p{L}\p{M}\p{N}]+)*")
_UNFINISHED = regex.compile(rf"(?r){_SPELLING.pattern}[-'’.]?\Z")
_squeezed = lru_cache(maxsize=20_000)(squeeze)


def suggest(peers: Peers, request: SuggestRequest, visible: Sequence[str] = ()) -> SuggestResponse:
    check_length(request.text, "text")
    size = paging.page_size(request.page_size, _DEFAULT_SIZE, _MOST)
    settings = peers.ledger.GetSettings(GetSettingsRequest(collection=request.collection))
    settings.salt = salt_for(settings, visible)
    if "words" not in settings.signals:
        raise FailedPreconditionError('suggestions need the signal "words"; add it with ingest --signals words')
    unfinished = _UNFINISHED.match(request.text)
    before, begun = (request.text[: unfinished.start()], unfinished[0]) if unfinished else (request.text, "")
    earlier, completions = before, []
    if words := words_in(begun):
        earlier += tidy(begun).rpartition(words[-1])[0]
        wanted = CompleteWordRequest(settings=settings, prefix=words[-1], limit=size + _SPARE_COMPLETIONS)
        completions = list(peers.ledger.CompleteWord(wanted).words) or [words[-1]]
    # With no earlier words to go by, one probe for all would bring only the items with the rarest completions.
    alone = 0 if earlier.strip() else size
    groups = [*completions[:alone], " ".join(completions[alone:])]
    votes = Counter[str]()
    for record in _matching(peers, settings, request.filter, earlier, groups):
        votes.update(_continuations(_texts(record, settings, request.fields), before, begun))
    usual = {word: place for place, word in enumerate(completions)}
    unwanted = set(map(squeeze, _SPELLING.findall(before))) | stop_words(settings.tuning.language)

    def likelihood(spelling: str) -> tuple[int, int, int, str]:
        place = usual.get(_squeezed(spelling), len(usual))
        return -votes[spelling] if earlier.strip() else 0, place, -votes[spelling], spelling

    distinct: dict[str, str] = {}
    for spelling in sorted(votes, key=likelihood):
        distinct.setdefault(_squeezed(spelling), spelling)
    lead = regex.sub(r"\s+", " ", before.lstrip()) + ("" if begun or before[-1:].isspace() else " ")
    return SuggestResponse(suggestions=[lead + each for key, each in distinct.items() if key not in unwanted][:size])


def _matching(
    peers: Peers, settings: CollectionSettings, filter: str, earlier: str, groups: Sequence[str]
) -> Sequence[Record]:
    """Items that have all the earlier words, and if possible a word of one of the groups."""
    required, *wanted = peers.text.AnalyseTexts(
        AnalyseTextsRequest(tuning=settings.tuning, texts=[earlier, *groups], salt=settings.salt)
    ).words
    base = {form.index: _EARLIER_WEIGHT for word in required.words for form in word.forms}
    column = {index: n for n, index in enumerate(base)}
    queries = [base | {word.forms[0].index: 1 for word in group.words} for group in wanted if group.words] or [base]
    vector = next(each.name for each in stored_vectors(settings) if each.signal_name == "words" and each.searched)
    nearest = NearestRequest(
        settings=settings,
        probes=[Probe(vector=vector, query=pack(sparse(query))) for query in queries if query],
        limit=max(_LEAST_PER_PROBE, _ITEMS // len(queries)),
        selection=Selection(filter=filter),
    )
    ids = {
        item: None
        for found in peers.points.Nearest(nearest).matches
        if found.items
        for item, has in zip(found.items, values_of(found.details).reshape(len(found.items), -1), strict=True)
        if all(any(has[column[form.index]] for form in word.forms) for word in required.words)
    }
    return peers.ledger.ReadRecords(ReadRecordsRequest(collection_id=settings.id, ids=ids)).records


def _texts(record: Record, settings: CollectionSettings, fields: Sequence[str]) -> Iterator[str]:
    shown = [
        text
        for text in texts_in(record)
        if not fields or any(text.path[0] == name or ".".join(text.path) == name for name in fields)
    ]
    return (text[:_CHARACTERS_READ] for text, _ in weighted(shown, settings.tuning.field_weights))


def _continuations(texts: Iterator[str], before: str, begun: str) -> dict[str, int]:
    """One item's votes. A word counts for more where it follows the last one that was typed."""
    prefix, last = squeeze(begun), squeeze("".join(_SPELLING.findall(before)[-1:]))
    votes: dict[str, int] = {}
    for text in texts:
        previous = None
        for spelling in _SPELLING.findall(text.lower()):
            if is_character(begun[-1:]) and begun.lower() in spelling:
                start = spelling.index(begun.lower())
                spelling = spelling[start : start + len(begun) + _CHARACTERS_AHEAD]
            if (key := _squeezed(spelling)).startswith(prefix):
                votes[spelling] = max(votes.get(spelling, 0), _NEIGHBOUR_VOTES if previous == last else 1)
            previous = key
    return votes
