"""What each command of a formula is: a relation, a function, a font, another spelling of something, or mere layout."""

from __future__ import annotations

import re

from stabproof.documents.tex.tokens import PARAGRAPH, SPACE


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _table(text: str) -> dict[str, str]:
    return {"\\" + name: row.split()[0] for row in text.split(";") for name in row.split()[1:]}


CHECKED = _commands("lesssim gtrsim preceq succeq prec succ subset supset") | {*"<= < >= > = != := =:".split()}
UNCHECKED = _commands("approx simeq asymp ll gg propto cong nleq law")
OTHER_RELATIONS = _commands("in notin ni sim to leftarrow mapsto perp")
RELATIONS = CHECKED | UNCHECKED | OTHER_RELATIONS
OPERATORS = frozenset(("+", "-", "/", r"\cdot", r"\pm", r"\cup", r"\cap", r"\circ", r"\wedge", r"\vee"))
OPTIMA = ("@arg", "@argmin", "@argmax", "@Argmin", "@Argmax")
FUNCTIONS = frozenset(
    "exp log ln lg sin cos tan arctan sinh cosh tanh artanh arctanh erf erfc min max sup inf lim liminf limsup det dim "
    "arg Pr cot sec csc arcsin arccos ker deg gcd".split()
)
SPELLINGS = _table(
    r"""<= le leq leqslant leqq; >= ge geq geqslant geqq; < lt; > gt; != ne neq; = equiv; : colon vcentcolon;
    := coloneqq coloneq triangleq doteq defeq Coloneqq; =: eqqcolon eqcolon eqdef; \cdot times cdotp; / div slash;
    \frac dfrac tfrac cfrac nicefrac sfrac; \binom dbinom tbinom; | vert; \| Vert parallel; * ast star; ' prime;
    \dots ldots cdots dotsc dotsb dotsm dotso vdots ddots; \top intercal; \{ lbrace; \} rbrace; [ lbrack; ] rbrack;
    \to rightarrow longrightarrow downarrow uparrow nearrow searrow;
    \leftarrow gets longleftarrow; \mapsto longmapsto; \pm mp;
    \implies Rightarrow Longrightarrow therefore; \iff Leftrightarrow Longleftrightarrow impliedby Leftarrow;
    \subset subseteq subsetneq; \supset supseteq; \preceq preccurlyeq; \succeq succcurlyeq; \wedge land; \vee lor;
    \quad qquad hfill; \\ cr newline; \nleq ngeq nless ngtr; \setminus backslash; \emptyset varnothing; \neg lnot;
    \dagger dag"""
)
STYLES = _table(
    """hat hat widehat Hat; bar bar overline widebar Bar; tilde tilde widetilde Tilde; check check widecheck Check;
    dot dot Dot; ddot ddot Ddot; vec vec overrightarrow Vec;
    under underline; breve breve; ring mathring; cal mathcal cal; scr mathscr; frak mathfrak;
    bb mathbb mathbbm mathds Bbb; bold mathbf boldsymbol bm pmb bf textbf boldmath bfseries;
    rm mathrm operatorname mathsf mathtt rm sf tt textsf texttt textsc; it mathit it mathnormal"""
)
SWITCHES = _commands("bf rm it sf tt cal boldmath bfseries")  # they act on the rest of their group
TEXTS = _commands("text textrm textup textit textnormal mbox hbox emph intertext shortintertext")
IGNORED = _commands(
    "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere qed mathstrut strut "
    "allowbreak relax small tiny footnotesize scriptsize normalsize large Large ! / - middle mathop "
    "mathrel mathbin mathord mathopen mathclose mathinner mathclap mathllap mathrlap smash boxed lefteqn shoveleft "
    "shoveright MoveEqLeft hline nobreak noindent centering numberthis blacksquare square Box bigm Bigm biggm Biggm"
) | {SPACE, PARAGRAPH, "$"}
DROPPED_WITH_ARGUMENT = _commands("label tag phantom hphantom vphantom color vspace footnote index cite textcolor")
THIN_SPACES = _commands(", ; : > enspace thinspace enskip") | {"\\ ", "~"}
TYPED_IN_TWO = {":=": ":=", "=:": "=:", "<=": "<=", ">=": ">=", "<<": r"\ll", ">>": r"\gg"}
IN_A_WORD = re.compile(r"[$@][A-Za-z]+(_bb)?|[\d.-]")
HALF_BOLD = {"$V_bb@ar": "@Var", "$C_bb@ov": "@Cov", "$V_bb$a$r": "@Var", "$C_bb$o$v": "@Cov", "$P_bb$r_rm": "@Pr"}
ABBREVIATION = re.compile(r"(w\.(h\.)?p|a\.[se]|s\.t|i\.e)\.")
SIZE = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)")
PLAIN_DELIMITERS = _commands("{ } langle rangle lfloor rfloor lceil rceil") | set("()[]")
ROWS = frozenset("aligned split gathered alignedat multlined".split())
NAMED_SIGNS = frozenset("angle aleph hbar Re Im wp triangle spadesuit clubsuit heartsuit diamondsuit".split())
BARE_NAMES = frozenset("Tr log exp ln max min sup inf KL TV Var Cov argmin argmax det sgn sin cos Pr".split())
MATRIX_AHEAD = re.compile(r"(\\left|\\[bB]igg?l?)?[(\[]? ?(\\?[A-Z]|\\(math|b[om]|hat|tilde|nabla))")
CONNECTIVE = re.compile(
    r"\W*(for|if|and|or|where|with|when|whenever|since|because|by|as|so|then|hence|thus|otherwise|else|such|subject|"
    r"provided|using|from|on|in|is|are|a\.s|a\.e|w\.p|w\.h\.p|s\.t|i\.e|vs|almost|which|while|but|whereas|iff|"
    r"m(in|ax)imi[sz]e|always|holds?|at|under|whenever|unless|until|that|therefore|we|it|to|due|via|given|over|"
    r"implies|uniformly|surely|eventually|respectively|resp|e\.g|cf|see|also|not|whp|wlog|i\.i\.d|iid)\b",
    re.IGNORECASE,
)
