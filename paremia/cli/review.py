"""`paremia review` and `serve`: judging pairs in the terminal, or in a browser."""

import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

import paremia
from paremia.cli import options
from paremia.cli.console import counted, progress_bars, say
from paremia.cli.output import cell, draw
from paremia.errors import InputError

if TYPE_CHECKING:
    from paremia.engine.collection import Collection
    from paremia.engine.matching import Pair
    from paremia.engine.options import SearchOptions

_KEYS = {"a": "accept", "r": "reject", "u": "unsure", "s": "skip", "z": "undo", "q": "quit", "?": "help", "": "help"}
_HELP = (
    "Type a (accept), r (reject), u (unsure), s (skip), z (undo) or q (quit), then Enter.",
    "A relation may follow: same saying, variant, same lesson or opposite. So may a note, after a colon:",
    "  a variant: the older wording",
)


def review(
    db: options.Db,
    k: options.Best = 5,
    across: options.Across = None,
    min_score: options.MinScore = None,
    reviewer: options.Reviewer = None,
    types: options.Types = None,
    p: options.P = None,
    weights: options.Weights = None,
    languages: options.In = None,
    where: options.Where = None,
    contains: options.Contains = None,
    cluster: options.Cluster = None,
) -> None:
    """Judge matches in the terminal, best first. Each verdict is saved at once."""
    from paremia.engine.reviewing import waiting
    from paremia.engine.verdicts import default_reviewer

    chosen = options.search_options(types, p, weights, languages, where, contains)
    name = (reviewer or "").strip() or default_reviewer()
    with paremia.open(db, cluster=cluster) as collection:
        with progress_bars() as progress:
            matches = collection.match(k, across=across, min_score=min_score, progress=progress, **chosen)
        queue = waiting(matches, collection.verdicts.list(reviewer=name))
        say(f"{name} has {len(queue):,} of {counted(len(matches), 'pair')} to judge.")
        if not len(queue):
            return
        _help()
        judged: list[int] = []
        place = 0
        while True:
            pair = matches[int(queue[place])] if place < len(queue) else None
            if pair:
                _present(collection, pair, f"Pair {place + 1:,} of {len(queue):,}", chosen)
            else:
                say("That was the last pair. Type z to undo, or q to quit.")
            action = _answer(collection, pair, name)
            if action == "quit":
                break
            if action != "undo":
                judged += [place] if action == "judged" else []
                place += 1
            elif judged:
                place = judged.pop()
                last = matches[int(queue[place])]
                collection.verdicts.undo(reviewer=name, pair=(last.a, last.b))
            else:
                say("Nothing to undo in this sitting. `paremia verdicts undo` takes back an earlier verdict.")
        say(f"Saved {counted(len(judged), 'verdict')}.")


def _help() -> None:
    for line in _HELP:
        say(line)


def _present(collection: "Collection", pair: "Pair", title: str, chosen: "SearchOptions") -> None:
    from paremia.cli import drawing

    compared = collection.compare(pair.a, pair.b, **chosen)
    words = ", ".join(dict.fromkeys(f"{word.a} ~ {word.b}" for word in compared.words[:6]))
    draw("", cell(f"{title}, score {pair.score:.2f}", "bold cyan"), drawing.side_by_side(compared), cell(words, "dim"))


def _answer(collection: "Collection", pair: "Pair | None", reviewer: str) -> str:
    """Reads lines until one is `skip`, `undo`, `quit`, or a verdict, which is recorded and returned as `judged`."""
    while True:
        if sys.stdin.isatty():
            sys.stdout.flush()
            print("a/r/u/s/z/q> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return "quit"
        answer, _, note = line.partition(":")
        key, _, relation = answer.strip().lower().partition(" ")
        action = _KEYS.get(key, key)
        if action in ("undo", "quit"):
            return action
        if pair is None:
            return "quit"
        if action == "skip":
            return action
        if action == "help":
            _help()
            continue
        try:
            collection.verdicts.record(pair.a, pair.b, action, relation=relation.strip(), note=note, reviewer=reviewer)
        except InputError as error:
            if not sys.stdin.isatty():  # every later line would be taken for the wrong pair
                raise
            say(str(error))
        else:
            return "judged"


def serve(
    db: options.Db,
    host: Annotated[
        str, typer.Option(metavar="H", help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on.")] = 8765,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")] = False,
    token: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The secret that clients must give. By default `PAREMIA_TOKEN`.")
    ] = None,
    cluster: options.Cluster = None,
) -> None:
    """Open the workbench in a browser, and serve the HTTP API. A new folder starts an empty collection."""
    from paremia.web import server

    if not db.exists():
        say(f"There is no collection at {db} yet, so the workbench starts with an empty one.")
    # Given a folder, the server makes a collection only once it knows that it can listen.
    with paremia.open(db, create=True, cluster=cluster) if cluster else nullcontext(db) as collection:
        server.serve(collection, host=host, port=port, open_browser=not no_browser, token=token)
