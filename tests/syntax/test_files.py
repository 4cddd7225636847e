"""What a proof file is read as, and what is said when it can't be read."""

import textwrap
from pathlib import Path

import pytest

from stabproof.checking.proofs.imports import Loader
from stabproof.checking.proofs.obligations import built_in_axiom
from stabproof.errors import InputError
from stabproof.syntax.claims import parse_claim
from stabproof.syntax.files import parse_file
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import OMEGA

BASE = "lemma base\n  given x >= 0\n  show x + 1 >= 1\n"
PROOF = "lemma a\n  given integer n\n  show x <= x + 1\n  proof\n"


def read(text):
    return parse_file(textwrap.dedent(text).lstrip("\n"), "a.proof", axiom=built_in_axiom)


def test_a_block_states_the_claim_of_its_given_and_show_lines():
    (block,) = read("""
        # Into the lemma.
        lemma gap "A title"     # not this
          given small: 0 <= x <= 1
          let y = x^n
          given integer n >= 1
          show y <= x
    """).blocks
    assert (block.name, block.kind, block.title, block.comment) == ("gap", "lemma", "A title", "Into the lemma.")
    assert block.claim.statement == parse_claim("x^n <= x", ["0 <= x <= 1", "integer n >= 1"]).statement


def test_a_step_stands_at_its_relation_symbol():
    (block,) = read(PROOF + "    x\n      <= x + 1/2\n\n      # why\n      < x + 1 = 1 + x\n").blocks
    steps = [(step.place.line, step.place.column, to_text(step.formula)) for step in block.proof.steps()]
    assert steps == [(6, 7, "x <= x + 1/2"), (9, 7, "x + 1/2 < x + 1"), (9, 15, "x + 1 = 1 + x")]


@pytest.mark.parametrize(
    "lines",
    ["show a + b -\n c <= 1", "show a + b\n      - c <= 1", "show a\n  + b - c\n  <= 1", "show (a + b\n- c) <= 1"],
)
def test_a_formula_goes_on_over_lines(lines):
    assert read(f"lemma a\n  {lines}").blocks[0].show == parse_claim("a + b - c <= 1").conclusion


def test_a_have_that_is_a_chain_states_the_relation_between_its_ends():
    (block,) = read(PROOF + "    have forall t > 0: 0 < t\n      <= 2*t\n      = t + t\n").blocks
    assert block.proof.moves[0].formula == parse_claim("forall t > 0: 0 < t + t").conclusion


def test_a_bound_variable_does_not_capture_one_in_an_abbreviation():
    (block,) = read("lemma a\n  let d = x\n  show forall x: d <= x").blocks
    assert block.claim.conclusion == parse_claim("forall y: x <= y").conclusion


def test_a_declared_name_hides_a_definition():
    blocks = read("define c = 2\nlemma a\n  show c > 1\nlemma b\n  given real c\n  show c > 1").blocks
    assert [[variable.data for variable in block.claim.variables] for block in blocks] == [[], ["c"]]


def test_a_random_parameter_takes_a_random_argument():
    (block,) = read("define Var(random X) = E[(X - E[X])^2]\nlemma a\n  given random Y\n  show Var(2*Y) >= 0").blocks
    assert block.claim.conclusion.op == "le"


def test_a_random_expression_can_be_cited_as_a_function_on_any_space():
    text = "lemma a\n  given random X\n  show E[X^2] <= E[X^2 + 1]\n  by measure.monotone with f := X^2, g := X^2 + 1"
    (reference,) = read(text).blocks[0].proof.end.by
    assert [value.sort.parts[0] for _, value in reference.values] == [OMEGA, OMEGA]


def test_an_instance_shows_the_hypotheses_at_its_values():
    instance = read(BASE + "instance two of base\n  with x := 2").blocks[1]
    assert (instance.claim.hypotheses, to_text(instance.claim.conclusion)) == ((), "2 >= 0")


def test_an_instance_shows_that_a_value_which_no_hypothesis_holds_exists():
    instance = read("lemma a\n  given x > 0\n  show y = y\ninstance b of a\n  with x := 1, y := 1/0").blocks[1]
    assert to_text(instance.claim.conclusion) == "1 > 0 and 1/0 = 1/0"


