"""The large model as a rival: it writes each pun directly, with no dictionary and no judge."""

from collections.abc import Sequence

from dajare_rl.io.text import DAMAGE
from dajare_rl.llm.batches import Task, ask
from dajare_rl.llm.config import LLMConfig
from dajare_rl.rewriter import MAX_CHARACTERS


def _read_rewrite(value: object) -> str | None:
    return value if isinstance(value, str) and len(value) <= MAX_CHARACTERS and not DAMAGE.search(value) else None


def rewrite(config: LLMConfig, sources: Sequence[str]) -> list[str | None]:
    """None where the model declined, or gave no answer."""
    answers = ask(config, Task("rewrite", "rewrite", _read_rewrite), [{"source": source} for source in sources])
    return [answer or None for answer in answers]
