"""Keeps a collection's field sets in step with the keys that are limited to fields."""

import secrets

from sqlalchemy import Connection

from crosslens import names
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens_index.ledger import keys


def align(db: Connection, collection: str, settings: CollectionSettings) -> bool:
    """Returns whether the settings have gained a set, whose terms any stored items then lack."""
    name = names.collection_name(collection)
    limited = (stored.key for stored in keys.read(db) if stored.key.fields)
    wanted = {tuple(key.fields) for key in limited if not key.collections or name in key.collections}
    salts = {tuple(each.fields): each.salt for each in settings.field_sets}
    del settings.field_sets[:]
    for fields in sorted(wanted):
        settings.field_sets.add(fields=fields, salt=salts.get(fields) or secrets.token_bytes(16))
    return bool(wanted - salts.keys())
