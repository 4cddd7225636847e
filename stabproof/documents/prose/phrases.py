"""The turns of phrase that are understood. A sentence is trusted only if these cover it from end to end.

A pattern is a row of the units of `units`. `a|b` is either word, `{ a b / c }` either row, `[ a b ]` may be left out,
and `*` or `+` after a word or a bracket repeats it. `> a` looks ahead, and `$` is the end of the sentence.
`...` is free wording: any words and terms, but for the `LIMITING` and `STRUCTURAL` ones of `vocabulary`.
`~` may also have the `VERBAL` words, and `~~` the `DESCRIPTIVE` ones too.
At each place the first phrase that fits its clause is taken.

Each entry of the table is an act, a pattern, and after `e.g.` an example, which a test reads. The acts:

claim, goal, let, assume, case, standing, define, choose, try, where, with, such, for, every, if, since, exists, some
                            set the mood of the formulas that follow (see `readings.Mood`)
attribute, label, noun      describe the next symbol, in known words or in free wording
predicate, gloss            describe the last one; so do count and moment
by                          gives a reason
under, consider             take on the hypotheses of a numbered statement, or a numbered formula
chance, hedge               confine the claim to an event, or to large or small values
remark, narration           a clause in free wording, that leads into a claim or stands by itself
equivalent                  joins a display to the one before, in the same mood
likelihood                  leads into a display that bounds a probability
link, aim, number, running  say nothing; nor does `applied`, and `restated` only puts in words the formula after it
turn, title                 go on to another part of the argument
"""

from __future__ import annotations

import re
from typing import NamedTuple

from stabproof.documents.prose.vocabulary import ADJECTIVES, COUNTED, MEASURED, NOUNS


class Phrase(NamedTuple):
    act: str
    pattern: str
    example: str


def _either(words: str) -> str:
    return "|".join(words.split())


PARTS = {
    "@a": _either("a an the any each all every"),
    "@quality": f"{{ T {'|'.join(MEASURED)} / {'|'.join([*ADJECTIVES, *NOUNS])} }}",
    "@set": "[ a|the [ finite ] [ nonempty ] set|alphabet ]",
    "@counted": "|".join(COUNTED),
    "@end": _either("$ , ; : ( ) ⟨ ⟩ and with such satisfying for where then we it so that if since D which"),
    "@stop": _either("$ , ; : ( ) ⟨ ⟩ and where then we so if when since because thus hence therefore D R"),
    "@adverb": _either(
        """also now then thus therefore further finally first next easily readily immediately directly clearly simply
        just still again similarly already indeed actually hence likewise trivially obviously additionally explicitly"""
    ),
    "@gives": _either(
        """gives give yields yield implies imply shows show proves ensures guarantees provides entails produces means
        establishes reveals says states tells leads lead results"""
    ),
    "@get": _either(
        """have get obtain find see deduce conclude know derive infer observe note notice recall compute calculate
        arrive reach recover remark obtained shown proved established got showed verify check estimate bound end"""
    ),
    "@doing": _either(
        """using applying combining plugging substituting inserting summing adding subtracting multiplying dividing
        rearranging expanding simplifying taking integrating differentiating iterating unrolling telescoping invoking
        recalling noting noticing observing putting collecting averaging squaring exponentiating bounding following
        rewriting cancelling canceling piecing chaining completing repeating computing evaluating returning continuing
        proceeding reordering regrouping grouping splitting decomposing combined together employing exploiting
        optimizing optimising minimizing minimising maximizing maximising writing going coming comparing utilizing
        reorganizing starting developing premultiplying"""
    ),
    "@do": _either(
        """use apply combine plug substitute insert sum add subtract multiply divide rearrange expand simplify integrate
        differentiate iterate unroll invoke used applied rewrite split decompose exploit employ instantiate"""
    ),
    "@line": _either(
        "inequality inequalities equality equalities equation equations step steps line lines identity bound one"
    ),
    "@which": _either(
        "the this first second third fourth fifth last final next above previous penultimate two three preceding latter"
    ),
    "@result": _either("theorem lemma proposition claim result statement bound inequality inequalities"),
    "@trivial": "{ is|are [ clearly|trivially|obviously ] true|trivial|obvious|clear|immediate|satisfied / "
    "[ clearly|trivially ] holds|hold [ trivially ] }",
    "@show": _either("show prove verify check establish ensure guarantee showing proving demonstrate"),
    "@subject": _either("the a an this these that those our its their we it one which each both all there T REF CITE"),
}

