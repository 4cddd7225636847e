"""What a step may rest on, where the prose could be taken to give more or less than it does."""

import pytest

STEP = r" \[ x y \le z. \]"
SHOWN = r" Then \[ x^2 \le x. \] "


def lemma(label, text):
    return rf"\begin{{lemma}}\label{{{label}}} {text} \end{{lemma}} "


def usable(facts):
    return {text for text, standing in facts.items() if standing != "guess"}


@pytest.mark.parametrize(
    "text",
    [
        r"(a) Assume $x \le 1$." + SHOWN + "(b) We have",
        r"(i) Let $x \le 1$." + SHOWN + r"(ii) Suppose $y \le 1$. Then",
        r"$\bullet$ Suppose $x \le 1$." + SHOWN + r"$\bullet$ Suppose $y \le 1$. Then",
        r"Suppose $x \le 1$." + SHOWN + r"Similarly, suppose $y \le 1$. Then",
        r"Suppose $x \le 1$." + SHOWN + r"On the other hand, if $y \le 1$, then",
        r"There are two cases. Assume $x \le 1$." + SHOWN + r"Assume $y \le 1$. Then",
        r"If $x \le 1$, then $x^2 \le x$; if $y \ge 1$, then",
        r"1) Assume $x \le 1$." + SHOWN + "2) We have",
        r"$(\Rightarrow)$ Let $x \le 1$." + SHOWN + r"$(\Leftarrow)$ We have",
        r"For the upper bound, let $x \le 1$." + SHOWN + "For the lower bound, we have",
        r"For $x \le 1$, we have \[ x^2 \le x. \] For $y > 1$, we have",
        r"When $x \le 1$, we have \[ x^2 \le x, \] while for $y > 1$ we have",
        r"Let $x \le 1$." + SHOWN + "Take any $x$. Then",
        r"Let $x \sim P$. Assume $x \le 1$. Now let $x \sim Q$. Then",
        r"Let $x > 0$ \phantom{and $x \le 1$}. Then",
    ],
)
def test_a_supposition_ends_with_its_case(text, in_force):
    assert "x <= 1" not in usable(in_force(rf"\begin{{proof}} {text} {STEP} \end{{proof}}"))


@pytest.mark.parametrize(
    "text",
    [
        r"Assume $x \le 1$. (a) We have \[ x^2 \le x. \] (b) We have",
        r"Assume $x \le 1$." + SHOWN + r"Assume $y \le 1$. Then",
        r"For $x \le 1$, we have \[ x^2 \le x. \] For $t \ge 2$, we have",
        r"Suppose that the sequence $(a_k)$ satisfies, for all $k$, \[ x \le 1. \] Then",
    ],
)
def test_a_supposition_outlasts_what_only_goes_on(text, in_force):
    assert in_force(rf"\begin{{proof}} {text} {STEP} \end{{proof}}")["x <= 1"] == "firm"


@pytest.mark.parametrize(
    ("opening", "is_given"),
    [
        (r"\begin{proof}[Proof of Lemma~\ref{a}]", True),
        (r"\section{Details of Lemma~\ref{a}} \begin{proof}", True),
        (r"\begin{proof}[Proof of the converse of Lemma~\ref{a}]", False),
        (r"\begin{proof}[Proof of Theorem 3 using Lemma~\ref{a}]", False),
        (r"\section{Extension of Lemma~\ref{a}} \begin{proof}", False),
    ],
)
def test_only_a_proof_of_the_lemma_has_its_hypotheses(opening, is_given, in_force):
    text = lemma("a", r"Let $x \le 1$. Then $x^3 \le 1$.") + rf"{opening} We have {STEP} \end{{proof}}"
    assert ("x <= 1" in usable(in_force(text))) == is_given


@pytest.mark.parametrize(
    ("theirs", "ours", "count"),
    [
        (r"1 - \delta", r"1 - 2\delta", 2),
        (r"1 - \delta/2", r"1 - \delta", 2),
        (r"1 - \delta", r"1 - \delta", 1),
        ("0.995", "0.99", 2),
        ("1/2", "0.99", 0),
        (r"1 - \delta", r"1 - \epsilon", 0),
    ],
)
def test_the_chances_of_failure_add_up(theirs, ours, count, in_force):
    lemmas = "".join(lemma(name, rf"With probability at least ${theirs}$, \[ {name} \le 1. \]") for name in "XY")
    facts = in_force(lemmas + rf"By \ref{{X}} and \ref{{Y}}, with probability at least ${ours}$, \[ X + Y \le 2. \]")
    assert len(usable(facts) & {"X <= 1", "Y <= 1"}) == count


