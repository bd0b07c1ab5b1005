from contextlib import closing
from unittest.mock import Mock

import pytest

from crosslens.errors import FailedPreconditionError
from crosslens.wiring.storage.blobs import open_blobs
from crosslens_index.ledger import collections
from crosslens_index.maintenance import restoring
from crosslens_index.maintenance.checking import check
from crosslens_index.state import State
from tests.ledgers import Index
from tests.product import ROOT


def test_restore_that_another_replicas_check_has_swept_fails_and_leaves_nothing(tmp_path, monkeypatch):
    with closing(Index.at(tmp_path)) as index:
        context = Mock(blobs=open_blobs(str(tmp_path / "blobs")), settings=Mock(home=tmp_path))
        state = State(context, index.database, index.store)
        restore_points = restoring._restore_points
        monkeypatch.setattr(restoring, "_restore_points", lambda *given: (restore_points(*given), check(state)))
        with pytest.raises(FailedPreconditionError, match="restore it again"):
            restoring.restore(state, ROOT / "tests/formats/1/backup.zip", "collections/copy")
        with index.database.read() as db:
            assert collections.find(db, "copy") is None
        assert not state.context.blobs.keys_under("collections")
