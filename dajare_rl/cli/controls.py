"""A flag for each field of `Controls`."""

import argparse
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, Literal, get_args, get_origin

from dajare_rl.generation.controls import Controls


def add_control_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("controls")
    for control in fields(Controls):
        group.add_argument(f"--{control.name.replace('_', '-')}", **_parsing(control.type), **control.metadata)


def _parsing(kind: Any) -> dict[str, Any]:
    if kind is bool:
        return {"action": "store_true"}
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind)}
    if get_origin(kind) is Sequence:
        return {"action": "append"}
    return _parsing(get_args(kind)[0]) if get_args(kind) else {"type": kind}


def controls_in(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, checked before any model is loaded."""
    given = {own.name: value for own in fields(Controls) if (value := getattr(arguments, own.name)) is not None}
    Controls(**given)
    return given
