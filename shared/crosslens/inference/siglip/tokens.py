"""Turns a text into the rows of the token table that the text tower takes."""

import mmap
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

    def ids(self, text: str) -> list[int]:
        """Lower-case, cut and pad to exactly 64 tokens, as in the model's training."""
        ids: list[int] = self._tokenizer.encode(text[:LONGEST_TEXT].lower().encode(errors="replace"))[: TOKENS - 1]
        return [*ids, END] + [PAD] * (TOKENS - 1 - len(ids))

    def rows(self, text: str) -> NDArray[np.float32]:
        ids = self.ids(text)
        # Mapped anew each time: pages of a lasting map would add up to 400 MB of resident memory.
        with self._table.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as table:
            return np.frombuffer(table, np.float16).reshape(len(self._tokenizer), -1)[ids].astype(np.float32)
