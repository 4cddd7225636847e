"""The turns of phrase that are understood. A sentence is trusted only if these cover it from end to end.

A pattern is a row of the units of `units`. `a|b` is either word, `{ a b / c }` either row, `[ a b ]` may be left out,
and `*` or `+` after a word or a bracket repeats it. `> a` looks ahead, and `$` is the end of the sentence.
`...` is free wording: any words and terms, but for the `LIMITING` and `STRUCTURAL` ones of `vocabulary`.
At each place the first phrase that fits is taken. Each has an example, which a test reads.
"""

# ruff: noqa: E501
from __future__ import annotations

from typing import Literal, NamedTuple

from stabproof.documents.prose.vocabulary import ADJECTIVES, COUNTED, NOUNS

Act = Literal[
    # What the formulas after it are.
    "claim", "remark", "goal", "let", "assume", "case", "standing", "define", "choose", "try", "where", "with",
    "such", "for", "every", "if", "since", "exists", "some",
    # What is said of a symbol.
    "attribute", "label", "predicate", "gloss", "count", "defined",
    # Others. A "remark" is a claim whose subject is free wording; a "turn" goes on to another part of the argument.
    "by", "under", "chance", "hedge", "link", "turn", "narration", "and", "comma", "stop", "open", "close",
]  # fmt: skip


class Phrase(NamedTuple):
    act: Act
    pattern: str
    example: str


PARTS = {
    "@adj": "|".join(ADJECTIVES),
    "@noun": "|".join(NOUNS),
    "@a": "a|an|the|any|each|all|every",
    "@quality": "{ T smooth|lipschitz|bounded / T strongly convex / " + "|".join([*ADJECTIVES, *NOUNS]) + " }",
    "@end": "{ $ / ,|;|:|(|)|⟨|⟩|and|with|such|satisfying|for|where|then|we|it|so|that|if|since|D }",
    "@adverb": "also|now|then|thus|therefore|further|finally|first|next|easily|readily|immediately|directly|clearly|"
    "simply|just|still|again|similarly|already|indeed|actually|hence|likewise|trivially|obviously",
    "@gives": "gives|give|yields|yield|implies|imply|shows|show|proves|ensures|guarantees|provides|entails|produces|"
    "means|establishes|reveals|says|states|tells|leads|lead|results",
    "@getting": "have|get|obtain|find|see|deduce|conclude|know|derive|infer|observe|note|notice|recall|compute|calculate|"
    "arrive|reach|recover|remark|obtained|shown|proved|established|got|showed|verify|check|estimate|bound|end",
    "@doing": "using|applying|combining|plugging|substituting|inserting|summing|adding|subtracting|multiplying|dividing|"
    "rearranging|expanding|simplifying|taking|integrating|differentiating|iterating|unrolling|telescoping|invoking|"
    "recalling|noting|noticing|observing|putting|collecting|averaging|squaring|exponentiating|bounding|following|"
    "rewriting|cancelling|canceling|piecing|chaining|completing|repeating|computing|evaluating|returning|continuing|"
    "proceeding|reordering|regrouping|grouping|splitting|decomposing|combined|together|employing|exploiting|combing|"
    "optimizing|optimising|minimizing|minimising|maximizing|maximising|solving|writing|going|coming|comparing",
    "@do": "use|apply|combine|plug|substitute|insert|sum|add|subtract|multiply|divide|rearrange|expand|simplify|"
    "integrate|differentiate|iterate|unroll|invoke|used|applied|rewrite|split|decompose|exploit|employ|instantiate",
    "@line": "inequality|inequalities|equality|equalities|equation|step|steps|line|lines|identity|bound|one|transition",
    "@which": "the|this|first|second|third|fourth|fifth|last|final|next|above|previous|penultimate|two|three|and|to|"
    "preceding|latter|former",
    "@counted": "|".join(COUNTED),
    "@show": "show|prove|verify|check|establish|ensure|guarantee|showing|proving|demonstrate",
}


def _phrases(act: Act, *rows: tuple[str, str]) -> list[Phrase]:
    return [Phrase(act, pattern, example) for pattern, example in rows]


