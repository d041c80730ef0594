"""Checks a TOML table against the struct that it is to become, key by key."""

import json
from collections.abc import Container, Iterator
from typing import Any

import msgspec
from msgspec import Struct, inspect

from featdojo.errors import did_you_mean
from featdojo.text import one_line

MAX_SHOWN = 40

Keys = Container[str]


def key_faults(
    table: dict[str, Any], kind: type[Struct], prefix: str = "", place: str = "", outer: Keys = ()
) -> Iterator[str]:
    """Unknown and missing keys, and wrong values. In the table, the last two become None."""
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    for key in table:
        if key not in fields:
            under = f" under [{prefix[:-1]}]" if prefix else place
            advice = (
                " Move it above the first section." if key in outer else did_you_mean(key, fields)
            )
            yield f"unknown key {shown(key)}{under}.{advice}"
    for key, field in fields.items():
        name = f"`{prefix}{key}`{place}"
        if key in table:
            yield from _value_faults(table, key, field.type, name, fields)
        elif field.required:
            table[key] = None
            yield f"{name} is missing. It must be {_wanted(_without_none(field.type), key)}."


def _value_faults(
    table: dict[str, Any], key: str, annotation: Any, name: str, keys: Keys
) -> Iterator[str]:
    kind, value = _without_none(annotation), table[key]
    match kind, value:
        case inspect.StructType(section), dict():
            yield from key_faults(value, section, prefix=f"{key}.", outer=keys)
        case inspect.VarTupleType(inspect.StructType(section)), list() if _are_tables(value):
            for number, item in enumerate(value, 1):
                place = f" under [[{key}]] number {number}"
                yield from key_faults(item, section, place=place, outer=keys)
        case _:
            try:
                msgspec.convert(value, annotation)
            except msgspec.ValidationError:
                table[key] = None
                yield f"{name} must be {_wanted(kind, key)}, but is {shown(value)}."


def _are_tables(items: list[Any]) -> bool:
    return all(isinstance(item, dict) for item in items)


def _without_none(annotation: Any) -> inspect.Type:
    kind = inspect.type_info(annotation)
    return kind.types[0] if isinstance(kind, inspect.UnionType) else kind


def _wanted(kind: inspect.Type, key: str) -> str:
    match kind:
        case inspect.Metadata(extra_json_schema={"description": str(description)}):
            return description
        case inspect.LiteralType(values):
            return f"one of {', '.join(map(shown, values))}"
        case inspect.IntType() | inspect.FloatType():
            bounds = {"above": kind.gt, "of at least": kind.ge, "up to": kind.le}
            said = [f"{words} {bound:,.0f}" for words, bound in bounds.items() if bound is not None]
            noun = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            return f"{noun} {' and '.join(said)}".strip()
        case inspect.BoolType():
            return "true or false, without quotes"
        case inspect.StructType():
            return f"a section that starts with the line [{key}]"
        case inspect.VarTupleType(inspect.StructType()):
            return f"sections that each start with the line [[{key}]]"
        case inspect.VarTupleType():
            return 'a list of texts, such as ["a", "b"]'
        case inspect.DictType():
            return "a table, such as { max_depth = 4 }"
    return "text in quotes"


def shown(value: Any) -> str:
    """About as it is written in TOML, on one short line."""
    if isinstance(value, dict):
        return "a section"
    text = one_line(json.dumps(value, ensure_ascii=False, default=str))
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}…"
