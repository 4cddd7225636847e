"""One numbered entry of a report, from a block, a definition, or the hypotheses that results share."""

from __future__ import annotations

from pathlib import PurePath

from stabproof.checking.results import FALSE_VERDICTS, Result, Status
from stabproof.kernel.verdicts import Verdict
from stabproof.report import findings
from stabproof.report.contents import Contents, Item, heading
from stabproof.report.outline import Entry, Passage, Prose, Span, prose, series
from stabproof.report.phrases import lowered, marked, sentence
from stabproof.report.proofs import Narrator, terms_of
from stabproof.report.setting import Setter
from stabproof.report.sharing import Shared, key_of
from stabproof.report.statements import defining, suppose, values
from stabproof.syntax.blocks import Block, Define, Given, Instance, Let
from stabproof.terms.sorts import BOOL
from stabproof.terms.tree import Term

_AXIOM = "It is taken without proof."
_FEWEST_SHARED = 4  # values; for fewer, a reader would rather not look back


def of_definition(define: Define, contents: Contents, explained: set[Item]) -> Entry:
    """`explained` holds the definitions that the section has given or pointed to so far."""
    definition, passage = define.definition, Passage()
    call, has_words = definition(*definition.parameters), definition.label in contents.phrases
    setter = contents.setter([call, definition.body], define)
    opening = prose("For ", setter.declared(definition.parameters), ",") if definition.parameters else ()
    if call.sort == BOOL and opening:
        passage.say(opening, " we say that " if has_words else " we write ", setter.inline(call), " if")
        _conclude(passage, setter, definition.body)
    elif (box := defining(setter.in_text, call, definition.body)).width < 20 and r"\begin" not in box.tex:
        passage.say(opening, " put " if opening else "Put ", setter.span(box), ".")
    else:
        passage.say(opening, " put" if opening else "Put")
        passage.show([setter.row(defining(setter.printer, call, definition.body), ".")])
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


def of_setting(setting: Shared, contents: Contents, explained: set[Item]) -> Entry:
    passage = Passage()
    cited = {
        key_of(line)
        for user in setting.users
        for line in user.setting
        if isinstance(line, Given) and any(each.name == line.name for step in user.proof.steps() for each in step.by)
    }

    is_argued = any(user.kind != "erratum" and contents.shows_proof(user) for user in setting.users)

    def labelled(line: Given, is_long: bool) -> str:
        if is_argued and (is_long or key_of(line) in cited):
            contents.labels[line] = f"(S{len(contents.labels) + 1})"
        return contents.labels.get(line, "")

    if setting.extends:
        passage.say("This adds to ", series(contents.links(setting.extends)), ".")
    terms = [term for user in setting.users for term in (*user.claim.variables, *user.claim.hypotheses)]
    suppose(passage, contents.setter(terms, setting), setting.lines, labelled)
    _explain_names(passage, [formula for line in setting.lines for formula in line.formulas], contents, explained)
    return Entry(contents.anchors[setting], heading(setting), "", statement=tuple(passage.parts))


def of_block(block: Block, contents: Contents, explained: set[Item]) -> Entry:
    result = contents.results.get(block)
    if result is None:  # the subject of an example, in a file that this run had no need to check
        reason = "this run did not check it"
        result = Result(
            verdict=Verdict.UNKNOWN, name=block.name, kind=block.kind, place=block.place, source=block, reason=reason
        )
    setter, shown = contents.setter(terms_of(block), block), contents.shows_proof(block)
    narrator, passage = Narrator(result, setter, contents.sources, contents.proofs), Passage()
    _state(block, narrator, passage, contents, explained)
    is_false = block.kind == "erratum" and result.verdict in FALSE_VERDICTS
    has_proof = shown and (block.has_proof or (result.verdict == Verdict.PROVED and block.kind != "erratum"))
    warnings = dict.fromkeys([*result.warnings, *(warning for step in result.steps for warning in step.warnings)])
    is_sketched = bool(block.comment) and contents.is_quoted(block) and not shown
    sketch = prose(Span("emphasis", "Remark."), sentence(block.comment))
    return Entry(
        anchor=contents.anchors[block],
        heading=heading(block),
        name=block.name,
        title=_title(block, is_false, contents),
        verdict=result.verdict,
        open=result.status != Status.FINE,
        warned=bool(warnings),
        lead=() if is_sketched else marked(block.comment),
        statement=tuple(passage.parts),
        warning=_warning(result, setter, contents),
        refutation=_refutation(result, setter, contents) if is_false else (),
        proof=narrator.proof() if has_proof else (),
        remarks=(*[sketch] * is_sketched, *(prose(Span("emphasis", "Warning."), sentence(each)) for each in warnings)),
        uses=tuple(contents.anchors[used] for used in contents.uses(block) if used in contents.anchors),
        place=f"{PurePath(block.place.file).name}:{block.place.line}",
        plotted=result if not has_proof or len(result.steps) > 1 else None,
    )


