"""A saved model's folder: plain transformers or peft files, and `dajare.json` beside them."""

import json
import re
from pathlib import Path
from typing import Any

from dajare_rl.assets import MODELS
from dajare_rl.errors import DajareError, first_line

FORMAT_VERSION = 1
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


def read_settings(folder: str | Path) -> dict[str, Any]:
    """The content of `dajare.json`, which is empty for a model from elsewhere."""
    path = Path(folder) / SETTINGS
    if not path.is_file():
        return {}
    try:
        settings: dict[str, Any] = json.loads(path.read_bytes())
        newer = settings["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise DajareError(f"{path} is damaged: {first_line(error)}") from error
    if newer:
        raise DajareError(f"{folder} was saved by a newer dajare-rl; upgrade to open it")
    return settings


def write_settings(folder: Path, settings: dict[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION} | settings, ensure_ascii=False, indent=2)
    (folder / SETTINGS).write_text(text + "\n", encoding="utf-8")
