"""Which column is the id, the title, the description, the price and the pictures."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.names import field_name
from crosslens_intake.sources.catalogue.rows import listed, quoted, refusal
from crosslens_intake.sources.catalogue.values.pictures import looks_like_picture

_OF_ITEM = "(?:product|item|article)"
_PLAIN_ID = re.compile(rf"(?:{_OF_ITEM}|unique?|uniq|uu?)?id")
# The usual names of each role, the best first, as `_key` spells them.
_USUAL_NAMES = {
    role: [re.compile(name) for name in names]
    for role, names in {
        "id": [
            "id",
            _PLAIN_ID.pattern,
            rf"{_OF_ITEM}?sku(?:id|code)?",
            rf"{_OF_ITEM}(?:code|number|no)|artikelnummer|asin|handle",
        ],
        "title": [
            "title",
            rf"{_OF_ITEM}(?:title|(?:display)?name)",
            "(?:display)?name",
            "product|caption|titel|titre|t[ií]tulo|titolo|nom|nombre|nome|bezeichnung|produktname",
        ],
        "description": [
            "description",
            rf"(?:{_OF_ITEM}|long|full)description",
            "desc|body(?:html)?|beschreibung|descripci[oó]n|descrizione|descrição",
            "shortdescription|summary|text",
        ],
        "price": [
            "price",
            "price(?:in)?(?:usd|eur|gbp|chf|cad|aud|inr|jpy)",
            rf"(?:{_OF_ITEM}|unit|regular|variant|retail|selling|list)price",
            "saleprice|preis|prix|precio|prezzo|preço|prijs",
        ],
        "image": [
            rf"(?:{_OF_ITEM}|main|primary|additional|extra|variant)?(?:image|img|picture|photo|bild|foto|imagen)s?"
            r"\d*(?:url|uri|link|src|path|file|filename)?s?\d*"
        ],
    }.items()
}
_ONE_COLUMN_ROLES = ("id", "title", "description", "price")


@dataclass(frozen=True)
class Roles:
    id: str | None
    title: str | None
    description: str | None
    price: str | None
    images: tuple[str, ...]

    @property
    def id_is_searched(self) -> bool:
        """People search for a SKU, but not for a database key."""
        return self.id is not None and not _PLAIN_ID.fullmatch(_key(self.id))

    @property
    def columns(self) -> tuple[str, ...]:
        return (*filter(None, (self.id, self.title, self.description, self.price)), *self.images)

    def describe(self) -> str:
        taken = {role: (name,) for role in _ONE_COLUMN_ROLES if (name := getattr(self, role))} | {"image": self.images}
        found = [f"{role} from {' and '.join(map(quoted, names))}" for role, names in taken.items() if names]
        missing = [role for role in ("title", "image") if not taken.get(role)]
        return (
            ", ".join(found)
            + "".join(f"; no {role} column" for role in missing)
            + ("" if self.id else "; no id column, so ids are derived from the content")
        )


def is_known_name(heading: str, overrides: Mapping[str, str]) -> bool:
    name = field_name(heading)
    if any(name == field_name(part) for text in overrides.values() for part in (text, *text.split(","))):
        return True
    key = _key(name)
    return any(usual.fullmatch(key) for names in _USUAL_NAMES.values() for usual in names)


def assign_roles(path: Path, examples: Mapping[str, Value], overrides: Mapping[str, str]) -> Roles:
    """`examples` holds each column's first value, or None where the column is empty."""
    chosen = chosen_columns(path, overrides, examples)
    taken = {name for names in chosen.values() for name in names}
    for role in _USUAL_NAMES:
        if role not in chosen:
            chosen[role] = _recognised(role, {name: value for name, value in examples.items() if name not in taken})
            taken.update(chosen[role])
    if not taken:
        raise refusal(
            path,
            f"none of the columns ({listed(examples)}) has a usual name; "
            "add a header row, or say which is which, as in --column title=NAME",
        )
    id_, title, description, price = (next(iter(chosen[role]), None) for role in _ONE_COLUMN_ROLES)
    return Roles(id_, title, description, price, tuple(chosen["image"]))


def check_roles(path: Path, roles: Iterable[str]) -> None:
    for role in roles:
        if role not in _USUAL_NAMES:
            raise refusal(path, f"--column has no role {quoted(role)}; use one of {', '.join(_USUAL_NAMES)}")


def chosen_columns(path: Path, overrides: Mapping[str, str], names: Collection[str]) -> dict[str, list[str]]:
    return {role: _overridden(path, role, text, names) for role, text in overrides.items()}


def is_description(name: str) -> bool:
    return any(usual.fullmatch(_key(name)) for usual in _USUAL_NAMES["description"])


def _overridden(path: Path, role: str, text: str, names: Collection[str]) -> list[str]:
    parts = text.split(",") if role == "image" and field_name(text) not in names else [text]
    wanted = {name: part.strip() for part in parts if (name := field_name(part))}
    for name, as_typed in wanted.items():
        if name not in names:
            raise refusal(
                path, f"there is no column {quoted(as_typed)} to take the {role} from; use one of {listed(names)}"
            )
    return list(wanted)


def _recognised(role: str, examples: Mapping[str, Value]) -> list[str]:
    names = [name for usual in _USUAL_NAMES[role] for name in examples if usual.fullmatch(_key(name))]
    if role == "image":
        return sorted(names, key=_picture_order) or [name for name in examples if looks_like_picture(examples[name])]
    filled = [name for name in names if examples[name] is not None]
    return (filled or ([] if role == "id" else names))[:1]


def _picture_order(name: str) -> tuple[bool, int, str]:
    """The main picture comes first, wherever its column stands."""
    return name.startswith(("additional", "extra", "variant")), int(re.sub(r"\D", "", name)[:9] or 0), name


def _key(name: str) -> str:
    """The name without punctuation, or a remark in brackets such as a currency."""
    return re.sub(r"[(\[][^()\[\]]*[)\]]|[\W_]", "", name)
