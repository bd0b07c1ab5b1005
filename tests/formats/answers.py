"""What is asked of the stored home, both when it is made and when it is opened again."""

from hashlib import sha256
from pathlib import Path

import httpx

from crosslens.as_json import to_dict

FOLDER = Path(__file__).parent


def write_receipted(server):
    writes = {"idempotency_key": "once", "patches": [{"id": "0", "fields": {"stock": 3}}]}
    return httpx.post(f"{server.url}/v1/collections/shop/items:write", json=writes, trust_env=False)


def answers(shop):
    """Nothing here depends on the last digits of the model, which differ between processors."""
    items = list(shop.items())
    searches = {
        "words": shop.search("red cup", signals=["words"]),
        "passage": shop.search("teapot", signals=["words"]),
        "trained": shop.search("blue boot", signals=["tf-idf"]),
        "dense": shop.search(item="0", signals=["semantic"]),
        "own": shop.search(vectors={"own": [1, 2]}, signals=["own"]),
        "filtered": shop.search(filter="price:[2 TO 5] OR concepts:drinking"),
    }
    return {
        "items": [to_dict(item) for item in items],
        "thumbnails": {
            item.id: sha256(shop.picture(item.id, thumbnail=True)).hexdigest()
            for item in items
            if item.pictures and not item.errors
        },
        "uploads": [sha256(shop.picture(id)).hexdigest() for id in ("0", "7", "clip")],
        "plays": b"ftyp" in shop.recording("clip"),
        "scores": {
            f"{name} {hit.id}": max(hit.signals.values(), default=0)
            for name, found in searches.items()
            for hit in found.hits
        },
        "passage": searches["passage"].hits[0].part.passage,
        "by_text": shop.search("a cup of coffee on a saucer", signals=["semantic"]).hits[0].id,
        "suggestions": list(shop.suggest("lant")),
        "signals": [to_dict(each) for each in shop.signals.list()],
        "taggers": [to_dict(each) for each in shop.taggers.list()],
        "concepts": [to_dict(each) for each in shop.concepts.list()],
        "labels": [to_dict(each) for each in shop.concepts.labels("drinking")],
        "dismissals": [to_dict(each) for each in shop.duplicates.dismissals()],
    }
