"""A saved model's folder: plain transformers or peft files, and `dajare.json` beside them."""

import copy
import json
import re
from pathlib import Path
from typing import Any

from dajare_rl.assets import DETECTORS, MODELS
from dajare_rl.errors import DajareError, first_line
from dajare_rl.io.fingerprints import find_again, fingerprint
from dajare_rl.io.folders import STAGE

FORMAT_VERSION = 2
SETTINGS = "dajare.json"
BEST = "best"


def locate(model: str | Path) -> str:
    """The folder or Hub name behind `base`, `sft`, `ppo`, a model folder or a PPO run's folder."""
    if isinstance(model, str) and model in MODELS:
        return str(MODELS[model])
    path = Path(model).expanduser()
    if (path / BEST).is_dir():
        path /= BEST
    if path.is_dir():
        if not any((path / name).is_file() for name in ("config.json", "adapter_config.json")):
            raise DajareError(f"{path} holds no model: it has no config.json or adapter_config.json")
        return str(path.resolve())
    return hub_name(model)


def hub_name(model: str | Path) -> str:
    """A name that is no folder here. If it was meant as one, the Hub's complaint would only mislead."""
    path = Path(model).expanduser()
    beside_others = len(path.parts) > 2 or (len(path.parts) == 2 and path.parent.is_dir())
    if path.exists() or beside_others or isinstance(model, Path) or re.search(r"^[/.~]|/$", model):
        raise DajareError(f"there is no model folder at {model}")
    return model


def hub_revision(name: str) -> str | None:
    """The commit of a Hub model that is in the cache. Nothing is asked of the network."""
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(name, "config.json")
    except ValueError:  # no Hub name
        return None
    return Path(found).parent.name if isinstance(found, str) else None


def read_settings(folder: str | Path) -> dict[str, Any]:
    """The content of `dajare.json`, which is empty for a model from elsewhere."""
    path = Path(folder) / SETTINGS
    if not path.is_file():
        return {}
    try:
        settings: dict[str, Any] = json.loads(path.read_bytes())
        if settings["format_version"] > FORMAT_VERSION:
            raise DajareError(f"{folder} was saved by a newer dajare-rl; upgrade to open it")
        if origin := settings.pop("origin", None):
            _follow_move(settings, origin, Path(folder).resolve())
    except DajareError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise DajareError(f"{path} is damaged: {first_line(error)}") from error
    return settings


def write_settings(folder: Path, settings: dict[str, Any]) -> None:
    """Folders that the settings name are recorded so that they can be found from any directory, and after a move."""
    settings, fingerprints = {"format_version": FORMAT_VERSION} | copy.deepcopy(settings), {}
    for section, key in _references(settings):
        if section[key] not in MODELS | DETECTORS and (path := Path(section[key])).is_dir():
            section[key] = str(path.resolve())
            fingerprints[section[key]] = fingerprint(path)
    if fingerprints:
        home = folder.parent if folder.name == STAGE else folder
        settings["origin"] = {"folder": str(home.resolve()), "fingerprints": fingerprints}
    (folder / SETTINGS).write_text(json.dumps(settings, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def _references(settings: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """The section and the key of each setting that names another model."""
    places = [(settings, "base"), (settings.get("decoding", {}), "detector")]
    return [(section, key) for section, key in places if section.get(key)]


def _follow_move(settings: dict[str, Any], origin: dict[str, Any], folder: Path) -> None:
    for section, key in _references(settings):
        if known := origin["fingerprints"].get(section[key]):
            found = find_again(then := Path(section[key]), known, Path(origin["folder"]), folder)
            if found != then and fingerprint(found) != known:
                raise DajareError(f"{folder} needs the {key} that was at {then}, and {found} is another")
            section[key] = str(found)
