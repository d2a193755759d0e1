"""A config dataclass from a YAML file and `--section.key` flags."""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import jsonargparse
import yaml

from dajare_rl.errors import DajareError
from dajare_rl.io.text import read_text

Config = TypeVar("Config")


def parse_config(
    kind: type[Config], command: str, argv: Sequence[str], base: Mapping[str, Any] | None = None, note: str = ""
) -> Config:
    """Flags win over each --config file wherever they stand, and those files win over `base`."""
    first = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    first.add_argument("--config", type=Path, action="append", default=[])
    lists = [name for name, hint in get_type_hints(kind).items() if hint in (list[str], list[Path])]
    for name in lists:
        first.add_argument(f"--{name}", action="append")
    given, flags = first.parse_known_args(argv)
    flags[:0] = [f"--{name}={_as_list(values)}" for name in lists if (values := getattr(given, name))]

    jsonargparse.set_parsing_settings(docstring_parse_attribute_docstrings=True)
    epilog = f"--config FILE reads these settings from YAML; flags win over it. {note}"
    parser = jsonargparse.ArgumentParser(
        prog=f"dajare {command}", epilog=epilog, exit_on_error=False, print_config=None
    )
    parser.add_class_arguments(kind)
    parser.add_argument("--config", action="config", help=argparse.SUPPRESS)
    layers = ([yaml.safe_dump(base)] if base else []) + [_mapping(path) for path in given.config]
    texts = [f"--config={layer}" for layer in layers]
    try:
        settings = parser.parse_args([*texts, *flags])
        settings.pop("config", None)
        _require_values(kind, settings.as_dict())
        return kind(**vars(parser.instantiate(settings)))
    except jsonargparse.ArgumentError as error:
        raise DajareError(" ".join(str(error).partition("\n  Source:")[0].split())) from error


def _require_values(hint: Any, value: Any, name: str = "") -> None:
    """jsonargparse lets any setting be null, and in YAML a key with nothing after it is."""
    if value is None and NoneType not in get_args(hint):
        raise DajareError(f"{name} has no value; give it one, or leave it out")
    if is_dataclass(hint) and isinstance(value, dict):
        for key, own in get_type_hints(hint).items():
            if key in value:
                _require_values(own, value[key], f"{name}.{key}".lstrip("."))
    elif get_origin(hint) is list:
        for item in value:
            _require_values(get_args(hint)[0], item, f"an item of {name}")


def _as_list(values: Sequence[str]) -> str:
    """A list's flag takes one item or "[a, b]", and may be repeated."""
    items = (
        value[1:-1] if value[:1] + value[-1:] == "[]" else json.dumps(value, ensure_ascii=False) for value in values
    )
    return f"[{', '.join(item for item in items if item.strip())}]"


def _mapping(path: Path) -> str:
    """The file's text, read like any other file of the user's, so that Notepad's encodings work."""
    text = read_text(path)
    try:
        content = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        raise DajareError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise DajareError(f"{path} holds no settings; write them as `key: value`")
    return text
