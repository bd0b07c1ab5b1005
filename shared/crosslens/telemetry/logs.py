"""The log, as text for people or as a JSON object a line."""

import json
import logging
import os
from datetime import UTC, datetime

from crosslens.errors import InvalidArgumentError
from crosslens.telemetry.work import current


class _Json(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if work := current():
            line |= {"request_id": work.request_id, "method": work.name}
        if hasattr(record, "status"):
            line["status"] = record.status
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def start_logging(service: str = "") -> None:
    """A service logs its calls, as JSON. A command logs only warnings, as text."""
    level = _chosen("CROSSLENS_LOG", "info" if service else "warning", ["debug", "info", "warning", "error"]).upper()
    handler = logging.StreamHandler()
    if _chosen("CROSSLENS_LOG_FORMAT", "json" if service else "text", ["json", "text"]) == "json":
        handler.setFormatter(_Json(service or "crosslens"))
        logging.captureWarnings(True)
    logging.basicConfig(level=level, format="%(levelname)s %(name)s: %(message)s", handlers=[handler], force=True)
    for library in ("alembic", "celery", "httpx", "uvicorn"):
        logging.getLogger(library).setLevel(max(logging.WARNING, logging.root.level))  # They would log secrets.


def _chosen(variable: str, default: str, choices: list[str]) -> str:
    choice = os.environ.get(variable) or default
    if choice.lower() not in choices:
        raise InvalidArgumentError(variable, f'"{choice}" is not one of {", ".join(choices)}')
    return choice.lower()
