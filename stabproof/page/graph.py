"""A paper's results in a column, with an arc from each to those that it cites, and what the findings put at risk."""

from __future__ import annotations

from typing import NamedTuple

from stabproof.checking.reviews import Coverage, Review
from stabproof.output.reviews import findings_in

ROW, WIDTH = 52, 72  # in pixels; the style sheet gives the rows the same height


class Node(NamedTuple):
    result: Coverage
    findings: int
    at_risk: bool  # it has none itself, but rests on something that has

    @property
    def doubtful(self) -> bool:
        return bool(self.findings) or self.at_risk


class Arc(NamedTuple):
    path: str  # for SVG, from the result that is cited to the one that cites it
    carries_risk: bool


def graph(review: Review) -> tuple[list[Node], list[Arc]]:
    results = review.coverage
    number = {result.place[:3]: index for index, result in enumerate(results)}
    edges = {
        (number[used[:3]], index)
        for index, result in enumerate(results)
        for used in result.uses
        if number.get(used[:3], index) != index
    }
    counts = [len(findings_in(result, review)) for result in results]
    affected = (each for finding in review.findings if finding.severity != "note" for each in finding.affects)
    doubtful = {index for index, count in enumerate(counts) if count}
    doubtful |= {number[each.place[:3]] for each in affected if each.place[:3] in number}
    while reached := {user for used, user in edges if used in doubtful} - doubtful:
        doubtful |= reached
    nodes = [Node(each, counts[index], index in doubtful and not counts[index]) for index, each in enumerate(results)]
    arcs = [Arc(_path(used, user), used in doubtful) for used, user in sorted(edges)]
    return nodes, sorted(arcs, key=lambda arc: arc.carries_risk)


def _path(used: int, user: int) -> str:
    start, end = (used + 0.5) * ROW + 4, (user + 0.5) * ROW - 4
    reach = WIDTH - 1.3 * WIDTH * (1 - 0.75 ** abs(user - used))
    return f"M{WIDTH} {start:.0f}C{reach:.0f} {start:.0f} {reach:.0f} {end:.0f} {WIDTH - 2} {end:.0f}"
