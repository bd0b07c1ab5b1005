from crosslens.internal.v1.records_pb2 import Tensor
from crosslens.wiring.storage.blobs import open_blobs
from crosslens.wiring.storage.feature_cache import FeatureCache


def test_entry_that_a_power_cut_damaged_is_a_miss(tmp_path):
    cache, feature = FeatureCache(open_blobs(str(tmp_path))), Tensor(values=b"12345678")
    cache.put("model", "abcd", feature)
    assert (cache.get("model", "abcd"), cache.get("other-model", "abcd")) == (feature, None)
    [entry] = tmp_path.rglob("abcd")
    entry.write_bytes(entry.read_bytes()[:-2] + b"\0\0")
    assert cache.get("model", "abcd") is None
