"""The commands that ask one question. Each returns its exit status, or raises `InputError`."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from stabproof.checking.checker import Checker
from stabproof.checking.deciding import Extras
from stabproof.checking.questions import asking
from stabproof.checking.questions.reading import read
from stabproof.checking.results import Outcome, Status
from stabproof.cli.console import Console
from stabproof.errors import InputError
from stabproof.output import answers, messages, records, totals
from stabproof.output.messages import Message
from stabproof.output.records import Record

Found = TypeVar("Found", bound=Outcome)


def prove(options: Namespace, checker: Checker, console: Console) -> Status:
    outcome = asking.prove(checker, read(options.claim, options.given, latex=options.latex))
    return _shown(outcome, answers.proof_record, answers.proof_message, console)


def _shown(
    found: Found, record: Callable[[Found], Record], message: Callable[[Found], Message], console: Console
) -> Status:
    if console.as_json:
        console.record(record(found))
    else:
        console.tell(message(found))
    return found.status


def batch(options: Namespace, checker: Checker, console: Console) -> Status:
    from stabproof.cli.batch import read_batch

    if options.given:
        raise InputError("--given can't be used with --batch: each line has its own `given`")
    extras = Extras(repair=False)
    pending = [
        (line, line.claim if isinstance(line.claim, InputError) else checker.submit(line.claim, extras))
        for line in read_batch(options.batch, options.latex)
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
            record, status = answers.proof_record(outcome), outcome.status
        if console.as_json:
            console.record({"id": line.id, **record})
        counts[record["verdict"]] += 1
        statuses.add(status)
    console.say(totals.tally(counts, "claim") if counts else "nothing to check")
    return Status.worst(statuses or {Status.OPEN})


def best(options: Namespace, checker: Checker, console: Console) -> Status:
    found = asking.best(checker, read(options.claim, options.given, latex=options.latex), options.name)
    if console.as_json:
        console.record(answers.constant_record(found, options.latex))
    for line in answers.constant_lines(found, options.latex):
        console.say(line)
    return found.status


def derive(options: Namespace, checker: Checker, console: Console) -> Status:
    found = asking.derive(checker, read(options.expression, options.given, is_claim=False, latex=options.latex))
    return _shown(found, answers.value_record, answers.value_message, console)


def solve(options: Namespace, checker: Checker, console: Console) -> Status:
    found = asking.solve(checker, read(options.claim, options.given, latex=options.latex), options.name)
    return _shown(found, answers.condition_record, answers.condition_message, console)


COMMANDS = {"prove": prove, "batch": batch, "best": best, "derive": derive, "solve": solve}
