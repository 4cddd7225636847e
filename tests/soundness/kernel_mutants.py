"""Mutation testing of the trusted code: python -m tests.soundness.kernel_mutants LOG [FILE ...]   (needs cosmic-ray)

cosmic-ray's operators change the body of each function. Its own runner would start the whole suite for each mutant.
This one collects the tests once and notes the lines that each reaches. Then, in a fork, it swaps the function's code
and runs the tests that reach the changed line, up to the first failure.
"""

import argparse
import ast
import gc
import re
import signal
import sys
import textwrap
import time
from collections import Counter, defaultdict
from functools import _lru_cache_wrapper
from hashlib import blake2b
from pathlib import Path
from random import Random
from types import CodeType, FunctionType
from typing import NamedTuple

import pytest
from _pytest.runner import runtestprotocol
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

from stabproof.terms import tree
from tests.soundness import batches

ROOT = Path(__file__).resolve().parents[2]
PARTS = {
    "logic": "kernel/theorem kernel/logic kernel/verdicts kernel/certificates",
    "terms": "terms/tree terms/sorts terms/signature terms/substitution terms/definedness terms/claims terms/build",
    "algebra": "kernel/algebra kernel/polynomials kernel/multilinear kernel/signs kernel/smt",
    "analysis": "kernel/infinity kernel/linearity kernel/derivatives",
    "numbers": "kernel/intervals kernel/evaluation kernel/coordinates kernel/enclosure kernel/tails",
}
FILES = {f"stabproof/{name}.py": part for part, names in PARTS.items() for name in names.split()}
# The other operators mostly give a TypeError (`+` to `>>`), which any test would catch.
OPERATORS = re.compile(
    "AddNot|NumberReplacer|ZeroIterationForLoop|Replace(TrueWithFalse|FalseWithTrue|AndWithOr|OrWithAnd)"
    "|ReplaceBinaryOperator_(Add_Sub|Sub_Add|Mul_Div|Div_Mul|Pow_Mul|FloorDiv_Mul|Mod_FloorDiv|BitOr_BitAnd|BitAnd_BitOr)"
    "|ReplaceComparisonOperator_(Lt_LtE|LtE_Lt|Gt_GtE|GtE_Gt|Lt_Gt|Gt_Lt|LtE_GtE|GtE_LtE|Eq_NotEq|NotEq_Eq|Is_IsNot|IsNot_Is)"
    "|ReplaceUnaryOperator_Delete_(USub|Not)"
)


class Mutant(NamedTuple):
    file: str
    function: str
    lines: range  # of the statement that is changed
    before: str  # the function's text
    start: int  # the line on which that starts
    operator: str
    occurrence: int

    @property
    def name(self):
        digest = blake2b(self.before.encode(), digest_size=4).hexdigest()
        return f"{self.file} {self.function} {digest} {self.operator} {self.occurrence}"

    def after(self):
        if self.operator == "DropRefusal":
            lines = self.before.splitlines(keepends=True)
            first, stop = self.lines.start - self.start, self.lines.stop - self.start
            return "".join([*lines[:first], re.sub("raise.*", "pass", lines[first]), *lines[stop:]])
        return mutate_code(self.before, OperatorProvider()[self.operator](), self.occurrence)


def mutants(file):
    text = (ROOT / file).read_text()
    operators = {name: OperatorProvider()[name]() for name in OperatorProvider() if OPERATORS.fullmatch(name)}
    for outer in ast.parse(text).body:
        for function in outer.body if isinstance(outer, ast.ClassDef) else [outer]:
            if not isinstance(function, ast.FunctionDef) or function.name in ("__repr__", "__str__"):
                continue
            name, start = function.name if function is outer else f"{outer.name}.{function.name}", function.lineno
            source = textwrap.dedent("".join(text.splitlines(keepends=True)[start - 1 : function.end_lineno]))
            statements = [node for node in ast.walk(function) if isinstance(node, ast.stmt)]
            spans = {node: range(node.lineno, node.end_lineno + 1) for node in statements}
            refusals = [span for node, span in spans.items() if isinstance(node, ast.Raise)]
            yield from (Mutant(file, name, span, source, start, "DropRefusal", n) for n, span in enumerate(refusals))
            nodes = list(ast_nodes(get_ast(source)))
            for label, operator in operators.items():
                places = [(node, place) for node in nodes for place, _ in operator.mutation_positions(node)]
                for occurrence, (node, (line, _)) in enumerate(places):
                    line += start - 1
                    span = min((span for span in spans.values() if line in span), key=len)
                    if line >= function.body[0].lineno and span not in refusals and not _in_annotation(node):
                        yield Mutant(file, name, span, source, start, label, occurrence)


def _in_annotation(node):
    while node.parent is not None:
        kinds = node.parent.type, node.parent.children.index(node)
        if kinds in (("annassign", 1), ("tfpdef", 2), ("funcdef", 4)) and node.type != "suite":
            return True
        node = node.parent
    return False


