"""Messages as JSON, the same for the HTTP API and for `--json`."""

import json
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from crosslens.fields import with_whole_numbers


def to_dict(message: Message) -> dict[str, Any]:
    values = json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return {name: with_whole_numbers(value) for name, value in values.items()}


def to_json(message: Message) -> str:
    """Maps have no order of their own, so keys are sorted."""
    return json.dumps(to_dict(message), sort_keys=True)
