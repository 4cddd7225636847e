"""Past a limit input is refused at once, and below it the work grows in line with the input.

Work is counted in function calls, which a busy machine does not change.
"""

import sys
from contextlib import suppress
from pathlib import Path

import pytest

from stabproof.checking.proofs.imports import Loader
from stabproof.checking.proofs.obligations import plan
from stabproof.errors import InputError
from stabproof.syntax.claims import parse_claim
from stabproof.syntax.files import parse_file


def calls_of(read, *arguments):
    count = 0

    def counting(frame, event, argument):
        nonlocal count
        count += 1

    earlier = sys.getprofile()
    sys.setprofile(counting)
    try:
        with suppress(InputError):
            read(*arguments)
    finally:
        sys.setprofile(earlier)
    return count // 2


def nested(form, times, inside="x"):
    for _ in range(times):
        inside = form.replace("@", inside)
    return inside


def numbered(line, count):
    return "".join(line.format(n, n + 1) for n in range(count))


@pytest.mark.parametrize(
    ("claim", "limit"),
    [
        (nested("(@)", 101) + " > 0", "nesting limit of 100"),
        (nested("exp(@)", 101) + " > 0", "nesting limit of 100"),
        (nested("x^@", 101) + " > 0", "nesting limit of 100"),
        (nested("@/2", 102) + " > 0", "nesting limit of 100"),
        (nested("not @", 101, "x > 0"), "nesting limit of 100"),
        (nested("x > 0 implies @", 101, "x > 0"), "nesting limit of 100"),
        (nested("forall x: @", 101, "x > 0"), "nesting limit of 100"),
        ("-" * 1000 + "x > 0", "nesting limit of 100"),
        ("(" * 5_000_000, "nesting limit of 100"),
        (nested("forall x, y > (if @ then 1 else 2): x > 0", 20, "1 > 0"), "ranges inside ranges"),
        ("1" * 10_001 + " > 0", "10,000 digits"),
        ("0." + "1" * 10_000 + " > 0", "10,000 digits"),
        ("1e1000001 > 0", "10^±1,000,000"),
        ("1e-1000001 > 0", "10^±1,000,000"),
        ("1e" + "9" * 100_000 + " > 0", "10^±1,000,000"),
        ("9^9^9 > 0", "10^±1,000,000"),
        ("(1/2)^(10^7) > 0", "10^±1,000,000"),
        ("(10^1000)^1001 > 0", "10^±1,000,000"),
    ],
    ids=lambda text: text[:16],
)
def test_a_claim_past_a_limit_is_refused_at_once(claim, limit):
    with pytest.raises(InputError) as raised:
        parse_claim(claim)
    assert limit in raised.value.message
    assert calls_of(parse_claim, claim) < 100_000


@pytest.mark.parametrize(
    "claim",
    [nested("(@)", 100), nested("exp(@)", 100), nested("1 + 2*(@)", 100), "1" * 10_000, "1e1000000", "10^-1000000"],
    ids=lambda text: text[:16],
)
def test_a_claim_at_a_limit_is_read(claim):
    assert parse_claim(f"{claim} > 0").target.op in ("lt", "and")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("define f0(x) = 1/x\n" + numbered("define f{1}(x) = f{0}(f{0}(x))\n", 60), "size limit"),
        ("define f0(x) = x\n" + numbered("define f{1}(x) = f{0}(x) + 1\n", 1000), "nesting limit"),
        ("lemma a\n  let a0 = x\n" + numbered("  let a{1} = a{0}*sin(a{0})\n", 60) + "  show x = x", "size limit"),
        (
            "lemma a\n  let f0(x) = exp(x)\n" + numbered("  let f{1}(x) = f{0}(f{0}(x))\n", 60) + "  show x = x",
            "nesting",
        ),
        (
            "lemma a\n  show x = x\n  proof\n" + "".join(" " * n + "have x = x\n" for n in range(4, 110)),
            "nesting limit",
        ),
    ],
    ids=["doubling definitions", "deep definitions", "doubling lets", "deep lets", "deep proofs"],
)
def test_a_file_past_a_limit_is_refused(text, limit):
    with pytest.raises(InputError, match=limit):
        parse_file(text, "a.proof")


def test_imports_past_their_limit_are_refused(write):
    for number in range(110):
        write(f"f{number}.proof", f"import f{number + 1}")
    with pytest.raises(InputError, match="nested deeper than the limit of 100"):
        Loader().load(Path("f0.proof"))


def test_a_file_past_ten_megabytes_is_refused(write):
    with pytest.raises(InputError, match="limit of 10 MB"):
        Loader().load(write("a.proof", b"#" * (10 * 1024**2 + 1)))


def _read_and_split(text):
    return [plan(block) for block in parse_file(text, "a.proof").blocks]


@pytest.mark.parametrize(
    "text",
    [
        lambda n: "lemma a\n  show " + numbered("{1}*x{0}/y + ", n) + "1 > 0",
        lambda n: "lemma a\n  show " + numbered("x{0}*", n) + "1 > 0",
        lambda n: "lemma a\n  show forall x: " + numbered("x^{0} + ", n) + "1 > 0",
        lambda n: f"lemma a\n  show x <= x + {n}\n  proof\n    x\n" + numbered("      <= x + {1}\n", n),
        lambda n: numbered("lemma a{0}\n  given x > 0\n  show x + {0} > 0\n", n),
    ],
    ids=["terms of a sum", "factors", "terms under a quantifier", "steps", "lemmas"],
)
def test_ten_times_the_input_takes_about_ten_times_the_work(text):
    assert len(_read_and_split(text(2))) >= 1
    assert calls_of(_read_and_split, text(500)) < 15 * calls_of(_read_and_split, text(50))
