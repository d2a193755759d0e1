"""From a file of puns to a table of pairs, with a count of what each check dropped."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields

from tqdm import tqdm

from dajare_rl.classifier import Detector
from dajare_rl.errors import DajareError, first_line
from dajare_rl.io.records import Record, read_records
from dajare_rl.io.sheets import require_new, write_sheet
from dajare_rl.japanese import clean, fault, is_japanese
from dajare_rl.models.devices import choose_device
from dajare_rl.models.encoders import Cosines, sentence_cosines
from dajare_rl.training.pair_building.config import PairsConfig
from dajare_rl.training.pair_building.translation import Marian, Translator

MAX_CHARACTERS = 200
BATCHES_AT_ONCE = 8
"""Enough for sentences of like length to share a batch, and little to lose to an interruption."""
PROBE = "私は毎朝コーヒーを飲みます。"
REASONS = ("bad_line", "duplicate", "min_pun_score", "untranslated", "min_length", "max_source_score", "min_similarity")
"""In the order of checking, cheapest first. A pun counts under the first that drops it."""


@dataclass(frozen=True)
class Row:
    source: str
    pun: str
    similarity: float
    pun_score: float
    source_score: float


@dataclass
class Summary:
    puns: int
    kept: int
    dropped: dict[str, int]


def build_pairs(config: PairsConfig, round_trip: Translator | None = None, cosines: Cosines | None = None) -> Summary:
    """`round_trip` goes from Japanese to Japanese. It and `cosines` stand in for the config's models."""
    records = read_records(config.input, config.column)
    require_new(config.output)
    detector = Detector.load(config.detector)
    round_trip = round_trip or _marian_round_trip(config)
    builder = _Builder(
        config, detector, round_trip, cosines or sentence_cosines(config.encoder, choose_device(config.device))
    )
    builder.probe()
    try:
        write_sheet(config.output, builder.table(records))
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"{config.output} holds the {builder.kept} pairs up to line {builder.line}") from None
    return Summary(len(records), builder.kept, builder.dropped)


def _marian_round_trip(config: PairsConfig) -> Translator:
    forward = Marian.load(config.forward, config.forward_tag, config.beams, config.batch_size, config.device)
    back = Marian.load(config.back, config.back_tag, config.beams, config.batch_size, config.device)
    return lambda texts: back(forward(texts))


class _Builder:
    def __init__(self, config: PairsConfig, detector: Detector, round_trip: Translator, cosines: Cosines) -> None:
        self.config, self.detector, self.round_trip, self.cosines = config, detector, round_trip, cosines
        self.kept = self.line = 0
        self.dropped = dict.fromkeys(REASONS, 0)
        self._seen: set[str] = set()

    def probe(self) -> None:
        """Swapped models, or weights that load wrongly, write nonsense without an error. Show it before a long job."""
        try:
            [returned] = self.round_trip([PROBE])
        except Exception as error:
            raise DajareError(f"the translator fails on {PROBE} ({first_line(error)})") from error
        if not is_japanese(returned) or self.cosines([PROBE], [returned])[0] < self.config.min_similarity:
            _warn(f"{PROBE} comes back as {returned[:80]!r}; check --forward and --back")

    def table(self, records: Sequence[Record]) -> Iterator[Sequence[object]]:
        """Rows are made as they are written, so a job that stops keeps what it has done."""
        yield [column.name for column in fields(Row)]
        size = BATCHES_AT_ONCE * self.config.batch_size
        with tqdm(total=len(records), unit="pun", disable=None) as bar:
            for start in range(0, len(records), size):
                part = records[start : start + size]
                for row in self._pairs(part):
                    yield [round(cell, 4) if isinstance(cell, float) else cell for cell in astuple(row)]
                    self.kept += 1
                self.line = part[-1].line
                bar.update(len(part))

    def _pairs(self, records: Sequence[Record]) -> list[Row]:
        config = self.config
        puns = [pun for record in records if (pun := self._new_pun(record))]
        scores = dict(zip(puns, self.detector.score(puns), strict=True))
        puns = [pun for pun in puns if self._passes("min_pun_score", scores[pun] >= config.min_pun_score)]
        pairs = [
            (source, pun)
            for source, pun in zip(map(clean, self._translate(puns)), puns, strict=True)
            if self._passes("untranslated", fault(source, MAX_CHARACTERS) is None)
            and self._passes("min_length", len(source) >= config.min_length)
        ]
        if not pairs:
            return []
        sources, puns = map(list, zip(*pairs, strict=True))
        measured = self.cosines(sources, puns), [scores[pun] for pun in puns], self.detector.score(sources)
        return [
            row
            for row in map(Row, sources, puns, *measured)
            if self._passes("max_source_score", row.source_score <= config.max_source_score)
            and self._passes("min_similarity", row.similarity >= config.min_similarity)
        ]

    def _passes(self, check: str, holds: bool) -> bool:
        self.dropped[check] += not holds
        return holds

    def _new_pun(self, record: Record) -> str | None:
        pun = clean(record.text)
        if problem := record.error or fault(pun, MAX_CHARACTERS):
            _warn(f"{self.config.input}, line {record.line}: {problem}")
        if not (self._passes("bad_line", not problem) and self._passes("duplicate", pun not in self._seen)):
            return None
        self._seen.add(pun)
        return pun

    def _translate(self, puns: Sequence[str]) -> list[str]:
        """A batch that fails is halved, until the pun at fault stands alone. The translator may be anyone's code."""
        try:
            return self.round_trip(puns) if puns else []
        except Exception as error:
            if len(puns) == 1:
                _warn(f"cannot translate {puns[0]!r}: {first_line(error)}")
                return [""]
        return self._translate(puns[: len(puns) // 2]) + self._translate(puns[len(puns) // 2 :])


def _warn(message: str) -> None:
    tqdm.write(f"dajare: {message}", sys.stderr)
