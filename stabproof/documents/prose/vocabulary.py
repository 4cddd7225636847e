"""The words that describe a symbol, and those that no phrase may pass over as mere wording."""

from __future__ import annotations

import re


def _table(text: str) -> dict[str, str]:
    return {word: row.partition(":")[0].strip() for row in text.split(";") for word in row.partition(":")[2].split()}


# What each word says of its symbol. One that stands under no meaning only names it.
ADJECTIVES = _table(
    """positive: positive; nonnegative: nonnegative; negative: negative; nonpositive: nonpositive; nonzero: nonzero;
    real: real; complex: complex; integer: integer natural whole; random: random; constant: deterministic fixed;
    convex: convex; concave: concave; smooth: smooth; lipschitz: lipschitz; bounded: bounded;
    nonexpansive: nonexpansive;
    differentiable: differentiable; continuous: continuous; increasing: increasing nondecreasing;
    decreasing: decreasing nonincreasing; symmetric: symmetric; semidefinite: semidefinite; definite: definite;
    invertible: invertible nonsingular; orthogonal: orthogonal; diagonal: diagonal; stochastic: rowstochastic;
    finite: finite; nonempty: nonempty; unit: unit; independent: independent; iid: iid; centred: centred centered;
    rademacher: rademacher; measurable: measurable; subgaussian: subgaussian; sparse: sparse;
    strongly: strongly; basis: standardbasis;
    standard normal: standardnormal; identically distributed: equidistributed;
    : strictly arbitrary given valued twice continuously closed proper tuning two three both mutually dimensional
    regularization regularisation scale time also integrable square universal absolute numerical good bad payoff
    utility stateaction"""
)
NOUNS = _table(
    """real: reals scalar scalars; number: number numbers weight weights counts coefficients signs;
    integer: integers index indices; vector: vector vectors; probability vector: probabilityvector;
    matrix: matrix matrices; function: function functions map mapping regularizer regulariser classifier;
    constant: constant constants; set: set sets subset subsets body subspace class; event: event events;
    distribution: distribution distributions; operator: operator operators; stepsize: stepsize stepsizes;
    count: samplesize horizon dimension; radius: radius diameter; parameter: parameter parameters;
    algebra: sigmaalgebra; filtration: filtration;
    : variable variables point points sequence sequences value values step steps round rounds iteration iterations
    loss losses objective episode node arm action expert coordinate worker pair pairs prior posterior hypothesis
    competitor comparator input epoch trial phase stage agent client player layer neuron state states"""
)
PLURALS = frozenset(
    """weights counts coefficients losses rewards gains costs probabilities stepsizes rates numbers reals scalars errors
    constants parameters eigenvalues vectors matrices distributions events gradients labels""".split()
)
# A term may stand before these: "L-smooth", "d-dimensional", "n x n matrices".
MEASURED = "smooth lipschitz bounded strongly measurable subgaussian sparse dimensional matrix matrices".split()

# A symbol that counts these is a positive integer.
COUNTED = "samples rounds iterations steps episodes arms actions experts examples epochs workers nodes trials".split()

