"""What makes a run the same run: its settings, and the content of the files and models that they name.

`config.yaml` holds the settings, with absolute paths. `run.json` holds what a resumed run is checked against: the
settings once more, a fingerprint of each input, and where the run's folder was.
"""

import inspect
import json
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml

from dajare_rl.assets import DETECTORS, JUDGE, MODELS, PAIRS, PROMPTS
from dajare_rl.errors import DajareError, first_line
from dajare_rl.io.fingerprints import find_again, fingerprint
from dajare_rl.io.folders import staged
from dajare_rl.models.folder import hub_revision, locate, read_settings
from dajare_rl.training.ppo.config import CONFIG, TrainConfig

Settings = dict[str, Any]
RUN = "run.json"
INPUTS = {"model", "prompts", "pairs", "detector", "encoder", "judge", "function"}
"""The settings, in any section, that name a file, a folder or a model."""
PLACEMENT = ("output", "threads", "device")
"""These say where a run goes on, and are no part of it, so that it can move to another machine."""


@dataclass(frozen=True)
class Identity:
    folder: str
    settings: Settings
    fingerprints: dict[str, str]
    """By the setting's dotted name, as in `reward.custom.0.function`."""

    @classmethod
    def of(cls, config: TrainConfig, folder: Path) -> "Identity":
        """Call it once the inputs are loaded, so that they are known to exist."""
        plain = {name: value for name, value in asdict(config).items() if name not in PLACEMENT}
        if config.prompts == TrainConfig.prompts:
            del plain["prompts"]  # its path depends on where the package lies
        settings = _with_inputs(json.loads(json.dumps(plain, default=str)), _absolute)
        found = {name: _fingerprint(name, value) for name, value in _flat(settings).items() if _is_input(name, value)}
        if base := read_settings(locate(config.model)).get("base"):
            found["model's base"] = _fingerprint("model", base)
        return cls(str(folder.resolve()), settings, {name: value for name, value in found.items() if value})

    @classmethod
    def load(cls, folder: Path) -> "Identity":
        path = folder / RUN
        if not path.exists():  # dajare-rl 0.2 kept only the settings, and some paths in them are relative
            return cls(str(folder.resolve()), _with_inputs(_read_config(folder), _absolute), {})
        try:
            return cls(**json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise DajareError(f"{path} is damaged: {first_line(error)}") from error

    def save(self, folder: Path) -> None:
        """The config goes first, since a folder that has only that can be resumed."""
        config = yaml.safe_dump(self.settings, allow_unicode=True, sort_keys=False)
        for name, text in {CONFIG: config, RUN: json.dumps(asdict(self), indent=2) + "\n"}.items():
            with staged(folder) as stage:
                (stage / name).write_text(text, encoding="utf-8")

    def require_same(self, now: "Identity") -> None:
        """The length may change and an input may move. A setting that is newer than the run keeps its default."""
        before, after = _flat(self.settings), _flat(now.settings)
        compared = self.fingerprints.keys() & now.fingerprints.keys()
        changes = [
            f"{name} was {value!r} and is now {after.get(name)!r}"
            for name, value in before.items()
            if name != "ppo.episodes" and name not in compared and value != after.get(name)
        ] + [
            f"the content of {name} has changed" + (f" ({after[name]})" if name in after else "")
            for name in sorted(compared)
            if self.fingerprints[name] != now.fingerprints[name]
        ]
        if changes:
            raise DajareError(f"cannot resume {now.folder}: {'; '.join(changes)}. Undo that, or start a new run")


def bundled_fingerprint() -> str:
    """Of the bundled data that decides which prompts a policy with plans takes, and what it is paid."""
    return "".join(fingerprint(path) or "" for path in (PAIRS, PROMPTS, JUDGE))


def saved_settings(folder: Path) -> Settings:
    """The settings to resume a run with. Its inputs are looked for where they are now."""
    then = Identity.load(folder)

    def found(name: str, value: str) -> str:
        path, function = _split(name, value)
        if path is not None and not path.is_absolute() and path.exists() and not then.fingerprints:
            print(f"dajare: the run does not record where {value} was; taking {path.resolve()}", file=sys.stderr)
        if path is None or not path.is_absolute():
            return value
        known = then.fingerprints.get(name, "").removesuffix(function)
        return f"{find_again(path, known, Path(then.folder), folder.resolve())}{function}"

    settings = _read_config(folder)
    if lost := [name for name in _flat(then.settings) if name not in _flat(settings)]:
        raise DajareError(f"{folder / CONFIG} is damaged: it lacks {lost[0]}. {RUN} has a copy of the settings")
    return dict(_with_inputs(settings, found))


def _read_config(folder: Path) -> Settings:
    try:
        settings: Settings = yaml.safe_load((folder / CONFIG).read_bytes())
        # Half a YAML file is often valid YAML, so this looks for the setting that is written last.
        int(settings["ppo"]["episodes"] + settings["validation"]["sentences"])
    except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
        raise DajareError(f"{folder / CONFIG} is damaged or cut short") from error
    return settings


def _flat(value: Any, name: str = "") -> Settings:
    """By dotted name. A list also gives its length, so that an added item counts as a change."""
    if not isinstance(value, dict | list):
        return {name: value}
    flat: Settings = {f"the length of {name}": len(value)} if isinstance(value, list) else {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        flat |= _flat(item, f"{name}.{key}".lstrip("."))
    return flat


def _with_inputs(value: Any, change: Callable[[str, str], str], name: str = "") -> Any:
    """The settings, with `change(name, value)` in place of each input."""
    if isinstance(value, dict):
        return {key: _with_inputs(item, change, f"{name}.{key}".lstrip(".")) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_inputs(item, change, f"{name}.{index}") for index, item in enumerate(value)]
    return change(name, value) if _is_input(name, value) else value


def _kind(name: str) -> str:
    return name.rstrip(".0123456789").rpartition(".")[2]


def _is_input(name: str, value: Any) -> bool:
    return isinstance(value, str) and _kind(name) in INPUTS


def _split(name: str, value: str) -> tuple[Path | None, str]:
    """The path that a setting may be, and any `:function` after it. A module or a bundled model is no path."""
    if _kind(name) == "function":
        where, colon, function = value.rpartition(":")
        return Path(where) if where.endswith(".py") else None, colon + function
    bundled = value in {"model": MODELS, "detector": DETECTORS}.get(_kind(name), {})
    return None if bundled else Path(value).expanduser(), ""


def _absolute(name: str, value: str) -> str:
    path, function = _split(name, value)
    if path is None or not path.exists():
        return value
    return locate(path) if _kind(name) == "model" else f"{path.resolve()}{function}"


def _fingerprint(name: str, value: str) -> str | None:
    path, function = _split(name, value)
    if function:
        files = [path] if path else _files_of(value)
        return "".join(fingerprint(file) or "" for file in files) + function
    if path is None and value != "base":
        return None  # A bundled policy or detector changes with the release, which the user cannot undo.
    path = path or MODELS[value]
    return fingerprint(path) if path.exists() else hub_revision(value)


def _files_of(reference: str) -> list[Path]:
    """The file of the module in `module:name`, and that of the module which defines the function."""
    modules = pkgutil.resolve_name(reference.partition(":")[0]), inspect.getmodule(pkgutil.resolve_name(reference))
    return [Path(file) for module in modules if (file := getattr(module, "__file__", None))]
