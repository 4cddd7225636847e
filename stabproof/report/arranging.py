"""A run's results as an `Outline`: the summary, its tables, the sections, and what the checker trusts."""

from __future__ import annotations

from dataclasses import replace

from stabproof.checking.checker import Checker
from stabproof.checking.results import Run
from stabproof.provers.derived import stated
from stabproof.report import constants, entries, summary
from stabproof.report.contents import Chapter, Contents, Item
from stabproof.report.outline import Display, Entry, Outline, Paragraph, Part, Prose, Section, Table, prose
from stabproof.report.phrases import marked
from stabproof.report.proofs import terms_of
from stabproof.report.quantifiers import random_sort
from stabproof.report.reasons import LIMITS
from stabproof.report.sharing import Shared
from stabproof.report.statements import defining, packed
from stabproof.syntax.blocks import Block
from stabproof.terms.build import all_of, implies
from stabproof.terms.substitution import operations, substitute
from stabproof.terms.tree import var
from stabproof.terms.vocabulary import DISTRIBUTION, DIVERGENCES, NORMAL

_READING = (
    "A statement holds for all values of its variables that satisfy its hypotheses, and a variable with no other "
    "declaration is real. To be proved, each term must also have a value wherever the hypotheses hold. Each line of a "
    "proof was checked by itself, and its reason is read off the certificate: the results that it uses, with the "
    "values of those variables that neither keep their names nor stand for the step's integrands; the numbered "
    "hypotheses and facts; and the classical rules. Signs, and that terms have values, are checked without mention."
)
_RANDOM = " A formula that has a random variable outside 𝔼 and Pr holds at every outcome."
_LEFT_OUT = (
    " Where no proof is printed, as for results marked “library”, examples and limits, one was checked all the same, "
    "and `stabproof report --proofs` prints it."
)
_WORDS = (
    ({"norm", "inner"}, " The dimension d is any integer from 1 up, and $\\mathbf{e}_i$ is unit vector number i."),
    ({"integral_ext"}, " An integral under a bar is of a non-negative function, and may be infinite."),
)
_EXAMPLES = " In an example, a random variable is given as a function of the outcome."
_TRUST = (
    "Only the kernel of stabproof gives a verdict. It is a small logic with a fixed list of rules and axioms, and it "
    "checks the certificate that a prover hands to it. The provers, which use SymPy and floating-point search, are not "
    "trusted, and no statement is called proved because samples agree with it. A witness is exact: the kernel has "
    "checked that it meets every hypothesis and violates the conclusion.",
    "A verdict therefore rests on the kernel's rules and axioms; on the reader that turned the source into terms, and "
    "the printer that typeset those same terms here; on Python; on FLINT and Arb, for exact algebra and interval "
    "arithmetic; and on z3, when it finds a set of polynomial inequalities unsatisfiable. All functions and sets are "
    "taken to be measurable, and all measures to be σ-finite. A separate evaluation with mpmath gives a second "
    "opinion, and the enclosures printed here. "
    "A defined property is printed in the words that its author chose, and means what its definition "
    "says.",
)


def arrange(run: Run, checker: Checker, proofs: bool = False) -> Outline:
    """With `proofs`, those of library lemmas and of examples are printed too."""
    contents = Contents(run, proofs)
    sections = _sections(run, contents)
    tables = (summary.true(contents), summary.false(contents), constants.table(contents, checker))
    opened = [entry for section in sections for entry in section.entries if entry.open]
    warned = [entry for section in sections for entry in section.entries if entry.warned and not entry.open]
    return Outline(
        summary=summary.paragraphs(run, contents, opened, warned),
        tables=tuple(table for table in tables if table is not None),
        sources=summary.sources(contents),
        notation=(*_reading(contents), *_notation(contents)),
        sections=sections,
        trust=tuple(map(prose, _TRUST)),
        axioms=_axioms(contents),
    )


def widened(outline: Outline, run: Run, proofs: bool, width: float) -> Outline:
    """The same, with its lines broken at another width."""
    return replace(outline, sections=_sections(run, Contents(run, proofs, width)))


def _sections(run: Run, contents: Contents) -> tuple[Section, ...]:
    sections = [_section(chapter, contents) for chapter in contents.chapters]
    if run.reviews:
        from stabproof.report import papers

        sections[:0] = papers.sections(run)
    return tuple(sections)


def _section(chapter: Chapter, contents: Contents) -> Section:
    explained: set[Item] = set()

    def entry(item: Item) -> Entry:
        if isinstance(item, Block):
            return entries.of_block(item, contents, explained)
        if isinstance(item, Shared):
            return entries.of_setting(item, contents, explained)
        return entries.of_definition(item, contents, explained)

    return Section(chapter.title, marked(chapter.introduction), tuple(map(entry, chapter.items)))


def _reading(contents: Contents) -> tuple[Part, ...]:
    blocks = [item for item in contents.anchors if isinstance(item, Block)]
    is_random = any(random_sort(each.sort) for block in blocks for term in terms_of(block) for each in term.free)
    is_cut = any(block.kind != "axiom" and not contents.shows_proof(block) for block in blocks)
    examples = _EXAMPLES * (is_random and any(block.instance for block in blocks))
    terms = [term for block in blocks for term in (terms_of(block) if contents.shows_proof(block) else [block.show])]
    words = [marked(said) for ops, said in _WORDS if not operations(*terms).isdisjoint(ops)]
    paragraph = prose(_READING, *words, _RANDOM * is_random, examples, marked(_LEFT_OUT) * is_cut)
    return (Paragraph(paragraph),) * bool(contents.anchors)


def _axioms(contents: Contents) -> Table | None:
    rows: list[tuple[Prose, ...]] = []
    used: set[str] = set()
    for name, label in contents.axioms.items():
        axiom = stated(name)
        formula = implies(all_of(*axiom.premises), axiom.conclusion)
        formula = substitute(formula, {x: var(LIMITS[x.data], x.sort) for x in formula.free if x.data in LIMITS})
        used |= operations(formula)
        rows.append((prose(label), marked(axiom.title), contents.setter([formula]).said(formula)))
    introduction = prose(
        "The proofs cite these built-in facts by number. Others, such as the classical rules, are only named. Each is "
        "an axiom of the kernel, or is derived from those.",
        marked(" The parts of a pair z are $\\mathrm{pr}_1(z)$ and $\\mathrm{pr}_2(z)$.") * ("first" in used),
    )
    columns = ("", "Axiom", "Statement")
    return Table("Axioms cited", introduction, columns, (0.06, 0.27, 0.64), tuple(rows)) if rows else None


def _notation(contents: Contents) -> tuple[Part, ...]:
    """The meaning of each built-in word that is printed."""
    used = [each for each in (*DIVERGENCES.values(), NORMAL) if each.label in contents.vocabulary]
    if not used and DISTRIBUTION.label not in contents.vocabulary:
        return ()
    words = prose(
        "Each space carries a σ-finite reference measure: counting measure on the integers, and Lebesgue measure on "
        "the reals and the vectors. A distribution is a positive density whose integral is 1.",
        " Logarithms are natural, and" * bool(used),
    )
    calls = [each(*each.parameters) for each in used]
    setters = [contents.setter([call, each.body]) for call, each in zip(calls, used, strict=True)]
    boxes = [defining(setter.printer, call, call.data[0].body) for setter, call in zip(setters, calls, strict=True)]
    return (Paragraph(words, fresh=True), *([Display(tuple(packed(setters[0], boxes)))] if boxes else []))