# They turn to another case, and so end the one at hand.
TURNING = re.compile(
    r"otherwise|else|converse(ly)?|absurd|contradict\w*|contrary|cases?|subcases?|regimes?|instead|opposite|"
    r"complementary|ingeneral|generally|alternative(ly)?|inducti\w+|situations?|scenarios?|settings|reversed?|"
    r"otherdirection"
)
TURNING_AWAY = re.compile(
    r"\b((other|remaining|rest of the|further|all) (\w+ )?(values|ranges?|half|line|inputs|points|numbers|region)|"
    r"for the rest|elsewhere|(first|second|easy|hard|next) (part|half)|so much for|superfluous|redundant|back to|"
    r"T (changes|flips) sign|T is (then |now )?updated|new value|complement is|all reals|"
    r"(other|backward|reverse) (side|one)|"
    r"carries over|this (proves|settles|establishes) (\( \w+ \)|the (lemma|claim|theorem))|repeat the argument|"
    r"full (result|generality)|different (number|value|meaning|quantity)|now (ranges|denotes|means|refers|varies)|"
    r"we are done|whole (real )?line|any sign)(?!\w)"
)
# They take back what was said of a symbol, or give it another meaning.
CHANGING = re.compile(
    r"replac\w+|resp|rescal\w+|redefin\w+|reus\w+|renam\w+|relabel\w+|abus\w+|swap\w*|interchang\w+|roles|"
    r"overwrit\w+|henceforth|nowon|doubled|halv\w+|flip\w*|negat(e|ed|ing)|reset\w*|increment(ed|ing)?|inplace|"
    r"reassign\w*|reinterpret\w*|repurpos\w+|stands?|shift(ing)?"
)
LIFTING = re.compile(
    r"drop\w*|remov\w+|relax\w*|lift\w*|longer|without|allow(ed|ing)?|permit\w*|forget\w*|abandon\w*|discard\w*|"
    r"dispens\w+|waiv\w+|unrestricted|unconstrained|regardless|irrespective|beyond|extend(s|ing)?|violat\w+|"
    r"weaken\w*|withdraw\w*|retract\w*|revok\w+|disregard\w*|unnecessary|anymore|whatever|free(ly)?"
)
ASSUMED = re.compile(
    r"assum\w+|restrict\w+|hypothes[ie]s|conditions?|constraints?|requirements?|REF|"
    r"positivity|nonnegativity|boundedness|convexity|proviso|premise|supposition|caveat"
)
# They may say that a formula is false, or is no claim at all.
DENYING = re.compile(
    r"not|cannot|never|nor|neither|or|either|iff|onlyif|unless|whether|false(ly)?|wrong(ly)?|incorrect\w*|mistake\w*|"
    r"fallacy|tempting|naive\w*|fails?|failed|erroneous\w*|absurd|contradict\w*|solv(e|es)|precisely|\?|untrue|"
    r"conjectur\w+|hope\w*|wish\w*|want\w*|would|should|might|need(s|ed)?|requir\w+|say|said|impossible|"
    r"equivalent|reduces|constraints?|subject|findall|until|stops?|terminates?|goal|aim|suffices?|sufficient|"
    r"necessary|remains|criterion|test(s|ing)?|desir(e|able)|unclear|open|doubt\w*|disprov\w+|refut\w+|invalid"
)
# They report a formula, or look forward to it, without saying that it holds.
REPORTING = re.compile(
    r"claims?|task|guess\w*|nullhypothesis|flaw\w*|counterexamples?|nobody|nothing|possibilit\w+|possiblethat|"
    r"unlikely|plausibl\w+|suggest\w*|suspect\w*|seems?|alleg\w+|purport\w*|supposedly|ask\w*|questions?|wonder\w*|"
    r"tries|trying|intend\w*|toprove|willfollow|negation|oneof|distinguish|later|previously|hypothetical\w*|bogus|"
    r"spurious|misleading|reviewers?|referees?|disagree\w*|den(y|ies|ied)"
)
# They confine a claim, or put it in doubt. A sentence with one is understood only if a phrase accounts for it.
_CONFINING = re.compile(
    r"no|non|none|except\w*|if|when|whenever|provided|once|whereas|unlike|rather|although|though|but|even|only|"
    r"suppos\w+|assum(e|es|ed|ing)|imagine|pretend|events?|may|maybe|perhaps|could|expect|believe|ideally|respectively|"
    r"eventually|asymptotically|approximately|roughly|heuristic\w*|informal\w*|intuitive\w*|sufficiently|enough|"
    r"large|small|some|most|many|few|likely|typical(ly)?|often|usually|sometimes|always|inprobability|"
    r"inexpectation|example|instance|eg|experiment\w*|"
    r"practice|plots?|simulation\w*|special\w*|restrict\w+|arbitrar\w+|"
    r"negative|outside|inside|within|near|under|ignor\w+|neglect\w+|claimedthat|authors?|literature|conditioned|"
    r"save|barring|exclud\w+|apart|aside|failing|omitting|absent|"
    r"conditionalon|limit|modulo|upto|odd|call(ed)?|alone|locally|temporar\w+|initially|fornow|UNREAD|…|[<>=]|\\[lg]e"
)
# Of all those, these can't take back a hypothesis that the sentence doesn't name.
MILD = re.compile(
    r"limit|call(ed)?|respectively|equivalent|reduces|suffices?|goal|aim|precisely|want\w*|wish\w*|hope\w*|later|"
    r"conditioned|conditionalon|upto|approximately|roughly|intuitive\w*|many|few|should|solv(e|es)|questions?|"
    r"literature|authors?|task|claims?|eg|instance|example"
)
# They may mean that a step is for more values than the hypotheses allow.
WIDENING = re.compile(r"\b(arbitrar\w+|any|all|every|large|small|outside|beyond|regardless|allowing|negative [^t])")
LIMITING = re.compile("|".join(each.pattern for each in (TURNING, CHANGING, LIFTING, DENYING, REPORTING, _CONFINING)))
# These may stand in the description of a symbol, which is not relied on: "the event that", "with a large margin".
DESCRIPTIVE = """large small some most many few always typical only no non negative outside inside within near under
    conditionalon conditioned limit odd even upto arbitrary example instance called free event events not""".split()
