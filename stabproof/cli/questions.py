"""The commands that ask one question. Each returns its exit status, or raises `InputError`."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter

from stabproof.checking import wording
from stabproof.checking.checker import Checker
from stabproof.checking.deciding import Extras
from stabproof.checking.questions import asking
from stabproof.checking.results import Status
from stabproof.cli.console import Console
from stabproof.errors import InputError
from stabproof.output import messages, records, totals
from stabproof.terms.printing import to_text


def prove(options: Namespace, checker: Checker, console: Console) -> Status:
    outcome = checker.decide(asking.read(options.claim, options.given).claim)
    if console.as_json:
        console.record(records.of_outcome(outcome))
    else:
        console.tell(messages.about_claim(outcome))
    return outcome.status


def batch(options: Namespace, checker: Checker, console: Console) -> Status:
    from stabproof.cli.batch import read_batch

    if options.given:
        raise InputError("--given can't be used with --batch: each line has its own `given`")
    extras = Extras(repair=False)
    pending = [
        (line, line.claim if isinstance(line.claim, InputError) else checker.submit(line.claim, extras))
        for line in read_batch(options.batch)
    ][::-1]
    counts: Counter[str] = Counter()
    statuses = set()
    while pending:
        line, ticket = pending.pop()
        if isinstance(ticket, InputError):
            console.complain(ticket)
            record, status = records.of_error(ticket), Status.BAD_INPUT
        else:
            outcome = checker.settle(ticket)
            message = messages.about_claim(outcome, line.place, "" if line.id is None else str(line.id))
            console.tell(message)
            if outcome.status == Status.WRONG:
                console.annotate(message)
            record, status = records.of_outcome(outcome), outcome.status
        if console.as_json:
            console.record({"id": line.id, **record})
        counts[record["verdict"]] += 1
        statuses.add(status)
    console.say(totals.tally(counts, "claim") if counts else "nothing to check")
    return Status.worst(statuses or {Status.OPEN})


def best(options: Namespace, checker: Checker, console: Console) -> Status:
    found = asking.best(checker, asking.read(options.claim, options.given).claim, options.name)
    if console.as_json:
        ends = {
            name: None if end is None else str(end) for name, end in zip(("lower", "upper"), found.ends, strict=True)
        }
        console.record({**ends, "holds_at": found.holds_at, "monotone": found.monotone})
    for line in wording.enclosure(found):
        console.say(line)
    return found.status


def derive(options: Namespace, checker: Checker, console: Console) -> Status:
    found = asking.derive(checker, asking.read(options.expression, options.given, is_claim=False))
    value = None if found.term is None else to_text(found.term)
    if console.as_json:
        console.record({**records.of_outcome(found), "value": value})
    else:
        console.tell(messages.about_claim(found, name=value or ""))
    return found.status


COMMANDS = {"prove": prove, "batch": batch, "best": best, "derive": derive}
