"""What a report comes to: the ranking, the best values, and a few sentences that say who won."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from dajare_rl.evaluation.columns import AUTOMATIC, GRADED, REWARD_PREFIX, Column, column_of
from dajare_rl.evaluation.report import Report

MIN_GRADED = 10
"""A rate that rests on fewer of a system's answers is not shown, unless those are all that it has."""


class Cell(NamedTuple):
    text: str
    note: str = ""
    """The interval, or a count."""
    is_best: bool = False


class Table(NamedTuple):
    headings: list[str]
    rows: dict[str, list[Cell]]
    """By system."""


@dataclass(frozen=True)
class Summary:
    """The page and the terminal show the same tables and sentences."""

    report: Report

    @cached_property
    def headline(self) -> str | None:
        return self.report.headline

    @cached_property
    def answers(self) -> Counter[tuple[str, str | None]]:
        """How many each system gave to each kind of text, and under None to all."""
        answered = [sample for sample in self.report.samples if sample.output]
        return Counter((sample.system, kind) for sample in answered for kind in {sample.kind, None})

    @cached_property
    def graders(self) -> Counter[str | None]:
        """How many distinct answers each model graded, and under None how many a sheet of no named grader did."""
        return Counter({own.id: own.grader for own in self.report.samples if own.mark.good is not None}.values())

    @cached_property
    def ranked(self) -> list[str]:
        """The systems with enough grades, best first."""
        rows = self.report.systems
        enough = [name for name, row in rows.items() if self.headline and self._is_enough(name, row["labelled"] or 0)]
        return sorted(enough, key=lambda name: -(rows[name][self.headline or ""] or 0))

    @cached_property
    def rivals(self) -> list[str]:
        return [name for name in self.ranked if name not in self.report.yardsticks]

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Those of the automatic table, with the user's rewards last."""
        rows = self.report.systems.values()
        rewards = dict.fromkeys(name for row in rows for name in row if name.startswith(REWARD_PREFIX))
        shown = [name for name in [*AUTOMATIC, *rewards] if any(row.get(name) is not None for row in rows)]
        return {name: column_of(name) for name in shown}

    def ranking(self) -> Table | None:
        """The headline rate, its paired difference from the best system's, and the rate on each kind of text."""
        if not (headline := self.headline):
            return None
        report, order = self.report, list(dict.fromkeys([*self.ranked, *self.report.systems]))
        columns = {GRADED[headline].heading: self._rates(headline)}
        if self.rivals and len(self.ranked) > 1:
            best = self.rivals[0]
            columns[f"against {best}"] = {name: self._difference(name, best) for name in order}
        columns |= {f"on {kind} ↑": self._graded(headline, rows, kind) for kind, rows in report.kinds.items()}
        if headline == "usable":
            columns[GRADED["good"].heading] = self._rates("good")
        columns["graded"] = {n: Cell(f"{report.systems[n]['labelled']} of {self.answers[n, None]}") for n in order}
        return _table(columns, order)

    def differences(self) -> Table:
        return _table({b: {a: self._difference(a, b) for a in self.ranked} for b in self.ranked}, self.ranked)

    def scores(self) -> Table:
        columns = {}
        for metric, column in self.columns.items():
            cells = self._cells(metric, self._figures(metric))
            absent = Cell("not rated" if metric == "quality" else "–")
            columns[column.heading] = {name: cells.get(name, absent) for name in self.report.systems}
        return _table(columns, list(self.report.systems))

    def sentences(self) -> list[str]:
        said = self._winner() if self.rivals else self._no_winner()
        if self.rivals and (few := [name for name in self.report.systems if name not in self.ranked]):
            said.append(f"Not ranked, for too few grades: {', '.join(few)}.")
        if self.graders:
            parts = [f"{count} {f'by {name}' if name else 'from a sheet'}" for name, count in self.graders.items()]
            said.append(f"Graded answers: {', '.join(parts)}.")
        said += [f"{grader['verdict']}." for grader in self.report.graders]
        return said + [f"{name} was graded by its own model, which may flatter it." for name in self._self_graded]

    def _winner(self) -> list[str]:
        report, headline, (best, *others) = self.report, self.headline or "", self.rivals
        rate = self._rates(headline)[best]._replace(text=f"{report.systems[best][headline]:.1%}")
        if not others:
            return [f"{best} is {headline} for {rate.text} of the sentences ({rate.note})."]
        lead = {name: report.differences[best][name] for name in others}
        tied = [name for name, own in lead.items() if not own["value"]]
        first = f"{', '.join([best, *tied])} share" if tied else f"{best} has"
        said = [f"{first} the highest {headline} rate, {rate.text} ({rate.note})."]
        if close := [name for name, own in lead.items() if own["interval"][0] <= 0 and name not in tied]:
            said.append(f"These grades cannot tell {best} from {', '.join(close)}.")
        elif not tied:  # Among many comparisons one is clear by chance, so only a lead over all is called clear.
            margin, rest = self._difference(best, others[0]), ", and of all the rest" * (len(others) > 1)
            said.append(f"{best} is clearly ahead of {others[0]}, by {margin.text[1:]} points ({margin.note}){rest}.")
        return said

    def _no_winner(self) -> list[str]:
        why = f"each system needs {MIN_GRADED} graded answers" if self.headline else "no answer is graded"
        said = [f"There is no ranking yet, because {why}."]
        for metric in [name for name in self.columns if name in ("pun", "quality") or name not in AUTOMATIC]:
            cells = self._cells(metric, self._figures(metric))
            if best := [name for name, cell in cells.items() if cell.is_best]:
                said.append(f"Highest {self.columns[metric].name}: {', '.join(best)} ({cells[best[0]].text}).")
                if lossy := [name for name in best if (self.report.systems[name]["content_kept"] or 0) < 0.5]:
                    said[-1] += f" But the answers of {', '.join(lossy)} lose most of their sources' words."
        return [*said, "Automatic scores can be high for text that no reader accepts."]

    @cached_property
    def _self_graded(self) -> list[str]:
        return [name for name, model in self.report.large_models.items() if model in self.graders]

    def _is_enough(self, system: str, graded: float, kind: str | None = None) -> bool:
        return graded >= min(MIN_GRADED, self.answers[system, kind])

    def _figures(self, metric: str) -> dict[str, dict[str, Any]]:
        rows, intervals = self.report.systems, self.report.intervals
        return {name: {"value": row.get(metric), "interval": intervals[name].get(metric)} for name, row in rows.items()}

    def _rates(self, rate: str) -> dict[str, Cell]:
        rows = self.report.systems
        return self._graded(rate, {n: own | {"graded": rows[n]["labelled"]} for n, own in self._figures(rate).items()})

    def _graded(self, rate: str, figures: Mapping[str, Mapping[str, Any]], kind: str | None = None) -> dict[str, Cell]:
        cells = self._cells(rate, {n: own for n, own in figures.items() if self._is_enough(n, own["graded"], kind)})
        return {name: cells.get(name, Cell("too few", f"{own['graded']} graded")) for name, own in figures.items()}

    def _cells(self, metric: str, figures: Mapping[str, Mapping[str, Any]]) -> dict[str, Cell]:
        """A cell for each figure that has a value. Where all the rivals are level, none is the best."""
        column, known = column_of(metric), {name: own for name, own in figures.items() if own["value"] is not None}
        rivals = {name: own["value"] for name, own in known.items() if name not in self.report.yardsticks}
        shown = {name: column.show(value) for name, value in rivals.items()}
        best = column.show((max if column.better == "↑" else min)(rivals.values(), default=0))
        cells = {}
        for name, own in known.items():
            ends = list(map(column.show, own["interval"] or ()))
            flatters = metric in self.report.rewarded[name] or (metric in GRADED and name in self._self_graded)
            is_best = shown.get(name) == best and len(set(shown.values())) > 1
            cells[name] = Cell(
                column.show(own["value"]) + "†" * flatters, "–".join(ends) * (len(set(ends)) > 1), is_best
            )
        return cells

    def _difference(self, first: str, second: str) -> Cell:
        """In percentage points."""
        if first == second or first not in self.ranked:
            return Cell("")
        found = self.report.differences[first][second]
        low, high = (100 * end for end in found["interval"])
        return Cell(f"{100 * found['value']:+.1f}", f"{low:+.1f} to {high:+.1f}")


def _table(columns: Mapping[str, Mapping[str, Cell]], systems: Sequence[str]) -> Table:
    return Table(list(columns), {name: [column[name] for column in columns.values()] for name in systems})


def markdown(table: Table, notes: bool) -> str:
    """It also reads well in a terminal."""

    def text(cell: Cell) -> str:
        return (f"**{cell.text}**" if cell.is_best else cell.text) + (f" ({cell.note})" if notes and cell.note else "")

    rows = [["system", *table.headings], *([name, *map(text, cells)] for name, cells in table.rows.items())]
    rows = [[" ".join(cell.replace("|", r"\|").split()) for cell in row] for row in rows]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def labels_command(sheet: Path) -> str:
    """The command that adds a sheet to the report beside it, from whatever directory it is run."""
    words = ["dajare", "evaluate", "--output", str(sheet.parent.resolve()), "--labels", str(sheet.resolve())]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