@pytest.mark.parametrize(
    ("words", "is_uniform"),
    [(r"For every $t$, with probability $1 - \delta$,", False), (r"With probability $1 - \delta$, for all $t$,", True)],
)
def test_one_event_serves_only_what_is_quantified_inside_it(words, is_uniform, in_force):
    step = r"By Lemma~\ref{a}, with probability $1 - \delta$, \[ \sum_{t=1}^T X_t \le T. \]"
    assert ("all t: X_t <= 1" in usable(in_force(lemma("a", words + r" \[ X_t \le 1. \]") + step))) == is_uniform


@pytest.mark.parametrize(
    ("text", "fact", "standing"),
    [
        (r"Let $\eta = 1/L$. Then @", "if eta = 1/L: R <= 1", "cited"),
        (r"Let $K = 2$. Then @", "if K = 2: R <= 1", "cited"),
        ("Let $n$ be sufficiently large. Then @", "R <= 1", "guess"),
        ("Let $T$ be even. Then @", "R <= 1", "guess"),
        ("Let the losses be linear. Then @", "R <= 1", "guess"),
        ("We have @ provided the losses are linear.", "R <= 1", "guess"),
        ("There is a problem on which @", "R <= 1", "guess"),
    ],
)
def test_a_lemma_keeps_the_hypotheses_that_its_formula_does_not_show(text, fact, standing, in_force):
    cited = lemma("a", text.replace("@", r"\[ R \le 1 \]"))
    assert in_force(cited + r"By Lemma~\ref{a}, \[ 2 R \le 2. \]")[fact] == standing


def test_two_lemmas_do_not_share_their_unknown_constant(in_force):
    lemmas = "".join(lemma(name, rf"We have \[ {name} \le C \] for a constant $C$.") for name in "gh")
    facts = in_force(lemmas + r"By \ref{g} and \ref{h}, \[ g + h \le 2 C. \]")
    assert (facts["g <= C"], facts["h <= C"]) == ("cited", "guess")


@pytest.mark.parametrize(("name", "standing"), [("p", "cited"), ("a", "guess")])
def test_unread_words_around_a_lemma_bear_on_it_by_their_symbols(name, standing, in_force):
    text = f"Suppose the rate of lost messages is ${name}$. " + lemma("a", r"We have \[ a \le b. \]")
    assert in_force(text + r"\section{Next} By Lemma~\ref{a}, \[ 2a \le 2b. \]")["a <= b"] == standing


def test_a_value_at_a_fixed_index_is_of_that_index(in_force):
    assert "a_i = 0" in in_force(r"Fix $i \le n$ and set $a_i = 0$. Then \[ \sum_{j=1}^n a_j = 0. \]")
    assert "all t: d_t = x_t - u" in in_force(r"Fix $t$ and define $d_t = x_t - u$. Then \[ d_{t+1} \le d_t. \]")


def test_a_case_on_a_random_variable_is_a_guess_for_its_mean(in_force):
    case = r"Let $X$ be a random variable. Case 1: $X \le 1$. Then "
    assert in_force(case + r"\[ \mathbb{E}[X] \le 1. \]")["X <= 1"] == "guess"
    assert in_force(case + r"\[ 2 X \le 2. \]")["X <= 1"] == "firm"


@pytest.mark.parametrize(("lead", "standing"), [("We get", "earlier"), ("It remains to show that", "guess")])
def test_an_equivalent_formula_stands_as_the_first_does(lead, standing, in_force):
    text = rf"{lead} \[ a \le b \] which is equivalent to \[ c \le d. \] Hence \[ 2c \le 2d. \]"
    assert in_force(text)["c <= d"] == standing


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (r"$x \le 1$; \item $y \le 1$; and \item $z \ge 1$.", {"x <= 1", "y <= 1", "z >= 1"}),
        (r"$x \le 1$; \item $y \le 1$; or \item $z \ge 1$.", set()),
        (r"$x \le 1$, \item $y \le 1$, \item or $z \ge 1$.", set()),
    ],
)
def test_items_joined_by_or_are_alternatives(items, expected, in_force):
    text = rf"Suppose that the following three conditions hold: \begin{{itemize}}\item {items} \end{{itemize}} Then"
    assert usable(in_force(text + STEP)) == expected


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        (r"Suppose that the errors $x \ge 0$ of value iteration satisfy $x \le y$. Then", "x <= y"),
        (r"Suppose that the good event has $x \le y$. Then", "x <= y"),
        (r"By induction, for every integer $x \ge 1$,", "x >= 1"),
    ],
)
def test_a_lead_in_or_a_noun_phrase_leaves_a_hypothesis_firm(text, fact, in_force):
    assert in_force(text + STEP)[fact] == "firm"


def test_a_sum_over_the_index_is_no_condition_on_it(in_force):
    text = r"Let $p_i > 0$ for $i = 1, \dots, K$, with $\sum_{i=1}^K p_i = 1$. Then \[ p_1 \le 1. \]"
    assert sum("p_i = 1" in fact and "p_i > 0" not in fact for fact in usable(in_force(text))) == 1


