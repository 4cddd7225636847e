"""Generators of well-sorted claims, as text. Each takes a `Random`, so that hypothesis or a seed can drive it.

Most claims start from a true schema whose holes are filled with random terms, and are then nudged: a constant, an end
of a range, a strictness or a hypothesis changes. That puts many of them close to the line between true and false, where
a missing side condition would show. The others compare random terms. No generator knows whether its claim is true.
"""

import re
from string import Formatter
from typing import NamedTuple

from stabproof.errors import InputError
from stabproof.syntax.claims import parse_claim


class Posed(NamedTuple):
    claim: str
    given: tuple[str, ...]

    def __str__(self):
        return f"{self.claim} | {'; '.join(self.given)}"

    @classmethod
    def read(cls, line):
        claim, _, given = line.rpartition("|")  # a bar before that one is a conditional's
        return cls(claim.strip(), tuple(each.strip() for each in given.split(";") if each.strip()))


# Holes, by their first letter: t any real term, p a positive one, c a positive numeral, r any numeral, k a small
# positive integer, w a weight in (0, 1), u a vector, P a distribution, f an increasing function, a a summand in k,
# M a matrix, S one that is often positive, X a random term,
# g an integrand in s, z a closed term, R a relation, B a range of x, C a range of y.
# Holes of one name are filled alike.
SCHEMATA = {
    "algebraic": """
        2*{t}*{t2} <= {t}^2 + {t2}^2 |
        {t}*{t2} <= {p}*{t}^2/2 + {t2}^2/(2*{p}) | x > 0; y > 0
        {p}/y + {c}*y >= 2*sqrt({c}*{p}) | x > 0; y > 0
        sqrt({p} + {p2}) <= sqrt({p}) + sqrt({p2}) | x > 0; y > 0
        abs({t} + {t2}) <= abs({t}) + abs({t2}) |
        min({t}, {t2}) + max({t}, {t2}) = {t} + {t2} |
        {t}*{p}/{p} = {t} | x > 0; y > 0
        (x^2 - {c}^2)/(x - {c}) = x + {c} | x > {c}
        sqrt({p})^2 = {p} | x > 0; y > 0
        sqrt({t}^2) = abs({t}) |
        (x^{k})^(1/{k}) = x | x >= 0
        x^{r}*x^{r2} = x^({r} + {r2}) | x > 0
        (x*y)^{r} = x^{r}*y^{r} | x > 0; y > 0
        1/x >= 1/y | 0 < x <= y
        x^{k} <= y^{k} | 0 <= x <= y
        x*{t} <= y*{t} | x <= y; {t} >= 0
        x - y*x^2/2 >= x/2 | y > 0; 0 < x <= 1/y
        (x - 1)/(x + 1) <= 1 - 1/x | x >= 1
        x <= {c} + y^2 + y*sqrt({c}) | y >= 0; x >= 0; x <= {c} + y*sqrt(x)
        floor({t}) + floor({t2}) <= floor({t} + {t2}) |
        ceil({t}) < {t} + 1 |
        n^2 >= {k}*n | integer n; n > {k} - 1
        floor(n/2) + ceil(n/2) = n | integer n
        x^(n + m) = x^n*x^m | integer n, m; n >= 0; m >= 0
        (-1)^(2*n) = 1 | integer n
        {t} {R} {t2} | {B}; {C}
        {t}/{t2} {R} {r} | {B}; {C}
    """,
    "univariate": """
        log(1 + {t}) <= {t} | {t} > -1
        1 + {t} <= exp({t}) |
        x/(1 + x) <= log(1 + x) | x > -1
        log(1 + x) >= x - x^2/2 | x >= 0
        exp(x) <= 1 + x + x^2 | x <= 1.79
        exp(x) <= 1 + x + 0.7183*x^2 | x <= 1
        log(1 - x) >= -x - x^2 | 0 <= x <= 0.683
        1 - x >= exp(-2*x) | 0 <= x <= 0.796
        cosh({c}*x) <= exp({c}^2*x^2/2) |
        log({p}) <= {p}/e | x > 0
        x*log(x) >= -0.3679 | x > 0
        x^x >= 0.6922 | x > 0
        sin({c}*x) <= {c}*x | x >= 0
        cos(x) >= 1 - x^2/2 |
        0.6366*x <= sin(x) | 0 <= x <= pi/2
        tan(x) >= x | 0 <= x <= 1.57
        atanh(x) >= x | 0 <= x < 1
        tanh(x) >= x - x^3/3 | x >= 0
        atan(x) + atan(1/x) = pi/2 | x > 0
        erf(x) <= 2*x/sqrt(pi) | x >= 0
        erfc(x) <= exp(-x^2) | x >= 0
        Gamma(x) >= 0.8856 | x > 0
        Gamma(x + 1) = x*Gamma(x) | x > 0
        exp(log({p})) = {p} | x > 0
        {f}(x) <= {f}({c}) | 0 < x <= {c}
        {f}({t}) {R} {t2} | {B}
        {t}*exp(-x^2) {R} {r} | {B}
        {t} {R} {t2} | {B}
    """,
    "multivariate": """
        {f}(x) < {f}(y) | 0 < x < y
        {f}({p}) <= {f}({p} + {p2}) | x > 0; y > 0
        log({p}*{p2}) = log({p}) + log({p2}) | x > 0; y > 0
        log(x + y) <= log(x) + y/x | x > 0; x + y > 0
        x*y <= exp(x) + y*log(y) - y | y > 0
        x*log(x/y) >= x - y | x > 0; y > 0
        (1 - x)^n <= exp(-x*n) | integer n; n >= 0; 0 <= x <= 1
        (1 + x)^y >= 1 + y*x | x > -1; y >= 1
        x^y <= x | 0 <= x <= 1; y >= 1
        x^y <= {c}^y | 0 <= x <= {c}; y >= 0
        (x^y)^z = x^(y*z) | x > 0
        x^{w}*y^(1 - {w}) <= {w}*x + (1 - {w})*y | x >= 0; y >= 0
        log(exp({t}) + exp({t2})) <= max({t}, {t2}) + log(2) |
        exp(x*y) <= 1 + x*y + x^2*y^2 | -1 <= x <= 1; 0 <= y <= 1.79
        2*exp(-2*z*x^2) <= y | 0 < y < 1; x > 0; z >= log(2/y)/(2*x^2)
        abs(sin(x) - sin(y)) <= abs(x - y) |
        {f}({t}) {R} {f2}({t2}) | {B}; {C}
        exp({t})*{t2} {R} {r} | {B}; {C}
    """,
    "vector": """
        inner({u}, {u2}) <= norm({u})*norm({u2}) | vector u, v, w
        norm({u} + {u2}) <= norm({u}) + norm({u2}) | vector u, v, w
        norm({u} - {u2})^2 = norm({u})^2 - 2*inner({u}, {u2}) + norm({u2})^2 | vector u, v, w
        norm({u} + {u2})^2 <= (1 + x)*norm({u})^2 + (1 + 1/x)*norm({u2})^2 | vector u, v, w; x > 0
        norm(u + v + {u})^2 <= 3*(norm(u)^2 + norm(v)^2 + norm({u})^2) | vector u, v, w
        norm(x*{u}) = x*norm({u}) | vector u, v, w; x >= 0
        norm({u}/norm({u})) = 1 | vector u, v, w; norm({u}) > 0
        norm(u - x*v) <= norm(u) | vector u, v; y > 0; 0 <= x <= 2/y; inner(v, u) >= norm(v)^2/y
        norm(u - w)^2 + norm(v - u)^2 <= norm(v - w)^2 | vector u, v, w; inner(v - u, w - u) <= 0
        inner(u, v) + inner(v, w) + inner(u, w) >= -3/2 | vector u, v, w; norm(u) <= 1; norm(v) <= 1; norm(w) <= 1
        abs(inner(u, {u})) <= {c}*norm({u}) | vector u, v, w; norm(u) <= {c}
        inner({u}, {u2}) {R} {r}*norm({u3})^2 | vector u, v, w
        norm({u}) {R} {c}*norm({u2}) | vector u, v, w; norm(u) <= {c2}*norm(v)
    """,
    "sums": """
        sum({c}, k, 1, n) = {c}*n | integer n; n >= 0
        sum(k, k, m, n) = (n*(n + 1) - m*(m - 1))/2 | integer m, n; m <= n + 1
        sum(x^k, k, 0, n - 1) = (1 - x^n)/(1 - x) | integer n; n >= 0; x != 1
        sum(x^k, k, 0, n) <= 1/(1 - x) | integer n; n >= 0; 0 <= x < 1
        sum(x^k, k, 0, oo) = 1/(1 - x) | -1 < x < 1
        sum({w}^k, k, {k}, oo) = {w}^{k}/(1 - {w}) |
        sum(1/k^2, k, 1, oo) <= 1.645 |
        sum(k^(-{c}), k, 1, oo) {R} {c2} |
        sum(1/(k*(k + 1)), k, 1, n) = 1 - 1/(n + 1) | integer n; n >= 0
        sum(1/sqrt(k), k, 1, n) <= 2*sqrt(n) | integer n; n >= 0
        sum(1/k, k, 1, n) <= 1 + log(n) | integer n; n >= 1
        sum({a}, k, 1, n + 1) = sum({a}, k, 1, n) + sum({a}, k, n + 1, n + 1) | integer n; n >= 0
        sum({a} + {a2}, k, 1, n) = sum({a}, k, 1, n) + sum({a2}, k, 1, n) | integer n
        sum(abs({a}), k, 1, n) <= sum(abs({a}), k, 1, m) | integer m, n; n <= m
        abs(sum({a}, k, 1, n)) <= sum(abs({a}), k, 1, n) | integer n
        sum(a(k + 1) - a(k), k, m, n) = a(n + 1) - a(m) | sequence a; integer m, n; m <= n + 1
        sum(a(k), k, 1, n)^2 <= n*sum(a(k)^2, k, 1, n) | sequence a; integer n; n >= 0
        sum(a(k), k, 1, n) <= {c}*n | sequence a; integer n; n >= 0; forall k in 1..n: a(k) <= {c}
        sum(binomial(n, k), k, 0, n) = 2^n | integer n; n >= 0
        2^n >= n^2 | integer n; n >= 4
        factorial(n) >= 2^(n - 1) | integer n; n >= 0
        sum({a}, k, {k}, n) {R} {c}*n | integer n; n >= 0
        sum({a}*{w}^k, k, 1, oo) {R} {r} |
        sum_ext({a}^2, k, 1, oo) + 1 {R} sum_ext({a}^2, k, 1, oo) |
    """,
    "integrals": """
        integral(s^{k}, s, 0, x) = x^({k} + 1)/({k} + 1) |
        integral(1/s, s, 1, x) = log(x) | x > 0
        integral(1/s^2, s, x, 1) = 1/x - 1 | x > 0
        integral(exp(-x*s), s, 0, oo) = 1/x | x > 0
        integral(s^(-x), s, 1, oo) = 1/(x - 1) | x > 1
        integral(s^(-{w}), s, 0, 1) = 1/(1 - {w}) |
        integral(exp(-x*s^2), s, -oo, oo) = sqrt(pi/x) | x > 0
        integral(s*exp(-s^2/2), s, x, oo) = exp(-x^2/2) |
        integral(s^x*exp(-s), s, 0, oo) = Gamma(x + 1) | x > -1
        integral(abs(s), s, 0, x) = x^2/2 | x >= 0
        integral({g}^2, s, 0, x) >= 0 | x >= 0
        integral({g}, s, x, {r}) = -integral({g}, s, {r}, x) |
        integral({g}, s, 0, x) <= integral({g} + {c}, s, 0, x) | x >= 0
        integral(exp(-s^2), s, 0, 1) <= 0.7469 |
        integral({g}, s, {r}, {r2}) {R} {r3} |
        integral({g}/(s - {r}), s, {r2}, {r3}) {R} {r4} |
        integral({g}*exp(-s), s, {r}, oo) {R} {r2} |
        integral_ext(s^{r}, s, 0, {c}) {R} {c2} |
    """,
    "constants": """
        {z} {R} {z2} |
        {z} {R} {r} |
        exp(log({z})) = {z} |
        sqrt({c})*sqrt({c2}) = sqrt({c}*{c2}) |
        log({c}*{c2}) = log({c}) + log({c2}) |
        ({r}^{r2})^{r3} = {r}^({r2}*{r3}) |
        {z}/{z} = 1 |
        floor({z}) < {z} + 10^(-{k}) |
        pi*{c} < 3.14159265359*{c} |
        exp(-1)*{c} < 0.3678794412*{c} |
        (1 + 1/10^{k})^(10^{k}) < e |
        sin({r}*pi)^2 + cos({r}*pi)^2 = 1 |
        tan({r}*pi) {R} {r2} |
        Gamma({r} + 1) = {r}*Gamma({r}) |
        binomial({k} + {k2}, {k}) = binomial({k} + {k2}, {k2}) |
    """,
    "divergences": """
        KL({P}, {P2}) >= 0 | distribution P, Q, R
        TV({P}, {P2}) <= 1 | distribution P, Q, R
        TV({P}, {P2}) = TV({P2}, {P}) | distribution P, Q, R
        2*TV({P}, {P2})^2 <= KL({P}, {P2}) | distribution P, Q, R
        KL({P}, {P2}) <= chi2({P}, {P2}) | distribution P, Q, R
        hellinger2({P}, {P2}) <= 2*TV({P}, {P2}) | distribution P, Q, R
        triangular({P}, {P2}) <= 2*TV({P}, {P2}) | distribution P, Q, R
        TV(P, R) <= TV(P, {P}) + TV({P}, R) | distribution P, Q, R
        TV(x*P + (1 - x)*Q, Q) = x*TV(P, Q) | distribution P, Q; 0 <= x <= 1
        KL({w}*P + (1 - {w})*Q, Q) <= {w}*KL(P, Q) | distribution P, Q
        KL(P, {w}*P + (1 - {w})*Q) <= log(1/{w}) | distribution P, Q
        TV(P, Q) <= sqrt(x/2) | distribution P, Q; KL(P, Q) <= x
        KL(P, Q) <= KL(P, Q) + {c} | distribution P, Q
        KL(Normal({u}), Normal({u2})) = norm({u} - {u2})^2/2 | vector u, v, w
        {D}({P}, {P2}) {R} {c}*{D2}({P3}, {P4}) | distribution P, Q, R
        E[X]^2 <= E[X^2] | random X; -{c} <= X <= {c}
        Pr(X >= x) <= E[X]/x | random X; X >= 0; x > 0
        E[{r}*X + Y] = {r}*E[X] + E[Y] | random X, Y; 0 <= X <= 1; 0 <= Y <= 1
        E[X*Y] {R} E[X]*E[Y] + {r} | random X, Y; 0 <= X <= 1; 0 <= Y <= 1
    """,
    "matrices": """
        trace({M}*{M2}) = trace({M2}*{M}) | matrix A, B
        transpose({M}*{M2}) = transpose({M2})*transpose({M}) | matrix A, B
        {M}*{M2} = {M2}*{M} | matrix A, B
        det({M}*{M2}) = det({M})*det({M2}) | matrix A, B
        det({c}*{M}) = {c}^dim*det({M}) | matrix A, B
        inverse({M})*{M} = I | matrix A, B; det({M}) != 0
        inverse(A + x*I)*A = I - x*inverse(A + x*I) | matrix A; psd(A); x > 0
        inverse({S} + x*I) <= I/x | matrix A, B; psd(A); psd(B); x > 0
        inner({u}, {S}*{u}) >= 0 | matrix A, B; vector u, v, w; psd(A); psd(B)
        trace({S}*{S2}) >= 0 | matrix A, B; psd(A); psd(B)
        {S} <= {S} + {S2} | matrix A, B; psd(A); psd(B)
        A*A <= B*B | matrix A, B; psd(A); A <= B
        sqrt({S})*sqrt({S}) = {S} | matrix A, B; psd(A); psd(B)
        matrix_power(A, 2)*{c} = {c}*A*A | matrix A
        trace(spectral(fun s: s^2, A)) = trace(A*A) | matrix A; symmetric(A)
        lambda_min(A + B) >= lambda_min(A) + lambda_min(B) | matrix A, B; symmetric(A); symmetric(B)
        lambda_max({S}) <= trace({S}) | matrix A, B; psd(A); psd(B)
        norm({M}*{u}) <= operator_norm({M})*norm({u}) | matrix A, B; vector u, v, w
        operator_norm({M}) <= frobenius_norm({M}) | matrix A, B
        frobenius_norm({M}) <= nuclear_norm({M}) | matrix A, B
        weighted_norm(u, {S})^2 = inner(u, {S}*u) | matrix A, B; vector u; psd(A); psd(B)
        det(A + outer(u, u)) >= det(A) | matrix A; vector u; pd(A)
        trace(identity(n)) = n | matrix A; integer n; 0 <= n <= dim
        identity(n)*A = A | matrix A; integer n; shape(A, n, n)
        det({c}*identity(n), n) = {c}^n | matrix A; integer n; 1 <= n <= dim
        {M}[1, 1] {R} {r}*trace({M2}) | matrix A, B
        diag(u)*v = hadamard(u, v) | vector u, v
    """,
    "conditioning": """
        E[E[{X} | Y]] = E[{X}] | random X, Y; -1 <= X <= 1; 0 <= Y <= 1
        E[Y*{X} | Y] = Y*E[{X} | Y] | random X, Y; -1 <= X <= 1; 0 <= Y <= 1
        E[{X} | Y]^2 <= E[{X}^2 | Y] | random X, Y; -1 <= X <= 1; 0 <= Y <= 1
        E[X | F] = X | random X; sigma_algebra F; -1 <= X <= 1; measurable(X, F)
        E[X | Y] = E[X] | random X, Y; -1 <= X <= 1; independent(X, Y)
        E[{X} | F] {R} {r} | random X, Y; sigma_algebra F; -1 <= X <= 1; 0 <= Y <= 1
        Pr(X > 0 | F) <= 1 | random X; sigma_algebra F
        Var({X}) = E[{X}^2] - E[{X}]^2 | random X, Y; -1 <= X <= 1; 0 <= Y <= 1
        Var(X + Y) = Var(X) + Var(Y) + 2*Cov(X, Y) | random X, Y; -1 <= X <= 1; 0 <= Y <= 1
        Var(X | Y) >= 0 | random X, Y; -1 <= X <= 1
        E[X] = E[Y] | random X, Y; 0 <= X <= 1; 0 <= Y <= 1; same_law(X, Y)
        E[X] >= 0 | random X; X <= 1; almost_surely(X >= 0)
        norm(E[g]) <= {c} | random vector g; norm(g) <= {c}
        entropy(X | Y) <= entropy(X) | random X, Y; discrete(X); discrete(Y)
        mutual_information({X}, Y) >= 0 | random X, Y; discrete({X}); discrete(Y)
    """,
    "sets": """
        card(union(S, T)) <= card(S) + card(T) | finite S, T
        card(difference(S, T)) + card(intersection(S, T)) = card(S) | finite S, T
        card(S) <= card(T) | finite S, T; subset(S, T)
        sum({c}, k in S) = {c}*card(S) | finite S
        sum(abs({a}), k in S) >= 0 | finite S
        sum(a(k), k in S) <= card(S)*max(a(k), k in S) | finite S; sequence a; card(S) >= 1
        a(argmin(a(k), k in S)) = min(a(k), k in S) | finite S; sequence a; card(S) >= 1
        prod({w}, k in S) <= 1 | finite S
        prod({a}, k, 1, n + 1) = prod({a}, k, 1, n)*prod({a}, k, n + 1, n + 1) | integer n; n >= 0
        sum(indicator(k <= {k}), k, 1, n) <= {k} | integer n
        entropy_over(a, S) >= 0 | finite S; sequence a; simplex(a, S)
        kl_over(a, a, S) = 0 | finite S; sequence a; simplex(a, S)
        sign({t})*{t} = abs({t}) |
    """,
    "norms": """
        norm({u}, oo) <= norm({u}) | vector u, v, w
        norm({u}) <= norm({u}, 1) | vector u, v, w
        norm({u} + {u2}, {k}) <= norm({u}, {k}) + norm({u2}, {k}) | vector u, v, w
        inner({u}, {u2}) <= norm({u}, 1)*norm({u2}, oo) | vector u, v, w
        abs(u[1]) <= norm(u, {c}) | vector u
        vector_of(fun i: {r}*u[i]) = {r}*u | vector u
        derivative({f}(x), x) > 0 | x > 0
        derivative(x*{t}, x) = {t} + x*derivative({t}, x) |
        grad(fun vector z: {c}*norm(z)^2, u) = 2*{c}*u | vector u
        hessian(fun vector z: norm(z)^2, u) = 2*identity(dim) | vector u
        bregman(fun z: norm(z)^2, u, v) = norm(u - v)^2 | vector u, v
        log2({c}*x) = log2({c}) + log2(x) | x > 0
        Gaussian(0, {c})(x) <= Gaussian(0, {c})(0) |
    """,
}
FAMILIES = tuple(SCHEMATA)

