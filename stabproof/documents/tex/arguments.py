"""How a macro takes its arguments, in the manner of `\\def`, of `\\newcommand` or of xparse."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.documents.tex.meanings import FALSE, NO_VALUE, TRUE, Parameter, Spoilt, is_word
from stabproof.documents.tex.tokens import DIRECTIVE, SPACE, Stream, Token, text_of

MANDATORY, STAR, OPTION = Parameter("m"), Parameter("t", ("*",)), Parameter("d", ("[", "]"))
_SECOND_LOOKS = 20  # each costs the rest of the file


class Input(Stream):
    """A stream in which an argument that is never closed doesn't take the rest of the file with it."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        super().__init__(tokens)
        self._runaways = 0

    def give_back(self, tokens: list[Token]) -> None:
        """Return what was taken in vain search of an end."""
        self._runaways += 1
        if self._runaways <= _SECOND_LOOKS:
            self.push(tokens)

    def until(self, closer: str) -> list[Token]:
        return self.delimited((closer,))

    def delimited(self, marks: tuple[str, ...], opener: str = "") -> list[Token]:
        """Take the tokens before `marks` outside braces, and drop those. With an `opener`, pairs nest."""
        taken: list[Token] = []
        level = inner = 0
        take = self.take_one if any(map(str.isalpha, marks)) else self.take
        while self.pending:
            token = take()
            text = token.text
            if level == 0:
                start = len(taken) + 1 - len(marks)
                if text == marks[-1] and not inner and tuple(each.text for each in taken[start:]) == marks[:-1]:
                    return taken[:start]
                if text == "}":
                    self.pending.append(token)
                    break
                inner = max(inner + (text == opener) - (text == marks[-1]), 0)
            level += (text == "{") - (text == "}")
            taken.append(token)
        self.give_back(taken)
        raise Spoilt(f"has an argument that is never closed by `{''.join(marks)}`")

    def argument(self) -> list[Token]:
        directives = []
        while self.ahead()[:1] == DIRECTIVE:
            self.skip_spaces()
            directives.append(self.take())
        argument = super().argument()
        self.push(directives)
        return argument

    def single(self) -> Token:
        """The next token, as `\\let` and `\\ifx` take it."""
        if not self.pending:
            raise Spoilt("lacks its argument")
        token = self.take_one()
        if is_word(token.text):
            self.skip_spaces()
        return token

    def environment(self, name: str, nested: bool = True) -> list[Token]:
        """The tokens before `\\end{name}`, which stays."""
        taken: list[Token] = []
        level = 0
        while self.pending:
            text = self.peek()
            if text == "\\end" or (nested and text == "\\begin"):
                if text_of(self.pending[-2:-40:-1]).startswith(f"{{{name}}}"):
                    level += 1 if text == "\\begin" else -1
                    if level < 0:
                        return taken
            taken.append(self.take())
        self.give_back(taken)
        raise Spoilt(f"is never closed by `\\end{{{name}}}`")

    def arguments(self, name: Token, parameters: Sequence[Parameter]) -> list[list[Token]]:
        found = []
        at = 0
        while at < len(parameters):
            parameter = parameters[at]
            at += 1
            if parameter.kind == "=":
                self._expect(parameter.marks)
            elif parameter.kind == "e":
                run = [parameter]
                while at < len(parameters) and parameters[at].kind == "e":
                    run.append(parameters[at])
                    at += 1
                given = self._embellishments({each.marks[0] for each in run})
                found += [_or_default(given.get(each.marks[0]), each, name) for each in run]
            else:
                argument = _or_default(self._argument(name, parameter), parameter, name)
                found.append(_split(argument, *parameter.split, name) if parameter.split else argument)
        return [_with_others(argument, found) for argument in found]

    def _expect(self, marks: tuple[str, ...]) -> None:
        for mark in marks:
            if not self.peek().startswith(mark):
                raise Spoilt("is not used as its definition asks")
            self.single()

    def _embellishments(self, marks: set[str]) -> dict[str, list[Token]]:
        given: dict[str, list[Token]] = {}
        while (mark := self.ahead()) in marks and mark not in given:
            self.accept(mark)
            given[mark] = self.argument()
        return given

    def _argument(self, name: Token, parameter: Parameter) -> list[Token] | None:
        kind, marks = parameter.kind, parameter.marks
        if kind == "m":
            return self.argument()
        if kind == "t":
            return [name.spelt(TRUE if self.accept(marks[0]) else FALSE)]
        if kind == "g":
            return self.argument() if self.ahead() == "{" else None
        if kind == "b":
            return self.environment(marks[0])
        if kind == "l":
            taken = self.until("{")
            self.push([name.spelt("{")])
            return taken
        if kind == "u":
            return unbraced(self.delimited(marks))
        if not self.accept(marks[0]):
            return None
        return unbraced(self.delimited(marks[1:], marks[0] if kind == "d" else ""))


