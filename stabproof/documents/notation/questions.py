"""A formula typed in LaTeX, with its hypotheses, as terms: what `--latex` reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from stabproof.documents.formulas.brackets import split
from stabproof.documents.formulas.conditions import chain
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, conjunction, family_of, free_symbols, stem_of
from stabproof.documents.formulas.parser import Parser
from stabproof.documents.formulas.rows import Clause, clauses_of
from stabproof.documents.model.facts import Context, Fact, InForce, Symbol, Use
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.names import APART
from stabproof.documents.notation.printing import text
from stabproof.documents.notation.reader import Read
from stabproof.documents.notation.sorts import Sorts, conjuncts
from stabproof.documents.notation.steps import reader_of
from stabproof.documents.notation.words import FUNCTIONS
from stabproof.documents.tex.tokens import Source, text_of, tokenize
from stabproof.errors import InputError, Place
from stabproof.terms.build import TRUE
from stabproof.terms.claims import Claim
from stabproof.terms.sorts import BOOL
from stabproof.terms.substitution import variables
from stabproof.terms.tree import Term

_FOR_ALL = ("for all", "for", "for every", "for each", "for any")


class Question(NamedTuple):
    term: Term  # a formula or a number
    hypotheses: tuple[Term, ...]
    declared: tuple[Term, ...]


def read_question(formula: str, given: Sequence[str] = ()) -> Question:
    """Raises `InputError` for what is not read, and for what could be read only with a guess."""
    texts = {"<claim>": formula, **{f"<given {number}>": each for number, each in enumerate(given, 1)}}
    trees = {name: _Text(name, each).tree() for name, each in texts.items()}
    symbols: dict[str, Symbol] = {}
    for name in (family_of(part) for tree in trees.values() for part in free_symbols(tree)):
        symbols.setdefault(name, Symbol(len(symbols), name, Place("<claim>")))
    facts = [_fact(part, Place(name), symbols) for name, tree in list(trees.items())[1:] for part in conjuncts(tree)]
    sorts = Sorts(symbols.values(), [Use(tree, symbols, Place(name)) for name, tree in trees.items()], False)
    context = Context(tuple(InForce(fact, "firm") for fact in facts), (), symbols)
    place, goal = Place("<claim>", text=formula), trees["<claim>"]
    try:
        reader = reader_of(sorts, goal, context, symbols, {})
        reads = [_understood(reader.goal())]
        for fact in facts:
            place = fact.place._replace(text=texts[fact.place.file])
            reads.append(_understood(reader.fact(fact)))
    except Unreadable as error:
        raise InputError(str(error), place) from None
    hypotheses = [*(read.term for read in reads[1:]), *(axiom for read in reads for axiom in read.axioms)]
    term = reader.closed(reads[0].term) if reads[0].term.sort == BOOL else reads[0].term
    term = term.args[0] if goal.op in ("sup", "inf") and term.op == "real" else term
    return Question(term, tuple(each for each in dict.fromkeys(hypotheses) if each != TRUE), ())


def read_latex(conclusion: str, given: Sequence[str] = ()) -> Claim:
    question = read_question(conclusion, given)
    if question.term.sort != BOOL:
        raise InputError("this is a quantity, and a claim needs a relation", Place("<claim>", text=conclusion))
    return Claim(question.hypotheses, question.term)


def variable_named(name: str, terms: Iterable[Term]) -> Term:
    """The variable of the terms that is typed so, such as `\\\\eta`."""
    wanted = node_text(_Text("<name>", name).tree())
    for variable in variables(*terms):
        if text(variable) == wanted:
            return variable
    raise InputError(f"there is no `{name}` in the formulas", Place("<name>", text=name))


def _understood(read: Read) -> Read:
    if opaque := sorted(text(each) for each in read.opaque if APART not in each.data):
        raise Unreadable(f"the meaning of `{opaque[0]}` is not known")
    if guesses := [granted.text for granted in read.granted if granted.standing == "guess"]:
        raise Unreadable(f"it is not said that {guesses[0]}")
    return read


def _fact(tree: Node, place: Place, symbols: dict[str, Symbol]) -> Fact:
    names, conditions = [], []
    while tree.op == "forall":
        names.append(tree.args[0])
        conditions += [_fact(part, place, symbols) for part in conjuncts(tree.args[2])]
        tree = tree.args[1]
    own = {name: symbols[name] for name in map(family_of, free_symbols(tree)) if name in symbols}
    fact = Fact(
        says=tree,
        origin="assertion",
        text="",
        place=place,
        symbols=own,
        variables=tuple(names),
        conditions=tuple(conditions),
    )
    for each in own.values():
        each.facts.append(fact)
    return fact


def tree_of_latex(typed: str) -> Node:
    """A term or a chain of relations, for printing. Raises `InputError` for what is not read."""
    return _Text("<formula>", typed).tree()


class _Text:
    def __init__(self, name: str, typed: str) -> None:
        self._place = Place(name, text=typed)
        self._tokens = [token for token in tokenize(Source(name, typed)) if token.text not in ("$", "$$", r"\[", r"\]")]
        self._doubts: list[str] = []
        self._parser = Parser([], self._is_call, self._doubts)

    @staticmethod
    def _is_call(head: Node, argument: Node) -> bool:
        return (
            argument is head or argument.op in ("sym", "num") or stem_of(head.text) in FUNCTIONS or "grad_" in head.text
        )

    def tree(self) -> Node:
        try:
            tree = self._tree(clauses_of(self._tokens))
        except Unreadable as error:
            raise InputError(str(error), self._place) from None
        # A letter that is free nowhere else can only be the one that the operator binds.
        self._doubts = [doubt for doubt in self._doubts if "inside the operator that binds it" not in doubt]
        if self._doubts:
            raise InputError(f"add brackets, since this can be read in two ways: {self._doubts[0]}", self._place)
        return tree

    def _tree(self, clauses: list[Clause]) -> Node:
        if len(clauses) == 1 and not clauses[0].relations and not clauses[0].lead:
            return self._parser.read(clauses[0].sides[0])
        said, ranges = [], []
        for clause in clauses:
            lead = " ".join(token.text for token in clause.lead if token.text.strip()).strip(" ,")
            if lead in _FOR_ALL:
                ranges.append(clause)
            elif lead in ("", "and", "then") and clause.relations:
                said.append(self._said(clause))
            else:
                raise Unreadable(
                    f"“{text_of(clause.lead)}” is not understood here" if lead else "a relation is missing"
                )
        if not said:
            raise Unreadable("a relation is missing")
        tree = conjunction(said)
        for clause in reversed(ranges):
            within = self._said(clause) if clause.relations else Node("and")
            for name in reversed(list(self._bound(clause))):
                tree, within = Node("forall", (name, tree, within)), Node("and")
        return tree

    def _said(self, clause: Clause) -> Node:
        return chain(self._parser, clause.sides, [sign.text for sign in clause.relations])

    def _bound(self, clause: Clause) -> Iterator[Node]:
        for part in split(clause.sides[len(clause.sides) == 3], (",",)):
            name = self._parser.read(part)
            if name.op != "sym" or name.args:
                raise Unreadable("a quantifier needs a letter")
            yield name
