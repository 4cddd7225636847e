"""Terms of the trade that stand for formulas, and turns of speech that say less than they seem to.

Each is put as an author would spell it out. In a pattern, `«…»` is what is replaced, and `‹x›` a formula. In the new
words `@x` is that formula, and `@x.name` the symbol that it introduces, or `@x.one` and `@x.other` the two.
Of a family, `@x.stem` is its letter,
`@x.index` an index for it, and `@x.first` and `@x.last` are the ends of its range.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from stabproof.documents.prose.comparisons import matches
from stabproof.documents.prose.units import ClausesOf, Piece, Unit, units_of
from stabproof.documents.prose.vocabulary import COUNTED
from stabproof.documents.prose.wording import parts_of
from stabproof.documents.tex.tokens import SPACE, Source, tokenize

_STEM = r"(?P<stem>[^_(),]+?)"
_LIST = re.compile(rf"{_STEM}_\{{?(?P<first>[01])\}}?,(.*,)?\\[lc]?dots\w* ,(?P=stem)_\{{?(?P<last>[A-Za-z])\}}?")
_SEQUENCE = re.compile(
    rf"(\(|\\\{{)?{_STEM}_\{{?(?P<index>[a-z])\}}?(\)|\\\}})?"
    r"(_\{(?P=index)(\\geq? |=)(?P<first>[01])\}(\^\{?((?P<last>[A-Za-z])|\\infty )\}?)?)?"
)
_NAME = re.compile(r"(.+?)(\\in |\\subset|[<>]|\\[lg]eq? |$)")


class _Idiom(NamedTuple):
    pattern: str
    words: str = ""
    supposes: str = ""  # more hypotheses, so that it is read only in a sentence that has nothing else
    leads: str = ""  # a condition on the whole sentence
    only: str = ""  # a pattern for the TeX of its formulas, with `;` between them


_END = r"(?=$|[,;] |and |then |with (?!respect |probability |high )|where )"
_CLOSED = r"(?=$|[,;] |and |then |where )"  # for a word to which "with" would give another partner
_COIN = r"(?<!symmetric )(?<!centred )(?<!signed )(?<!scaled )(?<!shifted )(?!.*(?:values?|signs?|rademacher) )"
_BE = r"‹x› (?:be|is|are) (?:an? )?(?:(?:real|valued|square|integrable|nonnegative|positive|bounded|,) )*"
_PAST = r"(?:with respect to|adapted to|for) (?:a |the )?(?:filtration )?‹f› "
_COUNTED = f"(?:{'|'.join(COUNTED)}|updates|mistakes|times)"
_TWO = "‹a› and ‹b› (?:be|are) "
_OWN_PAST = r"\mathfrak{F}"  # a martingale has some filtration, whether or not the text names it
_DIFFERENCES = r"(?:martingale difference sequence|sequence of martingale differences|martingale differences)"


def _martingales() -> list[_Idiom]:
    """Each with a filtration that is named, and with one that is not."""
    mean = r"$\mathbb{E}[@x.stem_{@x.index + 1} \mid PAST_{@x.index}] SIGN @x.stem_{@x.index}$ for all @x.steps"
    fair = r"$\mathbb{E}[@x.stem_{@x.index} \mid PAST_{@x.index - 1}] = 0$ for all @x.terms"
    known = (
        "$PAST_{@x.index}$ is a filtration, and assume that "
        "$@x.stem_{@x.index}$ is $PAST_{@x.index}$-measurable for all @x.RANGE, and assume that "
    )
    signs = {"martingale": "=", "supermartingale": r"\le", "submartingale": r"\ge"}
    kinds = {word: known.replace("RANGE", "members") + mean.replace("SIGN", sign) for word, sign in signs.items()}
    return [
        _Idiom(f"{_BE}«{word} {past}»{_END}", "random sequence", says.replace("PAST", name))
        for word, says in {_DIFFERENCES: known.replace("RANGE", "terms") + fair, **kinds}.items()
        for past, name in ((_PAST, "@f.stem"), ("", _OWN_PAST))
    ]


_IDIOMS = [
    # Chance.
    *_martingales(),
    _Idiom(
        _COIN + r"«bernoulli (?:random )?variables? with (?:parameter|mean|success probability) (?=R)‹p› »",
        r"random variables with values in $\{0, 1\}$ and mean $@p.name$",
        "$@p$",
    ),
    _Idiom(
        _COIN + r"«bernoulli (?:random )?variables? with (?:parameter|mean|success probability) »T ",
        r"random variables with values in $\{0, 1\}$ and mean",
    ),
    _Idiom(
        rf"(?<=^let ){_COIN}«‹s› be a sum of independent bernoulli (?:random )?variables »{_END}",
        r"$\mathfrak{B}_1, \dots, \mathfrak{B}_{\mathfrak{n}}$ be independent random variables "
        r"with values in $\{0, 1\}$, and let $@s = \sum_{i=1}^{\mathfrak{n}} \mathfrak{B}_i$",
    ),
    _Idiom(r"(?:with|and) «finite »(?:mean|variance) [TR] "),
    _Idiom(r"independent of «the (?:square |integrable )*(?:random )?(?:variable|vector) »T "),
    _Idiom(r"«, not necessarily (?:independent|equidistributed|distinct|convex) , »"),
    _Idiom(
        rf"(?<!that )(?<!which )(?:be|is|are) «subgaussian with (?:variance proxy|parameter) ‹v› »{_END}",
        "$@v$-sub-Gaussian",
    ),
    _Idiom(
        rf"variables? «(?:that|which) (?:is|are) subgaussian with (?:variance proxy|parameter) ‹v› »{_END}",
        "and $@v$-sub-Gaussian",
    ),
    _Idiom(
        rf"{_TWO}events «(?:of|with) positive probability »{_END}",
        supposes=r"$\Pr(@a) > 0$ and $\Pr(@b) > 0$",
    ),
    _Idiom(
        rf"«each of the events ‹x› has probability atmost ‹p› »{_END}",
        r"$\Pr(@x.stem_{@x.index}) \le @p$ for all @x.terms",
    ),
    _Idiom(
        rf"‹x› be (?:independent )?{_COIN}«bernoulli (?:random )?variables with (?:means|parameters) ‹p› »{_END}",
        r"random variables with values in $\{0, 1\}$",
        r"$\mathbb{E}[@x.stem_{@x.index}] = @p.stem_{@x.index}$ for all @x.terms",
    ),
    _Idiom(
        rf"‹x› be events «(?:, )?each (?:of|with) probability atmost ‹p› »{_END}",
        supposes=r"$\Pr(@x.stem_{@x.index}) \le @p$ for all @x.terms",
    ),
    _Idiom(rf"{_TWO}«(?:disjoint|mutually exclusive) »events ", supposes=r"$\Pr(@a \cap @b) = 0$"),
    _Idiom(
        rf"{_TWO}«uncorrelated »(?:random )?(?:variables )?(?!.*(?:vector|matri|given|condition))"
        rf"(?:{_CLOSED}|(?=with (?:R|centred|mean|finite|variances?) ))",
        "random",
        r"$\mathbb{E}[@a @b] = \mathbb{E}[@a] \mathbb{E}[@b]$",
        only="[A-Z];[A-Z]",
    ),
    _Idiom(r"variables? with «finite second moments? , »(?:mean|centred) "),
    _Idiom(rf"(?:variables?|vectors?) «with finite (?:second moments?|variances?) »{_END}"),
    _Idiom(
        r"‹x› be a (?:[a-z]+ )*random vector (?:in T )?(?:with (?:centred|mean T) )?"
        rf"«(?:with|and) (?:covariance|positive semidefinite matrix) ‹s› »{_END}",
        supposes=r"$\operatorname{Cov}(@x.name, @x.name) = @s$",
    ),
    _Idiom(
        r"^let ‹x› be (?:[a-z]+ )+«, where each »‹y› ",
        r", and assume that for all integers $@x.first \le @y.index \le @x.last$,",
    ),
    # Information.
    _Idiom(r"«probability mass functions? »(?!T )", "distribution"),
    _Idiom(
        r"random variables? «(?:(?:that take|that takes|taking) finitely many values|with finite ranges?|"
        rf"on (?:a )?finite (?:alphabets?|sets?)) »{_END}"
    ),
    _Idiom(r"(?:be|are|is) (?:a )?«discrete »random variables? (?=$|, |and )"),
    _Idiom(
        r"«(?:, )?(?:and )?(?:let|write|where) ‹h› (?:be|denote|denotes|is|for) (?:the )?(?:shannon )?"
        r"(?:entropy|mutual information) (?:and T (?:the )?(?:entropy|mutual information) )?(?:in nats )?»$",
        only="H|I",
    ),
    # Sums and sets.
    _Idiom(
        rf"{_BE}(?:[a-z]+ )«(?:that sum|which sum|summing) (?:to|upto) one »{_END}",
        supposes=r"$\sum_{@x.index = @x.first}^{@x.last} @x.stem_{@x.index} = 1$",
    ),
    _Idiom(
        rf"{_BE}(?:[a-z]+ )«(?:that sum|which sum|summing) (?:to|upto) ‹s› »{_END}",
        supposes=r"$\sum_{@x.index = @x.first}^{@x.last} @x.stem_{@x.index} = @s$",
        only=r".*;[^<>=]*",
    ),
    _Idiom(
        rf"‹x› be a (?:finite )?(?:set|subset) «of (?:size|cardinality) ‹n› »{_END}",
        supposes="$|@x.name| = @n$",
        only=".*;[^<>=]*",
    ),
    _Idiom(rf"{_TWO}«disjoint »(?:finite )?sets ", supposes=r"$@a \cap @b = \emptyset$"),
    # Vectors and matrices.
    _Idiom(
        rf"^let ‹x› be (?:an? )?(?:[a-z,T]+ ){{0,7}}(?:vectors?|matrix|matrices) «in ‹s› »{_END}",
        supposes=r"$@x \in @s$",
        only=r"(?!.*dots|.*\\in )[^<>=]*;\\mathbb ?\{?R\}?\^.*",
    ),
    _Idiom(
        rf"‹x› «(?:have|has|be a matrix with) orthonormal columns »{_CLOSED}",
        supposes=r"$@x.name^\top @x.name = I$",
        only=r".*\\times.*",
    ),
    _Idiom(
        rf"‹x› «(?:have|has|be of|is of) full column rank »{_END}",
        supposes=r"$@x.name^\top @x.name \succ 0$",
        only=r".*\\times.*",
    ),
    _Idiom(
        rf"‹x› «(?:be|is) an orthogonal (?:projection|projector) (?:matrix )?»{_CLOSED}",
        supposes=r"$@x.name^\top = @x.name$ and $@x.name @x.name = @x.name$",
        only=r".*\\times.*",
    ),
    _Idiom(
        rf"‹x› (?:be|is) (?:a )?symmetric (?:matrix )?«with (?:all )?(?:its )?eigenvalues in ‹r› »{_END}",
        supposes=r"$@r.low I \preceq @x.name$ and $@x.name \preceq @r.high I$",
    ),
    _Idiom(
        rf"T «(?:be|denote|are) the (?:standard|canonical) basis (?:vectors )?(?:(?:of|in) T )?»{_END}",
        "be fixed standardbasis vectors",
    ),
    _Idiom(
        rf"‹x› «(?:be|are) orthogonal (?:vectors )?»{_CLOSED}",
        supposes=r"$\langle @x.one, @x.other \rangle = 0$",
        only=r"(?!.*\\times).*\\in .*",
    ),
    _Idiom(
        rf"‹x› «(?:be|is) (?:skew symmetric|antisymmetric) »{_CLOSED}",
        supposes=r"$@x.name^\top = -@x.name$",
        only=r".*\\times.*",
    ),
    _Idiom(
        rf"‹x› (?:be|are) (?:[a-z]+ )*matrices «that commute »{_CLOSED}", supposes="$@x.one @x.other = @x.other @x.one$"
    ),
    *(
        _Idiom(
            rf"‹x› (?:be|is) (?:a )?(?:symmetric |positive (?:semi)?definite )+(?:matrix )?"
            rf"«with {word} eigenvalue ‹v› »{_END}",
            supposes=rf"$\lambda_{{\{end}}}(@x.name) = @v.name$@v.bound",
        )
        for word, end in (("(?:smallest|least|minimum)", "min"), ("(?:largest|maximum)", "max"))
    ),
    # Wording.
    _Idiom(r"^let the (?:[a-z]+ ){1,2}«be »R "),
    _Idiom(r"(?:T|R) «(?:starts?|begins?) (?:from|at|with) »R ", "satisfies"),
    _Idiom(
        r"^(?:consider|let|define) (?:the (?:[a-z]+ ){1,2})?R «(?:on|over) ‹s› »(?=$|, )",
        only=r"\\mathbb ?\{?R\}?(\^.*)?",
    ),
    _Idiom(r"^for «two (?:different|distinct) [a-z]+ »‹r› , ", only=r"\w\\neq? \w"),
    _Idiom(r"and «write »R for the (?:[a-z]+ ){1,3}$", "define"),
    _Idiom(r"define R «for the (?:[a-z]+ ){1,3}»$"),
    _Idiom(
        r"^(?:[a-z]+ ){1,4}«(?:does not|do not|cannot|can not|never) »"
        r"(?:(?:in|de)creases?|exceeds?|changes?|hurts?|expands?|reduces?|creates?|adds?) (?:[a-z]+ ){0,7}: D $",
        "doesnot",
    ),
    _Idiom(
        rf"(?:^|, |REF )«(?:for|after|over|during) (?:the first )?‹n› {_COUNTED} »",
        leads="$@n$",
        only=r"[A-Za-z]\\geq? \d",
    ),
    _Idiom(
        rf"suppose that «the [a-z]+ (?:makes|performs|runs for) ‹n› {_COUNTED} »$", "$@n.name$ is an integer and $@n$"
    ),
]
_COMPILED = [
    (
        re.compile(
            r"(?<![^ ])"
            + re.sub(r"‹(\w)›", r"(?P<\1>[TR])", each.pattern).replace("«", "(?P<replaced>").replace("»", ")")
        ),
        each,
    )
    for each in _IDIOMS
]


def with_idioms(units: list[Unit], clauses_of: ClausesOf) -> list[Unit]:
    text = "".join(unit.text + " " for unit in units)
    for pattern, idiom in _COMPILED:
        if pattern.search(text):
            units = _spelt_out(units, matches(pattern, units)[-1][0], idiom, clauses_of) or units
            text = "".join(unit.text + " " for unit in units)
    return _with_range(units, clauses_of)


def _spelt_out(units: list[Unit], found: re.Match[str], idiom: _Idiom, clauses_of: ClausesOf) -> list[Unit] | None:
    start, end = (found.string.count(" ", 0, at) for at in found.span("replaced"))
    places = {name: found.string.count(" ", 0, found.start(name)) for name in found.groupdict() if len(name) == 1}
    typed = {name: _tex_of(units[at], clauses_of) for name, at in places.items()}
    if not re.fullmatch(idiom.only or ".*", ";".join(typed.values())) or (idiom.supposes and not _only_supposes(units)):
        return None
    parts = {name + part: value for name, tex in typed.items() for part, value in _parts(tex).items()}
    templates = idiom.leads and f"for every integer {idiom.leads},", idiom.words, idiom.supposes
    try:
        lead, words, more = (re.sub(r"@(\w(?:\.[a-z]+)?)", lambda ref: parts[ref[1]], each) for each in templates)
    except KeyError:
        return None
    new = [_units(each, units[start], clauses_of) for each in (lead, words, more and f"and assume that {more}")]
    return [
        *new[0],
        *units[:start],
        *new[1],
        *units[end:],
        *[units[start]._replace(text=",", holds=None)] * bool(more),
        *new[2],
    ]


def _only_supposes(units: list[Unit]) -> bool:
    words = [unit.text for unit in units]
    return words[0] in ("let", "assume", "suppose") and {"D", "then", "if", "or", "so", ";", ":"}.isdisjoint(words)


def _with_range(units: list[Unit], clauses_of: ClausesOf) -> list[Unit]:
    """In "let X_1, …, X_n be variables with |X_k| ≤ c", the bound is on each."""
    for found, start, end in matches(_BOUNDED, units):
        bound = start + found.string.count(" ", found.start(), found.start("bound"))
        family, tex = _LIST.fullmatch(_tex_of(units[start + 1], clauses_of)), _tex_of(units[bound], clauses_of)
        indices = set(re.findall(re.escape(family["stem"]) + r"_\{?([ijkt])\b(?![+-])", tex)) if family else set()
        if (
            family
            and len(indices) == 1
            and family["last"] not in indices
            and not re.search(r"sum|prod|max|min|sup|inf", tex)
        ):
            within = rf"for all $@ \in \{{{family['first']}, \dots, {family['last']}\}}$".replace("@", indices.pop())
            return [*units[:end], *_units(within, units[bound], clauses_of), *units[end:]]
    return units


_BOUNDED = re.compile(r"^let T be (?:(?!for )[a-z,]+ )+with (?P<bound>R) (?:almost surely )?(?=$|, (?:where|and) )")


def _tex_of(unit: Unit, clauses_of: ClausesOf) -> str:
    """Nothing, if its dollars hold another clause too."""
    if not isinstance(unit.holds, Piece) or len(clauses_of(unit.holds.maths)) != 1:
        return ""
    texts = (token.text for token in unit.holds.maths.tokens if token.text != SPACE)
    return "".join(text + " " * (text[0] == "\\" and text[1:].isalpha()) for text in texts)


def _parts(tex: str) -> dict[str, str]:
    """What a template may ask of a formula."""
    if not (name := _NAME.match(tex)):
        return {}
    parts = {"": tex, ".name": name[1], ".bound": f" and ${tex}$" * (name[1] != tex)}
    if len(pair := name[1].split(",")) == 2:
        parts |= {".one": pair[0], ".other": pair[1]}
    if ends := re.fullmatch(r"\[([^,+-]+),([^,+-]+)\]", tex):
        parts |= {".low": ends[1], ".high": ends[2]}
    if family := _LIST.fullmatch(tex) or _SEQUENCE.fullmatch(tex):
        first, last = family["first"], family["last"]
        index = family.groupdict().get("index") or ("j" if "k" in tex else "k")
        parts |= {".stem": family["stem"], ".index": index} | ({".first": first, ".last": last} if last else {})
        for word, low, short in (("members", first or 0, ""), ("steps", first or 0, "-1"), ("terms", first or 1, "")):
            parts["." + word] = f"integers ${low} \\le {index}" + (f" \\le {last}{short}$" if last else "$")
    return parts


def _units(words: str, place: Unit, clauses_of: ClausesOf) -> list[Unit]:
    tokens = [place.token.spelt(token.text) for token in tokenize(Source("", words))]
    return units_of(parts_of(tokens), clauses_of)
