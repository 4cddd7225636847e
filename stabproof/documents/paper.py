"""A whole document: its displays, the role of each relation, and all that the text says of each symbol."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf
from pathlib import Path

from stabproof.documents import directives
from stabproof.documents.caveats import annotations_in, caveats_in
from stabproof.documents.census import Census, conjuncts_of, parsed
from stabproof.documents.facts import Display, Fact, Relation, Role, Standing, families, head_of, is_name, root_of
from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.items import CHECKED, UNCHECKED, Item, Unreadable
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, number, opaque, relation, symbol
from stabproof.documents.formulas.parser import IsCall, Parser
from stabproof.documents.formulas.rows import Clause
from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.outline import Directive, Maths, Outline, Scope, Sentence, references, words_and_formulas
from stabproof.documents.sentences import HYPOTHETICAL, Cued, cued
from stabproof.documents.sources import Sources
from stabproof.documents.tex.tokens import Token, text_of
from stabproof.documents.usage import called_in, defined_constants, values_in
from stabproof.errors import Place
from stabproof.terms.sorts import OMEGA, REAL, VEC, function
from stabproof.terms.tree import Term, var

_LONGEST_CHAIN = 50
_SORTS = {"vector": VEC, "function": function(REAL, REAL), "random": function(OMEGA, REAL)}


class Paper:
    def __init__(self, path: Path, macros: Sequence[Path] = (), sources: Sources | None = None) -> None:
        self.manuscript = manuscript = read_manuscript(path, macros, sources)
        entries = Outline(manuscript.tokens, manuscript.theorems, manuscript.markdown).entries
        self.warnings: list[tuple[str, Place]] = [(each.message, each.place) for each in manuscript.problems]
        self.census = Census(entries)
        self.usage = self.census.usage
        self.displays: list[Display] = []
        self.about: dict[str, list[Fact]] = defaultdict(list)  # by the root of each symbol, in the document's order
        self.directives: dict[Scope, list[Fact]] = defaultdict(list)
        self.labelled: dict[str, list[Fact]] = defaultdict(list)  # the relations of a display, or of a statement
        self._declared: dict[tuple[Scope, str], str] = {}
        self._sorted: dict[str, Term] = {}
        self._last_side: list[Item] = []
        self._stated: dict[Scope, list[Fact]] = defaultdict(list)
        self._links: list[Relation] = []
        self._facts = 0
        caveats: list[str] = []
        for order, entry in enumerate(entries):
            if isinstance(entry, Directive):
                self._directive(entry, order)
                continue
            earlier, caveats = [word for word in caveats if re.match("suff|large|small|contra|on the", word)], []
            caveats = caveats_in(entry.parts)
            for found in cued(entry.parts):
                if found.maths.environment:
                    self._display(found, entry, order, earlier)
                else:
                    self._inline(found, entry, order)
        for facts in self._stated.values():
            _mark_parts(facts)

    def _is_call(self, maths: Maths, scope: Scope) -> IsCall:
        sides = self.census.sides.get(maths, [])
        values, called = values_in(sides) | families(*sides, indices=False), called_in(sides)

        def decide(head: Node, argument: Node) -> bool | None:
            said = (self._declared.get((outer, family_of(head))) for outer in scope.outwards())
            if word := next(filter(None, said), None):
                if word == "function" or argument.op not in ("sym", "num") or word in ("real", "integer"):
                    return word == "function"
            return self.usage.is_call(head, argument, values, called)

        return decide

    def _add(self, fact: Fact) -> Fact:
        self._facts = fact.number = self._facts + 1
        home = next(scope for scope in fact.scope.outwards() if scope.kind != "block")
        if home.kind == "statement":
            self._stated[home].append(fact)
        for root in set(map(root_of, fact.symbols)):
            self.about[root].append(fact)
        return fact

    def _directive(self, directive: Directive, order: int) -> None:
        for fact in directives.facts_of(directive, order, self.usage.names, self._sorted.values()):
            self.directives[directive.scope].append(self._add(fact))
            if fact.formula:
                word, subject = fact.formula.text, fact.formula.args[0]
                self.usage.variables |= defined_constants([subject])
                self.usage.has_matrices |= word == "matrix"
                if word in _SORTS:
                    self._sorted[subject.text] = var(subject.text, _SORTS[word])
                if word != "constant" or (directive.scope, family_of(subject)) not in self._declared:
                    self._declared[directive.scope, family_of(subject)] = word
            else:
                for family in fact.symbols - self.usage.functions - self._sorted.keys():
                    self._declared.setdefault((directive.scope, family), "value")

    def _inline(self, found: Cued, sentence: Sentence, order: int, only_for: tuple[Relation, ...] = ()) -> None:
        is_call = self._is_call(found.maths, sentence.scope)
        for clause in self.census.clauses_of(found.maths):
            lead = _words(clause.lead)
            cue = "for" if lead.startswith("for") else "doubt" if lead in ("or", "iff", "implies") else found.cue
            if any(_words(other.lead) in ("or", "iff", "implies") for other in self.census.clauses_of(found.maths)):
                cue = "doubt"
            self._said(clause, found._replace(cue=cue), sentence, order, is_call, only_for)

    def _said(
        self, clause: Clause, found: Cued, sentence: Sentence, order: int, is_call: IsCall, only: tuple[Relation, ...]
    ) -> None:
        """Add the facts of a clause that is no step."""
        items = [item for side in clause.sides for item in side]
        if not items or found.maths.problem:
            return
        blank = Fact(Standing.UNREAD, items[0].token.place, sentence.scope, order, sentence=sentence, cue=found.cue)
        blank = replace(
            blank, trailing=found.trailing, only_for=only, explains=found.explains, qualifies=found.qualifies
        )
        listed = [node for part in split(clause.sides[0], (",",)) for node in parsed(part, is_call)]
        names = tuple(node for node in listed if is_name(node) and head_of(node).op == "sym")
        parts = conjuncts_of(clause, is_call) if clause.relations else []
        is_opening = found.cue == "let" or (found.cue == "for" and (bool(parts) or "arbitrary" in sentence.words))
        is_opening = is_opening or (found.cue == "for" and not sentence.words.isdisjoint(("all", "any", "every")))
        if parts and found.glossed and found.cue == "let":  # as in "let x > 0 be small"
            subjects = tuple(s for part in parts for s in free_symbols(part) if part.text not in ("=", ":="))
            self._add(replace(blank, named=subjects))
        if not parts:
            named = tuple(s for side in clause.sides for node in parsed(side, is_call) for s in free_symbols(node))
            constrains = bool(clause.relations) or found.described
            standing = Standing.UNREAD if constrains else Standing.MENTION
            cue = "labelled" if found.labelled and names and not constrains else "listed" if names else ""
            subjects = names or (*named, *opaque(items).args)
            fact = replace(blank, standing=standing, named=subjects, cue=found.cue if constrains else cue)
            self._add(replace(fact, introduces=is_opening and bool(names)))
        if found.cue in ("let", "for") and (found.cue == "for" or parts) and not any(p.text == "=" for p in parts):
            for name in families(*(s for part in parts or names for s in free_symbols(part)), indices=False):
                if name[0].islower() and name[-1] != "_" and name not in self.usage.random:
                    self._add(
                        replace(blank, standing=Standing.HYPOTHESIS, formula=_is(Node("sym", (), name), "constant"))
                    )
        if not clause.relations or len(clause.relations) == 1:
            described = [_property(name, word) for name in names for word in sorted(found.properties)]
            for formula in described if found.cue != "doubt" else ():
                self._add(replace(blank, standing=Standing.HYPOTHESIS, formula=formula, cue="described"))
        if found.cue == "define" and len(clause.relations) > 1 and clause.relations[0].text in ("=", ":="):
            # In "set t = a = b" only the first relation is a definition.
            for part in parts[1:]:
                self._add(replace(blank, standing=_standing("claim", part, sentence), formula=part, cue="claim"))
            parts = parts[:1]
        for part in parts:
            standing = _standing(found.cue, part, sentence)
            # In "then Z = X + Y is Gaussian" the equation only names Z.
            names_it = found.glossed and part.text == "=" and standing == Standing.CONCLUSION and is_name(part.args[0])
            fact = replace(blank, standing=Standing.CLAIMED if names_it else standing, formula=part)
            self._add(replace(fact, introduces=is_opening and part.op == "is"))

    def _display(self, found: Cued, sentence: Sentence, order: int, caveats: list[str]) -> None:
        maths = found.maths
        marks = (maths.tokens[at + 2 : at + 60] for at, token in enumerate(maths.tokens) if token.text == r"\label")
        labels = [text_of(mark).partition("}")[0] for mark in marks]
        display = Display(maths.start.place, labels[0] if labels else "", skipped=maths.skipped)
        self.displays.append(display)
        clauses, is_call = self.census.clauses_of(maths), self._is_call(maths, sentence.scope)
        aside: list[tuple[Clause, Cued]] = []
        rows: dict[int, list[Relation]] = defaultdict(list)
        cites = (*sentence.cites, *references(maths.tokens))
        cue = ""
        for clause, following in pairwise([*clauses, Clause()]):
            parts = [*words_and_formulas(clause.lead), maths]
            remarks = list(cued([*parts[:-1], Maths([], maths.start)], cue if clause.beside and cue else "claim"))
            aside += [
                (other, each._replace(explains=True))
                for each in remarks[:-1]
                for other in self.census.clauses_of(each.maths)
            ]
            if clause.lead:
                before = [step for step in display.relations if step.place[:3] <= clause.lead[0].place[:3]]
                for step in [step for step in before if step.place.line == before[-1].place.line]:
                    step.heed(parts)
            cue = remarks[-1].cue if remarks[-1].cue in HYPOTHETICAL else ""
            if not cue and clause.beside and not clause.lead and _is_range(clause):
                cue = "for"
            if cue or not has(clause.relations, CHECKED | UNCHECKED):
                side = found._replace(
                    cue=cue or found.cue, properties=frozenset(), described=False, labelled=False, glossed=False
                )
                aside.append((clause, side))
                continue
            logic = {_words(clause.lead), _words(following.lead)} & {"iff", "or"}
            own = found._replace(cue="doubt") if logic else found
            steps = list(self._chain(clause, own, sentence, order, is_call))
            for step in steps:
                step.caveats += [*caveats, *logic]
                step.cites = cites
                step.heed(sentence.parts)
                if _words(following.lead) == "implies" and _words(clause.lead) != "implies":
                    step.role = "assumption" if step.role == "step" else step.role
            rows[clause.row] += steps
            display.relations += steps
        for command, words, condition in annotations_in(maths.tokens):
            at = bisect_right(display.relations, command.place[:3], key=lambda step: step.place[:3])
            first, last = at - (not command.text.endswith(("set", "rel"))), at - (command.text == r"\tag")
            for step in display.relations[max(first, 0) : last + 1]:
                step.heed(words)
                step.caveats += [condition] * bool(condition)
        for label in (*labels, *sentence.scope.labels * (sentence.scope.kind == "statement")):
            self.labelled[label] += [step.fact for step in display.relations if step.fact]
        for clause, each in aside:
            # A condition beside one row of several chains is for that row. Any other is for the whole display.
            only = tuple(rows[clause.row] if clause.beside and rows[clause.row] else display.relations)
            if only and (only[0].first is False or len(only) == len(display.relations) or each.cue == "since"):
                only = tuple(display.relations)
            self._said(clause, each, sentence, order, is_call, only if each.cue in ("for", "if") else ())

    def _chain(
        self, clause: Clause, found: Cued, sentence: Sentence, order: int, is_call: IsCall
    ) -> Iterator[Relation]:
        sides = [clause.sides[0] or self._last_side, *clause.sides[1:]]
        self._last_side = sides[-1]
        read = [_side(side, is_call) for side in sides]
        if clause.relations[0].text in ("<", "<=", ">", ">=") and has(sides[0], (",",)):
            read[0] = _extreme(sides[0], "max" if "<" in clause.relations[0].text else "min", is_call)
        for at, item in enumerate(clause.relations):
            (left, left_doubts), (right, right_doubts) = read[at : at + 2]
            step = Relation(item.token.place, item.text, sentence, order, first=at == 0 and bool(clause.sides[0]))
            step.alone = step.first and len(clause.relations) == 1
            step.doubts = list(dict.fromkeys(filter(None, [*left_doubts, *right_doubts, clause.doubt])))
            fact = Fact(Standing.UNREAD, step.place, sentence.scope, order, sentence=sentence, cue=found.cue, step=step)
            fact.trailing = found.trailing
            if found.maths.problem or isinstance(left, str) or isinstance(right, str):
                step.problem = found.maths.problem or next(side for side in (left, right) if isinstance(side, str))
            elif item.text not in CHECKED:
                step.problem = f"`{item.text}` is not a relation that can be checked"
            else:
                step.formula = fact.formula = relation(
                    *((right, ":=", left) if item.text == "=:" else (left, item.text, right))
                )
            if step.formula and _may_be_imaginary(step.formula) and not self._bounds("i"):
                step.doubts.append("`i` was read as a real number")
            step.role, standing = self._role(step, found, sentence.scope)
            if step.formula is None:
                fact.named = opaque(sides[at]).args or opaque(sides[at + 1]).args
            else:
                fact.standing = standing
            step.fact = self._add(fact)
            self._links = [*self._links * (not step.first), step][-_LONGEST_CHAIN:]
            if item.text in CHECKED | UNCHECKED:
                yield step
        self._join_ends()

    def _bounds(self, name: str) -> bool:
        return any(fact.standing == Standing.HYPOTHESIS and name in fact.subjects for fact in self.about[name][-30:])

    def _join_ends(self) -> None:
        """What a chain shows is the relation between its ends."""
        links, last = self._links, self._links[-1].fact
        formulas = [link.formula for link in links if link.formula and link.sign not in ("=:", "!=")]
        signs = {formula.text for formula in formulas} - {"=", ":="}
        if last and last.standing == Standing.CLAIMED and len(formulas) == len(links) > 1:
            if signs <= {"<", "<="} or signs <= {">", ">="}:
                ends = relation(formulas[0].args[0], min(signs, default="="), formulas[-1].args[1])
                self._add(replace(last, formula=ends, step=None, links=tuple(links), cue="claim"))

    def _role(self, step: Relation, found: Cued, scope: Scope) -> tuple[Role, Standing]:
        kind = next(outer.kind for outer in scope.outwards() if outer.kind != "block")
        formula, cue = step.formula, found.cue
        defines = step.sign == "=" and step.first and formula is not None and is_name(formula.args[0])
        if step.sign in (":=", "=:") or (defines and cue in ("let", "define")):
            return "definition", Standing.HYPOTHESIS
        if cue == "doubt":
            return "statement", Standing.UNREAD
        if kind == "definition":
            return "definition", Standing.CLAIMED
        if kind == "assumption":
            return "assumption", Standing.HYPOTHESIS
        if cue in ("let", "assume", "if") and (step.first or step.sign != "=" or kind == "statement"):
            return "assumption", Standing.HYPOTHESIS
        if kind == "statement" or cue == "goal":
            return "statement", Standing.CONCLUSION
        if formula is not None and defines:
            name = family_of(head_of(formula.args[0]))
            earlier = self.about[root_of(name)][-30:]
            known = any(
                fact.formula.args[0] == formula.args[0] if fact.formula else name in fact.subjects
                for fact in earlier
                if fact.is_equation or fact.directive
            )
            if not known and head_of(formula.args[0]).text not in ("e", "pi", "Gamma"):
                return "definition", Standing.CLAIMED
        return "step", Standing.CLAIMED


def _mark_parts(facts: list[Fact]) -> None:
    """In "... Moreover, if x > 1 then ..." and in "(a) If ... (b) If ...", a condition holds for one claim alone."""
    claims = {fact.order for fact in facts if fact.standing == Standing.CONCLUSION}
    first_claim = min(claims, default=inf)
    conditional = claims | {fact.order for fact in facts if fact.cue == "if"}
    for fact in facts:
        is_later = fact.order > first_claim and fact.cue in ("if", "assume")
        fact.in_part = is_later or (fact.cue == "if" and len(conditional) > 1)


def _may_be_imaginary(formula: Node) -> bool:
    free = list(free_symbols(formula))
    return symbol("i") in free and not any(symbol("i") in each.args for each in free)


def _side(items: Sequence[Item], is_call: IsCall) -> tuple[Node | str, list[str]]:
    """A side and the doubts about it, or why it can't be read."""
    doubts: list[str] = []
    try:
        if has(items, (",", ":")):
            raise Unreadable("a side is a list, not one expression")
        return Parser(items, is_call, doubts).whole(), doubts
    except Unreadable as error:
        return str(error), []