# Each text has a `@` where the error should point.
ERRORS = [
    ("@lemme a\n  show x = x", "expected `import`, `define`, `lemma`"),
    ("lemma a\n  given x >@\n  show x = x", "expected an expression"),
    ("lemma a\n  @gven x > 0\n  show x = x", "expected `given` or `show`"),
    ('lemma a @"A title\n  show x = x', "no closing quote"),
    ("@lemma a\n  given x > 0", "no `show` line"),
    ("lemma a\n  show x = x\n  @show y = y", "one `show`"),
    ("lemma a\n  show x = x\n  @proof", "this proof is empty"),
    ("lemma a\n  given x > 0\n    @y > 0\n  show x = x", "this line goes on with the formula above"),
    ("@axiom a\n  show x = x\n  proof\n    x = x", "an axiom has no proof"),
    ("lemma a\n  given vector v\n  show @v <= 1", "`v` is a vector, but a number is needed"),
    ("lemma a\n  given z : @spaces\n  show z = z", "`spaces` is not a sort"),
    (BASE + "lemma a\n  show y = y by @bsae", "unknown name `bsae` after `by`: did you mean `base`?"),
    (BASE + "lemma a\n  show y = y by base with z := @y", "the variables of `base` are `x`"),
    (BASE + "lemma a\n  given vector v\n  show y = y by base with x := @v", "`v` is a vector"),
    ("lemma a\n  show y = y by @numbers.nothing", "no built-in axiom"),
    ("lemma a\n  show x < x by @a", "the citation is circular"),
    ("lemma a\n  show x < x by @b\nlemma b\n  show x < x by a", "comes later in the file"),
    ("erratum a\n  show x < x\nlemma b\n  show x < x by @a", "is an erratum, and nothing can cite one"),
    (BASE + "lemma @base\n  show x = x", "duplicate name: `base` is at a.proof:1:1"),
    (BASE + "define @base(x) = x", "duplicate name"),
    ("lemma a\n  given h: x > 0\n  given @h: x > 1\n  show x = x", "duplicate name"),
    ("define f(x) = @f(x) + 1", "can't be circular"),
    ("define f(x) = x + @y", "`y` is not a parameter"),
    ("define @exp(x) = x", "a definition can't shadow it"),
    ("lemma a\n  let d = sum(1, d, 1, @d)\n  show d = d", "can't be circular"),
    ("lemma a\n  let c(x) = 1\n  show c(@1/0) = 1", "ignores this argument, which may have no value"),
    ("lemma a\n  given x > 0\n  let @x = 2\n  show x = 2", "in use already"),
    ("lemma a\n  show @E[X*Y] = E[X]*E[Y]", "nothing here is random: declare what is, as in `random X`"),
    ("define p(X) = @Pr(X > 0)", "nothing here is random"),
    ("define C(random X, real Y) = E[X*Y]\nlemma a\n  given random Y\n  show @C(Y, Y) = 0", "parameter `random`"),
    (
        "define C(random X, real Y) = E[X*Y]\ndefine W(Y) = C(1, Y)\nlemma a\n  given random Y\n  show @W(Y) = Y",
        "`random`",
    ),
    ("lemma a\n  given random Y\n  let p(X) = Pr(X > 0)\n  show @p(Y)^2 = p(Y)", "declare its parameter `random`"),
    (PROOF + "    x <= x + 1\n    @have x = x", "the proof has ended above"),
    (PROOF + "    x @!= x + 1", "can't be a step"),
    (PROOF + "    have x <= x + 1\n      @>= x", "point both ways"),
    (PROOF + "    have x = x\n      have inside: x = x\n    by @inside", "unknown name `inside`"),
    (PROOF + "    case h: x > 0\n    otherwise by @h", "unknown name `h`"),
    (PROOF + "    have h: n > 0\n    induction n from 0\n      step by @h", "unknown name `h`"),
    (PROOF + "    fix @y", "nothing left to fix"),
    (PROOF + "    @take y := 1", "needs a goal that starts with `exists`"),
    (PROOF + "    induction @x from 0", "`x` is not one"),
    (PROOF + "    induction n from @n - 1", "can't depend on it"),
    (PROOF + "    @otherwise", "belongs after a `case`"),
    (BASE + "@instance a of base", "`x` of `base` needs a value"),
    (BASE + "instance a of base\n  with @y := 1", "not a variable or a space of `base`"),
    ('lemma a\n  constant @x "c"\n  show x = x', "not a constant"),
]


@pytest.mark.parametrize(("marked", "cause"), ERRORS, ids=[cause for _, cause in ERRORS])
def test_an_error_gives_its_place_and_cause(marked, cause):
    before = marked[: marked.index("@")].split("\n")
    with pytest.raises(InputError) as raised:
        read(marked.replace("@", ""))
    assert cause in raised.value.message
    assert str(raised.value.place) == f"a.proof:{len(before)}:{len(before[-1]) + 1}"


def load_error(name):
    with pytest.raises(InputError) as raised:
        Loader().load(Path(name))
    return str(raised.value)


def test_a_file_sees_what_its_imports_see(write):
    write("library/base.proof", BASE)
    write("parts/middle.proof", "import base")
    file = Loader().load(write("a.proof", "import parts/middle\nlemma a\n  show 2 >= 1 by base"))
    assert [block.place.file for block in file.blocks[0].cited] == [str(Path("library/base.proof"))]


def test_a_missing_import_is_reported_at_its_line(write):
    write("a.proof", "# A comment\nimport pinskr")
    message = load_error("a.proof")
    assert message.startswith("a.proof:2:8: can't import `pinskr`")
    assert "did you mean `pinsker`?" in message


def test_a_missing_file_is_named(write):
    assert load_error("absent.proof").startswith("absent.proof:1:1: can't read absent.proof: no such file")


def test_a_circular_import_shows_the_circle(write):
    write("a.proof", "import b")
    write("b.proof", "import a")
    assert load_error("a.proof") == "b.proof:1:8: circular import: a -> b -> a"


def test_two_imports_may_not_bring_the_same_name(write):
    write("b.proof", BASE)
    write("c.proof", BASE)
    write("a.proof", "import b\nimport c")
    assert load_error("a.proof").startswith("a.proof:2:8: duplicate name: `base`")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("  ", "\t").encode(),
        lambda text: text.replace(" ", "\u00a0").replace("\n", " \n\n").encode(),
        lambda text: text.replace("<=", "≤").replace("-", "−").replace('"Title"', "“Title”").rstrip().encode(),
    ],
    ids=["windows", "old mac", "utf-16", "tabs", "blanks", "pasted"],
)
def test_a_file_means_the_same_however_it_was_saved(save, write):
    text = (
        'lemma a "Title"\n  show x - 1 <= x\n  proof\n    have 0 <= 1\n      0 <= 1/2\n        <= 1\n    x - 1 <= x\n'
    )
    clean, saved = (Loader().load(path).blocks[0] for path in (write("a.proof", text), write("b.proof", save(text))))
    assert (saved.title, saved.claim) == (clean.title, clean.claim)
    assert [step.formula for step in saved.proof.steps()] == [step.formula for step in clean.proof.steps()]
