"""Each form of proof is split into steps whose theorems the kernel can join, and a wrong form proves nothing."""

import pytest

SOUND = {
    "chain from right to left": "show x <= x + 2\n proof\n  x + 2 >= x + 1 >= x",
    "chain with ends up to algebra": "show 2*x < 2*x + 2\n proof\n  x + x < x + x + 1 <= 2*(x + 1)",
    "equation backwards": "show (x + 1)^2 = x^2 + 2*x + 1\n proof\n  x^2 + 2*x + 1 = (x + 1)*(x + 1) = (x + 1)^2",
    "chain of vectors": "given vector u, v\n show u + v - v = u\n proof\n  u + v - v = u + 0 = u",
    "chain that may be infinite": "given random X\n show 0 <= E[X^2] + 1\n proof\n  0 <= E[X^2] <= E[X^2] + 1",
    "fix and assume": "show forall x: log(x) > 0 implies 1/x > 0\n proof\n  fix y\n  assume h: log(y) > 0\n  by h",
    "fix hides a variable": "given x = 1\n show forall x: x^2 >= 0\n proof\n  fix x\n  x^2 = x*x >= 0",
    "take": "given y > 0\n show exists x: 0 < x < y\n proof\n  take x := y/2",
    "obtain": "given h: exists x: x^2 = y\n show y >= 0\n proof\n  obtain r with r^2 = y by h\n  y = r^2 >= 0",
    "cases that cover by arithmetic": "given integer n\n show n^2 >= n\n proof\n  case n <= 0\n  case n >= 1",
    "a case that can't occur": "given x > 0\n show 1/x > 0\n proof\n  case x < 0\n   1/x > 1 > 0\n  otherwise",
    "induction": (
        "given sequence a\n given a(0) = 0\n given h: forall t >= 0: a(t + 1) <= a(t) + 1\n"
        " show forall t >= 0: a(t) <= t\n proof\n  induction t from 0\n   step\n    a(t + 1) <= a(t) + 1 by h\n"
        "    <= t + 1"
    ),
    "random facts": "given random X\n given X >= 1\n show E[X] >= 0\n proof\n  have X >= 0\n   X >= 1 >= 0",
}
# Each of these statements is true: only the proof is wrong.
UNSOUND = {
    "chain that is not strict": "show x < x + 1\n proof\n  x <= x + 1",
    "chain that points both ways": "show x <= x + 1\n proof\n  x <= x + 2 >= x + 1",
    "chain with another end": "show x <= x + 2\n proof\n  x <= x + 1",
    "inequality for an equation": "show x = x + 0\n proof\n  x <= x + 0",
    "a missing case": "show x^2 >= 0\n proof\n  case x > 0\n  case x < 0",
    "induction from too late": "given integer n >= 0\n show n^2 >= 0\n proof\n  induction n from 1",
    "induction over a gap": "given integer n >= 0\n given n != 3\n show n + 1 > 0\n proof\n  induction n from 0",
    "an assumption that is no premise": "show x^2 >= 0\n proof\n  assume x > 0",
    "an object that need not exist": "show y^2 >= 0\n proof\n  obtain r with r^2 = y",
}


def verdict_of(body, command, write):
    (result,) = command("check", "--json", write("a.proof", f"lemma a\n {body}\n".encode())).json["results"]
    return result["verdict"]


@pytest.mark.parametrize("body", SOUND.values(), ids=SOUND)
def test_a_sound_form_is_proved(body, command, write):
    assert verdict_of(body, command, write) == "proved"


@pytest.mark.parametrize("body", UNSOUND.values(), ids=UNSOUND)
def test_a_wrong_form_leaves_a_true_statement_unknown(body, command, write):
    assert verdict_of(body, command, write) == "unknown"
