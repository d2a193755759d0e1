"""The columns of a report's tables. A new metric gets its score in scorers.py, and its column here."""

from typing import Literal, NamedTuple

REWARD_PREFIX = "reward_"


class Column(NamedTuple):
    name: str
    format: str
    better: Literal["↑", "↓"]
    meaning: str

    @property
    def heading(self) -> str:
        return f"{self.name} {self.better}"

    def show(self, value: float) -> str:
        return format(value, self.format)


GRADED = {
    "usable": Column("usable", ".1%", "↑", "Sentences whose answer was graded 2 or 3: the speaker could say it."),
    "good": Column("good", ".1%", "↑", "Graded 1 or more: a pun, natural and faithful, though it may be filler."),
}
AUTOMATIC = {
    "coverage": Column("coverage", ".0%", "↑", "Sentences that got an answer."),
    "pun": Column("pun", ".3f", "↑", "The detector's mean score. A missing answer counts as 0."),
    "quality": Column("quality", ".3f", "↑", "The judge's chance of usable. It rates only the dictionary's edits."),
    "similarity": Column("similarity", ".3f", "↑", "The cosine of the sentence embeddings of source and answer."),
    "bertscore": Column("BERTScore", ".3f", "↑", "Token matching F1 between source and answer."),
    "content_kept": Column("content kept", ".3f", "↑", "The share of the source's content words that are still there."),
    "ppl": Column("PPL", ",.1f", "↓", "Perplexity of the answers alone, for each token."),
    "rep": Column("REP", ".2f", "↓", "Repeated words in an answer."),
    "bleu": Column("BLEU", ".1f", "↑", "Against the reference pun, on characters. A copy of the source scores high."),
    "chrf": Column("chrF", ".1f", "↑", "Against the reference pun."),
    "distinct_1": Column("Distinct-1", ".3f", "↑", "Distinct characters over all. It falls as the set grows."),
    "distinct_2": Column("Distinct-2", ".3f", "↑", "The same for pairs of characters."),
}


def reward_column(reference: str) -> str:
    """The metric of a custom reward, from its `file.py:name`."""
    return REWARD_PREFIX + reference.rpartition(":")[2]


def column_of(metric: str) -> Column:
    if metric.startswith(REWARD_PREFIX):
        return Column(metric.replace("_", " ", 1), ".3f", "↑", "The mean of your own reward, over the answers.")
    return (GRADED | AUTOMATIC)[metric]
