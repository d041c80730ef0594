"""The kinds of sample, and the stories that are told about them."""

import functools
import importlib
import tomllib
from importlib import resources
from types import ModuleType

import msgspec
from msgspec import Struct


class Story(Struct, frozen=True):
    title: str
    name: str  # for folders
    classes: tuple[str, str]
    text: str
    words: dict[str, str]

    @property
    def vocabulary(self) -> dict[str, str]:
        """Its words, also with a capital for the start of a sentence."""
        words = self.words.items()
        return self.words | {key.title(): text[0].upper() + text[1:] for key, text in words}


class Kind(Struct, frozen=True):
    name: str
    data: str  # the statement's account of X
    starter: str  # the body of the starter's features()
    groundwork: str  # for the last hint: how to find the parts of a sample
    stories: tuple[Story, ...]

    @property
    def module(self) -> ModuleType:
        """It has `draw_samples(count, rng)`, and the entries for this kind alone."""
        return importlib.import_module(f"featdojo.forge.catalogue.{self.name}")


@functools.cache
def kinds() -> dict[str, Kind]:
    table = tomllib.loads((resources.files(__package__) / "kinds.toml").read_text("utf-8"))
    return {name: msgspec.convert({"name": name, **kind}, Kind) for name, kind in table.items()}
