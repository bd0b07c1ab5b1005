"""The terms that a key limited to fields matches: a keyed hash of each plain term of those fields."""

from hashlib import blake2s

from crosslens.internal.v1.text_pb2 import QueryWords


def salted(index: int, salt: bytes) -> int:
    return int.from_bytes(blake2s(index.to_bytes(4), digest_size=4, key=salt).digest()) if salt else index


def salted_words(query: QueryWords, salt: bytes) -> QueryWords:
    """Changes the query in place. With no salt it stays as it is."""
    if salt:
        for form in (*query.exact, *(form for word in query.words for form in word.forms)):
            form.index = salted(form.index, salt)
        query.phrase[:] = [salted(index, salt) for index in query.phrase]
    return query