CLAIM = r"\[ x^2 \le x \]"
CITING = r" By Lemma~\ref{a}, \[ 2x^2 \le 2x. \]"


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        (r"\begin{lemma}[Convex case]\label{a} We have @.", "guess"),
        (r"\begin{lemma}[Small $x$]\label{a} We have @.", "guess"),
        (r"\begin{lemma}[When $x \le 1$]\label{a} We have @.", "guess"),
        (r"\begin{lemma}[A bound for linear losses]\label{a} We have @.", "guess"),
        (r"\section{The smooth case} \subsection{Tools} \begin{lemma}\label{a} We have @.", "guess"),
        (r"\begin{lemma}\label{a} The losses are linear. Then @.", "guess"),
        (r"\begin{lemma}\label{a} Take a linear loss. We have @.", "guess"),
        (r"\begin{lemma}\label{a} Every stationary point satisfies @.", "guess"),
        (r"\begin{lemma}\label{a} The linear model satisfies @.", "guess"),
        (r"\begin{lemma}\label{a} We have @. This fails for $x > 1$.", "guess"),
        (r"\begin{lemma}\label{a} We have @. The bound holds only near the origin.", "guess"),
        (r"\begin{lemma}[Descent lemma]\label{a} We have @.", "cited"),
        (r"\begin{lemma}\label{a} The regret satisfies @. This holds for all $x$.", "cited"),
        (r"\begin{lemma}\label{a} We have @. This holds for any choice of the start.", "cited"),
        (r"\begin{lemma}\label{a} We have @. This holds for all small $x$.", "guess"),
        (r"\section{Problem setting} \begin{lemma}\label{a} We have @.", "cited"),
        (r"\section{The smooth case} \section{Tools} \begin{lemma}\label{a} We have @.", "cited"),
    ],
)
def test_words_around_a_claim_may_be_its_hypothesis(text, standing, in_force):
    assert in_force(text.replace("@", CLAIM) + r"\end{lemma} \section{Next}" + CITING)["x^2 <= x"] == standing


def test_a_title_adds_nothing_to_the_hypothesis_that_it_repeats(in_force):
    text = rf"\begin{{lemma}}[The case $x \le 1$]\label{{a}} If $x \le 1$, then {CLAIM} \end{{lemma}}"
    assert usable(in_force(text + CITING)) == {"all x: if x <= 1: x^2 <= x"}


@pytest.mark.parametrize(
    "text",
    [
        lemma("a", r"We have @. This holds for $x \le 1$."),
        lemma("a", r"We have @. The bound requires $x \le 1$."),
        lemma("a", r"We have @. Assume $x \le 1$."),
        lemma("a", r"We have @\footnote{For $x \le 1$.}."),
        lemma("a", "We have @.") + r"The lemma holds only for $x \le 1$.",
        lemma("a", "We have @.") + r"That was easy. Note that Lemma~\ref{a} requires $x \le 1$.",
    ],
)
def test_a_restriction_after_a_claim_is_its_condition(text, in_force):
    assert usable(in_force(text.replace("@", CLAIM) + CITING)) == {"all x: if x <= 1: x^2 <= x"}


@pytest.mark.parametrize(
    "text",
    [
        r"We have @. This is valid only for $x \le 1$. Then",
        r"\paragraph{Case $x \le 1$.} We have @. \paragraph{Case $x > 1$.} We have",
        r"\begin{case} We have @. \end{case} \begin{case} We have",
        r"Consider a point in the ball. Then @. \par Consider a point off the ball. Then",
        r"We first treat the near points. We have @. \par We next treat the far points. We have",
        r"If the point is near, we are lucky. Then @. \par If it is far, we are not. Then",
        r"There are two possibilities. \begin{itemize} \item We have @. \item We have $y \le 0$. \end{itemize} Then",
        r"There are two cases. \par -- $x \le 1$. Then @. \par -- $y \le 1$. Then",
        r"Either of the following holds. \par (a) $x \le 1$. \par (b) $y \le 1$. \par Then",
        r"\textbullet\ Assume $x \le 1$. Then @. \par \textbullet\ Assume $y \le 1$. Then",
        r"$\circ$ Assume $x \le 1$. Then @. \par $\circ$ Assume $y \le 1$. Then",
        r"Suppose $x \le 1$. This is a fine choice of $x$. Then @. Suppose $x > 1$. Then",
        r"Let $x \le 1$. Then @. Now assume $x \le 2$. Then",
        r"Let $x > 0$ \textcolor{white}{and $x \le 1$}. Then",
        r"{\color{white} Assume $x \le 1$.} Then",
        r"\textcolor{red}{Ann: assume $x \le 1$.} Then",
        r"\deleted{Assume $x \le 1$.} Let \replaced{$x > 0$}{$x \le 1$}. Then",
        r"\begin{abstract} Assume $x \le 1$. Then @. \end{abstract} We have",
        r"\begin{assumption}[Convex case] $x \le 1$. \end{assumption} We have",
        r"We have \[ x^2 \overset{?}{\le} x. \] Then",
    ],
)
def test_what_is_said_of_one_case_or_is_not_printed_serves_no_other(text, in_force):
    assert usable(in_force(r"\begin{proof}" + text.replace("@", CLAIM) + STEP)).isdisjoint({"x <= 1", "x^2 <= x"})


