"""Two index processes, on a stand-in for a Qdrant server."""

import random
from collections import Counter

from crosslens.client import Client, new_item
from tests.clusters import ClusterServer
from tests.local_qdrant import local_qdrant
from tests.outages import insisting
from tests.product import eventually


def test_last_write_wins_and_either_replica_sees_it_even_if_the_other_is_killed(tmp_path):
    with (
        local_qdrant() as url,
        ClusterServer(tmp_path, environment={"CROSSLENS_QDRANT_URL": url}, replicas={"index": 2}) as server,
        Client(server.grpc) as client,
    ):
        client.create_collection("shop", signals=["words"])
        shop, chance, colours = client.collection("shop"), random.Random(0), {}

        def write(count):
            for _ in range(count):
                item, colour, step = str(chance.randrange(15)), chance.choice(["red", "blue", "green"]), chance.random()
                if item in colours and step < 0.25:
                    shop.delete(item)
                    del colours[item]
                    continue
                if item in colours and step < 0.6:
                    shop.patch(item, {"colour": colour}, wait=False)
                else:
                    shop.put(new_item(item, {"title": "Mug", "colour": colour}), wait=False)
                colours[item] = colour

        def check():
            eventually(lambda: not insisting(lambda: client.get_collection("shop")).pending_count)
            for colour in ["red", "red", "blue", "blue"]:  # Calls take turns, so each replica answers.
                assert {hit.id for hit in shop.search(colour).hits} == {i for i, c in colours.items() if c == colour}
                [facet] = shop.search(facets=["colour"]).facets
                assert {each.value: each.count for each in facet.values} == Counter(colours.values())

        for _ in range(2):
            write(100)
            check()
        for replica in "index", "index-2":
            assert 'name="index.apply"' in server.metrics(replica)
        write(50)
        server.cluster.kill("index")
        check()
        write(50)
        check()