def _or_default(given: list[Token] | None, parameter: Parameter, name: Token) -> list[Token]:
    if given is not None:
        return given
    texts = [NO_VALUE] if parameter.default is None else [token.text for token in parameter.default]
    return [Token(text, name.source, name.offset, name.depth + 1, name.until) for text in texts]


def _with_others(argument: list[Token], arguments: list[list[Token]]) -> list[Token]:
    """A default such as `O{#2}` is another argument."""
    if len(argument) == 2 and argument[0].text == "#" and argument[1].text in "123456789"[: len(arguments)]:
        return arguments[int(argument[1].text) - 1]
    return argument


def _split(argument: list[Token], mark: str, count: int, name: Token) -> list[Token]:
    parts = list(listed(argument, mark))
    parts += [[name.spelt(NO_VALUE)]] * (count - len(parts))
    return [token for part in parts for token in braced(part, name)]


def unbraced(tokens: list[Token]) -> list[Token]:
    """Without the braces, if all of it is one group."""
    if tokens and tokens[0].text == "{" and tokens[-1].text == "}":
        stream = Stream(tokens)
        inside = stream.argument()
        if not stream:
            return inside
    return tokens


def braced(tokens: Sequence[Token], at: Token) -> list[Token]:
    return [at.spelt("{"), *tokens, at.spelt("}")]


def trimmed(tokens: list[Token]) -> list[Token]:
    kept = [at for at, token in enumerate(tokens) if token.text != SPACE]
    return tokens[kept[0] : kept[-1] + 1] if kept else []


def listed(tokens: Sequence[Token], separator: str = ",") -> Iterator[list[Token]]:
    """The entries of a list, without the spaces around them."""
    entry: list[Token] = []
    level = 0
    for token in tokens:
        level += (token.text == "{") - (token.text == "}")
        if token.text == separator and level == 0:
            yield trimmed(entry)
            entry = []
        else:
            entry.append(token)
    if entry := trimmed(entry):
        yield entry


def keys(tokens: Sequence[Token] | None) -> dict[str, list[Token]]:
    """A list of `key=value`."""
    pairs = ([*listed(entry, "="), [], []] for entry in listed(tokens or ()))
    return {text_of(pair[0]): unbraced(pair[1]) for pair in pairs}


def parameters_of_def(pattern: Sequence[Token]) -> tuple[Parameter, ...]:
    """What stands between `\\def\\name` and its body."""
    stream = Input(pattern)
    stretches: list[list[str]] = [[]]
    before_brace = False
    while stream:
        text = stream.single().text
        if text != "#":
            stretches[-1].append(text)
        elif stream:
            stream.take()
            stretches.append([])
        else:
            before_brace = True
    prefix, *ends = map(tuple, stretches)
    parameters = [Parameter("u", marks) if marks else MANDATORY for marks in ends]
    if before_brace and parameters[-1:] == [MANDATORY]:
        parameters[-1] = Parameter("l")
    return (Parameter("=", prefix), *parameters) if prefix else tuple(parameters)


def parameters_of_xparse(specification: Sequence[Token], environment: str = "") -> tuple[Parameter, ...]:
    stream = Input([token for token in specification if token.text != SPACE])
    found: list[Parameter] = []
    split = None
    while stream:
        letter = stream.take_one().text
        kind = letter.lower()
        if letter in "+!>":
            split = _processor(stream.argument()) if letter == ">" else split
            continue
        if kind == "e":
            marks, defaults = stream.argument(), Input(stream.argument() if letter == "E" else ())
            found += [Parameter("e", (m.text,), tuple(defaults.argument()) if defaults else None) for m in marks]
            continue
        if kind in ("d", "r"):
            parameter = Parameter("d", (stream.single().text, stream.single().text))
        elif kind in ("t", "u"):
            parameter = Parameter(kind, tuple(part for token in stream.argument() for part in _letters(token.text)))
        elif kind in ("m", "g", "l", "o", "s") or (kind == "b" and environment):
            parameter = {"o": OPTION, "s": STAR, "b": Parameter("b", (environment,))}.get(kind, Parameter(kind))
        else:
            raise Spoilt(f"takes an argument of the type `{letter}`, which is not read")
        if kind in ("t", "u") and not parameter.marks:
            raise Spoilt("has an argument without a delimiter")
        found.append(parameter._replace(default=tuple(stream.argument()) if letter.isupper() else None, split=split))
        split = None
    return tuple(found)


def _processor(tokens: list[Token]) -> tuple[str, int] | None:
    stream = Input(tokens)
    name = text_of(stream.argument())
    count = text_of(stream.argument()) if name == "\\SplitArgument" else ""
    if name == "\\SplitList" or count in tuple("12345678"):
        return text_of(stream.argument()), int(count or -1) + 1
    if name != "\\TrimSpaces":
        raise Spoilt(f"passes an argument to `{name}`, which is not read")
    return None


def _letters(text: str) -> Sequence[str]:
    return text if text.isalpha() else [text]