@pytest.mark.parametrize(
    "text",
    [
        r"We start with the first term. We have @. \par We now turn to the second term. We have",
        r"We have @. This holds because squares are small. Then",
        r"\textcolor{blue}{We have @.} Then",
    ],
)
def test_a_formula_outlasts_a_turn_to_another_term(text, in_force):
    assert in_force(r"\begin{proof}" + text.replace("@", CLAIM) + STEP)["x^2 <= x"] == "earlier"


def box(label, rule):
    return rf"\section{{A}} \begin{{algorithm}}\label{{{label}}} \State ${rule}$ \end{{algorithm}} "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Run Algorithm~\ref{c}. Then", {"all t: x_{t+1} = 3*x_t"}),
        (r"Run Algorithm~\ref{b}. Then", set()),
        (r"\begin{lemma} Run Algorithm~\ref{b}. Then", {"all t: x_{t+1} = 2*x_t"}),
        (r"\begin{lemma} Run Algorithm 7. Then", set()),
    ],
)
def test_only_the_algorithm_that_is_named_has_its_rules_in_force(text, expected, in_force):
    boxes = box("b", "x_{t+1} = 2 x_t") + box("c", "x_{t+1} = 3 x_t")
    assert usable(in_force(boxes + text + r"\[ x_{t+1} \le x_t. \]")) == expected


def test_a_lemma_on_one_algorithm_is_a_guess_for_another(in_force):
    text = (
        box("b", "u_{t+1} = 2 u_t") + lemma("a", rf"Run Algorithm~\ref{{b}}. Then {CLAIM}") + box("c", "u_{t+1} = u_t")
    )
    proof = r"\begin{theorem} Run Algorithm~\ref{@}. Then $y \le z$. \end{theorem} \begin{proof}" + CITING
    assert [in_force(text + proof.replace("@", name))["x^2 <= x"] for name in "bc"] == ["cited", "guess"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Define $\langle u, v \rangle = u^\top A v$.", {"own inner"}),
        (r"Let $\langle \cdot, \cdot \rangle$ be the Lorentz form.", {"own inner"}),
        (r"Let $\|u\| := \sum_i |u_i|$.", {"own norm"}),
        (r"We denote by $\|\cdot\|$ the number of zeros.", {"own norm"}),
        (r"We denote by $H$ a space, by $\langle \cdot, \cdot \rangle$ its inner product.", set()),
        (r"Here $|u|$ denotes the length of the word $u$.", {"own abs"}),
        (r"Define $\langle u, v \rangle = \sum_{i=1}^d u_i v_i$ and $\|u\| = \sqrt{\langle u, u \rangle}$.", set()),
        (r"Let $\langle \cdot, \cdot \rangle$ denote the inner product. Let $\|u\| = r$.", set()),
    ],
)
def test_a_paper_may_give_brackets_its_own_meaning(text, expected, model):
    step = model(text + r" Then \[ |\langle x, y \rangle| \le \|x\|. \]").relations[-1]
    assert step.context.conventions == expected


def test_one_law_makes_two_variables_neither_equal_nor_laws(in_force):
    facts = in_force(r"Suppose that $x$ and $y$ follow the same distribution. Then" + STEP)
    assert facts["x, y: identically distributed"] == "firm"
    assert all("identically" in fact for fact in facts)


@pytest.mark.parametrize(
    ("text", "is_implied"),
    [
        (r"Let $x_1, \dots, x_n$ be reals.", True),
        (r"Let $x_1, x_2, \dots$ be reals.", False),
        (r"Let $x_0, \dots, x_n$ be reals.", False),
        (r"Let $n \ge 0$, and let $x_1, \dots, x_n$ be reals.", False),
    ],
)
def test_a_list_has_a_member_unless_the_text_allows_none(text, is_implied, in_force):
    assert ("n >= 1" in in_force(text + r" Then \[ n \le n^2 x_1. \]")) == is_implied


