"""The Celery task that trains a signal."""

import base64
from functools import partial

from crosslens import limits
from crosslens.errors import CrosslensError, FailedPreconditionError, TooLittleDataError, UnavailableError
from crosslens.internal.v1.ledger_pb2 import RenewRequest, Training
from crosslens.internal.v1.records_pb2 import Tensor
from crosslens.signals.signal import Signal
from crosslens.signals.stored import signal_at
from crosslens.tensors import Sparse, unpack_feature
from crosslens.training import archives
from crosslens.training.fitting import Fitter
from crosslens.wiring.leases import holding
from crosslens.wiring.pipeline import patiently
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import encoders_key
from crosslens.wiring.storage.disposal import write_unless_deleted
from crosslens_encoding.encoders.chain import Mapped
from crosslens_encoding.encoders.signal_encoders import SignalEncoders
from crosslens_encoding.training.sample import Sample, draw_sample

_WANTED = {"picture": "a picture that is not blank", "text": "words", "vector": "the vectors that it names"}


def train(context: Context, fitter: Fitter, encoded: str) -> None:
    training, ledger = Training.FromString(base64.b64decode(encoded)), context.peers.ledger
    [version] = training.settings.signals.values()
    signal, lease = signal_at(version), holding(ledger, RenewRequest(job=training.job), context.settings.lease_seconds)
    with patiently(f"job {training.job}"), lease:
        try:
            sample = draw_sample(context.peers, training.settings, signal, fitter.check)
            if not sample.rows:
                wanted = " and ".join(dict.fromkeys(_WANTED[each.medium] for each in signal.extractions))
                raise TooLittleDataError(f"items with {wanted}, and has none")
            if (label := signal.space and signal.space.arguments.get("label")) and max(sample.classes) < 0:
                raise FailedPreconditionError(f'its label is the field "{label}", which no item with both sides has')
            saved = fitter(partial(_fit, signal, sample))
            key = encoders_key(training.settings.id, version.version)
            write_unless_deleted(context.blobs, training.settings.id, key, saved, durable=True)
        except TooLittleDataError as error:
            training.problem = f"the collection is too small to train on: it needs {error}"
        except UnavailableError:
            raise
        except CrosslensError as error:
            training.problem, training.failed = str(error), True
        ledger.FinishTraining(training)


def _fit(signal: Signal, sample: Sample) -> bytes:
    encoders = SignalEncoders(signal)
    samples = [
        Mapped(lambda data: unpack_feature(Tensor.FromString(data)), side) for side in zip(*sample.rows, strict=True)
    ]
    encoders.fit(samples, sample.classes)
    made = encoders.encode(signal.vectors[0], samples[0][0])
    if not isinstance(made, Sparse) and len(made) > limits.DIMENSIONS:
        raise FailedPreconditionError(
            f"its vectors have {len(made):,} dimensions, and the limit is {limits.DIMENSIONS:,}; "
            "take a smaller dictionary, or put pca before it"
        )
    return archives.save(encoders.learners)