def _extreme(items: Sequence[Item], name: str, is_call: IsCall) -> tuple[Node | str, list[str]]:
    """`a, b < c` says that the larger of the two is less than c."""
    read = [_side(part, is_call) for part in split(items, (",",))]
    nodes = tuple(node for node, _ in read if not isinstance(node, str))
    doubts = [f"a list was read as its {name}imum", *(doubt for _, own in read for doubt in own)]
    return (Node("fn", nodes, name), doubts) if len(nodes) == len(read) else _side(items, is_call)


def _is(name: Node, word: str) -> Node:
    return Node("is", (name,), word)


def _property(name: Node, word: str) -> Node:
    if word in ("positive", "nonnegative"):
        return relation(name, ">" if word == "positive" else ">=", number(0))
    return _is(name, word)


def _standing(cue: str, formula: Node, sentence: Sentence) -> Standing:
    if cue == "doubt":
        return Standing.UNREAD
    plain = formula.op != "rel" or any(is_name(side) or side.op == "num" for side in formula.args)
    if (cue in HYPOTHETICAL and (plain or cue != "define")) or formula.op == "is" or formula.text == ":=":
        return Standing.HYPOTHESIS
    in_statement = next(scope.kind for scope in sentence.scope.outwards() if scope.kind != "block") == "statement"
    return Standing.CONCLUSION if cue == "goal" or in_statement else Standing.CLAIMED


def _is_range(clause: Clause) -> bool:
    """Whether a clause beside a relation gives the range of a symbol, as `t > 0` and `i = 1, \\dots, n` do."""
    signs = {item.text for item in clause.relations}
    if signs == {"="}:
        return has(clause.sides[-1], (r"\dots",))
    short = all(len(side) <= 3 for side in clause.sides) and any(len(side) == 1 for side in clause.sides)
    return bool(signs) and (signs == {r"\in"} or (short and signs <= CHECKED - {":="}))


def _words(tokens: Sequence[Token]) -> str:
    return " ".join(token.text for token in tokens if token.text.isalpha())
