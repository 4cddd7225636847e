"""One numbered entry of a report, from a block, a definition, or a display of a document."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import PurePath

from stabproof.checking.results import FALSE_VERDICTS, Result, Status, Step
from stabproof.checking.wording import conditions
from stabproof.kernel.verdicts import Verdict
from stabproof.report import findings
from stabproof.report.contents import Contents, Item, heading
from stabproof.report.formulas import in_words
from stabproof.report.outline import Display, Entry, Paragraph, Passage, Prose, Row, Span, prose, series
from stabproof.report.phrases import marked, sentence
from stabproof.report.proofs import Narrator, terms_of
from stabproof.report.setting import Setter
from stabproof.report.statements import defining, suppose, values
from stabproof.syntax.blocks import Block, Define, Given, Let
from stabproof.terms.sorts import BOOL
from stabproof.terms.tree import Definition, Term

_AXIOM = "It is taken without proof."


def of_definition(define: Define, contents: Contents, explained: set[Item]) -> Entry:
    """`explained` holds the definitions that the section has given or pointed to so far."""
    definition, passage = define.definition, Passage()
    call, has_words = definition(*definition.parameters), definition.label in contents.phrases
    setter = contents.setter([call, definition.body])
    opening = prose("For ", setter.declared(definition.parameters), ",") if definition.parameters else ()
    if call.sort == BOOL and opening:
        passage.say(opening, " we say that " if has_words else " we write ", setter.inline(call), " if")
        passage.show(setter.statement(definition.body))
    else:
        passage.say(opening, " put" if opening else "Put")
        passage.show([definition_row(definition, setter)])
    explained.add(define)
    _explain_names(passage, [definition.body], contents, explained)
    return Entry(
        anchor=contents.anchors[define],
        heading="Definition",
        name=define.name,
        title=() if has_words else marked(define.title),
        lead=marked(define.comment),
        statement=tuple(passage.parts),
        place=f"{PurePath(define.place.file).name}:{define.place.line}",
    )


def definition_row(definition: Definition, setter: Setter, end: str = ".") -> Row:
    return setter.row(defining(setter.printer, definition(*definition.parameters), definition.body), end)


def of_block(block: Block, contents: Contents, explained: set[Item]) -> Entry:
    result = contents.results.get(block)
    if result is None:  # the subject of an example, in a file that this run had no need to check
        reason = "this run did not check it"
        result = Result(
            verdict=Verdict.UNKNOWN, name=block.name, kind=block.kind, place=block.place, source=block, reason=reason
        )
    setter, quoted = contents.setter(terms_of(block)), block in contents.quoted
    narrator, passage = Narrator(result, setter, contents.refer), Passage()
    _explain_names(passage, _state(block, narrator, passage, contents), contents, explained)
    written_out = not quoted and block.kind != "axiom" and (block.has_proof or bool(block.cited))
    remarks = [sentence(warning)[1:] for warning in result.warnings if result.status != Status.FINE]
    refutation: Prose = ()
    if block.kind == "erratum" and result.verdict in FALSE_VERDICTS:
        fault = "This is false." if result.verdict == Verdict.REFUTED else "This is undefined."
        refutation = prose(Span("emphasis", fault), findings.explained(result, setter))
    elif result.verdict == Verdict.PROVED and not quoted and not written_out:
        enclosure = findings.enclosure(result, setter)
        remarks.append(prose("The checker proves this unaided.", " " * bool(enclosure), enclosure))
    return Entry(
        anchor=contents.anchors[block],
        heading=heading(block),
        name=block.name,
        title=marked(block.title),
        verdict=result.verdict,
        open=result.status != Status.FINE,
        lead=() if quoted else marked(block.comment),
        statement=tuple(passage.parts),
        warning=_warning(result, setter, contents),
        refutation=refutation,
        proof=narrator.proof() if written_out else (),
        remarks=tuple(filter(None, remarks)),
        uses=tuple(contents.anchors[used] for used in contents.uses(block) if used in contents.anchors),
        place=f"{PurePath(block.place.file).name}:{block.place.line}",
        plotted=result if not written_out or len(result.steps) > 1 else None,
    )


def _state(block: Block, narrator: Narrator, passage: Passage, contents: Contents) -> list[Term]:
    """Say what the block states. The terms that this took."""
    setter = narrator.setter
    has_setting = suppose(passage, setter, block, partial(narrator.label, "H"))
    if block.instance is None and setter.is_clause(block.show):
        passage.say("Then " if has_setting else "It holds that ", setter.inline(block.show), ".")
    elif block.instance is None:
        passage.say("Then" if has_setting else "It holds that")
        passage.show(setter.statement(block.show))
    else:
        passage.say("All the hypotheses of ", contents.link(block.instance.of), " hold")
        values(passage, setter, block.instance)
    terms = [line.value for line in block.setting if isinstance(line, Let)]
    terms += [formula for line in block.setting if isinstance(line, Given) for formula in line.formulas]
    return terms if block.instance else [*terms, block.show]


def _explain_names(passage: Passage, terms: list[Term], contents: Contents, explained: set[Item]) -> None:
    """Point to each definition once in a section."""
    defines = {each for each in contents.defined_in(terms) if each not in explained}
    explained |= defines
    if links := contents.links(each for each in contents.anchors if each in defines):
        passage.say("(See ", series(links), ".)")


def _warning(result: Result, setter: Setter, contents: Contents) -> Prose:
    if result.status == Status.FINE:
        return ()
    alert = Span("alert", findings.ALERTS.get(result.verdict, "NOT PROVED"))
    if result.kind == "erratum" and result.verdict != Verdict.VACUOUS:
        true = result.verdict == Verdict.PROVED
        return prose(Span("alert", "NOT REFUTED"), " The statement is true." if true else " No witness was found.")
    if result.verdict == Verdict.ASSUMED:
        axioms = [
            contents.link(block) for block in contents.results if block.kind == "axiom" and block.name in result.axioms
        ]
        rests = prose(" It rests on ", series(axioms), ", which " + ("are" if axioms[1:] else "is"), " not proved.")
        return prose(alert, " " + _AXIOM if result.kind == "axiom" else rests)
    # A condition that the proof's shape calls for has no row of its own.
    sides = [findings.explained(step, setter) for step in result.steps if step.source is None]
    return prose(alert, findings.explained(result, setter), *sides)


def of_display(result: Result, file: str, number: int) -> Entry:
    """A display of a document, with a row for each of its relations."""
    terms = [term for step in result.steps for term in (*(step.terms or ()), *step.conditions)]
    setter = Setter([*terms, *(given for step in result.steps if step.claim for given in step.claim.hypotheses)])
    parts: list[Display | Paragraph] = []
    chains: list[list[Step]] = []
    for step in result.steps:
        before = chains[-1][-1].terms if chains else None
        if before and step.terms and before[1] == step.terms[0]:
            chains[-1].append(step)
        else:
            chains.append([step])
    for chain in chains:
        first = chain[0]
        if first.terms is None:
            source = Span("code", first.place.text.strip()[:200])
            parts.append(Paragraph(prose(_reason(first), " ", source, sentence(first.reason)), fresh=True))
            continue
        sides = [first.terms[0], *(step.terms[1] for step in chain if step.terms)]
        rows = setter.chain(sides, [step.relation for step in chain], end="")
        for place, step in enumerate(chain, len(rows) - len(chain)):
            rows[place] = replace(rows[place], reason=_reason(step), outcome=step, findings=_about(step, setter))
        parts.append(Display(tuple(rows)))
    is_open = result.status != Status.FINE
    return Entry(
        f"display--d{number}",
        "Display",
        f"{file}:{result.line}",
        verdict=result.verdict,
        open=is_open,
        statement=tuple(parts),
    )


def _reason(step: Step) -> Prose:
    line = f"line {step.line}: "
    if step.status != Status.FINE:
        return prose(line, Span("alert", findings.ALERTS[step.verdict]))
    if step.verdict == Verdict.SKIPPED or step.claim is None:
        return prose(line, step.role or "skipped")
    return prose(line, findings.kind_of_step(step.claim.conclusion))


def _is_general(condition: Term) -> bool:
    return condition.op == "forall"


def _about(step: Step, setter: Setter) -> Prose:
    words = findings.explained(step, setter) if step.status != Status.FINE else ()
    if step.verdict == Verdict.ASSUMED and step.axioms:
        words = prose(words, " It rests on ", series([marked(each) for each in step.axioms]), ".")
    if step.conditions and step.verdict in (Verdict.PROVED, Verdict.ASSUMED):
        where = [setter.span(in_words(setter.in_text, each)) for each in sorted(conditions(step), key=_is_general)]
        words = prose(words, " It is checked where ", series(where), ".")
    return prose(f"Line {step.line}.", words) if words else ()
