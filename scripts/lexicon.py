"""Builds the lexicon from WordNet 3.0, as Debian's wordnet-base carries it.

apt-get download wordnet-base && dpkg -x wordnet-base_*.deb wordnet
uv run scripts/lexicon.py wordnet/usr/share/wordnet
"""

import gzip
import sys
from collections import defaultdict
from pathlib import Path

from crosslens.words.splitting import words_in
from crosslens_text.lexicon import ADJECTIVE, ADVERB, FILE, NOUN, VERB

PARTS = {"noun": NOUN, "adj": ADJECTIVE, "verb": VERB, "adv": ADVERB}


def rows(file: Path) -> list[list[str]]:
    return [line.split() for line in file.read_text().splitlines() if not line.startswith(" ")]


def one_word(lemma: str) -> str | None:
    words = words_in(lemma)
    return words[0] if len(words) == 1 and words[0].isalpha() else None


def main(folder: Path) -> None:
    parts: dict[str, set[str]] = defaultdict(set)
    senses: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for name, part in PARTS.items():
        for lemma, _, count, *rest in rows(folder / f"index.{name}"):
            if word := one_word(lemma):
                parts[word].add(part)
                attested, commonest = rest[-int(count) - 1], rest[-int(count)]
                senses[word].append((int(attested), part + commonest))
        for inflected, *_ in rows(folder / f"{name}.exc"):
            if word := one_word(inflected):
                parts[word].add(part)
    # Words are synonyms only if they share their commonest sense. Rarer ones would make a `bag` an `udder`.
    sense_of = {word: max(each, key=lambda sense: sense[0])[1] for word, each in senses.items()}
    sharing = defaultdict(set)
    for word, sense in sense_of.items():
        sharing[sense].add(word)
    lines = [
        f"{word}\t{''.join(sorted(parts[word]))}\t{' '.join(sorted(sharing[sense_of.get(word, '')] - {word}))}\n"
        for word in sorted(parts)
    ]
    FILE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"{len(lines):,} words in {FILE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
