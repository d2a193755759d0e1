"""The settings of pair building. They stand apart from the builder so that `--help` loads no torch."""

from dataclasses import dataclass
from pathlib import Path

from dajare_rl.assets import SENTENCE_ENCODER
from dajare_rl.errors import DajareError, require
from dajare_rl.io.records import TABLE_SUFFIXES


@dataclass(frozen=True, kw_only=True)
class PairsConfig:
    """Make (source, pun) pairs by translating each pun out of Japanese and back, with the PPO paper's filters."""

    input: Path
    """The puns: text, CSV, TSV or JSON Lines; - for standard input."""
    output: Path
    """The .tsv or .csv file to write."""
    column: str | None = None
    """The column of `input` that holds the puns, if it is a table."""
    forward: str = "staka/fugumt-ja-en"
    """The Marian model that translates from Japanese: a folder or a Hugging Face name."""
    back: str = "staka/fugumt-en-ja"
    """The Marian model that translates back into Japanese."""
    forward_tag: str = ""
    """The target's tag, such as >>eng<<, if `forward` writes several languages."""
    back_tag: str = ""
    """The target's tag, such as >>jpn<<, if `back` writes several languages."""
    beams: int | None = None
    """The width of the beam search. The default is each model's own, and 1 is the fastest."""
    batch_size: int = 16
    """Sentences translated at once."""
    min_pun_score: float = 0.8
    """The lowest score that the detector may give the pun."""
    min_length: int = 15
    """The fewest characters in the plain sentence."""
    max_source_score: float = 0.2
    """The highest score that the detector may give the plain sentence."""
    min_similarity: float = 0.8
    """The lowest cosine between the two sentences' embeddings."""
    detector: str | None = None
    """The detector behind the two scores: cpdn, simple-cpdn or a folder. The default is that of `dajare detect`."""
    encoder: str = SENTENCE_ENCODER
    """The sentence-transformers model behind the similarity."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        require(self, "at least 1", lambda value: value is None or value >= 1, "beams", "batch_size")
        require(self, "0 or more", lambda value: value >= 0, "min_length")
        require(self, "from 0 to 1", lambda value: 0 <= value <= 1, "min_pun_score", "max_source_score")
        require(self, "from -1 to 1", lambda value: -1 <= value <= 1, "min_similarity")
        if self.output.suffix.lower() not in TABLE_SUFFIXES:
            raise DajareError(f"output must be a .tsv or .csv file, not {self.output}")
