"""crosslens doctor"""

import platform
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version

import click
import grpc
from google.protobuf.empty_pb2 import Empty
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

from crosslens.as_json import to_json
from crosslens.errors import CrosslensError, FailedPreconditionError, UnavailableError
from crosslens.extras import EXTRAS, has_extra
from crosslens.internal.v1.maintenance_pb2 import Diagnosis
from crosslens.internal.v1.maintenance_pb2_grpc import MaintenanceServiceStub
from crosslens.settings import Settings
from crosslens.telemetry.findings import Finding, finding
from crosslens_cli.arguments import options
from crosslens_cli.session import open_session
from crosslens_cli.terminal import show_table

_PATIENCE_SECONDS = 20


@click.command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Say whether all that Crosslens needs is in order, here or in its cluster. It exits with 1 if not."""
    options.on_this_machine()
    findings = [finding("install", _install), finding("model", _model)]
    try:
        settings = Settings.from_environment()
    except CrosslensError as error:
        findings.append(Finding(subject="settings", wrong=True, detail=str(error)))
    else:
        findings += _cluster(settings) if settings.clustered else _home()
        if settings.bulk_url:
            findings.append(finding("bulk queue", partial(_bulk, settings.bulk_url)))
    if as_json:
        click.echo(to_json(Diagnosis(findings=findings)))
    else:
        show_table([("WRONG" if each.wrong else "ok", each.subject, each.detail) for each in findings])
    sys.exit(any(each.wrong for each in findings))


def _install() -> str:
    extras = ", ".join(filter(has_extra, EXTRAS)) or "none"
    system = f"{platform.system()} {platform.machine()}"
    return f"Crosslens {version('crosslens')}, Python {platform.python_version()}, {system}; extras: {extras}"


def _model() -> str:
    from crosslens.inference.models import DEFAULT_MODEL, find_model
    from crosslens.inference.siglip.installation import locate

    folder = locate(find_model(DEFAULT_MODEL)).compiled
    if not folder.exists():
        return f"{DEFAULT_MODEL} is not in {folder.parent} yet; its first use fetches and converts it"
    return f"{DEFAULT_MODEL} runs in {(folder / 'image.precision').read_text()}, from {folder.parent}"


def _home() -> list[Finding]:
    try:
        with open_session(None) as session:
            return list(MaintenanceServiceStub(session.client.channel).Diagnose(Empty()).findings)
    except CrosslensError as error:
        return [Finding(subject="home", wrong=True, detail=str(error))]


def _cluster(settings: Settings) -> Iterator[Finding]:
    from crosslens.wiring.rpc.peers import Peers

    yield finding("queue", partial(_broker, settings.broker_url))
    with closing(Peers.of_cluster(settings)) as peers:
        for name, channel in peers.channels.items():
            yield finding(name, partial(_service, channel, settings.addresses[name]))
        try:
            yield from peers.maintenance.Diagnose(Empty(), timeout=_PATIENCE_SECONDS).findings
        except CrosslensError as error:
            yield Finding(subject="stores", wrong=True, detail=f"not looked at: {error}")


def _service(channel: grpc.Channel, address: str) -> str:
    try:
        check = channel.unary_unary(
            "/grpc.health.v1.Health/Check",
            request_serializer=HealthCheckRequest.SerializeToString,
            response_deserializer=HealthCheckResponse.FromString,
        )
        status = check(HealthCheckRequest(), timeout=_PATIENCE_SECONDS).status
    except UnavailableError:
        raise UnavailableError(f"no answer from {address}; start it, or mend its address") from None
    if status != HealthCheckResponse.SERVING:
        raise UnavailableError(f"{address} is not ready; its /readyz and its log say why")
    return f"{address} is serving"


def _broker(url: str) -> str:
    import redis

    try:
        redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=3).ping()
    except redis.RedisError as error:
        raise UnavailableError(f"the Redis of CROSSLENS_BROKER_URL does not answer: {error}") from None
    return "Redis answers"


def _bulk(url: str) -> str:
    from crosslens_gateway.bulk.queues import REFUSED, BulkQueues

    lengths = (queues := BulkQueues(url)).lengths()
    if refused := lengths.pop(REFUSED):
        raise FailedPreconditionError(f'the list "{REFUSED}" has {refused:,} tasks. The last: {queues.last_refusal()}')
    return f"{sum(lengths.values()):,} tasks wait"
