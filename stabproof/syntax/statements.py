"""Read one block: its hypotheses, what it shows, its notes for the report, and its proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from stabproof.errors import InputError
from stabproof.syntax.abbreviations import read_let
from stabproof.syntax.blocks import Block, Constant, Given, Have, Instance, Let, Origin, Proof, Step
from stabproof.syntax.claims import Setting, assumed, at_every_outcome, declare, hypothesis, scope_for
from stabproof.syntax.goals import Goal
from stabproof.syntax.grammar import Grammar
from stabproof.syntax.instances import failure_at, read_instance
from stabproof.syntax.nodes import Node
from stabproof.syntax.outline import Statement
from stabproof.syntax.proofs import ProofReader
from stabproof.syntax.references import Cited, read_by
from stabproof.syntax.situation import Situation
from stabproof.syntax.tokens import Token
from stabproof.terms.build import all_of
from stabproof.terms.tree import Definition, Term


class BlockReader(ProofReader):
    def block(self, head: Statement, body: Sequence[Statement], definitions: Mapping[str, Definition]) -> Block:
        name, title, original = self._heading(head)
        start = next((number for number, each in enumerate(body) if each.keyword == "proof"), len(body))
        clauses, lines = self._clauses(head, body[:start]), body[start + 1 :]
        scope = scope_for((token for statement in body[:start] for token in statement.tokens), definitions)
        setting, situation = self._setting(clauses["given"], Situation(scope))
        instance: Instance | None = None
        shown: list[Term] = []
        if original is not None:
            result = self._subject(original, situation)
            grammars = [statement.grammar(self.source) for statement in clauses["with"]]
            instance, shown = read_instance(result, grammars, situation, self.elaborator, self.place(head))
        by: list[Cited] = []
        for statement in clauses["show"]:
            grammar = statement.grammar(self.source)
            shown.append(at_every_outcome(self.elaborator.formula(grammar.formula(), situation.scope), situation.scope))
            by = read_by(grammar)
            grammar.finish()
        if instance and clauses["show"]:
            instance = instance._replace(more=shown[-1])
        givens = [part for part in setting if isinstance(part, Given)]
        if instance and instance.refutes:
            shown.append(failure_at(instance))
            values = [situation.expanded(value) for _, value in instance.values]
            if givens or any(value.free for value in values):
                raise self.error("a counterexample gives each variable an exact value, and has no `given` line", head)
        show = all_of(*shown) if instance else shown[0]
        hypotheses = tuple(situation.expanded(formula) for given in givens for formula in given.formulas)
        declared = tuple(dict.fromkeys(variable for given in givens for variable in given.declared))
        claim = Setting(situation.scope, hypotheses, declared).claim(situation.expanded(show))
        place = self.place((clauses["show"] or [head])[0])
        if start < len(body):
            grammar = body[start].grammar(self.source)
            by += read_by(grammar)
            grammar.finish()
            if not (lines or by):
                raise self.error("this proof is empty: write its steps, or remove `proof`", body[start])
        has_proof = bool(lines or by or instance)
        if has_proof and head.keyword == "axiom":
            raise self.error("an axiom has no proof: make it a `lemma`, or remove the proof", head)
        proof = Proof((), show, Step(show, place))
        if has_proof:
            proof = self.proof(Goal(show, situation, place), lines, by)
        if instance and isinstance(proof.end, Step) and not proof.end.by:
            each = [Have(None, formula, Proof((), formula, Step(formula, place)), place) for formula in shown]
            proof = replace(proof, moves=(*proof.moves, *each))
        sources = tuple(map(self._origin, clauses["source"]))
        constants = tuple(self._constant(statement, situation) for statement in clauses["constant"])
        kind: Any = head.keyword
        return Block(
            name, kind, title, head.comment, self.place(head), setting, show, place, claim, proof, has_proof,
            sources, constants, instance,
        )  # fmt: skip

    def _subject(self, name: Token, situation: Situation) -> Block:
        """What an instance is of. An erratum's verdict depends on its instances, so they are in its own file."""
        entry = self.library.names.get(name.text)
        if not (isinstance(entry, Block) and entry.kind == "erratum"):
            return self.library.result(name, situation)
        if entry.place.file != self.source.origin.file:
            raise self.source.error(f"a counterexample to `{name.text}` belongs in its file", name.start, name.end)
        return entry

    def _heading(self, head: Statement) -> tuple[str, str, Token | None]:
        """The name, the title, and the result that an instance is of."""
        grammar, original = head.grammar(self.source), None
        name = grammar.expect("name", f"a name for the {head.keyword}").text
        if head.keyword == "instance":
            if not grammar.accept_word("of"):
                raise grammar.unexpected("`of` and the name of a result")
            original = grammar.expect("name", "the name of a result")
        title = grammar.take().text if grammar.next.kind == "string" else ""
        grammar.expect("end", "a title in double quotes, or the end of the line")
        return name, title, original

    def _clauses(self, head: Statement, statements: Sequence[Statement]) -> dict[str, list[Statement]]:
        clauses: dict[str, list[Statement]] = {word: [] for word in ("given", "show", "source", "constant")}
        clauses |= {"let": clauses["given"], "improved": clauses["constant"]}
        if head.keyword == "instance":
            clauses["with"] = []
        for statement in statements:
            word = statement.keyword or statement.tokens[0].kind
            if word not in clauses:
                grammar = replace(statement, keyword="").grammar(self.source)
                raise grammar.unexpected("`proof`" if clauses["show"] else "`given` or `show`")
            if word == "show" and clauses["show"]:
                raise self.error("a block has one `show`: join the two with `and`, or start another block", statement)
            clauses[word].append(statement)
        if not clauses["show"] and head.keyword != "instance":
            raise self.error(f"this {head.keyword} has no `show` line", head)
        return clauses

    def _setting(self, statements: list[Statement], situation: Situation) -> tuple[tuple[Given | Let, ...], Situation]:
        lines = {id(each): self._given(each, situation) for each in statements if each.keyword == "given"}
        scope = situation.scope
        for _, nodes in lines.values():
            scope = declare(self.elaborator, nodes, scope)
        situation = replace(situation, scope=scope, taken=frozenset(scope.variables))
        setting: list[Given | Let] = []
        for statement in statements:
            if statement.keyword == "let":
                let, situation = read_let(statement.grammar(self.source), situation)
                setting.append(let)
                continue
            name, nodes = lines[id(statement)]
            if name is not None:
                self.require_new_fact(statement.tokens[1], situation)
            formulas = tuple(
                at_every_outcome(each, situation.scope) for each in assumed(self.elaborator, nodes, situation.scope)
            )
            declared = tuple(
                scope.variables[node.text] for node in nodes if node.kind == "binder" and node.text in scope.variables
            )
            setting.append(Given(name, declared, formulas, self.place(statement)))
            situation = situation.with_fact(name, all_of(*formulas), derived=False)
        return tuple(setting), situation

    def _given(self, statement: Statement, situation: Situation) -> tuple[str | None, list[Node]]:
        """A line's name and content. In `f : vector -> real` the colon gives a sort, and in `small: x < 1` a name."""
        grammar = statement.grammar(self.source)
        if grammar.next.kind != "name" or grammar.ahead().kind != ":":
            return None, hypothesis(grammar)
        if grammar.ahead(2).text not in situation.scope.definitions:
            try:
                return None, hypothesis(statement.grammar(self.source))
            except InputError:
                kinds = [token.kind for token in statement.tokens]
                if "->" in kinds and kinds.count(":") == 1:
                    raise
        return self.label(grammar, situation), hypothesis(grammar)

    def _origin(self, statement: Statement) -> Origin:
        grammar = statement.grammar(self.source)
        document = grammar.expect("string", "the document, in double quotes").text
        numbered = grammar.expect("string", "the statement's number, in double quotes").text
        remark = grammar.take().text if grammar.next.kind == "string" else ""
        grammar.expect("end", "the end of the line")
        return Origin(document, numbered, remark, self.place(statement))

    def _constant(self, statement: Statement, situation: Situation) -> Constant:
        grammar: Grammar = statement.grammar(self.source)
        node = grammar.sum()
        quantity = grammar.expect("string", "the name of the quantity, in double quotes").text
        role = next((word for word in ("route", "limit") if grammar.accept_word(word)), "")
        grammar.expect("end", "the end of the line" if role else "`route`, `limit` or the end of the line")
        value = self.elaborator.term(node, situation.scope)
        if value.free:
            raise self.elaborator.error(f"`{grammar.typed(node)}` is not a constant: it holds a variable", node)
        return Constant(value, quantity, statement.keyword == "improved", self.place(statement), role)
