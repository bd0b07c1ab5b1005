"""The child process that builds the indexes of a shard's copy.

Edge holds the GIL throughout, so the process that builds cannot notice that its parent has died. A supervisor stands
between them, and kills it as soon as standard input closes.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path

_COMMAND = (sys.executable, "-P", "-m", "crosslens_index.stores.edge_optimizer")
# Qdrant compares vectors one by one while a filter leaves less than this: about 20,000 of the default model's.
_FULL_SCAN_KILOBYTES = 30_000
_DELETED_SHARE = 0.04
"""Just under the share of writes that brings a build, so that one brought by deletions clears them away."""


def start(folder: Path, indexes: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Closing the process's standard input stops it."""
    return subprocess.Popen(
        [*_COMMAND, "supervise", str(folder), json.dumps(indexes)],
        stdin=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
    )


def _supervise(arguments: list[str]) -> int:
    if sys.platform != "win32":
        os.nice(10)
    worker = subprocess.Popen([*_COMMAND, "build", *arguments], stdin=subprocess.DEVNULL)

    def kill_at_end_of_input() -> None:
        os.read(0, 1)
        worker.kill()

    threading.Thread(target=kill_at_end_of_input, daemon=True).start()
    return worker.wait()


def _build(folder: Path, indexes: Mapping[str, str]) -> None:
    import qdrant_edge as edge  # The supervisor needs none of these.

    from crosslens_index.stores.edge_objects import config, new_index
    from crosslens_index.stores.edge_shard import INDEXED_POINTS, spaces_in

    graph = edge.HnswIndexConfig(m=16, ef_construct=100, full_scan_threshold=_FULL_SCAN_KILOBYTES)
    everything = edge.EdgeOptimizersConfig(
        deleted_threshold=_DELETED_SHARE, vacuum_min_vector_number=100, indexing_threshold=1, default_segment_number=2
    )
    spaces = spaces_in(folder)
    settings = config(spaces, hnsw_config=graph, optimizers=everything) if spaces else None
    shard = edge.EdgeShard.load(str(folder), settings)
    for key, type in indexes.items():
        shard.update(new_index(key, type))
    shard.flush()
    shard.optimize()
    shard.flush()
    (folder / INDEXED_POINTS).write_text(str(shard.info().points_count))
    shard.close()
    # Edge syncs what it wrote, but not the files that were only copied.
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file)


if __name__ == "__main__":
    if sys.argv[1] == "supervise":
        sys.exit(_supervise(sys.argv[2:]))
    _build(Path(sys.argv[2]), json.loads(sys.argv[3]))