_TABLE = r"""
comma       ,   e.g. Thus, $a = b$
stop        ;   e.g. Let $x > 0$; then $x^3 > 0$
link        ( see|cf|eg { , / for instance|example / eg|or|and|also|in|of|CITE|REF }+ )
            e.g. Then $a = b$ (see, for instance, \cite{book})
link        ( { see|cf|from|in ... / CITE / NUM / i|ii|iii|iv|a|b|c } )   e.g. Then $a = b$ (see the book)
link        NUM|i|ii|iii|iv|a|b|c|d )   e.g. 1) Let $x > 0$
let         parameter|parameters|input|inputs : > [ ... ] R|T   e.g. Parameters: $c > 0$
title       { ( ... ) / ... : }   e.g. Bounded steps: we have $a = b$
open        (|⟨   e.g. Then $a = b$ (since $a = 0$)
close       )|⟩   e.g. Then $a = b$ (by symmetry)

likelihood  { all|both of them / they [ all|both ] / [ all ] these|the events } hold|occur [ together|simultaneously ]
            with probability > D   e.g. They hold together with probability \[\Pr(A) \ge p\]
chance      [ holds|hold ] with { high|overwhelming probability / probability [ atleast / greater|larger|more than /
            exceeding / no less than ] T|R } [ over|on [ ... ] [ R [ and R ] ] ]
            e.g. With probability at least $1 - \delta$, we have $X \le 1$
if          on the event [ that ] > R   e.g. On the event that $X \le 1$, we have $2 X \le 2$
chance      on|under the|this|that [ same|good ] event [ T ]   e.g. On this event, $X \le 1$
hedge       for [ all ] { sufficiently large|small T|R / large|small [ enough ] T|R / T|R large|small enough /
            T|R sufficiently large|small }   e.g. For sufficiently large $n$, we have $\log n \le \sqrt n$

goal        [ it|we ] @adverb* [ only ] { suffices|remains|need|want|wish|aim|have|has / are left } to @adverb* @show
            [ that ]   e.g. It suffices to show that $a \le b$
goal        it is @adverb* enough|sufficient to @show [ that ]   e.g. It is enough to prove $a \le b$
goal        { we [ will|shall ] / let us } @adverb* claim|show|prove [ by induction [ on T ] / recursively ]
            { that / > R|D|: }   e.g. We claim that $a \le b$
goal        { we will|shall|now|first|next [ now ] / let us @adverb* } verify|check|see|establish|argue that
            e.g. We now verify that $a \le b$
goal        [ in order ] to @show { that / > R|D }   e.g. To show that $a \le b$, note that $a = 0$
goal        our goal|aim is to @show [ that ]   e.g. Our goal is to show $a \le b$
goal        { the|our desired|required|claimed [ @result / estimate|identity|equality ] / our goal|aim|target /
            the @result to be shown|verified|checked / the|this condition|requirement / the stopping rule }
            is|reads|becomes > [ : ] D   e.g. The desired inequality is \[a \le b\]
goal        we [ will|shall ] @adverb* { establish|prove|study|examine|analyse|analyze / look at }
            [ the [ following ] [ @line ] ] > [ : ] D   e.g. We will establish \[a \le b\]
goal        we @adverb* need|require|want [ that ] > R|D   e.g. We need $a \le b$

aim         { { the @result / REF / this } @trivial for|if|when R / the case R @trivial /
            if|when|for R [ , ] [ then ] { the @result @trivial / there is nothing to prove|show } }
            ,|; so|hence|thus|therefore > [ we [ may|can|will ] / let us / in the following|sequel [ , ] we ]
            assume|suppose|let   e.g. The claim is trivial for $x = 0$, so assume $x > 0$

standing    { throughout [ the|this paper|section|subsection|proof|note|work|appendix ] / in what follows /
            in the sequel / from nowon / in this section|subsection /
            in|for the rest|remainder of the|this paper|section|subsection|proof }
            [ , ] [ we ] [ will|shall ] [ always ] assume|suppose [ that ]
            e.g. Throughout the paper, we assume that $L > 0$
standing    [ we ] [ will|shall ] assume|suppose [ , ] throughout [ the|this paper|section|subsection|proof|note|work ]
            [ , ] [ that ]   e.g. We assume throughout that $L > 0$
standing    throughout [ the|this paper|section|subsection|note|work ] [ , ] > T is|are [ a|an ] @quality
            e.g. Throughout this section, $f$ is convex
case        case [ NUM|REF|i|ii|iii|a|b|c ] [ : ] [ if|when|suppose|assume ] [ that ] > R|T   e.g. Case 1: $x \le 1$
case        { first|now|next|finally [ , ] [ we ] assume|suppose / assume|suppose first|now|next } [ that ]
            e.g. Now suppose $x > 1$
case        for simplicity|convenience [ , ] [ we ] assume|suppose [ that ]   e.g. For simplicity, assume $x > 1$
case        [ we ] @adverb* { consider|treat|handle / deal with / focus on } the [ ... ] case [ , ]
            { where|when|that|of / in which } > R|T   e.g. We deal with the scalar case, where $x > 1$
case        [ we ] @adverb* consider the case > R|T   e.g. Consider the case $x > 1$
case        assume|suppose [ , ] { for [ the sake of ] / towards|toward / by way of } [ a ] contradiction [ , ] [ that ]
            e.g. Suppose for contradiction that $a > b$
assume      [ we @adverb* [ may|can|could|will|shall ] / let us ] @adverb* assume|suppose @adverb* [ that ]
            e.g. Assume that $x > 0$
assume      { without loss of generality / wlog } [ , ] > R   e.g. Without loss of generality, $x > y$
assume      we @adverb* make|impose the following [ ... ] assumption|assumptions
            e.g. We make the following assumption: $x > 0$
try         if we @adverb* choose|set|take|pick|put|select|let > R   e.g. If we choose $y = 0$, we get $x y = 0$
if          if we @adverb* choose|take|pick|select|have [ that ] > R   e.g. If we take $x > 1$, then $x^2 > x$
if          if|when|whenever|provided|assuming|supposing [ moreover|further|also / in addition ] [ that ]
            e.g. If $x > 1$, then $x^2 > x$
if          { as|so long|soon as / given that / in [ the ] case [ where|when|that|of ] > R }
            e.g. As long as $x > 1$, $x^2 > x$
if          under the [ ... ] condition|conditions|assumption [ that ] > R|D
            e.g. Under the condition $x > 1$, we have $x^2 > x$
under       under [ the [ same ] assumptions|conditions|hypotheses|setting|notation of|in|as [ in ] ] REF
            [ ,|and [ and ] REF ]*   e.g. Under Assumption 1, we have $a = b$
under       under the [ ... ] rule|update|updates|scheme|recursion|dynamics|model|scaling|choice REF
            e.g. Under the update rule (1), we have $a = b$
under       [ [ all ] [ the ] assumptions|conditions|hypotheses of|in|from ] REF [ ,|and [ and ] REF ]*
            { hold|holds / is|are|be satisfied|true / > $|,|and }   e.g. Suppose that Assumptions 1 and 2 hold

restated    { the|each|all|every|its ~ / the @result holds for|at T } [ , ]
            { namely / that is / : / in the sense that } [ , ] > R|D|for|there
            e.g. Assume that the gradients are bounded, i.e., $|g| \le G$
restated    { the|each|all|every ~ is|are { [ uniformly ] bounded / [ conditionally ] unbiased } /
            has|have [ a ] [ uniformly ] bounded { variance / second moment|moments } }
            { , [ namely ] / namely|: } > D|R
            e.g. Assume that the noise is bounded, \[|z| \le 1\]
restated    we have access to [ an ] unbiased [ stochastic ] gradient|gradients [ estimate|estimates|oracle ]
            { : / [ , ] namely [ , ] } > R|D   e.g. Assume that we have access to unbiased gradients: $E[g] = h$
applied     [ applied ] on|to > a|an @quality+ T   e.g. Run the method with $c = 1$ on a convex function $f$
running     { we run|use|apply|execute ... / ... is|are|be run|used|applied|executed } > with|for
            e.g. Suppose that the method is run with $c = 1$
some        for some   e.g. Then $a = c b$ for some $c > 0$
some        for > a|an @quality* constant T|R   e.g. Then $a = c b$ for a constant $c$
exists      there @adverb* exists|exist|is|are [ some ] > [ a|an ] [ ... ] T|R
            e.g. There is a $c > 0$ such that $a = c b$
exists      we|one can always choose|find|pick > [ a|an ] @quality* T|R
            e.g. We can always choose $c > 0$ such that $a < c$
link        [ holds|hold ] for all|any|every [ possible ] assignment|assignments|sequence|sequences|choice|choices of
            [ the ] rewards|losses|actions|outcomes|inputs|examples > $|,|and|with
            e.g. Then $a = b$ holds for any sequence of losses
every       [ holds|hold|valid / which holds ] for all|any|every|each|arbitrary   e.g. For all $x > 0$, $x^3 > 0$
turn        for|regarding|concerning the [ first|second|third|last|other|lower|upper ]
            claim|part|statement|assertion|bound|property   e.g. For the second claim, we have $a = b$
aim         [ as ] for|regarding|concerning { T > ,|we / this > ,|we /
            the @which* term|terms|sum|summand|factor|integral|@line [ ... ] }   e.g. For the first term, $a = b$
aim         [ in order ] to bound|estimate|control|see|compute|conclude|finish|handle|simplify|begin|start|prove|show|
            obtain|get [ ~ ] > ,|we   e.g. To bound the sum, note that $a = b$
aim         to ease|lighten|shorten ... > ,|we   e.g. To ease notation, let $c = a + b$
aim         in order to ... > ,   e.g. In order to shorten the formulas, we define $c = a + b$
aim         [ which|this|that ] @adverb* completes|concludes|finishes|proves|ends|completing|concluding|proving
            [ ... ] > $   e.g. This completes the proof
aim         which is what we wanted|needed|had to show|prove > $   e.g. So $a = b$, which is what we wanted to show
aim         [ and ] the claim|lemma|result|theorem|proposition|proof @adverb* { follows / is complete|proved } > $
            e.g. So $a = b$, and the claim follows
aim         we @adverb* obtain|get|recover { REF / the [ desired|claimed|stated ] @result } > $
            e.g. Noting that \[a = b\] we obtain the desired result
aim         to do so|this > ,|we   e.g. To do so, note that $a = b$
aim         { we [ will|shall|can ] / let us } @adverb* bound|estimate|control|turn|proceed|begin|start|compute ... > $
            e.g. We now bound the second term
for         given > [ a|an|any ] @quality* T|R   e.g. Given $x > 0$, we have $x^3 > 0$
for         [ holds|hold|valid / which holds ] for > { [ a|an ] @quality* T|R / a|an|the|two ... T|R / ... R }
            e.g. For $x > 0$, we have $x^3 > 0$
for         over > R   e.g. Consider $f(x) = x^2$ over $x > 0$
for         removing|adding|deleting one|a|an|any element|point|sample|example|index > R changes|shifts|moves
            e.g. Removing one point $j \in S$ changes the sum by \[a - b = c\]
remark      changes|shifts|moves the ... by > D   e.g. Adding one point $j \in S$ shifts the sum by \[a - b = c\]
let         [ at|in round|step|time T [ , ] ] the learner|algorithm|player|agent draws|samples > R
            e.g. At round $t$ the learner draws $A_t \in [K]$
for         at|in [ each|every|any ] round|step|time|iteration|episode|epoch > T|R   e.g. At step $t \ge 1$, $a_t = b$

since       since|because|as [ of ] > [ we have ] { R|D / T is|are / , for }   e.g. Since $a = 0$, $a b = 0$
since       [ where|here ] [ in|for ] [ @which+ @line / REF|this|which ] [ , ] [ we ] [ have ] [ only ] @adverb*
            { used|use|uses|applied|apply / follows|follow|followed|comes|results|holds|hold|is|are
            [ due|obtained|true|valid ] from|by|since|because|to|as [ of ] } [ ~ ]
            e.g. Then $a b = 0$, where the last step uses that $a = 0$
since       where|while|and in|for { @which+ @line / [ step ] REF } [ , ] we [ have ] @adverb*
            used|multiplied|divided|added|subtracted|summed|rearranged|expanded|substituted|invoked [ ~ ]
            e.g. Then $a = b$, where in the last step we divided by two
since       since|because ~ does|do not depend on ~   e.g. Since the bound does not depend on $x$, we get $a = b$
since       since|because ~   e.g. Since the weights sum to one, $a = b$
try         [ by ] taking|setting|putting|picking|plugging|substituting|letting|choosing|selecting [ in ]
            > [ @a ] @quality* R|D   e.g. Taking $y = 0$ gives $x y = 0$
try         with the choice [ of ] > R|D   e.g. With the choice $y = 0$, we get $x y = 0$
define      [ we @adverb* [ will|shall|can ] / let us ] @adverb* define|denote|write|introduce|abbreviate|
            defining|denoting|writing
            [ by ] > [ ~ ] [ : ] T|R|D   e.g. Define $c = a + b$
define      where we [ have ] defined|set|denoted|introduced|wrote|written|define|denote|write|let
            e.g. So $c > 0$, where we have set $c = 1$
choose      [ we @adverb* [ may|can|will|shall ] ] @adverb* set|choose|pick|take|put|select > [ @a ] @quality* T|R|D
            e.g. Choose $\eta = 1/L$
let         [ we ] consider the [ following ] [ ... ] problem [ : ] > T   e.g. Consider the problem $\min_x f(x)$
let         [ we ] @adverb* { let [ us fix|consider ] / fix [ some ] / consider / fixing } > [ @a ] [ arbitrary ]
            [ ... ] [ : ] T|R|D|for|satisfy   e.g. Let $x > 0$
consider    consider [ ... ] REF > with|,|$|and|where   e.g. Consider the update (1) with $c = 1$
case        consider|run ... > with [ @a ] @quality* R   e.g. Consider the method with $c = 1$

claim       { we|one [ can|may|will ] @adverb* [ always ] [ have|has ] @adverb* @get|has|gets|obtains|finds|sees
            [ at / up with ] /
            we|one can|may @adverb* show|write|prove } [ that ] [ the following [ @line|estimate ] ]
            > $|:|,|(|D|R|T|for|with|by|from|using|if|when|almost|on|there|since   e.g. We thus obtain $a = b$
claim       we [ can|may ] @adverb* upper|lower bound T by|with|as [ follows ] > [ : ] D
            e.g. Using (1) with $c = 1$ we can lower bound $a$ with \[a \ge b\]
claim       it @adverb* follows|holds|comes [ true ] [ that ]   e.g. It follows that $a = b$
claim       it { is [ @adverb ] { clear|easy|straightforward|immediate|obvious|known|simple|true / not hard|difficult }
            [ to see|check|verify|show ] / is well known / can|is [ be ] [ @adverb ] seen|checked|verified|shown } that
            e.g. It is easy to see that $a = b$
claim       note|notice|observe|recall|remark|remember @adverb* { that / > R|D|:|from|, }   e.g. Note that $a = b$
claim       [ this|which|that|these ] @adverb* [ in turn ] [ will ] @gives [ us ] [ to|in ] [ that ]
            e.g. This implies that $a = b$
claim       iff > D   e.g. By symmetry, \[a = b \iff b = a\]
claim       yielding|giving|implying|showing|obtaining|get|obtain [ that ] > R|D|:   e.g. So $a = 0$, giving $a b = 0$
claim       to @adverb* get|obtain|find|deduce|conclude|see|yield|have [ that ] > R|D|:|,|for|with
            e.g. We use the lemma to get $a = b$
claim       the following [ two|three|four ] [ @line|estimate|statements|properties|conditions ]
            { holds|hold [ true ] / is|are satisfied }
            e.g. So the following holds: $a = b$
moment      [ that|which ] [ is|are|be ] independent of T
            [ given|conditionalon [ the ... ] T ] > $|,|;|)|then
            e.g. Let $X$ be a random variable that is independent of $Y$
moment      is|be|denote|denotes a|an|the [ global|unique ] minimiser of T [ over|on|in T ] > $|,|;|and|then
            e.g. Let $u$ be a minimizer of $f$ over $K$
moment      [ is|be|denote|denotes ] the { [ global ] minimum|minimal value / infimum } of T > $|,|;|then
            e.g. Let $m$ be the minimum value of $f$
moment      is|be|denote|denotes a|an|any subgradient of T at T > $|,|;|and|then
            e.g. Let $g$ be a subgradient of $f$ at $x$
moment      is|are|be [ a|two ] point|points of|in the probability simplex [ in T ] > $|,|;|and|then
            e.g. Let $p$ be a point of the probability simplex
link        is|be|denote|denotes the T th coordinate|entry|component of T > $|,|;|and
            e.g. Let $x_i$ be the $i$-th coordinate of $x$
moment      [ is|are|be ] [ the|a ] uniform [ distribution / random variable ] on|over|among @set T > $|,|;|and|then
            e.g. Let $X$ be uniform on $[n]$
moment      [ is|are|be ] supported on @set T > $|,|;|and|then|where   e.g. Let $v$ be supported on $S$
moment      with pmf T   e.g. Let $X$ be a random variable with probability mass function $p$
link        hiding|suppressing only absolute|universal|numerical constants > ,|$
            e.g. Hiding only absolute constants, $a \lesssim b$
moment      with|of|has norm atmost T > $|,|;|and|then   e.g. Let $u$ be a vector of norm at most $B$
moment      with|of|has diameter [ atmost ] T > $|,|;|and|then   e.g. Let $K$ be a convex set with diameter $D$
link        { independent of|from / [ that|which ] depending|depends|depend only on } T [ ,|and T ]* [ , ] > such
            e.g. There is a constant $C > 0$ independent of $n$ such that $a \le C b$
equivalent  { which is equivalent to / which reduces to / or [ , ] equivalently [ , ] } [ : ] > D
            e.g. So \[a \le b\] which is equivalent to \[2a \le 2b\]
claim       or [ , ] [ after|upon|by ] rearranging|reorganizing|reorganising|simplifying [ terms ] [ , ] > R|D
            e.g. So \[a \le b\] or, rearranging, $0 \le b - a$
such        so that > R|D   e.g. Let $x$ be sorted so that $x_1 > x_2$
claim       then|so|thus|hence|therefore|consequently|whence|namely|accordingly [ that ]   e.g. Hence $a = b$
claim       { that is / in other words / as a result|consequence / in particular / from which }
            e.g. So $a = 0$, that is, $a^2 = 0$

where       { where|here / in the above } [ , ]   e.g. Then $c > 0$, where $c = 1$
such        { [ be|is|are ] such that / satisfying / that|which satisfies|satisfy /
            [ will ] satisfy|satisfies|obey|obeys / has|have > R|D }
            e.g. Let $x$ be such that $x^2 = 2$
such        { add|adds upto / sum|sums to|upto } > R   e.g. Let the weights $w_i > 0$ add up to $w_1 + w_2 = 1$
moment      [ [ each ] with|has|have|taking|takes|take ] [ common ]
            { mean|variance T / values in @set T / mean|variance > R }
            e.g. Let $X$ be a random variable with mean $m$
with        with > { [ @a ] @quality* R|D / T @quality / ... R }   e.g. Let $x > 0$ with $x < 1$
defined     [ is|are|be ] { defined|given [ by|as ] [ follows ] / by|as } > [ : ] D
            e.g. Let $c$ be defined by \[c = 1\]
defined     with entries|coordinates|components [ given|defined by ] > D
            e.g. Define the matrix $A$ with entries \[A_{ij} = 1\]
defined     [ is|are|be ] defined by|as > R   e.g. Let $c$ be defined by $c = 1$
defined     by|via > R   e.g. Define $v$ by $v_i = 1$
gloss       that ... > has|satisfies R   e.g. The event $B$ that the learner errs has $\Pr(B) \le p$
count       is|be|denote|denotes the [ total ] number of ~   e.g. Let $n$ be the number of samples
count       @counted   e.g. Then $a = b$ for $T$ rounds
link        of events > $|,|;|and|then   e.g. Let $F$ be a $\sigma$-algebra of events
link        with finite { mean|expectation [ and variance ] / variance } > $|,|;|then
            e.g. Let $X$ be a random variable with finite mean and variance
link        with finitely many values   e.g. Let $X$ be a random variable with finitely many values
predicate   [ is|are|be|denote|denotes|has|have|with ] [ a|an|the|any ] @quality [ [ , ] [ and ] @quality ]*
            [ in|on T ] > { @end / that is|are independent / independent of / taking values / of diameter|events|norm /
            in the euclidean norm }
            e.g. Let $f$ be convex and $L$-smooth
attribute   a|an @quality+ { , / [ , ] and } @quality+ [ [ , ] and @quality+ ] function|objective|loss > T|R
            e.g. Fix a convex and $L$-smooth function $f$
attribute   [ @a ] @quality+ > T|R|D   e.g. Fix a positive integer $n$
link        sequence|sequences of outcomes|actions|losses|rewards|inputs|examples|comparators > R
            e.g. For any sequence of losses $c_1, \dots, c_T \in [0, 1]$, we have $a = b$
attribute   a|an|any|all|every|each > T|R   e.g. Fix any $x > 0$

by          { by|from|via / according|thanks|due|owing to / in view|light of / by virtue of / with the help of } ~
            e.g. By Jensen's inequality, $a = b$
by          { in conjunction|combination / along } with ~
            e.g. Using $a = 0$ in conjunction with Young's inequality, we get $a b = 0$
by          [ after|by ] replacing|substituting REF in|into ~   e.g. Replacing (1) in the recursion, we get $a = b$
by          [ and ] in @which+ one > REF   e.g. So $a = b$, where in the first step we used (1), in the second one (2)
by          splitting on the [ good|bad ] event [ T ] > ,   e.g. Splitting on the event $E$, we get $a = b$
by          [ after|by ] taking [ the ] [ conditional ] expectation|expectations { conditioned on / conditionalon } T
            e.g. Taking expectations conditioned on $Y$, we get $a = b$
by          [ after|by ] dropping|discarding the @which* [ negative|nonpositive|nonnegative|positive ] term|terms
            e.g. Dropping the negative term, we get $a \le b$
by          after some [ simple|straightforward|elementary|algebraic ] algebra|manipulation|manipulations|
            calculation|calculations|simplification|simplifications|rearrangement|rearranging
            e.g. After some algebra, we get $a = b$
by          [ after|upon|by ] @doing [ ~ ] [ > R ]   e.g. Summing over $t$ gives $a = b$
by          [ we [ can|may ] ] @adverb* @do [ ~ ]   e.g. We expand the square to get $a = b$
by          [ we [ can|may ] ] @adverb* take [ the ] expectation|expectations|logarithm|logarithms|supremum|sum [ ... ]
            e.g. We take expectations to get $a = b$
by          { [ replacing REF ] in|into|to REF / on|to|from both sides [ of ... ] / as|similarly|similar in|to ... /
            with { REF / { this|these / the above|previous|preceding|last [ two ] }
            bound|bounds|estimate|estimates|inequality|inequalities } [ at|in hand ] /
            with|for the|this|our [ ... ] choice|value|stepsize|stepsizes [ of ] [ T ] > ,|we }
            e.g. Taking $x = 0$ in (1) gives $a = b$
by          conditioning [ on T / first ] > ,   e.g. Conditioning on $Y$, we get $a = b$
by          by|from > R|D|,|$|⟩   e.g. From $a = 0$ we get $a b = 0$

link        first of all > ,   e.g. First of all, $a = b$
link        @adverb|moreover|furthermore|besides|lastly|overall|altogether|meanwhile|specifically|formally|second|
            secondly|firstly|however|but|that|:|interestingly|importantly|crucially|concretely|notably|also
            e.g. Moreover, $a = b$
link        { in addition|summary|total|conclusion|fact|turn|all|nats / on the one|other hand / to summarize|summarise /
            to this end / more precisely|formally|specifically / in this|that|which case / without loss of generality /
            wlog / for [ notational ] simplicity|brevity|convenience|conciseness|readability / to sum up /
            for ease|simplicity of notation / in what follows / with foresight /
            with this|these notation|notations / along similar|the [ same ] lines / for the same reason /
            [ in|with ] the euclidean norm / with natural logarithms [ throughout ] / as a function of T }
              e.g. On the other hand, $a = b$
number      REF > R|D|T   e.g. Assume (1) $x > 0$, and (2) $y > 0$
link        { in a|the similar|same fashion|manner|way|vein / to this aim|purpose / at this point|stage > , we /
            as a|the first|second|next|final|last step / equivalently > , / this|these > , together|combined }
            e.g. In a similar fashion, we get $a = b$
link        { in this section|subsection|work|paper|note|proof|appendix|chapter / in the following > , / of course /
            as observed|noted|shown|proved in|by CITE }   e.g. In this section, $a = b$
link        respectively   e.g. They are \[a = b\] and \[c = d\] respectively
link        as desired|claimed|required|follows|needed|before|above|well|usual   e.g. So $a = b$, as desired
link        { holds|hold [ true ] / almost surely / CITE }   e.g. Then $a = b$ holds almost surely
and         { and / as well as / while > D / while|whereas > for|if|when }   e.g. Let $x > 0$ and $y > 0$

gloss       are|be the [ true ] [ ... ] and the [ true ] ... > $|,|with
            e.g. Let $S, T$ be the estimated and the true support
gloss       of|between ... > satisfy|satisfies   e.g. Suppose that the errors $e_k > 0$ of the method satisfy $e_k < 1$
gloss       is|are|be|denote|denotes|represents|as|for [ ~~ ] > @stop|@end   e.g. Let $x$ be the output of the method
gloss       ~~ > { @stop|@end / that is|are independent }   e.g. Fix a measure $P$ on the sphere
remark      ~ @adverb* [ will ] @gives [ us ] [ to|in ] [ that ] > :|,|D|R|T|for|with
            e.g. The chain rule gives $a = b$
remark      ~ satisfy|satisfies|obeys > :|,|D|R|for   e.g. The error obeys $a = b$
remark      ... sets|computes|updates > D|R   e.g. The method sets $a_t = b_t + 1$
label       { the|an [ good|bad ] event > T|has|satisfies / a|an|the ... > T|R|D|satisfy|satisfies }
             e.g. Let the margin $\gamma > 0$
noun        ... > T|R   e.g. For each batch $m \le M$, we have $a_m = b$
remark      @subject [ ~ ] > [ : ] D   e.g. The first term can be bounded as \[a \le b\]
narration   @subject [ ~ ] > @stop|for|with|using   e.g. The two sets are equal
narration   ~ > @stop|for|with|using   e.g. Standard arguments lead from here to the result
"""


def _phrases() -> list[Phrase]:
    entries = re.sub(r"\n +", " ", _TABLE.replace("|\n            ", "|")).splitlines()
    rows = (entry.partition("e.g. ") for entry in entries if entry)
    return [Phrase(head.split()[0], " ".join(head.split()[1:]), example) for head, _, example in rows]


PHRASES = _phrases()