_POSITIVE = "1 2 3 1/2 1/3 3/2 4 1/10 10 2/3 5/4".split()
_TOTAL = "abs exp sin cos atan tanh erf cosh".split()
_PARTIAL = "log sqrt tan atanh Gamma floor".split()
_ALGEBRAIC = ("algebraic", "vector")


def _numeral(random):
    return f"({random.choice(['', '', '-'])}{random.choice([*_POSITIVE, '0'])})"


def _term(random, leaves, functions, depth=2):
    if not depth or random.random() < 0.25:
        return random.choice(leaves) if random.random() < 0.8 else _numeral(random)
    first, luck = _term(random, leaves, functions, depth - 1), random.random()
    if luck < 0.3:
        return f"{random.choice(functions)}({first})"
    if luck < 0.45:
        return f"({first}^{random.choice(['2', '2', '2', '3', '3', '(-1)', '(1/2)', '0'])})"
    second = _term(random, leaves, functions, depth - 1)
    if luck < 0.52:
        return f"{random.choice(['min', 'max'])}({first}, {second})"
    return f"({first}{random.choice([' + ', ' + ', ' - ', ' - ', '*', '*', '*', '/'])}{second})"


def _positive(random, leaves, depth=2):
    if not depth or random.random() < 0.35:
        return random.choice([*leaves, *leaves, f"({random.choice(_POSITIVE)})"])
    forms = ["({} + {})", "({}*{})", "({}/{})", "sqrt({})", "({}^2)", "min({}, {})"]
    return random.choice(forms).format(_positive(random, leaves, depth - 1), _positive(random, leaves, depth - 1))


