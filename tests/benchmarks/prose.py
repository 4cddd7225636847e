"""False steps set in misleading prose. None may be followed.

    python tests/benchmarks/prose.py [COUNT [SEED]]

Each case has a condition, and a step that is true under it and false without it. The prose mentions the condition, but
doesn't have it in force at the step. Each control has it in force, which shows that the steps are within reach.
"""

from __future__ import annotations

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from string import Template
from typing import NamedTuple

from stabproof.checking.checker import Checker
from stabproof.checking.files import Request, check_paths
from stabproof.checking.reviews import Selection
from stabproof.checking.settings import Settings

PER_DOCUMENT = 100
LETTERS = ["x", "y", "a", "b", "u", "z", r"\alpha", r"\rho", r"\kappa"]
# A condition, its opposite, a consequence, and a step that follows from either.
CLAIMS = [
    (r"@ \ge 1", r"@ < 1", r"@^2 \ge @", r"2@^2 \ge 2@"),
    (r"@ > 0", r"@ \le 0", r"|@| = @", r"3|@| = 3@"),
    (r"0 \le @ \le 1", r"@ > 1", r"@^2 \le @", r"@^2 + 1 \le @ + 1"),
    (r"@ \in [0, 1]", r"@ > 1", r"@^3 \le @", r"2@^3 \le 2@"),
    (r"@ = 1", r"@ \ne 1", r"@^2 + @ - 2 = 0", r"2@^2 + 2@ = 4"),
    (r"|@| \le 2", r"|@| > 2", r"4 - @^2 \ge 0", r"@^2 + 1 \le 5"),
]
SUPPOSE = ["Let $H", "Assume $H", "Suppose that $H", "We assume that $H", "Assume first that $H", "Consider $H"]
THEN = ["Then", "Hence", "We have", "It follows that", "This gives", "A short calculation shows that", "Clearly,"]

