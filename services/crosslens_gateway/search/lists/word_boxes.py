"""Where the query's words are in the pictures that `ocr` found."""

from collections.abc import Sequence

from crosslens.internal.v1.records_pb2 import DescribeItemsRequest
from crosslens.internal.v1.text_pb2 import AnalyseTextsRequest
from crosslens.signals.defaults import OCR
from crosslens.tensors import values_of
from crosslens.v1.search_pb2 import Box
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.lists.ranked import Ranked
from crosslens_gateway.search.queries.choosing import only
from crosslens_gateway.search.queries.query import Query


def word_boxes(peers: Peers, query: Query, ranked: Sequence[Ranked]) -> dict[str, list[Box]]:
    """The lines that have one of them, by item."""
    hits = [each for each in ranked if each.signals.get("ocr")]
    if not hits:
        return {}
    wanted = {form.index for clause in query.clauses for word in clause.words.words for form in word.forms}
    request = DescribeItemsRequest(
        settings=only(query.settings, ["ocr"]), ids=[h.id for h in hits], pieces=[h.piece for h in hits]
    )
    read = {
        hit.id: each.named[OCR.name]
        for hit, each in zip(hits, peers.image.DescribePictures(request).features, strict=True)
    }
    lines = [
        (item, *line)
        for item, found in read.items()
        for line in zip(found.words, values_of(found).reshape(-1, 4).tolist(), strict=True)
    ]
    analysed = peers.text.AnalyseTexts(
        AnalyseTextsRequest(
            tuning=query.settings.tuning, texts=[text for _, text, _ in lines], salt=query.settings.salt
        )
    )
    boxes: dict[str, list[Box]] = {}
    for (item, text, box), line in zip(lines, analysed.words, strict=True):
        if any(form.index in wanted for word in line.words for form in word.forms):
            x, y, width, height = (round(each, 4) for each in box)
            boxes.setdefault(item, []).append(Box(x=x, y=y, width=width, height=height, text=text))
    return boxes