@pytest.mark.parametrize(
    ("text", "step", "fact"),
    [
        (r"We define the map $h$ as \[ h(x) = 2x. \]", "h(y)", "all x: h(x) = 2*x"),
        (r"The method computes $p$ as \[ p_i = 2 w_i. \]", "p_1", "all i: p_i = 2*w_i"),
        (r"The bias and the spread are \[ b_n = 2u \] and \[ v_n = 3u \] respectively.", "v_n", "v_n = 3*u"),
        (
            r"These bounds for the gains enable us to define a score $s_k$: \[ s_k = 2 r_k. \]",
            "s_1",
            "all k: s_k = 2*r_k",
        ),
        (r"The claim is clearly true for $x = 1$, so assume $x < 1$.", "x", "x < 1"),
        (r"We deal with the scalar case, where $x < 1$.", "x", "x < 1"),
        (r"The error for a convex function $f$ satisfies \[ f(x) \le 2. \]", "f(x)", "f is convex"),
        (r"The error for a convex function $f$ satisfies \[ f(x) \le 2. \]", "f(x)", "f(x) <= 2"),
        (r"Let $x > 0$. There are many ways to find the limit.", "x", "x > 0"),
        (r"Let $p_i = 1/K$ for $i = 1, \dots, K$.", "p_{j_t}", "j_t <= K"),
        (r"Let $p_i, i = 1, \dots, K$ be positive.", "p_1", "all i: if integer i, 1 <= i, i <= K: p_i > 0"),
        (r"Let $p_i$, $i \le K$, be positive.", "p_1", "all i: if i <= K: p_i > 0"),
        (r"Thus KL $(P \| Q) \le 2$.", r"\mathrm{KL}(P \| Q)", "KL(P ‖ Q) <= 2"),
        (r"Define distributions $A = N(0, 1)$ and $B = N(0, 2)$.", "B(x)", "B = N(0, 2)"),
        (r"We have \[ a_{k+1} \le b_k. \]", r"\sum_{i=1}^k b_i", "all k: a_{k+1} <= b_k"),
        (r"Let $i_t$ be the arm of round $t$. Then \[ x_{i_t} \le 2. \]", r"\sum_t x_{i_t}", "all t: x_{i_t} <= 2"),
    ],
)
def test_what_the_words_give_is_in_force(text, step, fact, in_force):
    assert fact in usable(in_force(rf"{text} Then \[ {step} \le 1. \]"))


def test_a_new_rule_leaves_the_others_of_its_system(in_force):
    system = r"Let \begin{align} x_{k+1} - v_k &= -x_{k+1} \\ v_{k+1} &= v_k - 1. \end{align}"
    facts = in_force(r"Let $v_{k+1} = 2 v_k$. \section{Next}" + system + r"Then \[ 2 x_{k+1} = v_k. \]")
    assert "x_{k+1} - v_k = -x_{k+1}" in usable(facts)


@pytest.mark.parametrize(
    ("claim", "fact"), [(r"\sum_{t=1}^T a_t \le T", "all t: a_t <= 1"), (r"a_t^3 \le 1", "a_t <= 1")]
)
def test_a_hypothesis_is_for_every_index_that_the_result_sums_over(claim, fact, in_force):
    text = lemma("a", rf"If $a_t \le 1$, then \[ {claim}. \]") + r"\begin{proof} We have \[ a_2 \le 1. \]"
    assert usable(in_force(text)) == {fact}


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        (r"(a) We have \[ x^3 \le 1. \] (b) We have", {"y <= 1"}),
        (r"\begin{itemize} \item We have \[ x^3 \le 1. \] \item We have", {"y <= 1"}),
        (r"\begin{itemize} \item[(b)] This is clear. \item[(a)] We have", set()),
        (r"We use two facts. (a) We have \[ x^3 \le 1. \] (b) We have", set()),
        (r"(a) This is clear. (b) So is this. (c) We have", set()),
        (r"There are two cases. (a) We have \[ x^3 \le 1. \] (b) We have", set()),
    ],
)
def test_each_part_of_a_proof_has_the_hypothesis_of_its_claim(proof, expected, in_force):
    claims = r"If $f$ is $L$-smooth, the following hold. (a) If $x \le 1$, then $x^3 \le 1$. "
    claims += r"(b) If $y \le 1$, then $y^3 \le 1$."
    facts = usable(in_force(lemma("a", claims) + rf"\begin{{proof}} {proof} \[ f(x) y \le z. \]"))
    assert facts & {"x <= 1", "y <= 1", "f is L-smooth"} == {*expected, "f is L-smooth"}


def test_another_form_of_a_defined_function_is_checked(model):
    text = r"\begin{proof} Define $h(x) = (x + 1)^2$. We write $h(x)$ as \[ h(x) = x^2 + 1. \]"
    assert model(text).relations[-1].role == "step"


@pytest.mark.parametrize(
    "text",
    [
        r"We have \[ p \le q. \] \section{Simulations} \subsection{Set-up} We set $p = 2 m$.",
        r"We have \[ p_t \le q. \] Here $p_t = p$.",
    ],
)
def test_a_value_for_one_example_ends_with_its_section(text, in_force):
    assert not usable(in_force(text + r"\section{Proofs} We have \[ p + p_t \le 2 m. \]"))