class Run:
    """A pytest plugin that takes over the loop through the tests."""

    def __init__(self, chosen, log, patience):
        self.mutants, self.log, self.patience = {mutant.name: mutant for mutant in chosen}, log, patience
        self.reaching, self.seconds, self.records = defaultdict(set), {}, {}

    def pytest_runtestloop(self, session):
        everything = gc.get_objects()
        self.caches = [
            each for each in everything if type(each) is _lru_cache_wrapper and "stabproof" in each.__module__
        ]
        self.functions = defaultdict(list)
        for each in (each for each in everything if type(each) is FunctionType):
            self.functions[each.__code__.co_filename, each.__code__.co_qualname].append(each)
        for item in session.items:
            self._trace(item)
        # A test that has killed a mutant of a file is the likeliest to kill the next.
        self.killers = {(case.split()[0], each.get("killed")) for case, each in batches.read_log(self.log).items()}
        gc.freeze()
        self.records = batches.run(self.mutants, self._examine, self.log, 60)
        return True

    def _forget(self):
        tree._made.clear()
        for cache in self.caches:
            cache.cache_clear()

    def _trace(self, item):
        files, reached = {str(ROOT / file): file for file in FILES}, set()

        def trace(frame, event, _):
            if frame.f_code.co_filename not in files:
                return None
            reached.add((frame.f_code.co_filename, frame.f_lineno))
            return trace

        self._forget()
        started = time.process_time()
        sys.settrace(trace)
        passed = _passes(item)
        sys.settrace(None)
        if not passed:
            pytest.exit(f"{item.nodeid} fails without a mutation")
        self.seconds[item] = time.process_time() - started
        for path, line in reached:
            self.reaching[files[path], line].add(item)

    def _swap(self, path, name, code):
        for function in self.functions[path, name]:
            function.__code__ = code
        # A decorator has made its inner functions already.
        for inner in (each for each in code.co_consts if isinstance(each, CodeType) and each.co_name.isidentifier()):
            self._swap(path, f"{name}.<locals>.{inner.co_name}", inner)

    def _examine(self, name):
        mutant = self.mutants[name]
        after = mutant.after()
        pairs = enumerate(zip(mutant.before.splitlines(), after.splitlines(), strict=False), mutant.start)
        record = {"change": next(f"{line}: {new.strip()}" for line, (old, new) in pairs if old != new)}
        try:
            module = compile(f"from __future__ import annotations\n{after}", mutant.file, "exec")
            code = next(each for each in module.co_consts if isinstance(each, CodeType))
            self._swap(str(ROOT / mutant.file), mutant.function, code)
        except (SyntaxError, ValueError):  # `&` between two patterns; a live closure that would lose a variable
            return {"invalid": True}
        self._forget()
        items = set().union(*(self.reaching[mutant.file, line] for line in mutant.lines))
        for item in sorted(
            items, key=lambda item: ((mutant.file, item.nodeid) not in self.killers, self.seconds[item])
        ):
            if time.process_time() > self.patience:
                break
            signal.setitimer(signal.ITIMER_PROF, 1 + 3 * self.seconds[item])
            if not _passes(item):
                return {**record, "killed": item.nodeid}
        return record


def _passes(item):
    return not any(report.failed for report in runtestprotocol(item, log=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("files", nargs="*", default=list(FILES))
    parser.add_argument("--share", type=float, default=1, help="take this share of the mutants, by a fixed seed")
    parser.add_argument("--seconds", type=float, default=10, help="a mutant that outlasts this much testing survives")
    options = parser.parse_args()
    every = [mutant for file in options.files for mutant in mutants(file)]
    run = Run(
        [mutant for mutant in every if Random(mutant.name).random() < options.share], options.log, options.seconds
    )
    # The test of the axioms never calls a rule.
    tests = ["tests/kernel", "tests/terms", "--ignore", "tests/kernel/test_axioms.py"]
    if pytest.main([*tests, "-qs", "--tb=no", "--assert=plain", "-p", "no:cacheprovider"], plugins=[run]):
        return 2
    counts = Counter()
    for name, mutant in run.mutants.items():
        record = run.records[name]
        outcome = next((each for each in ("killed", "stopped", "invalid") if each in record), "survived")
        counts.update([(FILES[mutant.file], outcome), ("all", outcome)])
        if outcome == "survived":
            print(f"{mutant.file}:{record['change']}")
    print(f"{len(run.mutants)} of {len(every)} mutants, of which {counts['all', 'invalid']} can't be run")
    print("| part | killed | hung or crashed | survived |")
    for part in (*PARTS, "all"):
        print(f"| {part} | {' | '.join(str(counts[part, each]) for each in ('killed', 'stopped', 'survived'))} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
