"""Steps that are followed by way of a notation or a wording, each with a twin that must not be."""

import pytest

KL = r"\mathrm{KL}"
PAIRS = KL + r"((U, V), (U', V'))"
GIVEN = KL + r"(V \mid U = u, V' \mid U' = u)"
NORMALS = r"Let $P = \mathcal{N}(u, I)$ and $Q = \mathcal{N}(v, I)$ be two distributions. Then "
CLAIMS = (
    "**Lemma 1** The following hold.\n\n- If $c > 1$, then $c^3 > 1$.\n- If $c < 0$, then $c^3 < 0$.\n\n**Proof:**\n\n"
)

# A document in which `@` stands for the first text, whose last step is followed, or for the second.
TWINS = [
    (rf"\[ {KL}(V, V') @ {PAIRS} \]", r"\le", r"\ge"),
    (rf"\[ {PAIRS} = {KL}(U, U') + \mathbb{{E}}_{{u \sim @}} [{GIVEN}] \]", "U", "U'"),
    (NORMALS + rf"\[ {KL}(P \| Q) = @ \|u - v\|^2 \]", r"\frac12", r"\frac14"),
    (NORMALS + r"\[ \mathcal{N}(u, I) + 2 \mathcal{N}(v, I) = @ \]", "P + 2Q", "Q + 2P"),
]
MARKDOWN_TWINS = [
    (CLAIMS + "• We cube it.\n\n@\n\n$$c^2 \\ge c$$\n\n• This is clear.\n", "Then", "• This is clear.\n\n• Then"),
    (CLAIMS + "• We cube it.\n\nThen\n\n$$c^2 \\ge c$$\n\n@• This is clear.\n", "", "There are two cases:\n\n"),
]


@pytest.mark.parametrize(("text", "right", "wrong"), TWINS + MARKDOWN_TWINS)
def test_a_step_is_followed_and_its_twin_is_not(text, right, wrong, steps):
    name = "note.md" if text.startswith("**") else "paper.tex"
    assert steps(text.replace("@", right), name)[-1].followed
    assert not steps(text.replace("@", wrong), name, timeout=0.4)[-1].followed
