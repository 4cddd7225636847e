"""What a run found: of one claim, of a step, of a block or display, and of a whole run.

Results hold the terms that were checked. SymPy is loaded only when a property asks for it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from stabproof.checking import witnesses, wording
from stabproof.checking.reviews import FALSITY, Finding, Premise, Review
from stabproof.errors import InputError, Place
from stabproof.kernel.verdicts import Verdict
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.printing import relation_parts
from stabproof.terms.tree import Term

if TYPE_CHECKING:
    from stabproof.provers.arguments import Use
    from stabproof.provers.numerics.review import Tightest

Role = Literal["step", "definition", "assumption", "statement"]
FALSE_VERDICTS = (Verdict.REFUTED, Verdict.UNDEFINED)


class Status(IntEnum):
    """The exit status of a command."""

    FINE = 0
    WRONG = 1
    BAD_INPUT = 2
    OPEN = 3

    @classmethod
    def worst(cls, statuses: Iterable[Status]) -> Status:
        present = set(statuses)
        return next((status for status in (cls.BAD_INPUT, cls.WRONG, cls.OPEN) if status in present), cls.FINE)


class Notice(NamedTuple):
    """A warning about the input that belongs to no result, such as a missing `\\input`."""

    message: str
    place: Place | None = None
    unchecked: bool = False  # some of the input went unchecked, so the run is no pass


@dataclass(frozen=True, kw_only=True, repr=False)
class Outcome:
    """What became of one claim."""

    verdict: Verdict
    claim: Claim | None = None  # None only for a display, and for a relation that could not be read
    method: str = ""
    point: Witness | None = None  # the witness, as terms
    values: tuple[str, str] | None = None  # each side at the witness, in the author's order, as decimals
    uses: tuple[str, ...] = ()  # results used directly, cited or found by a prover
    axioms: tuple[str, ...] = ()  # all that it rests on unproved
    uses_z3: bool = False  # whether its proof, or that of a lemma behind it, takes z3's word for `unsat`
    warnings: tuple[str, ...] = ()
    reason: str = ""  # why it is unknown or skipped
    plausible: bool | None = None  # if unknown: whether a numerical search found it to hold
    repair: str = ""  # if refuted: a proved way to mend it, in words
    tightest: Tightest | None = None  # for a proved bound in one variable: mpmath's enclosure at its tightest point
    identity: Term | None = None  # if proved by squares: the gap equals a sum of terms that are not negative
    argument: tuple[Use, ...] = field(default=(), compare=False)  # for a report: what its proof rests on
    in_latex: bool = False  # whether the claim was typed in LaTeX
    seconds: float = field(default=0.0, compare=False)
    symbols: Mapping[Term, Any] = field(default_factory=dict, compare=False)  # the caller's own SymPy symbols

    @property
    def witness(self) -> dict[str, Any] | None:
        """A SymPy value for each variable: a list for a vector or a distribution, and a `Lambda` for a function."""
        if self.point is None:
            return None
        from stabproof.checking.to_sympy import values_of

        return values_of(self.named_values)

    @property
    def witness_text(self) -> dict[str, Any] | None:
        """The witness in the syntax of expressions."""
        if self.point is None:
            return None
        return {name: witnesses.written(value, self.in_notation) for name, value in self.named_values.items()}

    @property
    def in_notation(self) -> bool:
        """Whether its terms are shown as their author typed them in LaTeX, and not in the proof language."""
        return self.in_latex

    def text_of(self, term: Term) -> str:
        return witnesses.printer(self.in_notation)(term)

    @property
    def named_values(self) -> dict[str, witnesses.Value]:
        if self.point is None:
            return {}
        if self.in_notation:
            return witnesses.in_notation(self.point, [self.claim.conclusion] if self.claim else [])
        return witnesses.plain(self.point)

    @property
    def left(self) -> Any:
        """The left side as a SymPy expression; None if this is no relation."""
        return self._as_sympy(self._sides()[0])

    @property
    def right(self) -> Any:
        """The right side as a SymPy expression; None if this is no relation."""
        return self._as_sympy(self._sides()[1])

    def _sides(self) -> tuple[Term | None, Term | None]:
        parts = relation_parts(self.claim.conclusion) if self.claim else None
        return (parts[0], parts[2]) if parts else (None, None)

    def _as_sympy(self, term: Term | None) -> Any:
        if term is None:
            return None
        from stabproof.provers.symbolic import to_sympy

        return to_sympy(term, evaluate=True, symbols=self.symbols)

    def __bool__(self) -> bool:
        """True only if proved, so that `assert prove(...)` means what it says."""
        return self.verdict == Verdict.PROVED

    def __repr__(self) -> str:
        subject = getattr(self, "name", "") or (self.text_of(self.claim.conclusion) if self.claim else "")
        return f"<{'; '.join(filter(None, (f'{self.verdict}: {subject}', *wording.details(self))))}>"

    def _repr_markdown_(self) -> str:
        return typeset(self)

    def _repr_latex_(self) -> str | None:
        from stabproof.notebook import display_latex

        return display_latex(self)

    @property
    def status(self) -> Status:
        if self.verdict in (*FALSE_VERDICTS, Verdict.VACUOUS):
            return Status.WRONG
        return Status.FINE if self.verdict == Verdict.PROVED else Status.OPEN

    def as_fields(self) -> dict[str, Any]:
        """The fields of `Outcome`, from which to make a `Step` or a `Result`."""
        return {each.name: getattr(self, each.name) for each in fields(Outcome)}


@dataclass(frozen=True, kw_only=True, repr=False)
class Step(Outcome):
    """One relation of a chain or a display. `place` is that of its relation symbol."""

    place: Place
    relation: str = ""  # one of <= < >= > =, as the author wrote it; empty if the step is no such relation
    terms: tuple[Term, Term] | None = None  # the sides, in the author's order
    cited: tuple[str, ...] = ()  # the names after `by`
    source: Any = None  # what the reader made of it
    # In documents only:
    role: Role | None = None
    read_as: str | None = None
    unread: bool = False  # skipped because it could not be read
    conditions: tuple[Term, ...] = ()  # where its sides are defined
    notes: tuple[str, ...] = ()  # for `--explain`: how it was read, and where each hypothesis came from
    rests_on: tuple[Premise, ...] = ()  # if assumed
    needs: str | None = None  # if unknown: the simplest relation that would make it follow
    inline: bool = False  # in running text
    where: str = ""  # such as "Lemma 2 (Descent), equation (7)"

    @property
    def in_notation(self) -> bool:
        return self.read_as is not None

    @property
    def followed(self) -> bool:
        """Proved, or assumed with no guess."""
        guessed = any(premise.kind == "guess" for premise in self.rests_on)
        return self.verdict == Verdict.PROVED or (self.verdict == Verdict.ASSUMED and not guessed)

    @property
    def line(self) -> int:
        return self.place.line

    def _sides(self) -> tuple[Term | None, Term | None]:
        return self.terms or super()._sides()

    @property
    def status(self) -> Status:
        return Status.FINE if self.verdict == Verdict.SKIPPED and not self.unread else super().status


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Outcome):
    """One block of a proof file, or one display of a document. `place` is where it starts."""

    name: str
    kind: str  # lemma, theorem, erratum, axiom, display or inline
    place: Place
    statement: str = ""  # in plain text
    title: str = ""
    steps: tuple[Step, ...] = ()
    source: Any = None  # the parsed block or display

    @property
    def file(self) -> str:
        return self.place.file

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def in_document(self) -> bool:
        return self.kind in ("display", "inline")

    @property
    def status(self) -> Status:
        of_steps = [step.status for step in self.steps]
        if self.kind == "inline":
            return Status.WRONG if Status.WRONG in of_steps else Status.FINE
        if self.kind == "display":
            return Status.worst(of_steps)
        if self.kind != "erratum":
            return Status.worst([super().status, *of_steps])
        if self.verdict in FALSE_VERDICTS:
            return Status.FINE
        return Status.WRONG if self.verdict in (Verdict.PROVED, Verdict.VACUOUS) else Status.OPEN


@dataclass(frozen=True, repr=False)
class Run:
    """All that one check found. Iterate over it for the results, or index it by name or by number."""

    results: tuple[Result, ...] = ()
    errors: tuple[InputError, ...] = ()
    notices: tuple[Notice, ...] = ()
    files: tuple[Any, ...] = ()  # the parsed proof files among the paths, in the order of their results
    supporting: tuple[Result, ...] = ()  # results of other files that these use, each after those that it uses
    written: tuple[Path, ...] = ()  # the files of the report
    reviews: tuple[Review, ...] = ()  # one for each document
    strict: bool = False  # whether a warning counts as wrong

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What the author should look at, most certain first."""
        of_proofs = (each for result in self.results if not result.in_document for each in _faults(result))
        of_documents = (each for review in self.reviews for each in review.findings)
        return tuple(sorted((*of_proofs, *of_documents), key=Finding.rank))

    @property
    def displayed(self) -> tuple[Step, ...]:
        """The displayed relations of the documents."""
        return tuple(step for result in self.results if result.kind == "display" for step in result.steps)

    @property
    def followed(self) -> tuple[int, int]:
        """How many displayed steps were followed, and of how many."""
        steps = [step for step in self.displayed if step.role in ("step", None)]
        return sum(step.followed for step in steps), len(steps)

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to write a report of."""
        return not any(file.entries for file in self.files) and not any(each.steps for each in self.results)

    @property
    def checked_something(self) -> bool:
        blocks = any(not result.in_document for result in self.results)
        return blocks or any(step.verdict != Verdict.SKIPPED for step in self.displayed)

    @property
    def status(self) -> Status:
        if self.errors:
            return Status.BAD_INPUT
        weight = {"error": Status.WRONG, "warning": Status.WRONG if self.strict else Status.OPEN, "note": Status.FINE}
        return Status.worst(
            [
                Status.FINE if self.checked_something else Status.OPEN,
                *(result.status for result in self.results),
                *(weight[finding.severity] for finding in self.findings),
                *(Status.OPEN for notice in self.notices if notice.unchecked),
            ]
        )

    @property
    def totals(self) -> Counter[Verdict]:
        """The verdicts of the blocks of proof files, and of the steps of documents."""
        return Counter(
            outcome.verdict for result in self.results for outcome in (result.steps if result.in_document else [result])
        )

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, key: str | int) -> Result:
        if isinstance(key, int):
            return self.results[key]
        for result in self.results:
            if result.name == key:
                return result
        raise KeyError(key)

    def __repr__(self) -> str:
        counts = [f"{count} {verdict}" for verdict, count in self.totals.items()]
        return f"<{'; '.join([', '.join(counts) or 'no results', *map(str, self.errors)])}>"

    def _repr_markdown_(self) -> str:
        return typeset(self)


def _faults(block: Result) -> Iterator[Finding]:
    """What is wrong in a block of a proof file: its false steps, or else the block itself."""
    if block.status != Status.WRONG:
        return
    where = f"{block.kind} {block.name}"
    if block.kind == "erratum":
        message = f"it is {block.verdict}, but was expected to be false"
        yield Finding(code="true-erratum", severity="warning", place=block.place, where=where, message=message)
        return
    wrong: list[Step | Result] = [step for step in block.steps if step.status == Status.WRONG]
    for each in wrong or [block]:
        message = "\n".join([FALSITY[each.verdict].format("step"), *wording.details(replace(each, point=None))])
        witness = each.witness_text
        yield Finding(
            code="false-step", severity="error", place=each.place, where=where, message=message, witness=witness
        )


def typeset(result: object) -> str:
    # Jupyter asks the result itself, so this one call has to reach up to the LaTeX printer.
    from stabproof.notebook import markdown

    return markdown(result)
