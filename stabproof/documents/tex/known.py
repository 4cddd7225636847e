"""The names that LaTeX and its common packages define, for a document that asks whether one is defined."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from stabproof.documents.tex.tokens import GREEK


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _table(text: str) -> dict[str, list[str]]:
    return {row.split()[0]: row.split()[1:] for row in text.split(";")}


LENGTHS = commands(
    """parindent parskip baselineskip textwidth textheight linewidth columnwidth columnsep hsize vsize abovedisplayskip
    belowdisplayskip abovedisplayshortskip belowdisplayshortskip jot arraycolsep tabcolsep itemsep topsep parsep
    partopsep leftmargin rightmargin leftskip rightskip labelsep labelwidth itemindent thinmuskip medmuskip thickmuskip
    mathsurround nulldelimiterspace scriptspace delimitershortfall fboxsep fboxrule unitlength hangindent lineskip
    emergencystretch tolerance hbadness vbadness hfuzz looseness clubpenalty widowpenalty interdisplaylinepenalty
    binoppenalty relpenalty delimiterfactor spacefactor pdfoutput hangafter oddsidemargin evensidemargin topmargin"""
)
_LATEX = (
    LENGTHS
    | {"\\" + name for name in GREEK}
    | commands(
        """frac sqrt sum prod int oint lim liminf limsup sup inf max min arg log ln lg exp sin cos tan cot sec csc sinh
    cosh tanh coth arcsin arccos arctan det dim ker deg gcd hom Pr Re Im le leq ge geq ne neq ll gg sim simeq approx
    equiv asymp propto prec succ preceq succeq in ni notin subset subseteq supset supseteq cup cap bigcup bigcap
    setminus emptyset infty nabla partial cdot cdots ldots dots vdots ddots times div pm mp ast star circ bullet oplus
    otimes odot wedge vee land lor neg top bot perp mid parallel vert Vert langle rangle lfloor rfloor lceil rceil
    lbrace rbrace left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr to gets mapsto rightarrow
    leftarrow Rightarrow Leftarrow Leftrightarrow iff forall exists hat bar tilde vec dot ddot check breve acute grave
    widehat widetilde overline underline overbrace underbrace stackrel mathbf mathrm mathcal mathsf mathit mathtt
    mathnormal mathop mathrel mathbin mathord mathopen mathclose limits nolimits displaystyle textstyle scriptstyle
    quad qquad over choose atop colon prime dagger bmod pmod phantom vphantom hphantom textbf textit textrm textsf
    texttt textsc textup textnormal emph em bf it rm sf tt sc cal bfseries itshape normalfont tiny scriptsize
    footnotesize small normalsize large Large LARGE huge Huge mbox hbox vbox fbox par item section subsection
    subsubsection paragraph subparagraph part footnote caption cite bibitem bibliography maketitle author date thanks
    and today newline newpage clearpage noindent indent centering hfill vfill smallskip medskip bigskip hline
    tableofcontents abstract figure table tabular array itemize enumerate description center quote equation eqnarray
    displaymath TeX LaTeX relax P S L l O o H b c d i j k r t u v aa AA ae AE ss pdftexversion eTeXversion fmtversion"""
    )
)
# What each package defines, and which others it loads.
_DEFINES = _table(
    """amsmath text eqref dfrac tfrac cfrac binom dbinom tbinom genfrac operatorname DeclareMathOperator boldsymbol
    overset underset substack lvert rvert lVert rVert implies iint tag notag intertext numberwithin align gather
    multline split boxed dotsc dotsb xrightarrow allowdisplaybreaks subequations pmatrix bmatrix;
    amsfonts mathbb mathfrak square Box; amssymb leqslant geqslant lesssim gtrsim triangleq varnothing blacksquare
    intercal therefore; amsthm proof endproof qed qedhere qedsymbol theoremstyle newtheoremstyle proofname;
    mathtools coloneqq eqqcolon DeclarePairedDelimiter DeclarePairedDelimiterX mathclap mathtoolsset shortintertext;
    bm bm; bbm mathbbm; dsfont mathds; mathrsfs mathscr; nicefrac nicefrac; xfrac sfrac; xspace xspace;
    color color textcolor colorbox definecolor; xcolor colorlet; graphicx includegraphics resizebox scalebox rotatebox;
    url url; hyperref href hyperref hypersetup texorpdfstring autoref phantomsection hyperlink nameref;
    cleveref cref Cref crefname Crefname; natbib citep citet citealp citeauthor; booktabs toprule midrule bottomrule;
    cancel cancel bcancel xcancel cancelto; ulem sout xout uline uwave; todonotes todo missingfigure; tikz tikz tikzset;
    ifthen ifthenelse newboolean setboolean boolean equal whiledo; comment excludecomment includecomment;
    verbatim comment; etoolbox newtoggle iftoggle newbool ifbool ifdef ifundef ifstrempty ifblank csdef csuse appto;
    import import subimport; subfiles subfile; thmtools declaretheorem; enumitem setlist newlist; pgffor foreach;
    mleftright mleft mright; algorithm algorithm; book chapter frontmatter mainmatter backmatter"""
)
_LOADS = _table(
    """mathtools amsmath graphicx; amssymb amsfonts; xcolor color; hyperref url; tikz xcolor graphicx pgffor;
    todonotes tikz ifthen; pgfplots tikz; physics amsmath; xifthen ifthen; thm-restate thmtools; subfiles import;
    amsart amsmath amsfonts amsthm; amsbook amsart book; report book; memoir book; scrbook book; scrreprt book;
    beamer amsmath amssymb amsthm hyperref xcolor graphicx; jmlr amsmath amssymb natbib graphicx hyperref xcolor;
    commath amsmath ifthen; empheq mathtools; apxproof amsthm etoolbox; comment verbatim"""
)
_PACKAGE_OF = {"\\" + name: package for package, names in _DEFINES.items() for name in names}
_LAYOUT_ONLY = frozenset(
    """article inputenc fontenc babel geometry fullpage times lmodern microtype setspace fancyhdr float array multirow
    caption subcaption enumerate xparse calc latexsym braket soul changes xstring environ
    optional ifdraft version versions cases xargs""".split()
)
# A copy of one of these beside the paper is not read: its commands are modelled, or are better left as they are.
_STANDARD = frozenset(
    """algorithmic algorithmicx algpseudocode algorithm2e subfigure subfig wrapfig eso-pic lineno cite
    forloop ntheorem theorem aliascnt listings mdframed tcolorbox titlesec minted graphics epsfig psfig xkeyval
    keyval""".split()
).union(_DEFINES, _LOADS, _LAYOUT_ONLY) - {"jmlr"}
# What a fragment's missing preamble nearly always means.
GUESSED = commands("R N Z E eps argmin argmax dd norm abs")
_CHOICE = re.compile(r"\\(@?if|If[A-Z](?!lse))")  # an algorithm has `\If` and `\IfElse`
_NO_CONDITIONALS = commands("iff ifthenelse ifoot ifont")


def is_standard(package: str) -> bool:
    return package in _STANDARD


def is_latex(name: str) -> bool:
    return name in _LATEX or name in _PACKAGE_OF


def is_conditional(name: str, following: str) -> bool:
    """Whether a command of unknown meaning is one that `\\fi` ends. Those that take their branches in braces aren't."""
    return name.startswith("\\if") and name not in _NO_CONDITIONALS and following != "{"


def is_choice(name: str) -> bool:
    """Whether a command of unknown meaning is named like one that chooses among its arguments."""
    return bool(_CHOICE.match(name)) and name not in _NO_CONDITIONALS


@dataclass
class Installation:
    """The class and the packages that a document has asked for."""

    has_class: bool = False
    loaded: set[str] = field(default_factory=set)
    unknown: set[str] = field(default_factory=set)  # neither known nor found beside the document

    def load(self, package: str, found: bool) -> None:
        if not (found or package in _STANDARD):
            self.unknown.add(package)
        self.loaded.add(package)
        for other in _LOADS.get(package, ()):
            self.load(other, True)

    def has(self, package: str) -> bool | None:
        """Also of an option, written `package:option`; the class's have no package."""
        if package in self.loaded:
            return True
        return False if self.has_class and (":" in package or not self.unknown) else None

    def defines(self, name: str, modelled: bool) -> bool | None:
        """A name that no list holds is taken for undefined, unless it looks like one of an unknown package's."""
        if name in _PACKAGE_OF:
            return self.has(_PACKAGE_OF[name])
        if name in _LATEX or (modelled and name not in GUESSED):
            return True
        return None if any(name[1:].lower().startswith(package.lower()[:5]) for package in self.unknown) else False