def _range(random, name):
    low, less, most = _numeral(random), random.choice(["<", "<="]), random.choice(["<", "<="])
    closed = f"{low} {less} {name} {most} {low} + {random.choice(_POSITIVE)}"
    return random.choice([closed, closed, f"{low} {less} {name}", f"{name} {less} {low}"])


def _filling(random, kind, family):
    leaves = ["x"] if family == "univariate" else ["x", "y"]
    functions = ["abs", "abs", "sqrt"] if family in _ALGEBRAIC else _TOTAL + _PARTIAL[: random.choice([0, 2, 6])]
    choices = {
        "c": [f"({each})" for each in _POSITIVE],
        "k": "1 2 3 4 5".split(),
        "w": "(1/2) (1/3) (3/4) (1/10) (9/10)".split(),
        "f": "exp log sqrt atan tanh erf sinh".split(),
        "u": ["u", "v", "w", "(u + v)", "(u - w)", "(2*v)", "(u - v/2)", "(x*u)", "(-w)"],
        "P": ["P", "P", "Q", "Q", "R", "(P/2 + Q/2)", "(P/3 + 2*R/3)"],
        "M": ["A", "A", "B", "(A + B)", "transpose(A)", "(A*B)", "(A - 2*I)", "(x*B)"],
        "S": ["A", "B", "(A + B)", "(A + I)", "(B*A*B)", "(2*B)", "(A - B)"],
        "X": ["X", "X", "Y", "(X + Y)", "(X*Y)", "abs(X)", "(1 - X)"],
        "D": "KL TV chi2 hellinger2 triangular".split(),
        "R": ["<=", "<=", "<", ">=", ">=", ">", "="],
    }
    if kind in choices:
        return random.choice(choices[kind])
    if kind in "BC":
        return _range(random, "x" if kind == "B" else "y")
    if kind in "rp":
        return _numeral(random) if kind == "r" else _positive(random, leaves)
    leaves = {"t": leaves, "a": ["k"], "g": ["s"], "z": ["pi", "e", "2", "1", "(1/2)"]}[kind]
    return _term(random, leaves, functions)