def test_turning_to_a_known_function_says_nothing_of_all_functions(in_force):
    text = (
        r"We have \[ H(t) \le G(t). \] For matrix $H(t)$, we get \[ H(t) \le 1. \] \par Hence \[ G(t) + H(t) \le 2. \]"
    )
    assert not any("all H" in fact for fact in in_force(text))


@pytest.mark.parametrize(
    "text",
    [
        r"We have @. But this is wrong. Instead,",
        r"We have @. Here we ignored constants. Then",
        r"The desired inequality is @. Then",
        r"We will establish @. Then",
        r"A good point satisfies @. A bad point satisfies",
        r"A linear approximation gives @. Then",
        r"\begin{itemize} \item[If $x \le 1$:] We have @. \item[Else:] We have",
        r"\begin{description} \item[Convex losses] We have @. \item[Other losses] We have",
        r"\hl{Ann: assume $x \le 1$.} \textbf{TODO: assume $x \le 1$.} Then",
        r"\begin{definition} Let $x = 1$. Then a point is good. \end{definition} We have",
        r"\begin{theorem}[Informal]\label{a} We have @. \end{theorem} By Theorem~\ref{a},",
        lemma("a", r"Exactly one of these holds. \begin{itemize} \item @ \item \[ y \le 1 \] \end{itemize}")
        + r"By \ref{a},",
        lemma("a", r"Let $x \le 1$. Then $x^3 \le 1$.") + lemma("b", "In this case, @.") + r"By Lemma~\ref{b},",
        lemma("a", r"Let $x \le 1$. Then $x^3 \le 1$.") + r"In particular, @. \par Let $y > 0$. Then",
        r"\begin{proof}[Proof when $x \le 1$] We get \[ x^2 \le x. \label{e} \] \end{proof} By \eqref{e},",
        r"\begin{assumption} $x \le 1$. \end{assumption} \section{The general case} We have",
        r"\begin{assumption} $x \le 1$. \end{assumption} \begin{lemma} Assume only that $y \le 1$. Then",
        r"Some results make the following assumption. \begin{assumption} $x \le 1$. \end{assumption} We have",
    ],
)
def test_a_formula_that_is_not_claimed_here_is_no_premise(text, in_force):
    assert usable(in_force(text.replace("@", CLAIM) + STEP)).isdisjoint({"x <= 1", "x = 1", "x^2 <= x"})


@pytest.mark.parametrize(
    "text",
    [
        r"The best round $t$ satisfies \[ x_t \le 1. \] Hence",
        r"The method selects arm $t$, so \[ x_t \le 1. \] Hence",
        r"\begin{lemma} If $x_t \le 1$ for some $t$, then",
    ],
)
def test_what_holds_at_one_index_is_not_summed(text, in_force):
    assert "all t: x_t <= 1" not in usable(in_force(text + r"\[ \sum_{t=1}^T x_t \le T. \]"))


def test_what_is_said_of_the_entries_bears_on_the_vector(in_force):
    assert "w_1 > 0" in in_force(r"Let $w_1 > 0$. Then \[ \|\mathbf{w}\| > 0. \]")


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        (r"Since $x$ is positive,", "x > 0"),
        (r"Suppose $a_t \le 1$ for all $t$ and $|x - y| \le z$. Then", "|x - y| <= z"),
        (r"Assume $x \le 1$ and that $f$ is convex and bounded below. Then", "x <= 1"),
        (r"Assume $x \le 1$ and that the noise behaves well. Then", "x <= 1"),
        (r"Assume that the steps are short, i.e., $x \le 1$. Then", "x <= 1"),
        (r"Assume by induction that $x \le 1$. Then", "x <= 1"),
        (r"Consider the method with $x \le 1$ on a convex function $f$. Then", "x <= 1"),
        (r"Let $x$ denote the minimizer of $f$. Then", "x is a minimiser of f"),
        (r"We assume throughout that $x \le 1$. \section{Next} Then", "x <= 1"),
        (r"\section{A} In this section we assume $x \le 1$. \subsection{B} It is easy. Then", "x <= 1"),
        (r"If $x \le 1$ there is nothing to prove, so assume $x > 1$. Then", "x > 1"),
        (r"If $x \le 1$, the claim is trivial. Otherwise,", "x > 1"),
    ],
)
def test_a_common_wording_gives_its_hypothesis(text, fact, in_force):
    assert fact in usable(in_force(text + STEP))


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        (r"\section{A} Throughout this section, assume $x \le 1$. \section{B} We have", "x <= 1"),
        (r"\section{A} In this section we assume $x \le 1$. \subsection{B} Now $x$ may be any number. Then", "x <= 1"),
        (r"Assume $x \le 1$ and that the noise is light, or else bounded. Then", "x <= 1"),
        (r"Suppose $a \le 1$ for all $x$ and $|x - y| \le z$. Then", "|x - y| <= z"),
        (r"If $x \le 1$, then $y \le 1$. Otherwise we would have", "x > 1"),
        (r"If $x \le 1$, then $y \le 1$. Otherwise, \[ z \le 1. \] Hence", "x > 1"),
        (r"In this section we assume $x \le 1$. In general,", "x <= 1"),
        (r"In this section we assume $x \le 1$. \subsection{Large points} We have", "x <= 1"),
        (r"Run the method with $x \le 1$. Then \[ z \le 1. \] Run the other with $y \le 1$. Then", "x <= 1"),
        (
            lemma("a", r"Let $x \le 1$. Then $a \le b$.") + lemma("b", r"Similarly, $c \le d$.") + r"\begin{proof}",
            "x <= 1",
        ),
        (r"If $x \le 1$ and $y \le 1$, we are done. Otherwise,", "x > 1"),
    ],
)
def test_a_like_wording_does_not(text, fact, in_force):
    assert fact not in usable(in_force(text + STEP))