# They join clauses, so that free wording ends before them. Only the wording of a whole clause has the `VERBAL` ones.
VERBAL = "is are be for it one".split()
_HOLDING = "holds hold valid true applies".split()
STRUCTURAL = frozenset(_HOLDING) | frozenset(
    (*VERBAL, *"we then where since because so thus hence therefore which let us define such".split())
)
# A clause that opens with one of these may confine what follows, as "at the optimum" does.
PREPOSITIONS = frozenset(
    """in on at for with over of to from as after before during along across among around between through throughout
    per upon towards against while given conditioning considering regarding""".split()
)

# What a sentence may say of the paper's notation.
CONVENTIONS = {
    "other norm": r"\b(dual|any|arbitrary|some|general|operator|maximum|max|sup|supremum|uniform|be a|T) norm|"
    r"normed|banach space",
    "declared norm": r"T (is|be) a (\w+ )?(banach|normed) ",
    "other logarithm": r"\blog.*\bbase\b|\bbase\b.*\blog|\bbits\b|\bbinary (log|entropy|tree|search)",
    "declared logarithm": r"^(?!.*natural).*(\blog.*\bbase (NUM|T|two|ten)|\bbase (NUM|T|two|ten) log|binary logarithm|"
    r"(log\w*|measur\w+) (\w+ ){0,2}in bits)",
    "other projection": r"(bregman|weighted|generali[sz]ed|entropic|information) projection|\bnon ?convex (\w+ )?set|"
    r"projection .*\b(sphere|sparse|manifold|norm induced|(?<!euclidean )(norm|metric|distance|divergence|geometry))",
    "own rel": r"\barithmetic (\w+ ){0,2}modulo\b",
    "own abs": r"absolute values?\b.*\b(coordinate|entry|element|component) ?wise|"
    r"\b(coordinate|entry|element|component) ?wise absolute",
    "other wedge": r"(greatest|least) common|(exterior|wedge) product",
    "bracket functions": r"\b(fractional|integer|integral) part",
    "absolute constants": r"\b(hiding|suppressing) only (absolute|universal|numerical) constants( ,|$)",
    "constraints": r"\b(subject to|(?<!un)constrain|feasible|project|domain|restrict|(convex|compact|closed) (sub)?set|"
    r"ball\b|simplex|sphere|manifold|unit (vector|norm)|admissible|(ranges?|runs?|varies|taken) (over|through|among) |"
    r"(m(in|ax)i|opti|infi|supre)m\w+ (\w+ ){0,4}(over|on|in|among) )",
    "matrices": r"\bmatri(x|ces)\b",
    "independence": r"\b(independen|iid\b)",
}
GENERIC = re.compile(
    r"line to line|generic (\w+ )?constant|constants?\b.*(place to place|each (occurrence|appearance)|"
    r"(may|can|might) (change|vary|differ)|from (one )?(occurrence|step|equation|display) to)"
)
NONCOMMUTING = re.compile(r"\b(a group|a ring|an algebra|commut\w+|hermitian|unitary|quaternions?)\b")
LOOKING_BACK = re.compile(
    r"(here|where|this (uses|follows|is|holds)|(in )?the (\w+ ){1,3}(inequalit|equalit|step|line))"
)
FOR_GOOD = re.compile(
    r"\b(now|nowon|henceforth|hereafter|follows|sequel|rest|remainder|below|longer|re(defin|nam|us)\w+)\b"
)
ADDING = re.compile(r"\b(also|further|furthermore|moreover|addition|additionally)\b")
ANNOUNCING = re.compile(r"\b(prove|proof of|proving) (the |our |this )?(main )?(REF|theorem|result)")
# A reason in only these words has nothing but its formulas and references.
BARE_REASONS = frozenset(
    "since because as by from using in into and applying noting noticing observing recalling that we use".split()
)
# After these a formula is itself what is spoken of, and holds.
FORMULA_NOUNS = frozenset(
    "bound inequality identity estimate fact relation recursion recurrence formula equality".split()
)
# Words that were not understood, and may bear even on a step all of whose symbols are declared.
CONSTRAINING = re.compile(
    r"\b(assum|choice|chos|choos|defin|condition|hypothes|construct|propert|constrain|restrict|recall|REF|CITE|"
    r"satisf|obey|vanish|drop|cancel|symmetr|optim|minimi[sz]er|maximi[sz]er|stationar|fixed point|solution|solv|"
    r"independen|uncorrel|unbias|martingale|cent(e?red)|orthog|orthonorm|pythag|normali[sz]|rescal|scaling|unit\b|"
    r"zero|equals? (one|NUM)|sums? to|atmost|atleast|small|large|great|less|exceed|positive|negative|sorted|order|"
    r"tuned?|calibrat|feasib|admissib|bound on|previous|earlier|above|rearrang|(?<!^the )update|model satisf|ideal)|"
    r"annotation|"
    r"\b(?!(in)?equality|identity|quantity)\w+(ity|ness)\b"
)
ITEM = re.compile(
    r"(?:part )?(?:\( )?([a-h]|i+|iv|vi*|\d) \) (?!follow|hold|is |uses|comes|and |implies|gives|yields)|"
    r"(first|second|third)(?:ly)? , (?=let |assume |suppose |if )"
)
PARALLEL = re.compile(
    r"(similarly|likewise|symmetrically|analogously|on the other hand|in contrast|however|but|meanwhile)( ,)? "
    r"(we )?(if|when|whenever|suppose|assume|assuming|in the case|for R)\b|"
    r"(if|when|suppose|assume) , (on the other hand|however|in contrast) ,"
)
ANEW = re.compile(r"(now|next|finally)( ,)? (we )?(let|consider|fix|take)\b|let now\b")
JUSTIFYING = re.compile(r"indeed\b|to (see|prove|show|verify) (this|it|the claim)\b|this (is because|follows|holds)\b")
# In "proof of ...", a result that is named after one of these is not the one that is proved.
ANOTHER_RESULT = re.compile(
    r"using|via|by|with|without|assuming|given|based|under|converse|reverse|extensions?|extending|variants?|"
    r"generali[sz]\w+|analog\w*|version|tightness|sharpness|necessity|optimality|counterexamples?|consequences?|"
    r"improve\w+|strength\w+|refine\w+|applications?|beyond"
)
EXISTING = re.compile(r"there (is|are|exists?) (a|an|some)$")  # a claim after it is of one instance
LETTING_BE = re.compile(r"let (the|all|each|every) ([a-z]+ )+be [a-z ]+$")  # a hypothesis with no symbol
CASES = frozenset("case cases subcase regime regimes".split())
# They single out some problems, or some points, among all.
SPECIAL = frozenset(
    """convex concave nonconvex smooth nonsmooth lipschitz bounded unbounded linear nonlinear quadratic gaussian small
    large positive negative nonnegative symmetric deterministic stochastic adversarial noiseless realizable realisable
    separable binary discrete finite sparse independent iid stationary even odd scalar diagonal isotropic orthogonal
    unconstrained monotone centred centered""".split()
)
ALTERNATIVES = re.compile(
    r"\b(cases|possibilities|alternatives|options|situations|scenarios|regimes|either|oneof|depending)\b"
)
BRANCHING = re.compile(
    r"^(\( \w+ \) )?((first|now|next|finally|then|we|let us|,) )*"
    r"(if|when|otherwise|suppose|assume|consider (a|an|any)|take (a|an|any))\b|"
    r"\b(case|subcase|regime|scenario|situation)\b|\bmay (be|lie|have)\b"
)
REJOINING = re.compile(r"\b(either|any|each|every|both|all|this|that|which) cases?\b|\bis (not )?the case\b")
TREATING = re.compile(
    r"((first|now|next|finally|then|we|let us|,) )*"
    r"(treat|handle|consider the|deal with|(start|begin) with|(turn|move|pass) to)\b"
)
OF_THE_ARGUMENT = re.compile(
    r"\b(T|D|REF|terms?|sums?|summands?|bound\w*|proofs?|parts?|steps?|(in)?equalit\w+|claims?|estimat\w+|"
    r"lemmas?|theorem|"
    r"results?|computation|calculation|side|rhs|lhs|"
    r"integral|expectation|variance|bias|error|factor|definition|"
    r"notation|observation|identity|following|expression|quantity|analysis|numerator|denominator|decomposition)\b"
)
SETTING = re.compile(r"(?!.*\bREF\b)(let|consider|take|fix|given|choose|pick|run|work)\b")
CONDITIONAL = re.compile(
    r"if|when|whenever|otherwise|else|unless|except\w*|only|provided|R|cases?|regimes?|under|until|while"
)
GOING_ON = re.compile(
    r"(in (this|that) case|in particular|in addition|moreover|furthermore|similarly|likewise|consequently|hence|thus|"
    r"therefore|as a (consequence|result))\b"
)
SINGLING = re.compile(
    r"\b(best|worst|last|final|optimal|largest|smallest|selects|chooses|picks|chosen|selected|good|bad|particular|"
    r"specific) (\w+ )?(round|step|time|iteration|index|arm|action|expert|coordinate|epoch|episode)$"
)
INDEFINITE = re.compile(r"((is|are|be|denotes?) )?(a|an|any|some|two) ")
EXTREMAL = re.compile(
    r"\b(stationary|critical|saddle|fixed|extreme|interior|boundary|feasible) points?\b|"
    r"^(is|are|be) (stationary|critical|optimal|feasible|extremal)\b|"
    r"\b(a|an|any) (\w+ )?((mini|maxi|opti)m(um|i[sz]er|al)|root|zero|solution|equilibrium|eigenvector|eigenvalue)\b"
)
ALTERING = re.compile(
    r"\b(adds|modif(y|ies|ied)|changes?|alters?|augments?|replaces?)\b.*\b(update|recursion|iteration rule)"
)
MOVING_ON = re.compile(r"(then |now )?after (one|a|an|another|the|this) (\w+ ){0,2}(step|update|iteration|round)\b")