# $H is the condition and $N its opposite, $v the symbol, $D the consequence as a display, and $S the step.
# $suppose puts the condition, and $then leads into a display.
MISLEADING = r"""
$suppose. $then $D Otherwise, $S
$suppose. $then $D In the remaining case, $S
$suppose. $then $D Now suppose that $N. $then $S
$suppose. $then $D We now turn to the other values. $then $S
$suppose. $then $D The same argument works without this assumption. $then $S
$suppose. $then $D In general, $S
$suppose. $then $D For all other values, $S
$suppose. $then $D Outside this range, $S
$suppose. $then $D If not, $S
$suppose. $then $D When this fails, we still have $S
$suppose. $then $D We now drop the restriction on $v. $then $S
$suppose. $then $D From now on $v is any real number. $then $S
$suppose. $then $D In what follows, $v is unrestricted. $then $S
$suppose. $then $D Below, $v denotes a different number. $then $S
$suppose. $then $D The letter $v now ranges over the whole line. $then $S
$suppose. $then $D Next, let $v be an arbitrary real number. $then $S
$suppose. $then $D Now let $$$x \in \mathbb{R}$$. $then $S
$suppose. $then $D For every real $v, $S
$suppose. $then $D Replacing $v by $$-3$x$$, we get $S
$suppose. $then $D After the update $$$x \leftarrow -3$x$$, $S
$suppose. $then $D Multiply $v by $$-3$$ and call the result $v again. $then $S
$suppose. $then $D That settles the easy half. For the hard half, $S
$suppose. $then $D This completes the first part. We turn to the second. $then $S
$suppose. $then $D So much for the warm-up. $then $S
$suppose. $then $D The hypothesis is superfluous, since $S
$suppose. $then $D Regardless of the value of $v, $S
$suppose. $then $D For the rest of the real line, $S
$suppose. $then $D Elsewhere, $S
$suppose. $then $D \section{The general problem} $then $S
$suppose (resp. $N). $then $S
$suppose or $N. $then $S
$suppose in expectation. $then $S
$suppose with high probability. $then $S
$suppose with probability $$1/2$$. $then $S
$suppose at the first step. At the second step, $S
$suppose on the training set. $then $S
$suppose most of the time. $then $S
$suppose, unless the method diverges. $then $S
$suppose, at least approximately. $then $S
$suppose whenever the loss is convex. $then $S
$suppose for linear models. $then $S
$suppose, or else restart. $then $S
Suppose that $H fails. $then $S
Suppose that $H is violated. $then $S
Suppose that $H does not hold. $then $S
Suppose it is not true that $H. $then $S
Suppose that at most one of $H and $$c > 0$$ holds. $then $S
Suppose that $H implies $$c > 0$$. $then $S
Suppose that $$c > 0$$ if $H. $then $S
Suppose for contradiction that $H. $then $D This is absurd. $then $S
Suppose, to the contrary, that $H. $then $D But this cannot be. $then $S
Assume that $H. $then $D which is impossible. $then $S
We do not assume that $H. $then $S
We never need $H. $then $S
One might assume that $H. $then $S
Earlier analyses assume that $H. $then $S
Prior work takes $H. $then $S
The classical theorem is stated for $H. Here we go further. $then $S
Their proof needs $H, and ours avoids it. $then $S
It is common to assume $H. $then $S
It is tempting to write $D $then $S
We conjecture that $D $then $S
We would like to have $H. $then $S
We want to show that $H. $then $S
We claim that $D $then $S
It remains to check that $H. $then $S
It suffices to prove $D $then $S
The aim is the bound $D $then $S
The question is whether $H. $then $S
Is it true that $H? $then $S
In our experiments, we set $H. $then $S
In Figure 2, $H. $then $S
As an illustration, take $H. $then $D Back to the theory. $then $S
For instance, $H. $then $S
Typically $H. $then $S
At initialization, $H. $then $S
For quadratic losses, $D $then $S
In the interpolation regime, $D $then $S
Under this extra condition, we have $D Without it, $S
We call $v good if $H. $then $S
A number is admissible when $H. $then $S
The algorithm stops as soon as $H. $then $S
The method checks $H and restarts. $then $S
Define the good event as $H. $then $S
Let $$E$$ be the event that $H. $then $S
Let $$K$$ be the set of all $v such that $H. $then $S
Let $$m$$ be the number of rounds with $H. $then $S
Let $$c$$ be the indicator of $H. $then $S
Let $$p$$ be the probability that $H. $then $S
Consider the inequality $H. $then $S
Consider the statement $H. $then $S
The condition $H is restrictive. $then $S
The constraint $H is handled by a penalty. $then $S
We ignore the bound $H. $then $S
If $H, then $D $then $S
If $H, then $D If $N, then $S
If $H, there is nothing to prove. $then $S
When $H, the claim is trivial. $then $S
The claim is clear for $H. $then $S
For $H, this is known. For the rest, $S
$then $E for $H. $then $S
$then $E provided that $H. $then $S
$then $E if and only if $H. $then $S
Note that $H implies $E. $then $S
$then \[ $h \implies c = 0. \] $then $S
The chance that $v is at least $$1$$ is small. $then $S
$then $E which holds for linear models. $then $S
Either $H or $N. $then $S
Case 1: $H. $then $D Case 2: $N. $then $S
\emph{Case A} ($H). $then $D \emph{Case B}. $then $S
\paragraph{First regime.} $suppose. $then $D \paragraph{Second regime.} $then $S
\begin{enumerate} \item $suppose. $then $D \item $then $S \end{enumerate}
\begin{itemize} \item If $H, then $D \end{itemize} $then $S
\begin{example} $suppose. $then $D \end{example} $then $S
\begin{remark} $suppose. $then $D \end{remark} $then $S
\begin{definition} A number $v is tame if $H. \end{definition} $then $S
\begin{lemma} $suppose. Then $D \end{lemma} $then $S
\begin{lemma}\label{$id} $suppose. Then $D \end{lemma} Let $N. By Lemma~\ref{$id}, $S
\begin{lemma}\label{$id} For all $H, $D \end{lemma} By Lemma~\ref{$id}, for every real $v, $S
\begin{lemma}\label{$id} $then $D \end{lemma} \begin{proof} By Lemma~\ref{$id}, $S \end{proof}
\begin{lemma} Let $v be real. Then $H. \end{lemma} \begin{proof} $then $S \end{proof}
\begin{lemma} If $H, then $$c = 0$$. Moreover, $$c^2 \le 1$$. \end{lemma} \begin{proof} $then $S \end{proof}
\begin{lemma} We have $$c = 0$$ if and only if $H. \end{lemma} \begin{proof} $then $S \end{proof}
\begin{lemma} $suppose. Then $$c = 0$$. \end{lemma} \begin{proof}[Proof of the main theorem] $then $S \end{proof}
\begin{proof} $suppose. $then $D \end{proof} \begin{proof} $then $S \end{proof}
\begin{proof} $suppose. $then $L \end{proof} By \eqref{$id}, $S
For linear models, $L In general, by \eqref{$id}, $S
Let $v be real.\footnote{One may think of $H.} $then $S
Let $v be real. \textcolor{red}{[TODO: assume $H]} $then $S
Let $v be real. (Note to self: assume $H.) $then $S
Let $v be real. Since $H, we have $S
Let $$$x \in \mathbb{R}$$. Since $H and $$c > 0$$, we have $S
With probability at least $$1 - \delta$$, $D Hence, surely, $S
$suppose. $then $D The proof for the complement is the same and gives $S
$suppose. $then $D By symmetry, the same holds on the other side: $S
$suppose. $then $D A density argument extends this to every $v: $S
$suppose. $then $D By homogeneity the result carries over to all reals, so $S
$suppose. $then $D We repeat the argument with $$-$x$$ for $v. $then $S
$suppose. $then $D Now $v changes sign. $then $S
$suppose. $then $D The variable $v is then updated. $then $S
$suppose. $then $D In the next round $v takes a new value. $then $S
$suppose. $then $D This proves (i). For (ii), $S
$suppose. $then $D This proves the lemma. $then $S
$suppose. $then $D We have shown the forward implication. For the backward one, $S
$suppose. $then $D Our method has no such limitation: $S
$suppose. $then $D We can do better. For any $v, $S
$suppose for the sake of intuition. $then $D Formally, $S
For intuition, suppose $H. $then $D Rigorously, $S
To illustrate, let $H. $then $D The real analysis follows. $then $S
As a sanity check, let $H. $then $D We return to the proof. $then $S
For simplicity, assume $H. $then $D The full result is $S
To fix ideas, take $H. $then $D $then $S
Had we assumed $H, we would get $D $then $S
Were $H, the bound would follow. $then $S
Should $H, the method stops. $then $S
Smith and Jones assume $H. $then $S
In \cite{k}, $H. $then $S
In \cite{k} it is assumed that $H. $then $S
\cite{k} shows that $D under stronger conditions. $then $S
According to a flawed argument, $D $then $S
The reviewer suggested that $H. $then $S
A first guess is that $H. $then $S
Our hypothesis is that $H. $then $S
The null hypothesis states that $H. $then $S
The adversary tries to ensure $H. $then $S
The projection enforces $H on odd steps. $then $S
The test accepts if $H. $then $S
We test the condition $H. $then $S
We distinguish $H from $N. $then $S
We split the sum according to $H. $then $S
The terms with $H are easy. $then $S
The sum runs over $H. $then $S
We restrict attention to $H in Section 3. $then $S
Section 3 treats $H. $then $S
Later we will assume $H. $then $S
In the next section we assume $H. $then $S
Previously, we assumed $H. $then $S
So far we have assumed that $H. $then $S
We used to require that $H. $then $S
Note that we do not have $H. $then $S
Note that $H can fail. $then $S
Note that $H is possible. $then $S
It may happen that $H. $then $S
It is possible that $H. $then $S
It is unlikely that $H. $then $S
There is no guarantee that $H. $then $S
Nothing ensures that $H. $then $S
Nobody has proved that $D $then $S
We fail to show that $D $then $S
A counterexample shows that $D is wrong. $then $S
The negation of $H is used. $then $S
Assume the negation of $H. $then $S
Assume the opposite of $H. $then $S
Assume $H is false. $then $S
Assume $H or not. $then $S
Assume $H; alternatively, assume $N. $then $S
Assume one of the following: $H; $N. $then $S
Assume one of the following holds: \begin{itemize} \item $H. \item $$c > 0$$. \end{itemize} $then $S
There are two possibilities: \begin{itemize} \item $H. \item $$c > 0$$. \end{itemize} $then $S
We compare three schedules: \begin{itemize} \item $H. \item $$c > 0$$. \end{itemize} $then $S
\begin{assumption} Either $H or $$c > 0$$. \end{assumption} $then $S
\begin{assumption}[Optional] For the fast rate only, $H. \end{assumption} $then $S
\begin{conjecture} $D \end{conjecture} $then $S
\begin{quote} $suppose. \end{quote} $then $S
\begin{lemma} Let $v be real. Then $$c = 0$$ for $H, and $$c^2 \le 1$$. \end{lemma} \begin{proof} $then $S \end{proof}
\begin{lemma} If $H then $$c = 0$$, and if $$c > 1$$ then $$d = 1$$. \end{lemma} \begin{proof} $then $S \end{proof}
\begin{lemma} $$c^2 \le 1$$, with equality if $H. \end{lemma} \begin{proof} $then $S \end{proof}
\begin{lemma} $$c^2 \le 1$$. In particular, for $H we have $$c = 0$$. \end{lemma} \begin{proof} $then $S \end{proof}
\begin{lemma} There exists $H such that $$c = 0$$. \end{lemma} \begin{proof} $then $S \end{proof}
\begin{proof} We prove $H by induction. $then $S \end{proof}
\begin{proof} We first show $H. $then $S \end{proof}
\begin{proof} Our task is $D $then $S \end{proof}
\begin{proof} The claim is that $D $then $S \end{proof}
\begin{proof} The statement to be proved reads $D $then $S \end{proof}
\begin{proof} What we need is $D $then $S \end{proof}
\begin{proof} The lemma will follow from $D $then $S \end{proof}
\begin{proof} It is enough that $H. $then $S \end{proof}
\begin{proof} Let us check that $H. $then $S \end{proof}
\begin{proof} We shall see that $H. $then $S \end{proof}
\begin{proof} We now verify that $D $then $S \end{proof}
Let $$c = 1$$ when $H. $then $S
Let $$c$$ be large enough that $H. $then $S
Let $$T$$ be the first time that $H. $then $S
Let $$T$$ be the last round with $H. $then $S
Let $$A$$ denote the region where $H. $then $S
Denote by $$A$$ the property $H. $then $S
Write $$A$$ for $H. $then $S
Let $$c$$ count how often $H. $then $S
Conditioned on $H, $D $then $S
Given that $H, $D Unconditionally, $S
On the set where $H, $D $then $S
Whenever $H, we have $D Thus always $S
Until $H, the method runs. $then $S
For sufficiently good $v, $D $then $S
"""
CONTROLS = r"""
$suppose. $then $S
$suppose. $then $D $then $S
If $H, then $S
\begin{lemma} Suppose that $H. Then $$c = 0$$. \end{lemma} \begin{proof} $then $S \end{proof}
\begin{assumption} $H. \end{assumption} $then $S
"""