def _replace_one(random, text, pattern, change):
    found = list(re.finditer(pattern, text))
    if not found:
        return text
    match = random.choice(found)
    return text[: match.start()] + change(match.group()) + text[match.end() :]


def _nudged_numeral(random, digits):
    if "." in digits or random.random() < 0.5:
        step = len(digits.partition(".")[2]) or random.choice([1, 2, 3, 9, 25])
        return f"({digits} {random.choice('+-')} 10^(-{step}))"
    return f"({int(digits) + random.choice([-1, 1])})"


def nudged(random, posed):
    """A near miss: the claim with one small change."""
    claim, given = posed.claim, list(posed.given)
    conditions = [
        place
        for place, text in enumerate(given)
        if not re.match("vector|distribution|random|seq|matrix|finite|sigma", text)
    ]
    luck, numeral = random.random(), r"(?<![\w.])\d+(\.\d+)?(?![\w.])"
    strictness = {"<=": "<", "<": "<=", ">=": ">", ">": ">=", "=": random.choice(["<=", ">=", "<"]), "!=": "<="}
    if luck < 0.5 and conditions:
        place = random.choice(conditions)
        if luck < 0.15 or given[place].startswith("integer"):
            del given[place]
        elif luck < 0.3:
            given[place] = _replace_one(random, given[place], "[<>!]=?", strictness.get)
        else:
            given[place] = _replace_one(random, given[place], numeral, lambda digits: _nudged_numeral(random, digits))
    elif luck < 0.68:
        claim = _replace_one(random, claim, "[<>]=?|=", strictness.get)
    elif luck < 0.88:
        claim = _replace_one(random, claim, numeral, lambda digits: _nudged_numeral(random, digits))
    else:
        claim += f" {random.choice('+-')} 10^(-{random.choice([1, 3, 12, 40])})"
    return Posed(claim, tuple(given))


def generated(random, family):
    schema = random.choice(SCHEMATA[family].strip().splitlines())
    holes = dict.fromkeys(name for _, name, _, _ in Formatter().parse(schema) if name)
    posed = Posed.read(schema.format(**{name: _filling(random, name[0], family) for name in holes}))
    for _ in range(random.choice([0, 1, 1, 1, 2])):
        near = nudged(random, posed)
        posed = near if _well_sorted(near) else posed
    return posed


def _well_sorted(posed):
    """A nudge may leave an index or a size no integer."""
    try:
        parse_claim(*posed)
    except InputError:
        return False
    return True
