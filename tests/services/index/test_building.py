from contextlib import closing

from crosslens.internal.v1.ledger_pb2 import ClaimResponse
from crosslens.v1.jobs_pb2 import Job
from crosslens_index.ledger import collections
from crosslens_index.ledger.work import building, jobs
from tests.ledgers import Index


def test_change_of_model_that_is_called_off_does_not_end_as_finished(tmp_path):
    with closing(Index.at(tmp_path)) as index, index.database.write() as db:
        row, before = collections.get(db, "shop"), collections.settings_by_id(db, index.id)
        building.change_model(db, row, "another", 8)
        building.change_model(db, row, before.model, before.dimensions)
        building.claim(db, 60, lambda _settings: None, ClaimResponse())
        states = [jobs.describe(jobs.get(db, number)).state for number in (1, 2)]
        assert states == [Job.STATE_CALLED_OFF, Job.STATE_FINISHED]
        assert collections.settings_by_id(db, index.id).signals == before.signals
