"""`make bench`: the product beside the peer recipe, in one run."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import cluster, duplicates, indexing, media, page, quality, reweighting, speed, upkeep
from benchmarks.features import timing
from benchmarks.learning import products, scale, wikipedia
from benchmarks.scale import million, soak
from benchmarks.signals import comparison, ingestion

PARTS = {
    "ingest": speed.ingestion,
    "search": speed.search,
    "features": timing.features,
    "quality": quality.measure,
    "unchanged": upkeep.unchanged,
    "busy": upkeep.busy,
    "indexing": indexing.indexing,
    "million": million.million,
    "soak": soak.soak,
    "reweighting": reweighting.experiment,
    "page": page.page,
    "learning": products.learning,
    "wikipedia": wikipedia.wikipedia,
    "feedback": scale.feedback_at_scale,
    "video": media.video,
    "speech": media.speech,
    "ocr": media.ocr,
    "regions": media.regions,
    "duplicates": duplicates.duplicates,
    "outages": cluster.outages,
    "workers": cluster.workers,
    "vlad": ingestion.vlad_cost,
    "signals": comparison.compare,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets that docs/benchmarks.md describes")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all unless given")
    arguments = parser.parse_args()
    if not (arguments.data / "photos").is_dir():
        parser.error(f"{arguments.data} has no data sets; see docs/benchmarks.md, and pass DATA=FOLDER")
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](arguments.data.resolve(), Path(scratch))