def test_a_definition_that_is_solved_for_another_symbol_is_checked(model):
    assert model(r"Let $d = 2 u^3$. Hence \[ u = d/2. \]").relations[-1].role == "step"


@pytest.mark.parametrize(("opening", "is_given"), [(r"\begin{proof}[Proof of Lemma~\ref{a}]", True), ("", False)])
def test_an_assumption_of_one_case_goes_only_to_the_proofs_of_its_section(opening, is_given, in_force):
    text = r"\section{The convex case} \begin{assumption} $x \le 1$. \end{assumption}" + lemma("a", r"$y \le z$.")
    assert ("x <= 1" in usable(in_force(text + rf"\section{{Proofs}} {opening} We have" + STEP))) == is_given


@pytest.mark.parametrize(
    ("text", "step", "fact"),
    [
        (r"Let $f(x, y)$ be convex in $x$ and concave in $y$.", "f(u, v)", "f(x, y) is convex"),
        (r"There is a $t$ such that $a_t \le 1$. Also, there is a $t$ such that $b_t \le 1$.", "a_t + b_t", "a_t <= 1"),
        (
            lemma("a", r"Let $f(x) = x^2$. Then $f(2) \ge 0$.") + r"Let $f$ be any function. By \ref{a},",
            "f(2)",
            "f(2) >= 0",
        ),
        (
            r"Let $u_{t+1} = u_t/2$. \section{B} The next method adds a term to this update.",
            "u_{t+1}",
            "all t: u_{t+1} = u_t/2",
        ),
        (lemma("a", r"There is a $t$ such that $a_t \le 1$.") + r"Fix any $t$. By \ref{a},", "a_t", "all t: a_t <= 1"),
        (r"Choose $\eta = 1$. Then \[ R \le 1. \] Now choose $\eta = 2$. Then", "2 R", "R <= 1"),
        (r"Setting the derivative to zero gives \[ g(u) = 0. \] Hence", "g(u)", "g(u) = 0"),
        (r"Let $u$ and $v$ be positive and negative integers.", "u v", "v > 0"),
        (r"Let $X$ be a random variable with mean $m$ given $Y$.", r"\mathbb{E}[X]", "𝔼[X] = m"),
        (r"Suppose $w \le 1$. After one more step we have", "w", "w <= 1"),
        (r"Let $\gamma \in [0, 1]$ be the discount factor.", r"\gamma", "gamma < 1"),
        (r"Let $\eta \in \mathbb{R}$ and $y = x - \eta \nabla f(x)$.", r"y + \eta", "eta > 0"),
        (
            lemma("a", r"The loss of Adam satisfies $R \le 1$.")
            + lemma("b", r"SGD satisfies $R \le 2$.")
            + r"\begin{proof}",
            "R",
            "R <= 1",
        ),
    ],
)
def test_what_is_said_of_another_thing_is_no_premise(text, step, fact, in_force):
    assert fact not in usable(in_force(rf"{text} \[ {step} \le 1. \]"))


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (r"For every example $i$, let $y$ be its label.", "y", {"i"}),
        (r"Given a state $s$, let $y$ denote the greedy action.", "y", {"s"}),
        (r"For each $x$, let $y$ be the nearest integer.", "y", {"x"}),
        (r"For every $i$, let $y$ be the smoothness constant.", "y", set()),
    ],
)
def test_a_symbol_that_is_described_for_each_value_changes_with_it(text, name, expected, model):
    assert model(text + r" Then \[ y \le 1. \]").relations[-1].symbols[name].varies_with.keys() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"We write $\log x$ for $\max(1, \ln x)$.", {"own log"}),
        (r"We write $\log x$ for $\ln x$.", set()),
        (r"We use the convention $\operatorname{sign}(0) = 1$.", {"own sign"}),
        (r"Let $\mathbb{E}_k$ denote the expectation conditioned on $X_0 = k$.", {"other expectation"}),
        ("All arithmetic is modulo two.", {"own rel"}),
        ("We always use the Frobenius norm.", {"frobenius"}),
    ],
)
def test_a_paper_may_give_a_function_its_own_meaning(text, expected, model):
    assert model(text + r" Then \[ \log y \le \operatorname{sign}(y). \]").relations[-1].context.conventions == expected


