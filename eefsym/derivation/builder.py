"""`Derivation`, with which a Python file states its steps. Stating a step does not check it."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import sympy as sp

import eefsym
from eefsym.algebra.build import as_scalar
from eefsym.algebra.claim import make_claim, read_expression, subexpressions
from eefsym.algebra.latest_derivative import derivative_behind
from eefsym.algebra.shapes import shape_of
from eefsym.derivation import model
from eefsym.derivation.chains import ChainBuilder
from eefsym.derivation.context import Assumptions, Givens, Using, caller, symbols_in
from eefsym.derivation.experiment import experiment
from eefsym.derivation.model import Document, Entry, Place, Sign, Step
from eefsym.errors import InputError, ShapeError

_INEQUALITIES = tuple(sign for sign in get_args(Sign) if sign not in ("==", "->"))

# While a file loads, it hears of each new derivation, so that none is lost with its variable.
on_creation: ContextVar[Callable[["Derivation"], None]] = ContextVar("on_creation")

_MANY = (tuple, list, sp.Tuple)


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
        self.file = Path(caller().file)
        self.title = str(title) or self.file.stem
        self._context = Assumptions()
        self._entries: list[Entry | ChainBuilder] = []
        self._places: dict[str, Place] = {}
        if announce := on_creation.get(None):
            announce(self)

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
        self._context = self._context.for_step(given)

    def let(self, name: str | sp.Basic, meaning: object, *, id: str = "", text: str = "") -> Any:
        """Give an expression a name that later steps may use, and return its symbol."""
        body = read_expression(meaning)
        shape = shape_of(body)
        if isinstance(name, str):
            name = sp.MatrixSymbol(name, *shape) if shape else sp.Symbol(name, real=True)
        if not isinstance(name, sp.Symbol | sp.MatrixSymbol):
            raise InputError(f"let needs a name or a symbol, not {name}")
        body = body if name.is_Matrix else as_scalar(body)
        make_claim(name, body)
        self._context = self._context.naming(name, body)
        self._entries.append(model.Definition(**self._head(id, text, True), lhs=name, rhs=body))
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
        context = self._context.for_step(given)
        step = context.step(self._head(id, text), lhs, "==", rhs, using)
        if isinstance(step, Step):
            step = replace(step, asked=derivative_behind(lhs, step.claim.given))
        self._entries.append(step)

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
        context = self._context.for_step(given)
        self._entries.append(context.step(self._head(id, text), lhs, sign, rhs, using))

    def chain(
        self, id: str, start: object, *, given: Givens = (), text: str = "", using: Using = ()
    ) -> "ChainBuilder":
        """Begin a displayed chain. Its lines are `id.1`, `id.2`, ...; `id` joins its two ends."""
        own = Assumptions().assuming(given)
        head, givens = self._head(id, text), (*own.facts, *own.densities)
        chain = ChainBuilder(head, lambda: self._context.for_step(givens), start, using)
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
        head, context = self._head(id, text), self._context.for_step(given)
        part: dict[str, Any] = head | {"text": ""}
        correction = context.step(part, lhs, "==", corrected)
        wrong: Step | model.Unread
        try:
            build: Callable[[], object] = (
                printed if inspect.isfunction(printed) else lambda: printed
            )
            wrong = context.step(part, lhs, "==", build())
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
        """Name a function of `args` for `eefsym generate`. `expr` may be a tuple.

        Assumptions on the args carry over, and so do the names that `let` gave to its parts.
        """
        arguments = tuple(args)
        is_tuple = isinstance(expr, _MANY)
        typed = [read_expression(part) for part in (expr if isinstance(expr, _MANY) else [expr])]
        parts = [self.expand(part, arguments) for part in typed]
        body, written = (sp.Tuple(*each) if is_tuple else each[0] for each in (parts, typed))
        meanings = ((s, self.expand(s, arguments)) for s, _ in self._context.abbreviations)
        parts_used = set(subexpressions(body))
        # A name for a number or for one symbol would claim every other use of it.
        names = tuple(
            (s, part)
            for s, part in meanings
            if (body.has(part) if s.is_Matrix else part in parts_used and not part.is_Atom)
        )
        allowed = symbols_in(*arguments)
        facts = (self._context.spelled_out(fact, arguments) for fact in self._context.facts)
        inherited = [fact for fact in facts if symbols_in(fact) <= allowed]
        conditions = Assumptions().assuming(inherited).assuming(given).facts
        place = self._reserve(f"kernel {name}")
        kernel = model.Kernel(
            place=place,
            name=name,
            args=arguments,
            expr=body,
            written=written,
            given=conditions,
            doc=doc,
            names=names,
        )
        self._entries.append(kernel)
        return kernel

    def montecarlo(
        self,
        id: str,
        value: object,
        *,
        mean_of: object,
        over: Mapping[Any, Any],
        at: Any = ({},),
        args: Iterable[object] | None = None,
        given: Givens = (),
        text: str = "",
    ) -> None:
        """For `eefsym montecarlo`: `value`, a kernel or a scalar, is the mean of `mean_of`.

        `over` maps random vectors to their laws, in the order of drawing. `at` lists the cases,
        each a mapping from symbols to values. A kernel is called with `args`, or its own symbols.
        """
        facts = (*self.given, *Assumptions().assuming(given).facts)
        check = experiment(value, mean_of=mean_of, over=over, at=at, args=args, given=facts)
        self._entries.append(model.MonteCarlo(place=caller(), id=id, text=text, check=check))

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
                place=caller(),
                text=title,
                variable=variable,
                start=float(start),
                stop=float(stop),
                curves=drawn,
                ylabel=ylabel,
                logx=logx,
            )
        )

    def _repr_html_(self) -> str:
        return eefsym.notebook_view(self)

    def _head(self, id: str, text: str, optional: bool = False) -> dict[str, Any]:
        """The fields that every entry has."""
        if not isinstance(id, str) or not (id or optional):
            raise InputError(f'the first argument is the id of the step, such as "eq1", not {id!r}')
        place = self._reserve(f"id {id}") if id else caller()
        return {"id": id, "place": place, "text": " ".join(str(text).split())}

    def _reserve(self, name: str) -> Place:
        if name in self._places:
            raise InputError(f"the {name} is already used on line {self._places[name].line}")
        self._places[name] = caller()
        return self._places[name]


def _sides(lhs: object, rhs: object) -> dict[str, Any]:
    sides = {"lhs": lhs, "rhs": rhs}
    return {name: read_expression(side) for name, side in sides.items() if side is not None}
