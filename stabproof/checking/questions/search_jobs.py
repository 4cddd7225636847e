"""The job that a worker does for the searches behind `best` and `derive`: replay one from the cache, or run it.

What a search finds is only a proposal. Its theorems are kept as certificates, which the ledger has yet to accept.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from types import GeneratorType
from typing import Any

from stabproof.checking.proofs.library import Library
from stabproof.kernel.certificates import certificate_of, replay
from stabproof.provers.task import Attempt
from stabproof.terms.claims import Claim, Witness
from stabproof.workers.cache import Entry, digest, fingerprint


def key_of(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float, library: Library) -> str:
    name = function.__module__, function.__qualname__
    return digest(fingerprint(), name, certificate_of(_packed(arguments)), seconds, library.stamp)


def answer(function: Callable[..., Any], arguments: tuple[Any, ...], entry: Entry | None) -> Iterator[Any]:
    """A search that is a generator gives each of its answers. From the cache, lists and records come as tuples."""
    if entry and (record := entry.read()):
        with suppress(Exception):  # whatever is wrong with an entry, the search runs afresh
            yield _unpacked(replay(record["certificate"]))
            return
    found, last = function(*arguments), None
    for last in found if isinstance(found, GeneratorType) else [found]:
        yield last
    if entry:
        entry.write({"certificate": certificate_of(_packed(last))})


def _packed(value: Any) -> tuple[Any, ...]:
    """In the forms that a certificate can hold."""
    if isinstance(value, tuple | list):
        return "tuple", *map(_packed, value)
    if isinstance(value, Attempt):
        return "attempt", *map(_packed, (value.theorem, value.witness, value.method, value.blocked))
    if isinstance(value, Witness):
        return "witness", tuple(value.values.items()), tuple(value.spaces.items()), value.dimension
    if isinstance(value, Claim):
        return "claim", value.hypotheses, value.conclusion, value.declared
    return "plain", value


def _unpacked(packed: tuple[Any, ...]) -> Any:
    match packed:
        case "tuple", *parts:
            return tuple(map(_unpacked, parts))
        case "attempt", *parts:
            return Attempt(*map(_unpacked, parts))
        case "witness", values, spaces, dimension:
            return Witness(dict(values), dict(spaces), dimension)
        case "claim", *parts:
            return Claim(*parts)
    return packed[1]
