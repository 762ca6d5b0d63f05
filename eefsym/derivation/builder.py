"""`Derivation`, with which a Python file states its steps. Stating a step does not check it."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, get_args

import sympy as sp

import eefsym
from eefsym.algebra.build import as_scalar
from eefsym.algebra.claim import make_claim, read_expression
from eefsym.algebra.shapes import shape_of
from eefsym.derivation import model
from eefsym.derivation.context import Context, Givens, symbols_in
from eefsym.derivation.model import Document, Entry, Place, Sign, Step
from eefsym.errors import InputError, ShapeError

Using = str | Iterable[str]
_INEQUALITIES = tuple(sign for sign in get_args(Sign) if sign not in ("==", "->"))


class Derivation:
    """The steps of one section, in the order in which they are written.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
    >>> d = Derivation("Traces")
    >>> d.assume(sp.Q.symmetric(A))
    >>> C = d.let("C", A * B)
    >>> _ = d.chain("eq1", sp.Trace(C)).equals(sp.Trace(B * A)).equals(sp.Trace(A * B.T))
    >>> [step.id for step in d.document.steps]
    ['eq1.1', 'eq1.2', 'eq1']
    """

    def __init__(self, title: str = "") -> None:
        self.file = Path(_caller().file)
        self.title = str(title) or self.file.stem
        self._context = Context()
        self._entries: list[Entry | ChainBuilder] = []
        self._places: dict[str, Place] = {}

    @property
    def document(self) -> Document:
        """What has been stated so far, as frozen data."""
        entries = (e.freeze() if isinstance(e, ChainBuilder) else e for e in self._entries)
        return Document(self.title, self.file, tuple(entries))

    @property
    def given(self) -> tuple[sp.Basic, ...]:
        """The assumptions and abbreviations so far, to pass on to `kl`, `simplify` and the like."""
        context = self._context
        return context.bearing_on(*context.facts, *(name for name, _ in context.abbreviations))

    def assume(self, *given: object) -> None:
        """Add givens, or general densities, to every later step that they bear on."""
        self._context = self._context.assuming(given)

    def let(self, name: str | sp.Basic, meaning: object, *, id: str = "", text: str = "") -> Any:
        """Give an expression a name that later steps may use, and return its symbol."""
        body = read_expression(meaning)
        shape = shape_of(body)
        if isinstance(name, str):
            name = sp.MatrixSymbol(name, *shape) if shape else sp.Symbol(name, real=True)
        if not isinstance(name, sp.Symbol | sp.MatrixSymbol):
            raise InputError(f"let needs a name or a symbol, not {name}")
        if name in symbols_in(
            body, *(part for pair in self._context.abbreviations for part in pair)
        ):
            raise InputError(f"{name} is already in use, so it cannot name {body}")
        body = body if name.is_Matrix else as_scalar(body)
        make_claim(name, body)
        self._entries.append(model.Definition(**self._head(id, text, True), lhs=name, rhs=body))
        self._context = self._context.naming(name, body)
        return name

    def expand(self, expr: object, keep: Iterable[sp.Basic] = ()) -> Any:
        """Write out every name from `let`, except those in `keep`."""
        return self._context.spelled_out(read_expression(expr), keep)

    def define(self, id: str, text: str, lhs: object = None, rhs: object = None) -> None:
        """Record a definition or a modelling choice, which nothing could prove."""
        self._entries.append(model.Definition(**self._head(id, text), **_sides(lhs, rhs)))

    def cite(self, id: str, text: str, lhs: object = None, rhs: object = None) -> None:
        """Record a result that is taken on trust. No other step can draw on it."""
        self._entries.append(model.Cited(**self._head(id, text), **_sides(lhs, rhs)))

    def step(
        self,
        id: str,
        lhs: object,
        rhs: object,
        *,
        given: Givens = (),
        text: str = "",
        using: Using = (),
    ) -> None:
        """Claim that two sides are equal. `using` names theorems by which one was computed."""
        context = self._context.assuming(given)
        self._entries.append(_step(self._head(id, text), context, lhs, "==", rhs, using))

    def inequality(
        self,
        id: str,
        lhs: object,
        sign: Sign,
        rhs: object,
        *,
        given: Givens = (),
        text: str = "",
        using: Using = (),
    ) -> None:
        """Claim that two scalars are related by `>=`, `>`, `<=`, `<` or `!=`."""
        if sign not in _INEQUALITIES:
            raise InputError(f"the sign of an inequality is one of {', '.join(_INEQUALITIES)}")
        context = self._context.assuming(given)
        self._entries.append(_step(self._head(id, text), context, lhs, sign, rhs, using))

    def chain(
        self, id: str, start: object, *, given: Givens = (), text: str = "", using: Using = ()
    ) -> "ChainBuilder":
        """Begin a displayed chain. Its lines are `id.1`, `id.2`, ...; `id` joins its two ends."""
        chain = ChainBuilder(self._head(id, text), self._context.assuming(given), start, using)
        self._entries.append(chain)
        return chain

    def misprint(
        self,
        id: str,
        lhs: object,
        *,
        printed: object,
        corrected: object,
        given: Givens = (),
        text: str = "",
    ) -> None:
        """Declare that `lhs` is not `printed` but `corrected`. Both halves are checked.

        Pass `printed` as a lambda if SymPy refuses to build it because its shapes do not fit.
        """
        head, context = self._head(id, text), self._context.assuming(given)
        part = head | {"text": ""}
        correction = _step(part, context, lhs, "==", corrected)
        wrong: Step | model.Unread
        try:
            build: Callable[[], object] = (
                printed if inspect.isfunction(printed) else lambda: printed
            )
            wrong = _step(part, context, lhs, "==", build())
        except (ShapeError, sp.ShapeError) as error:
            wrong = model.Unread(**part, reason=str(error), ill_formed=True)
        self._entries.append(model.Misprint(**head, printed=wrong, correction=correction))

    def note(self, text: str, *, id: str = "") -> None:
        """Add a remark to the report."""
        self._entries.append(model.Note(**self._head(id, text, True)))

    def kernel(
        self,
        name: str,
        args: Iterable[sp.Basic],
        expr: object,
        *,
        given: Givens = (),
        doc: str = "",
    ) -> model.Kernel:
        """Name a function of `args` for `eefsym generate`. Assumptions on the args carry over."""
        arguments = tuple(args)
        body = self.expand(expr, keep=arguments)
        allowed = symbols_in(*arguments)
        facts = (self._context.spelled_out(fact, arguments) for fact in self._context.facts)
        inherited = [fact for fact in facts if symbols_in(fact) <= allowed]
        conditions = Context().assuming(inherited).assuming(given).facts
        place = self._reserve(f"kernel {name}")
        kernel = model.Kernel(
            place=place, name=name, args=arguments, expr=body, given=conditions, doc=doc
        )
        self._entries.append(kernel)
        return kernel

    def montecarlo(self, id: str, check: object, *, text: str = "") -> None:
        """Add a numeric cross-check of the step `id`, for `eefsym montecarlo`."""
        self._entries.append(model.MonteCarlo(place=_caller(), id=id, text=text, check=check))

    def plot(
        self,
        title: str,
        curves: Mapping[str, object],
        over: tuple[sp.Symbol, float, float],
        *,
        ylabel: str = "",
        logx: bool = False,
    ) -> None:
        """Add a figure to the report: labelled scalars, as `over = (variable, start, stop)`."""
        variable, start, stop = over
        drawn = tuple((str(label), self.expand(f, keep=[variable])) for label, f in curves.items())
        for label, curve in drawn:
            if unknown := sorted(map(str, curve.free_symbols - {variable})):
                raise InputError(f"the curve {label!r} needs a value for {', '.join(unknown)}")
        self._entries.append(
            model.Plot(
                place=_caller(),
                text=title,
                variable=variable,
                start=float(start),
                stop=float(stop),
                curves=drawn,
                ylabel=ylabel,
                logx=logx,
            )
        )

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return eefsym.notebook_view(self)

    def _head(self, id: str, text: str, optional: bool = False) -> dict[str, Any]:
        """The fields that every entry has."""
        if not isinstance(id, str) or not (id or optional):
            raise InputError(f'the first argument is the id of the step, such as "eq1", not {id!r}')
        place = self._reserve(f"id {id}") if id else _caller()
        return {"id": id, "place": place, "text": " ".join(str(text).split())}

    def _reserve(self, name: str) -> Place:
        if name in self._places:
            raise InputError(f"the {name} is already used on line {self._places[name].line}")
        self._places[name] = _caller()
        return self._places[name]


class ChainBuilder:
    """Adds lines to a chain. Each method returns the chain, so that calls can follow each other."""

    def __init__(self, head: dict[str, Any], context: Context, start: object, using: Using) -> None:
        self._head, self._context, self._using = head, context, using
        self._first = self._last = read_expression(start)
        self._lines: list[Step] = []

    def equals(self, expr: object, text: str = "") -> Self:
        """The line before equals `expr`."""
        return self._add("==", expr, text)

    def at_most(self, expr: object, text: str = "") -> Self:
        """The line before is no greater than `expr`."""
        return self._add("<=", expr, text)

    def at_least(self, expr: object, text: str = "") -> Self:
        """The line before is no less than `expr`."""
        return self._add(">=", expr, text)

    def tends_to(self, expr: object, variable: sp.Symbol, to: object, text: str = "") -> Self:
        """The line before tends to `expr` as `variable` goes to `to`."""
        self._first, self._last = (sp.Limit(e, variable, to) for e in (self._first, self._last))
        return self._add("->", expr, text)

    def freeze(self) -> model.Chain:
        """The chain as data."""
        if not self._lines:
            raise InputError("a chain needs a line: add .equals(...)", str(self._head["place"]))
        signs = {line.sign for line in self._lines}
        order: tuple[Sign, ...] = ("<=", ">=", "->", "==")
        sign = next(sign for sign in order if sign in signs)
        whole = _step(self._head, self._context, self._first, sign, self._last, self._using)
        return model.Chain(**self._head, lines=tuple(self._lines), whole=replace(whole, text=""))

    def _add(self, sign: Sign, expr: object, text: str) -> Self:
        if {"<=", ">="} <= {sign, *(line.sign for line in self._lines)}:
            raise InputError("a chain cannot run both up and down; start another")
        head = {
            "id": f"{self._head['id']}.{len(self._lines) + 1}",
            "place": _caller(),
            "text": text,
        }
        using = () if self._lines else self._using
        self._lines.append(_step(head, self._context, self._last, sign, expr, using))
        self._last = self._lines[-1].right
        return self


def _step(
    head: dict[str, Any],
    context: Context,
    left: object,
    sign: Sign,
    right: object,
    using: Using = (),
) -> Step:
    lhs, rhs = read_expression(left), read_expression(right)
    densities = context.densities_in(lhs, rhs)
    given = context.bearing_on(lhs, rhs)
    match sign:
        case "<=" | "<":
            claim = make_claim(rhs, lhs, given, ">=" if sign == "<=" else ">")
        case "->":
            claim = make_claim(lhs, rhs, given)
        case _:
            claim = make_claim(lhs, rhs, given, sign)
    rules = (using,) if isinstance(using, str) else tuple(using)
    return Step(**head, claim=claim, sign=sign, using=rules, densities=densities)


def _sides(lhs: object, rhs: object) -> dict[str, Any]:
    sides = {"lhs": lhs, "rhs": rhs}
    return {name: read_expression(side) for name, side in sides.items() if side is not None}


def _caller() -> Place:
    """The line outside this module that made the current call."""
    frame = inspect.currentframe()
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno) if frame else Place("<unknown>", 0)