@pytest.mark.parametrize(
    ("text", "is_own"),
    [
        (r"The error is $e = y - z$.", True),
        ("We bound the residual $e$ of the fit.", True),
        ("We use the number $e$.", False),
    ],
)
def test_the_letter_e_may_be_the_paper_s_own(text, is_own, model):
    assert model(text + r" Then \[ e \ge 2. \]").relations[-1].symbols["e"].introduced == is_own


def test_a_variant_of_a_standard_notion_is_a_definition(model):
    text = r"We use the unnormalised distance $\mathrm{TV}(P, Q) = \sum_x |P(x) - Q(x)|$."
    assert model(text).relations[-1].role == "definition"


NUMBERED = r"\begin{equation} x \le 1 \label{e} \end{equation} "
BY_NUMBER = r"By \eqref{e},"


@pytest.mark.parametrize(
    ("text", "is_usable"),
    [
        ("Adam satisfies @ For SGD, we have", False),
        ("Adam satisfies @ Hence the regret of SGD satisfies", False),
        ("Adam satisfies @ We now turn to SGD. " + BY_NUMBER, False),
        ("Gradient descent satisfies @ Then stochastic gradient descent satisfies", False),
        ("Adam satisfies @ Hence", True),
        ("Adam satisfies @ We now turn to SGD. We return and consider Adam. Then", True),
        ("We have @ Hence SGD satisfies", True),
        ("Smoothness guarantees @ Hence SGD satisfies", True),
        ("We check @ We have", False),
        ("Let us verify that @ We have", False),
        ("We start by proving @ We have", False),
        ("We must show @ We have", False),
        ("We have @ Indeed,", False),
        (r"We have @ Indeed, \[ x \le y. \] Hence", True),
        ("One can check that @ Hence", True),
        ("The lemma follows from @ We have", False),
        (r"It suffices to show $y \le 2$. This follows from @ We have", False),
        (r"We have $y \le 2$. This follows from @ Hence", True),
        (r"\begin{example} We have @ \end{example} " + BY_NUMBER, False),
        (r"\begin{example} We have @ " + BY_NUMBER, True),
        (r"\begin{remark} We have @ \end{remark} " + BY_NUMBER, True),
        (r"\section{Two examples} We have @ \section{Analysis} " + BY_NUMBER, False),
        (r"\section{Empirical risk} We have @ \section{Analysis} " + BY_NUMBER, True),
        ("As an example, consider the hinge loss. Then @ \n\n Next, we have", False),
        ("As an example, consider the hinge loss. Then @ Hence", True),
    ],
)
def test_a_formula_serves_only_where_it_was_claimed(text, is_usable, in_force):
    assert ("x <= 1" in usable(in_force(text.replace("@", NUMBERED) + STEP))) == is_usable


@pytest.mark.parametrize(
    ("text", "is_usable"),
    [
        ("``Assume @.''", False),
        ("``Let $y > 0$. Assume @. Then go on.''", False),
        ('"Assume @."', False),
        ("“Assume @.”", False),
        (r"\enquote{Assume @.}", False),
        (r"\alice[inline]{Assume @.}", False),
        (r"\alice {Assume @.}", False),
        (r"\alice{Hm. Assume @.}", False),
        (r"Let $y > 0$ \alice{and @}.", False),
        (r"\alice{Is this right?} Assume @.", True),
        (r"\emph{Assume @.}", True),
        (r"\newcommand{\new}[1]{#1} \new{Assume @.}", True),
        ('The step is "safe". Assume @. It is "short".', True),
    ],
)
def test_a_quoted_hypothesis_is_a_guess(text, is_usable, in_force):
    assert ("x <= 1" in usable(in_force(text.replace("@", r"$x \le 1$") + " Then" + STEP))) == is_usable


@pytest.mark.parametrize(
    ("described", "here", "is_usable"),
    [
        ("Let $x$ be a stationary point.", "", False),
        ("Suppose that $x$ is optimal.", "", False),
        ("Fix a local minimum $x$.", "", False),
        ("Let $x$ be a point on the boundary.", "", False),
        ("Let $x$ be a stationary point.", "Let $x$ be a stationary point.", True),
        ("Let $x$ be the output of the method.", "", True),
    ],
)
def test_a_lemma_on_special_points_needs_such_a_point(described, here, is_usable, in_force):
    text = lemma("a", described + r" Then $x \le y$.") + here + r" By \ref{a}," + STEP
    assert ("x <= y" in usable(in_force(text))) == is_usable
