"""`dajare echoes`."""

import argparse
import json
import sys
from collections.abc import Sequence

from dajare_rl.generation.borrowing import Vocabulary
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.io.answers import echo_list


def run(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="dajare echoes", description="List what sounds like a word, nearest first.")
    parser.add_argument("word", metavar="WORD")
    parser.add_argument("-n", type=int, default=10, help="the most to list (default 10)")
    parser.add_argument("--json", action="store_true", help="print one JSON line")
    arguments = parser.parse_args(argv)
    found = Vocabulary(Lexicon.load()).echoes(arguments.word, arguments.n)
    if arguments.json:
        print(json.dumps(echo_list(arguments.word, found), ensure_ascii=False))
        return
    for alike in found:
        print(f"{alike.likeness:.2f}  {alike.text.replace(alike.echo, f'【{alike.echo}】', 1)}  {alike.reading}")
    if not found:
        print("dajare: no known phrase sounds like that word", file=sys.stderr)
