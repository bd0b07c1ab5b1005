"""Turns a text into the rows of the token table that the text tower takes."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

TOKENS = 64
PAD, END = 0, 1
LONGEST_TEXT = TOKENS * 64
"""Characters. No token is half as long as 64, so the rest of a text could never reach the model."""


class TokenTable:
    """The tokenizer and the 256,000 token vectors, which stay on disk."""

    def __init__(self, weights: Path) -> None:
        self._tokenizer = SentencePieceProcessor(model_proto=(weights / "tokenizer.model").read_bytes())
        self._table = weights / "tokens.f16"
        self._width = self._table.stat().st_size // len(self._tokenizer) // np.float16().nbytes

    def ids(self, text: str) -> list[int]:
        """Lower-case, cut and pad to exactly 64 tokens, as in the model's training."""
        ids: list[int] = self._tokenizer.encode(text[:LONGEST_TEXT].lower().encode(errors="replace"))[: TOKENS - 1]
        return [*ids, END] + [PAD] * (TOKENS - 1 - len(ids))

    def rows(self, text: str) -> NDArray[np.float32]:
        ids, places = np.unique(self.ids(text), return_inverse=True)
        rows = np.empty((len(ids), self._width), np.float16)
        # Read, since pages of a lasting map would add up to 400 MB of resident memory.
        with self._table.open("rb", buffering=0) as file:
            for token, row in zip(ids.tolist(), rows, strict=True):
                file.seek(token * row.nbytes)
                file.readinto(row.data)
        return rows.astype(np.float32)[places]
