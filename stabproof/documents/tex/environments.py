"""`\\begin` and `\\end`: displays, statements, lists, the author's own environments, and those that hide their text."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from stabproof.documents.tex.arguments import MANDATORY, braced, keys, listed
from stabproof.documents.tex.definitions import DISPLAYS, KEPT_ENVIRONMENTS
from stabproof.documents.tex.engine import Engine, doubted
from stabproof.documents.tex.meanings import NO_VALUE, Command, Entry, Macro, Plain, Value, hides
from stabproof.documents.tex.numbering import Numbering
from stabproof.documents.tex.quantities import roman
from stabproof.documents.tex.tokens import RESTATED, Label, Token, text_of

_PICTURES = frozenset("tikzpicture tikzcd picture pspicture circuitikz forest".split())
_STATEMENT = re.compile(
    r"(my|n)?(proof|pf|th(eore)?m|lem|prop(?!ert)|cor(ol|$)|claim|def(n|in|$)|assum|remark|fact$|example)",
    re.IGNORECASE,
)
_HEADS = frozenset("Proof Theorem Lemma Proposition Corollary Claim Definition Assumption Remark Example Fact".split())
_FRAMES = frozenset(
    "trivlist list quote quotation center flushleft minipage mdframed tcolorbox framed shaded adjustwidth em".split()
)
_FLOATS = {"figure": "figure", "table": "table", "algorithm": "algorithm", "wrapfigure": "figure"}
_FLOATS |= {"algorithm2e": "algorithm", "wraptable": "table", "subfigure": "subfigure", "subtable": "subtable"}
_STYLES = {"1": "arabic", "a": "alph", "A": "Alph", "i": "roman", "I": "Roman"}
_ENDING = "=how this environment ends"


class Environments:
    def __init__(self, tex: Engine, numbering: Numbering) -> None:
        self.tex, self._numbering = tex, numbering
        self.theorems: dict[str, str] = {}
        self.restatable: dict[str, Token] = {}
        self.special: dict[str, tuple[Callable[[Token], object], Callable[[Token], object]]] = {}
        self._statement: Token | None = None  # the `\begin` of the last one
        self._hooks: dict[str, list[Token]] = {}
        self._early: dict[str, str] = {}  # the environment of each statement that is printed before its place
        tex.provide(
            {
                "begin": self._begin,
                "end": self._end,
                "@finish": self._finish,
                "newtheorem newtheoremrep newmdtheoremenv spnewtheorem spn@wtheorem": self._newtheorem,
                "declaretheorem": self._declaretheorem,
                "excludecomment excludeversion": lambda token: self._version(token, "\\@hide"),
                "includecomment includeversion": self._version,
                "@hide": self._comment,
                "AtBeginEnvironment": self._add_hook,
                "caption captionof": self._caption,
            }
        )
        for name in (*DISPLAYS, "proof"):  # as in `\newenvironment{eq}{\equation}{\endequation}`
            for spelt in (name, name + "*"):
                tex.provide({spelt: partial(self._open, spelt), "end" + spelt: partial(self._close, spelt)})

    def _begin(self, token: Token) -> None:
        tex, name = self.tex, self.tex.name()
        entry = tex.entry(token.spelt("\\" + name))
        meaning = entry.meaning if entry else None
        restyled = name.rstrip("*") in KEPT_ENVIRONMENTS - {"subequations", "appendices"} and name not in self.theorems
        if name in self.special:
            self.special[name][0](token)
        elif entry and hides(meaning):
            self._hide(name, entry.doubt)
        elif name.rstrip("*") == "restatable":
            self._restatable(token, name)
        elif name == "empheq":
            tex.input.option()
            self._wrap(token, name, tex.name())
        elif restyled:
            self._open(name, token)
        elif isinstance(meaning, Macro) and self._is_own_statement(name, meaning):
            self._own_statement(token, name, meaning)
        elif isinstance(meaning, Macro | Command):
            self._enter(name)
            tex.groups.set(_ENDING, Entry(Plain(name)))
            tex.push([token._replace(text="\\" + name, depth=token.depth + 1, until=token.end)])
        else:
            self._open(name, token)

    def _end(self, token: Token) -> None:
        tex, name = self.tex, self.tex.name()
        level = tex.groups.find(name)
        if name in self.special:
            self.special[name][1](token)
        elif level and _ENDING in tex.groups.open[level].saved:
            ending = token._replace(text="\\end" + name, depth=token.depth + 1, until=token.end)
            closing = [ending] if tex.meaning(ending.text) else []
            tex.push([*closing, token.spelt("\\@finish"), *braced([token.spelt(name)], token)])
        else:
            self._close(name, token)

    def _finish(self, _: Token) -> None:
        self.tex.groups.end(text_of(self.tex.input.argument()))

    def _wrap(self, token: Token, name: str, inner: str) -> None:
        """Let an environment stand for another."""
        tex = self.tex
        tex.groups.begin(name)
        tex.groups.set(_ENDING, Entry(Plain(name)))
        tex.groups.set(
            "\\end" + name, Entry(Macro((token.spelt("\\end"), *braced([token.spelt(inner or "?")], token))))
        )
        tex.push([token._replace(text="\\begin"), *braced([token.spelt(inner or "?")], token)])

    def _open(self, name: str, token: Token, number: str = "") -> None:
        tex, plain = self.tex, name.rstrip("*")
        if plain in DISPLAYS:
            self._numbering.begin_display(name)
            self._run_hooks(name)
        else:
            self._enter(name, True if name == "math" else None)
        tex.printer.put(token.spelt(f"\\begin{{{name}}}"), number)
        if plain in _PICTURES and token.depth == 0:
            tex.input.environment(name)
        elif plain in ("enumerate", "compactenum", "inparaenum"):
            self._enumerate(token)
        elif plain in ("itemize", "description", "list", "trivlist", "compactitem"):
            tex.groups.set("\\@listctr", Entry(None))
        elif plain in _FLOATS:
            tex.groups.set("=float", Entry(Plain(_FLOATS[plain])))
        elif _STATEMENT.match(name) and "proof" not in name.lower():  # declared in a file that was not read
            self._numbering.label_as("", name)

    def _close(self, name: str, token: Token) -> None:
        number = self._numbering.end_row(token) if name.rstrip("*") in DISPLAYS else ""
        self.tex.printer.put(token.spelt(f"\\end{{{name}}}"), number)
        self.tex.groups.end(name)

    def _enumerate(self, token: Token) -> None:
        tex = self.tex
        depth = (tex.value("=depth of lists") or 0) + 1
        counter = "enum" + roman(min(depth, 4))
        option = tex.input.option() or []
        settings = keys(option)
        start = f"{tex.text(settings['start'])}-1" if "start" in settings else "0"
        resumes = "resume" in settings or "resume*" in settings
        tex.groups.set("=depth of lists", Entry(Value(depth)))
        tex.run(
            tex.write(token, f"\\def\\@listctr{{{counter}}}" + f"\\setcounter{{{counter}}}{{{start}}}" * (not resumes))
        )
        first = next(listed(option), [])
        short = [] if any(part.text == "=" or (len(part.text) > 4 and part.text.isalpha()) for part in first) else first
        if label := self._item_label(token, counter, settings.get("label") or short, "label" in settings):
            reference = self._item_label(token, counter, settings.get("ref", []), True) or label
            if not tex.installed.has("enumitem") and "label" not in settings:  # the package enumerate refers by number
                reference = [part for part in label if part.text.startswith(("\\@", "\\c@"))]
            for name, body in (("\\label", label), ("\\the", reference), ("\\p@", [])):
                tex.groups.set(name + counter, Entry(Macro(tuple(body))))

    def _item_label(self, token: Token, counter: str, pattern: list[Token], starred: bool) -> list[Token]:
        """`(\\alph*)`, or in short `(a)`."""
        label: list[Token] = []
        level = 0
        for part in pattern:
            level += (part.text == "{") - (part.text == "}")
            style = label.pop().text[1:] if starred and part.text == "*" and label else ""
            if style or (not starred and level == 0 and part.text in _STYLES):
                label += [token.spelt("\\@" + (style or _STYLES[part.text])), token.spelt("\\c@" + counter)]
            else:
                label.append(part)
        counted = [at for at, part in enumerate(label) if part.text == "\\c@" + counter]
        for at in reversed(counted[:-1] if not starred else []):  # in `(A1)` only the last counts
            letter = next(key for key, style in _STYLES.items() if label[at - 1].text == "\\@" + style)
            label[at - 1 : at + 1] = [token.spelt(letter)]
        return label

    def _caption(self, token: Token) -> None:
        kind = Plain(self.tex.name()) if token.text == "\\captionof" else self.tex.meaning("=float")
        if isinstance(kind, Plain) and self.tex.input.ahead() != "*":
            self._numbering.refstep(token, kind.text)
        self.tex.printer.put(token._replace(text="\\caption"))

    def _newtheorem(self, token: Token) -> None:
        tex, stream = self.tex, self.tex.input
        starred = stream.accept("*")
        stream.option()
        name, shared, title, within = tex.name(), stream.option(), stream.argument(), stream.option()
        if token.text.startswith("\\spn"):
            stream.argument(), stream.argument()
        self._declare(token, name, title, not starred, tex.text(shared), tex.text(within))

    def _declaretheorem(self, token: Token) -> None:
        tex = self.tex
        before, names, after = tex.input.option(), tex.name(), tex.input.option()
        settings = keys(before) | keys(after)

        def setting(*synonyms: str) -> list[Token]:
            return next((settings[key] for key in synonyms if key in settings), [])

        shared = tex.text(setting("sibling", "numberlike", "sharenumber", "sharecounter"))
        within = tex.text(setting("parent", "numberwithin", "within"))
        for name in filter(None, map(str.strip, names.split(","))):
            title = setting("name", "title", "heading") or tex.write(token, name.capitalize())
            self._declare(token, name, title, tex.text(setting("numbered")) != "no", shared, within)

    def _declare(self, token: Token, name: str, title: list[Token], numbered: bool, shared: str, within: str) -> None:
        tex, numbering = self.tex, self._numbering
        earlier = tex.groups.entries.get("\\" + name)
        is_second = name in self.theorems and earlier and earlier.origin == "author" and tex.is_defined("\\" + name)
        if name in KEPT_ENVIRONMENTS - {"algorithm"} or not name or is_second:  # LaTeX refuses it
            return
        shown = [part._replace(source=token.source, offset=token.offset, note="") for part in title]
        self.theorems[name] = self._title(token, shown) or name.capitalize()
        sure = token._replace(note="")
        if numbered and shared:
            numbering.share(sure, name, shared)
        elif numbered:
            numbering.create(sure, name, within)
            if within:
                body = map(token.spelt, ("\\the" + within, ".", "\\@arabic", "\\c@" + name))
                numbering.show_as(token, name, list(body))
        for spelt in (name, name + "rep")[: 1 + (token.text == "\\newtheoremrep")]:
            tex.define(sure, "\\" + spelt, Command(partial(self._theorem, name, numbered)), everywhere=True)
            tex.define(sure, "\\end" + spelt, Command(partial(self._close, name)), everywhere=True)

    def _title(self, token: Token, title: list[Token]) -> str:
        if token.source.foreign:  # which prints nothing
            return "".join(part.text for part in self.tex.expanded(title) if part.text[0] not in "\\{}").strip()
        return self._numbering.printed(title)

    def _theorem(self, name: str, numbered: bool, token: Token) -> None:
        tex = self.tex
        if tex.printer.in_preamble:
            return
        tex.groups.begin(name)
        early = tex.meaning("=early")
        number = self._numbering.refstep(token, name) if numbered and not early else ""
        if not numbered or early:
            self._numbering.label_as("", early.text if isinstance(early, Plain) else name)
        self._statement = Token(f"\\begin{{{name}}}", token.source, token.offset, note=number)
        tex.printer.put(self._statement, number)
        if tex.input.ahead() == "[" and tex.installed.has("thmtools"):
            self._keyed_title(token)

    def _keyed_title(self, token: Token) -> None:
        """thmtools: `[name=Descent, label=lem:descent, restate=descent]`."""
        option = self.tex.input.option() or []
        settings = keys(option)
        if settings.keys() & {"name", "note", "label", "restate"}:
            option = settings.get("name") or settings.get("note") or []
            if "label" in settings:
                self.tex.push([token.spelt("\\label"), *braced(settings["label"], token)])
            if "restate" in settings:
                self._keep(token, self.tex.text(settings["restate"]), "")
        if option:
            self.tex.push([token.spelt("["), *option, token.spelt("]")])

    def _restatable(self, token: Token, name: str) -> None:
        tex = self.tex
        title, inner, key = tex.input.option(), tex.name(), text_of(tex.input.argument()).lstrip("\\")
        self._statement = None
        tex.groups.set("\\@restate", Entry(Command(lambda at: self._keep(at, key, inner))))
        tex.push([token.spelt("\\@restate")])
        if title:
            tex.push([token.spelt("["), *title, token.spelt("]")])
        self._wrap(token, name, inner)
        if name.endswith("*"):  # it gets its number where `\key` prints it
            self._early[key] = inner
            tex.groups.set("=early", Entry(Plain(key)))

    def _keep(self, token: Token, key: str, name: str) -> None:
        """Remember the statement just begun, for `\\key` to print again."""
        begun = (each for each in reversed(self.tex.printer.tokens[-500:]) if each.text == f"\\begin{{{name}}}")
        if statement := self._statement or next(begun, None):
            self.restatable[key] = statement
            self.tex.define(token, "\\" + key, Command(partial(self._restate, key)), everywhere=True)

    def _restate(self, key: str, token: Token) -> None:
        if not self.tex.input.accept("*") and key in self._early:
            name, tokens, labels = self._early.pop(key), self.tex.printer.tokens, self._numbering.labels
            number, early = self._numbering.refstep(token, name), self.restatable[key]
            labels |= {each: Label(number, name, label.token) for each, label in labels.items() if label.kind == key}
            if early in tokens:
                self.restatable[key] = tokens[tokens.index(early)] = early._replace(note=number)
        self.tex.printer.put(token.spelt(RESTATED), key)

    def _is_own_statement(self, name: str, opening: Macro) -> bool:
        """Whether the author's environment sets a statement or a proof by hand, and so is best known by its name."""
        texts = [part.text for part in opening.body]
        begun = {
            text_of(opening.body[at + 2 : at + 4]).rstrip("}") for at, text in enumerate(texts) if text == "\\begin"
        }
        delegates = begun - _FRAMES or any(
            text[1:] in (*self.theorems, *DISPLAYS, "proof", "[", "comment") for text in texts if text[0] == "\\"
        )
        takes_body = any(parameter.kind == "b" for parameter in opening.parameters)
        return bool(_STATEMENT.match(name) or _HEADS.intersection(texts)) and not (delegates or takes_body)

    def _own_statement(self, token: Token, name: str, opening: Macro) -> None:
        tex = self.tex
        arguments = tex.input.arguments(token, opening.parameters)
        given = [each for each in arguments if each and each[0].depth <= token.depth and each[0].text != NO_VALUE]
        tex.groups.begin(name)
        self._numbering.label_as("", name)
        tex.groups.set("\\@opening", Entry(Macro(opening.body, (MANDATORY,) * len(arguments))))
        head = tex.typeset([token.spelt("\\@opening"), *(part for each in arguments for part in braced(each, token))])
        number = self._numbering.current()[0]
        self._numbering.label_as(number, name)
        if word := next((part.text for part in head if part.text in _HEADS), ""):
            self.theorems[name] = word
        self._statement = token.spelt(f"\\begin{{{name}}}")._replace(note=number)
        tex.printer.put(self._statement, number)
        if given:
            tex.push(
                [token.spelt("["), *(part for each in given for part in (*each, token.spelt(" "))), token.spelt("]")]
            )

    def _version(self, token: Token, *body: str) -> None:
        name = self.tex.name()
        if body or name.rstrip("*") not in KEPT_ENVIRONMENTS:
            self.tex.define(token, "\\" + name, Macro(tuple(map(token.spelt, body))))
        if name.rstrip("*") not in KEPT_ENVIRONMENTS:
            self.tex.define(token, "\\end" + name, Macro(()))

    def _hide(self, name: str, doubt: str) -> None:
        stream = self.tex.input
        hidden = stream.environment(name, nested=False)
        stream.take()
        stream.argument()
        self.tex.push(hidden if doubt else [], doubt)

    def _comment(self, token: Token) -> None:
        """As the opening of an environment, it hides the rest. Elsewhere its definition was not read."""
        group = self.tex.groups.top
        if _ENDING in group.saved:
            self._hide(group.opener, token.note)
            self.tex.groups.end(group.opener)
        else:
            self.tex.printer.print(token._replace(text="\\comment"), self.tex.input)

    def _add_hook(self, token: Token) -> None:
        name = self.tex.name()
        self._hooks.setdefault(name, []).extend(doubted(self.tex.input.argument(), token.note))

    def _enter(self, name: str, maths: bool | None = None) -> None:
        self.tex.groups.begin(name, maths)
        self._run_hooks(name)

    def _run_hooks(self, name: str) -> None:
        if name in self._hooks:
            self.tex.typeset(self._hooks[name])
