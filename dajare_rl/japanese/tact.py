"""Whether a text speaks of something grave, on which a joke is unwelcome."""

import re

_TOPICS = re.compile("(?P<death>亡くな|死亡|逝去|葬)|(?P<disaster>被災|津波)|(?P<abuse>虐待)|(?P<ruin>倒産|破産)")


def sensitive_topic(text: str) -> str | None:
    """The kind of grave matter in any sentence of the text, or None."""
    return found.lastgroup if (found := _TOPICS.search(text)) else None