def _refutation(result: Result, setter: Setter, contents: Contents) -> Prose:
    fault = Span("emphasis", "This is false." if result.verdict == Verdict.REFUTED else "This is undefined.")
    given = [each for each in contents.counterexamples(result.source) if contents.results[each].status == Status.FINE]
    if not given:
        return prose(fault, findings.explained(result, setter))
    if result.values is None:
        return prose(fault, " See ", contents.link(given[0]), ".")
    return prose(fault, " In ", contents.link(given[0]), ", the", findings.sides(result.values))


def _title(block: Block, is_false: bool, contents: Contents) -> Prose:
    """An erratum's title is the claim, so it never stands alone."""
    if block.kind == "erratum" and block.title:
        return prose("False: " if is_false else "Disputed: ", marked(lowered(block.title)))
    return series([part for part in (marked(block.title), prose("library" * contents.is_quoted(block))) if part], "; ")


def _state(block: Block, narrator: Narrator, passage: Passage, contents: Contents, explained: set[Item]) -> None:
    setter, settings = narrator.setter, contents.settings.get(block, [])
    shared = {key_of(line): line for setting in settings for line in setting.lines}
    own = [line for line in block.setting if isinstance(line, Let) or key_of(line) not in shared]
    for line in block.setting:
        if isinstance(line, Given) and key_of(line) in shared:
            narrator.knows(line, contents.labels.get(shared[key_of(line)], ""))
    if settings:
        passage.say("Assume ", series(contents.links(settings)), ".")
    has_labels = contents.shows_proof(block) and block.kind != "erratum"
    suppose(passage, setter, own, narrator.hypothesis if has_labels else lambda *_: "")
    terms = [line.value for line in own if isinstance(line, Let)]
    terms += [formula for line in own if isinstance(line, Given) for formula in line.formulas]
    plain = "Then" if passage.parts else "It holds that"
    if block.instance is None:
        is_minor = contents.is_quoted(block) or (block.kind == "lemma" and not block.constants)
        # After a display, the pointer would have a line to itself.
        is_early = bool(passage.parts) and not _runs_in(setter, block.show, is_minor)
        _explain_names(passage, [*terms, block.show] * is_early, contents, explained)
        passage.say("The claim is that" if block.kind == "erratum" else plain)
        _conclude(passage, setter, block.show, is_minor)
        terms.append(block.show)
    else:
        fails = ", and its claim fails," * block.instance.refutes
        passage.say("All the hypotheses of ", contents.link(block.instance.of), " hold", fails)
        values(passage, setter, *_new_values(block, block.instance, contents))
        if block.instance.more is not None:
            passage.say("Moreover,")
            _conclude(passage, setter, block.instance.more)
    _explain_names(passage, terms, contents, explained)


def _new_values(block: Block, instance: Instance, contents: Contents) -> tuple[Instance, Prose]:
    """If it has most of its values from an earlier example that is given in full, only the others are given."""
    in_full: list[Block] = []
    for each in contents.examples_before(block):
        if all(_differences(each, other) is None for other in in_full):
            in_full.append(each)
    options = [(new, other) for other in in_full if (new := _differences(block, other)) is not None]
    if not options:
        return instance, ()
    new, other = min(options, key=lambda each: len(each[0]))
    which = "the other values" if new else "the values"
    return instance._replace(spaces=(), values=new), prose(which, " of ", contents.link(other))


def _differences(block: Block, other: Block) -> tuple[tuple[str, Term], ...] | None:
    """The values that the other example lacks. None unless they are at most a third of all."""
    if block.instance is None or other.instance is None or block.instance.spaces != other.instance.spaces:
        return None
    own = {line.variable for each in (block, other) for line in each.setting if isinstance(line, Let)}
    values = block.instance.values
    new = tuple(each for each in values if each not in other.instance.values or not own.isdisjoint(each[1].free))
    return new if len(values) - len(new) >= max(_FEWEST_SHARED, 2 * len(new)) else None


def _runs_in(setter: Setter, formula: Term, is_minor: bool) -> bool:
    is_flat = not any(tall in setter.printer.box(formula).tex for tall in (r"\frac", r"\sqrt"))
    if is_minor or formula.op in ("forall", "call") or setter.is_clauses(formula):
        return setter.runs_in(formula)
    return setter.is_short(formula) and is_flat


def _conclude(passage: Passage, setter: Setter, formula: Term, is_minor: bool = False) -> None:
    if _runs_in(setter, formula, is_minor):
        passage.say(setter.said(formula), ".")
    else:
        passage.show(setter.statement(formula))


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