PHRASES = [
    *_phrases("comma", (",", "Thus, $a = b$")),
    *_phrases("stop", (";", "Let $x > 0$; then $x^3 > 0$")),
    *_phrases(
        "link",
        ("( { see|cf|from|in ... / CITE / NUM / i|ii|iii|iv|a|b|c } )", r"Then $a = b$ (see \cite{book})"),
    ),
    *_phrases("open", ("(|⟨", "Then $a = b$ (since $a = 0$)")),
    *_phrases("close", (")|⟩", "Then $a = b$ (by symmetry)")),
    *_phrases(
        "chance",
        (
            "[ holds|hold ] with { high|overwhelming probability / probability [ atleast / greater|larger|more than / "
            "exceeding / no less than ] T|R } [ over|on [ ... ] [ R [ and R ] ] ]",
            r"With probability at least $1 - \delta$, we have $X \le 1$",
        ),
        ("on|under the|this|that [ same|good ] event [ T ]", r"On this event, $X \le 1$"),
    ),
    *_phrases(
        "hedge",
        (
            "for [ all ] { sufficiently large|small T|R / large|small [ enough ] T|R / T|R large|small enough / "
            "T|R sufficiently large|small }",
            r"For sufficiently large $n$, we have $\log n \le \sqrt n$",
        ),
    ),
    *_phrases(
        "goal",
        (
            "[ it|we ] @adverb* [ only ] suffices|remains|need|want|wish|aim|have|has to @adverb* @show [ that ]",
            r"It suffices to show that $a \le b$",
        ),
        ("it is @adverb* enough|sufficient to @show [ that ]", r"It is enough to prove $a \le b$"),
        ("{ we [ will|shall ] / let us } @adverb* claim|show|prove [ by induction [ on T ] ] [ that ]", r"We claim that $a \le b$"),
        ("[ in order ] to @show { that / > R|D }", r"To show that $a \le b$, note that $a = 0$"),
        ("our goal|aim is to @show [ that ]", r"Our goal is to show $a \le b$"),
        ("we @adverb* need|require|want [ that ] > R|D", r"We need $a \le b$"),
    ),
    *_phrases(
        "standing",
        (
            "{ throughout [ the|this paper|section|proof|note|work|appendix ] / in what follows / in the sequel } [ , ] "
            "[ we ] [ will|shall ] assume|suppose [ that ]",
            r"Throughout the paper, we assume that $L > 0$",
        ),
    ),
    *_phrases(
        "case",
        ("case [ NUM|REF|i|ii|iii|a|b|c ] [ : ] [ if|when|suppose|assume ] [ that ] > R|T", r"Case 1: $x \le 1$"),
        ("{ first|now|next|finally [ , ] [ we ] assume|suppose / assume|suppose first|now|next } [ that ]", "Now suppose $x > 1$"),
        ("[ we ] @adverb* consider the case [ where|when|that|of ] > R|T", "Consider the case where $x > 1$"),
        (
            "assume|suppose [ , ] { for [ the sake of ] / towards|toward / by way of } [ a ] contradiction [ , ] [ that ]",
            "Suppose for contradiction that $a > b$",
        ),
    ),
    *_phrases(
        "assume",
        ("[ we @adverb* [ may|can|could|will|shall ] / let us ] @adverb* assume|suppose @adverb* [ that ]", "Assume that $x > 0$"),
        ("we make the following assumption|assumptions", "We make the following assumption: $x > 0$"),
    ),
    *_phrases(
        "if",
        ("if|when|whenever|provided|assuming|supposing [ moreover|further|also / in addition ] [ that ]", "If $x > 1$, then $x^2 > x$"),
        ("{ as|so long|soon as / in [ the ] case [ where|when|that|of ] > R }", "As long as $x > 1$, we have $x^2 > x$"),
        ("under the condition|assumption [ that ] > R|D", "Under the condition $x > 1$, we have $x^2 > x$"),
    ),
    *_phrases(
        "under",
        (
            "under [ the [ same ] assumptions|conditions|hypotheses|setting|notation of|in|as [ in ] ] REF [ ,|and [ and ] REF ]*",
            "Under Assumption 1, we have $a = b$",
        ),
        (
            "[ the assumptions|conditions|hypotheses of|in ] REF [ ,|and [ and ] REF ]* { hold|holds / is|are|be satisfied|true }",
            "Suppose that Assumptions 1 and 2 hold",
        ),
    ),
    *_phrases("some", ("for some", "Then $a = c b$ for some $c > 0$")),
    *_phrases("exists", ("there @adverb* exists|exist|is|are [ some ] > [ a|an ] [ ... ] T|R", "There is a $c > 0$ such that $a = c b$")),
    *_phrases(
        "every",
        ("[ holds|hold|valid / which holds ] for all|any|every|each|arbitrary", r"For all $x > 0$, we have $x^3 > 0$"),
    ),
    *_phrases(
        "turn",
        (
            "for|regarding|concerning the [ first|second|third|last|other|lower|upper ] claim|part|statement|assertion|bound",
            "For the second claim, we have $a = b$",
        ),
    ),
    *_phrases(
        "narration",
        (
            "[ as ] for|regarding|concerning { T > ,|we / the @which* term|terms|sum|summand|factor|integral|@line [ ... ] }",
            "For the first term, we have $a = b$",
        ),
        ("to bound|estimate|control|see|compute|conclude|finish|handle|simplify|begin|start [ ... ]", "To bound the sum, note $a = b$"),
        ("[ which|this|that ] @adverb* completes|concludes|finishes|proves|ends|completing|concluding|proving|establishing [ ... ] > $", "This completes the proof"),
        ("and the claim|lemma|result|theorem|proposition|proof { follows / is complete|proved }", "So $a = b$, and the claim follows"),
        ("the claim|lemma|result|theorem|proposition|proof @adverb* { follows / is complete|proved } > $", "The proof is complete"),
        (
            "{ we [ will|shall|can ] / let us } @adverb* bound|estimate|control|consider|turn|proceed|begin|start|analyze|"
            "analyse|treat|handle|study|examine|focus|compute ... > $",
            "We now bound the second term",
        ),
    ),
    *_phrases("for", ("given > [ a|an|any ] @quality* T|R", r"Given $x > 0$, we have $x^3 > 0$"), ("[ holds|hold|valid / which holds ] for > [ a|an ] @quality* T|R", r"For $x > 0$, we have $x^3 > 0$")),
    *_phrases(
        "since",
        ("since|because|as [ of ] > [ we have ] { R|D / T is|are }", "Since $a = 0$, we have $a b = 0$"),
        (
            "[ where|here ] [ in|for ] [ @which+ @line / REF|this|which ] [ , ] [ we ] [ have ] @adverb* "
            "{ used|use|uses|applied|apply / follows|follow|comes|results|holds|hold|is|are [ due|obtained|true ] "
            "from|by|since|because|to|as [ of ] } [ ... ]",
            "Then $a b = 0$, where the last step uses that $a = 0$",
        ),
        ("since|because [ ... is|are ] ...", "Since the weights sum to one, $a = b$"),
    ),
    *_phrases(
        "try",
        ("[ by ] taking|setting|putting|picking|plugging|substituting|letting|choosing|selecting [ in ] > [ @a ] @quality* R|D", "Taking $y = 0$ gives $x y = 0$"),
        ("with the choice [ of ] > R|D", "With the choice $y = 0$, we get $x y = 0$"),
    ),
    *_phrases(
        "define",
        (
            "[ we @adverb* [ will|shall|can ] / let us ] @adverb* define|denote|write|introduce|defining|denoting|writing [ by ]"
            " > [ : ] [ ... ] [ : ] T|R|D",
            "Define $c = a + b$",
        ),
        ("where we [ have ] defined|set|denoted|introduced|wrote|written|define|denote|write|let", "So $c > 0$, where we have set $c = 1$"),
    ),
    *_phrases(
        "choose",
        ("[ we @adverb* [ may|can|will|shall ] ] @adverb* set|choose|pick|take|put|select > [ @a ] @quality* T|R|D", r"Choose $\eta = 1/L$"),
    ),
    *_phrases(
        "let",
        ("[ we ] @adverb* { let [ us fix|consider ] / fix / consider / fixing } > [ arbitrary ] [ ... ] [ : ] T|R|D|for", "Let $x > 0$"),
    ),
    *_phrases(
        "claim",
        (
            "{ we|one [ can|may|will ] @adverb* [ have|has ] @adverb* @getting|has|gets|obtains|finds|sees [ at / up with ] / "
            "we|one can|may @adverb* show|write|prove } [ that ] [ the following [ @line|estimate ] ] "
            "> { $ / :|,|(|D|R|T|for|with|by|from|using|if|when|almost|on|there|since }",
            "We thus obtain $a = b$",
        ),
        ("it @adverb* follows|holds|comes [ true ] [ that ]", "It follows that $a = b$"),
        (
            "it { is [ @adverb ] [ not ] clear|easy|hard|difficult|straightforward|immediate|obvious|known|simple|true "
            "[ to see|check|verify|show ] / is well known / can|is [ be ] [ @adverb ] seen|checked|verified|shown } that",
            "It is easy to see that $a = b$",
        ),
        ("note|notice|observe|recall|remark|remember @adverb* { that / > R|D|: }", "Note that $a = b$"),
        ("[ this|which|that|these ] @adverb* [ in turn ] @gives [ us ] [ to|in ] [ that ]", "This implies that $a = b$"),
        ("yielding|giving|implying|showing|obtaining [ that ] > R|D|:", "So $a = 0$, giving $a b = 0$"),
        ("to @adverb* get|obtain|find|deduce|conclude|see|yield [ that ]", "We use the lemma to get $a = b$"),
        ("the following [ @line|estimate|statements|properties|conditions ] holds|hold [ true ]", "The following holds: $a = b$"),
        ("then|so|thus|hence|therefore|consequently|whence|namely|accordingly [ that ]", "Hence $a = b$"),
        ("{ that is / in other words / as a result|consequence / in particular }", "So $a = 0$, that is, $a^2 = 0$"),
    ),
    *_phrases("where", ("where|here [ , ]", "Then $c > 0$, where $c = 1$")),
    *_phrases("such", ("{ [ be ] such that / satisfying / that|which satisfies|satisfy / satisfy|satisfies }", "Let $x$ be such that $x^2 = 2$")),
    *_phrases("with", ("with > [ @a ] @quality* R|D", "Let $x > 0$ with $x < 1$")),
    *_phrases(
        "defined",
        ("[ is|are|be ] { defined|given [ by|as ] [ follows ] / by|as } > [ : ] D", r"Let $c$ be defined by \[c = 1\]"),
        ("[ is|are|be ] defined by|as > R", "Let $c$ be defined by $c = 1$"),
    ),
    *_phrases("count", ("is|be|denote|denotes the [ total ] number of ...", "Let $n$ be the number of samples"), ("@counted", "Then $a = b$ for $T$ rounds")),
    *_phrases(
        "predicate",
        ("is|are|be|denote|denotes [ a|an|the|any ] @quality [ [ , ] [ and ] @quality ]* [ in|on T ] > @end", "Let $f$ be convex and $L$-smooth"),
    ),
    *_phrases("attribute", ("[ @a ] @quality+ > T|R", "Fix a positive integer $n$"), ("a|an|any > T|R", "Fix any $x > 0$")),
    *_phrases(
        "by",
        ("{ by|from|via / according|thanks|due|owing to / in view|light of / by virtue of / with the help of } ...", "By Jensen's inequality, $a = b$"),
        ("[ after|upon|by ] @doing [ it ] [ ... ]", "Summing over $t$ gives $a = b$"),
        ("[ we [ can|may ] ] @adverb* @do [ ... ]", "We apply Lemma 1 to get $a = b$"),
        ("[ we [ can|may ] ] @adverb* take [ the ] expectation|expectations|logarithm|logarithms|supremum|sum [ ... ]", "We take expectations to get $a = b$"),
        ("in|into|to REF", "Taking $x = 0$ in (1) gives $a = b$"),
        ("by|from > R|D|,|$|⟩", "From $a = 0$ we get $a b = 0$"),
    ),
    *_phrases(
        "link",
        (
            "{ @adverb / moreover|furthermore|additionally|besides|lastly|overall|altogether|meanwhile|specifically|"
            "formally|second|secondly|firstly|however|but|that|: }",
            "Moreover, $a = b$",
        ),
        (
            "{ in addition|summary|total|conclusion|fact|turn|all / on the one|other hand / to summarize|summarise / "
            "to this end / more precisely / in this|that|which case / without loss of generality / wlog / "
            "for simplicity|brevity|convenience / in the same way / to sum up }",
            "On the other hand, $a = b$",
        ),
        ("as desired|claimed|required|follows|needed|before|above|well", "So $a = b$, as desired"),
        ("{ holds|hold [ true ] / almost surely / as > $|,|⟩ / CITE }", "Then $a = b$ holds almost surely"),
    ),
    *_phrases("and", ("{ and / as well as }", "Let $x > 0$ and $y > 0$")),
    *_phrases("gloss", ("is|are|be|denote|denotes|represents [ ... ] > { @end / R }", "Let $x$ be the output of the method")),
    *_phrases(
        "remark",
        ("... @adverb* @gives [ us ] [ to|in ] [ that ] > :|,|D|R|for|with", "The chain rule gives $a = b$"),
        (
            "... @adverb* { becomes|reads|equals|satisfies|satisfy / simplifies to / is|are [ @adverb ] [ given by / equal to / atmost|atleast / "
            "[ upper|lower ] bounded [ above|below ] by|as ] / can [ @adverb ] be [ upper|lower ] written|bounded|rewritten|expressed|"
            "computed|decomposed|estimated [ as|by ] } [ follows ] > [ : ] D",
            r"The first term can be bounded as \[a \le b\]",
        ),
        ("we [ can|may ] @adverb* bound|estimate|write|compute|express|control|get|obtain|have ... > [ : ] D", r"We can bound the sum as \[a \le b\]"),
    ),
    *_phrases("label", ("a|an|the ... > T|R|D", r"Let the margin $\gamma > 0$")),
]  # fmt: skip
