"""`dajare rate`."""

from collections.abc import Sequence

from dajare_rl.cli.records import Printer, batches_of, one_line, text_parser
from dajare_rl.io.answers import Answer, ratings
from dajare_rl.io.records import Record

BATCH_SIZE = 64


def run(argv: Sequence[str]) -> int:
    parser = text_parser("rate", "Give each pun a quality from 0 to 1.")
    parser.add_argument("--model", metavar="DIR", help="a folder from train-rater")
    parser.add_argument("--sort", action="store_true", help="print the best first, once all are read")
    parser.add_argument(
        "--duplicates", action="store_true", help="give the line of an earlier entry that sounds the same"
    )
    arguments = parser.parse_args(argv)
    batches = batches_of(arguments)

    from dajare_rl.classifier.rater import MAX_RATED_CHARACTERS, Rater
    from dajare_rl.japanese import normalize, reading_of
    from dajare_rl.phonetics import sound_key

    rater = Rater.load(arguments.model)
    first_lines: dict[str, int] = {}

    def earlier_line(record: Record) -> int | None:
        key = sound_key(reading_of(record.text)) or normalize(record.text)
        earlier = first_lines.get(key)
        first_lines.setdefault(key, record.line)
        return earlier

    def answer(records: list[Record]) -> list[Answer]:
        answers = ratings(rater.rate, records, MAX_RATED_CHARACTERS)
        for record, own in zip(records, answers, strict=True) if arguments.duplicates else ():
            own["duplicate_of"] = None if "error" in own else earlier_line(record)
        return answers

    columns = ["text", "quality", *["duplicate_of"] * arguments.duplicates, "error"]
    printer = Printer(arguments, show, columns, lambda own: [own | {"quality": None} if "error" in own else own])
    if not arguments.sort:
        return printer.answer_all(batches, answer, BATCH_SIZE)
    records = [record for batch in batches for record in batch]
    asked = [record for record in records if not record.blank]
    printer.begin(records)
    for record, own in sorted(zip(asked, answer(asked), strict=True), key=lambda both: _rank(both[1])):
        printer.print(record, own)
    for record in records:
        if record.blank:
            printer.print(record, None)
    return printer.status


def show(answer: Answer) -> str:
    if "error" in answer:
        return f"error\t{answer['error']}"
    note = f"\tsame as line {answer['duplicate_of']}" if answer.get("duplicate_of") else ""
    return f"{answer['quality']:.2f}\t{one_line(answer['text'])}{note}"


def _rank(answer: Answer) -> tuple[bool, float]:
    return "error" in answer, -answer["quality"]
