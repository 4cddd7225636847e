"""Read the statements of a proof. Those indented under a `have`, an `obtain` or a `case` are its own proof."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from stabproof.errors import InputError, Place
from stabproof.syntax.abbreviations import read_let
from stabproof.syntax.blocks import Case, Cases, Chain, Have, Induction, Obtain, Proof, Step, Take
from stabproof.syntax.chains import TypedChain, elaborate_chain, read_links, read_stated_chain
from stabproof.syntax.goals import Goal
from stabproof.syntax.grammar import Grammar
from stabproof.syntax.outline import MOVES, Statement
from stabproof.syntax.references import Cited, Library, read_by
from stabproof.syntax.situation import Situation
from stabproof.syntax.tokens import MAX_NESTING, Token
from stabproof.terms.build import TRUE, all_of, any_of, exists, negation
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term

End = Step | Chain | Cases | Induction


class Item(NamedTuple):
    """A statement, and those indented under it."""

    head: Statement
    body: list[Statement]


def items_of(statements: Sequence[Statement]) -> list[Item]:
    items: list[Item] = []
    for statement in statements:
        if items and statement.indent > items[-1].head.indent:
            items[-1].body.append(statement)
        else:
            items.append(Item(statement, []))
    return items


class ProofReader:
    def __init__(self, library: Library) -> None:
        self.library, self.elaborator, self.source = library, library.elaborator, library.elaborator.source
        self.depth = 0

    def place(self, statement: Statement) -> Place:
        return self.source.place(statement.tokens[0].start, statement.tokens[0].end)

    def error(self, message: str, statement: Statement) -> InputError:
        return InputError(message, self.place(statement))

    def proof(self, goal: Goal, body: Sequence[Statement], by: Sequence[Cited] | TypedChain = ()) -> Proof:
        """The proof of a goal, from the statements under it, or from what its own line ends with."""
        if body and by:
            raise self.error(
                "what is above has its proof already: indent this line less, or remove that proof", body[0]
            )
        if self.depth >= MAX_NESTING:
            raise InputError(f"this proof is past the nesting limit of {MAX_NESTING} levels", goal.place)
        self.depth += 1
        items = items_of(body)
        fixes = sum(item.head.keyword == "fix" for item in items)
        last = items[-1].head if items else None
        inducted = last.tokens[1].text if last and last.keyword == "induction" and last.tokens[1:] else None
        goal.open(not fixes, inducted)
        while items and items[0].head.keyword in ("have", "assume", "let", "fix", "obtain", "take"):
            item = items.pop(0)
            self._move(goal, item)
            fixes -= item.head.keyword == "fix"
            if item.head.keyword in ("fix", "take"):
                goal.open(variables=False)
        if isinstance(by, TypedChain):
            end: End = elaborate_chain(by, goal.situation, self.library)
        elif items:
            end = self._end(goal, items)
        else:
            end = Step(goal.formula, goal.place, self.library.references(list(by), goal.situation))
        self.depth -= 1
        return Proof(tuple(goal.moves), goal.formula, end)

    def _move(self, goal: Goal, item: Item) -> None:
        keyword, grammar = item.head.keyword, item.head.grammar(self.source, chain=item.head.keyword == "have")
        if keyword not in ("have", "obtain"):
            self._require_no_body(item)
        if keyword == "let":
            let, goal.situation = read_let(grammar, goal.situation)
            goal.moves.append(let)
        elif keyword == "fix":
            self._fix(goal, grammar)
        elif keyword == "take":
            self._take(goal, grammar, item.head)
        elif keyword == "obtain":
            self._obtain(goal, grammar, item)
        else:
            self._have(goal, grammar, item)

    def _require_no_body(self, item: Item) -> None:
        if item.body:
            raise self.error("this line is indented under one that takes no proof", item.body[0])

    def label(self, grammar: Grammar, situation: Situation) -> str | None:
        if grammar.next.kind != "name" or grammar.ahead().kind != ":":
            return None
        name = grammar.take()
        self.require_new_fact(name, situation)
        grammar.take()
        return name.text

    def require_new_fact(self, name: Token, situation: Situation) -> None:
        if name.text in situation.facts:
            message = f"duplicate name: there is a fact called `{name.text}` already"
            raise self.source.error(message, name.start, name.end)

    def _have(self, goal: Goal, grammar: Grammar, item: Item) -> None:
        name, place = self.label(grammar, goal.situation), self.place(item.head)
        node, by = grammar.formula(), read_by(grammar)
        node, chain = read_stated_chain(grammar, node, by)
        justification: list[Cited] | TypedChain = chain or by
        if chain and len(chain.links) == 1 and item.body:
            justification = chain.links[0].by
        formula = goal.situation.closed(self.elaborator.formula(node, goal.situation.scope))
        proof = self.proof(Goal(formula, goal.situation, place), item.body, justification)
        assumed = item.head.keyword == "assume"
        goal.moves.append(Have(name, formula, proof, place, assumed, item.head.comment))
        goal.situation = goal.situation.with_fact(name, formula, derived=True)

    def _fix(self, goal: Goal, grammar: Grammar) -> None:
        binders, conditions = grammar.declaration(), []
        grammar.finish()
        for binder in binders:
            place = self.source.place(binder.start, binder.end)
            self.elaborator.require_free_name(binder)
            goal.open(variables=False)
            goal.unfold()
            if goal.formula.op != "forall":
                raise InputError(f"there is nothing left to fix in `{to_text(goal.formula)}`", place)
            sort, stated = self.elaborator.declared_sort(binder, goal.situation.scope)
            variable = goal.fix(binder.text, place, written=True)
            if binder.args[0].kind != "unsorted" and sort != variable.sort:
                raise InputError(f"the goal's next variable is `{variable.sort}`, not `{sort}`", place)
            conditions += [(self.elaborator.formula(node, goal.situation.scope), place) for node in stated]
        goal.open(variables=False)
        goal.moves += [
            Have(None, formula, Proof((), formula, Step(formula, place)), place, assumed=True)
            for formula, place in conditions
        ]

    def _take(self, goal: Goal, grammar: Grammar, statement: Statement) -> None:
        while grammar.position == 1 or grammar.accept(","):
            goal.unfold()
            if goal.formula.op != "exists":
                raise self.error(
                    f"`take` needs a goal that starts with `exists`, not `{to_text(goal.formula)}`", statement
                )
            name, function = grammar.expect("name", "the name of the variable"), goal.formula.args[0]
            if name.text != function.hint:
                raise grammar.error(f"the goal's next variable is `{function.hint}`", name)
            grammar.expect(":=", "`:=` and a value")
            value = self.elaborator.at_sort(grammar.formula(), goal.situation.scope, function.data)
            goal.moves.append(Take(name.text, value, self.place(statement)))
            goal.formula, goal.situation = function(value), goal.situation.mentioning([value])
        grammar.finish()

    def _obtain(self, goal: Goal, grammar: Grammar, item: Item) -> None:
        binders = grammar.binders()
        grammar.expect("with", "`with` and what holds of them")
        name, place = self.label(grammar, goal.situation), self.place(item.head)
        node, by = grammar.formula(), read_by(grammar)
        grammar.finish()
        bound, scope = self.elaborator.bind(binders, [node], goal.situation.scope)
        conditions = [condition for _, condition in bound if condition != TRUE]
        formula = self.elaborator.formula(node, scope)
        existence = all_of(*conditions, formula) if conditions else formula
        for variable, _ in reversed(bound):
            existence = exists(variable, existence)
        proof = self.proof(Goal(existence, goal.situation, place), item.body, by)
        variables, formula, situation = [], existence, goal.situation.mentioning([existence])
        for binder in binders:
            variable, situation = situation.new_variable(binder.text, formula.args[0].data)
            variables.append(variable)
            formula = formula.args[0](variable)
        goal.moves.append(Obtain(tuple(variables), name, formula, proof, place))
        goal.situation = situation.with_fact(name, formula, derived=True)

    def _end(self, goal: Goal, items: list[Item]) -> End:
        item, keyword = items[0], items[0].head.keyword
        if keyword == "case":
            return self._cases(goal, items)
        if keyword and keyword != "induction":
            where = "under `induction`" if keyword in ("base", "step") else "after a `case`"
            raise self.error(f"`{keyword}` belongs {where if keyword in MOVES else 'before `proof`'}", item.head)
        if len(items) > 1:
            raise self.error("the proof has ended above: to go on, make that a `have`", items[1].head)
        grammar = item.head.grammar(self.source, chain=True)
        if keyword:
            return self._induction(goal, grammar, item)
        self._require_no_body(item)
        if by := read_by(grammar):
            grammar.finish()
            return Step(goal.formula, self.place(item.head), self.library.references(by, goal.situation))
        first = grammar.sum()
        if grammar.next.kind in ("end", "by"):
            raise grammar.unexpected("a relation and the next side of the chain")
        if goal.formula.op != "call" or not goal.formula.data[0].name.startswith("almost_surely("):
            goal.unfold()  # under a goal that holds almost surely, so does each step
        return elaborate_chain(TypedChain(first, read_links(grammar)), goal.situation, self.library)

    def _cases(self, goal: Goal, items: list[Item]) -> Cases:
        cases: list[Case] = []
        for item in items:
            otherwise, place = item.head.keyword == "otherwise", self.place(item.head)
            if (not otherwise and item.head.keyword != "case") or (cases and cases[-1].otherwise):
                raise self.error("the cases end the proof: to go on, put them under a `have`", item.head)
            grammar = item.head.grammar(self.source)
            name = self.label(grammar, goal.situation)
            if otherwise:
                condition = negation(any_of(*(case.condition for case in cases)))
            else:
                condition = self.elaborator.formula(grammar.formula(), goal.situation.scope)
            by = read_by(grammar)
            grammar.finish()
            inside = Goal(goal.formula, goal.situation.with_fact(name, condition, derived=False), place)
            cases.append(Case(name, condition, self.proof(inside, item.body, by), place, otherwise))
        return Cases(tuple(cases), cases[0].place)

    def _induction(self, goal: Goal, grammar: Grammar, item: Item) -> Induction:
        token, situation = grammar.expect("name", "an integer variable"), goal.situation
        variable = situation.scope.variables.get(token.text)
        if variable is None or variable.sort != INT or variable in situation.scope.lets:
            raise grammar.error(f"induction is on an integer variable, and `{token.text}` is not one", token)
        if not grammar.accept_word("from"):
            raise grammar.unexpected(f"`from` and the first value of `{token.text}`")
        node = grammar.sum()
        grammar.finish()
        start = self.elaborator.at_sort(node, situation.scope, INT)
        if variable in situation.expanded(start).free:
            raise self.elaborator.error(f"the first value of `{token.text}` can't depend on it", node)
        # What was proved of the variable is not known at its other values.
        stale = {name for name in situation.derived if variable in situation.expanded(situation.facts[name]).free}
        situation = replace(
            situation, facts={name: fact for name, fact in situation.facts.items() if name not in stale}
        )
        formula = substitute(
            goal.formula, {name: value for name, value in situation.scope.lets.items() if variable in value.free}
        )
        parts = {part.head.keyword: part for part in items_of(item.body)}
        for part in items_of(item.body):
            if part.head.keyword not in ("base", "step") or parts[part.head.keyword].head is not part.head:
                raise self.error("an induction has one `base` and one `step`, each with its proof under it", part.head)
        _, base = self._part(parts.get("base"), substitute(formula, {variable: start}), None, situation, item)
        name, step = self._part(
            parts.get("step"), substitute(formula, {variable: variable + 1}), formula, situation, item
        )
        return Induction(variable, start, base, name, step, self.place(item.head))

    def _part(
        self, part: Item | None, formula: Term, known: Term | None, situation: Situation, whole: Item
    ) -> tuple[str, Proof]:
        """The base or the step of an induction, and the name for what is `known`. Left out, it is automatic."""
        name, by = "hypothesis", []
        if part is not None:
            grammar = part.head.grammar(self.source)
            name = grammar.take().text if grammar.next.kind == "name" else name
            by = read_by(grammar)
            grammar.finish()
        if known is not None:
            situation = situation.with_fact(name, known, derived=True)
        return name, self.proof(
            Goal(formula, situation, self.place((part or whole).head)), part.body if part else [], by
        )