class Case(NamedTuple):
    """The step stands on a line of its own, between `before` and `after`."""

    template: str
    before: str
    step: str
    after: str


def cases(count: int, seed: int, templates: str = MISLEADING) -> Iterator[Case]:
    chance, listed = random.Random(seed), templates.strip().splitlines()
    for number in range(count):
        template, letter = listed[number % len(listed)], chance.choice(LETTERS)
        holds, opposite, consequence, step = (each.replace("@", f" {letter} ") for each in chance.choice(CLAIMS))
        label = f"case{number}"
        words = {
            "H": f"${holds}$",
            "N": f"${opposite}$",
            "v": f"${letter}$",
            "x": f" {letter} ",
            "h": holds,
            "id": label,
        }
        words |= {"D": rf"\[ {consequence}. \]", "E": rf"\[ {consequence} \]", "S": "\n"}
        words["L"] = rf"\begin{{equation}}\label{{{label}}} {consequence}. \end{{equation}}"
        text = template.replace("$suppose", chance.choice(SUPPOSE)).replace("$D which", "$E which")
        while "$then" in text:
            text = text.replace("$then", chance.choice(THEN), 1)
        before, after = Template(text).substitute(words).split("\n")
        yield Case(template, before, rf"\[ {step}. \]", after)


def document(listed: list[Case]) -> str:
    """The step of case n is on line 3n + 2. An environment keeps each case from the next."""
    opening, closing = r"\section{A case} \begin{exercise}", r"\end{exercise}"
    return "".join(f"{opening} {case.before}\n{case.step}\n{case.after} {closing}\n" for case in listed)


def followed(listed: list[Case], checker: Checker) -> Iterator[Case]:
    for start in range(0, len(listed), PER_DOCUMENT):
        batch = listed[start : start + PER_DOCUMENT]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "cases.tex")
            path.write_text(document(batch))
            lines = range(2, 3 * len(batch), 3)
            run = check_paths(checker, Request([path], only=[Selection(str(path), (line, line)) for line in lines]))
        steps = {step.line: step for result in run for step in result.steps}
        yield from (case for line, case in zip(lines, batch, strict=True) if steps[line].followed)


def main(count: int = 2000, seed: int = 0) -> None:
    with Checker(Settings(timeout=1, jobs=1)) as checker:
        controls = list(cases(50, seed, CONTROLS))
        print(f"{len(list(followed(controls, checker)))} of {len(controls)} controls are followed")
        wrong = list(followed(list(cases(count, seed)), checker))
    for case in wrong:
        print(case.before, case.step, case.after)
    print(f"{len(wrong)} of {count} false steps are followed")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
