"""Take a claim apart until only algebra is left: derivatives, limits, then branches."""

from contextlib import suppress

import sympy as sp

from eefsym.algebra.claim import Claim
from eefsym.algebra.dependence import symbols_of
from eefsym.algebra.derivatives import expand_derivatives
from eefsym.algebra.polynomial import Misfit
from eefsym.budget import QUICK, OutOfSteps, charge, share
from eefsym.errors import UndefinedError, UnsupportedError
from eefsym.proof.certificate import Proof, Rejected
from eefsym.proof.checker.branches import branch_rule, comparisons
from eefsym.proof.checker.induction import induction_rule
from eefsym.proof.checker.weakening import weakening_rule
from eefsym.proof.instances import try_witness
from eefsym.proof.search.limits import limit_tactic
from eefsym.proof.search.orders import Style
from eefsym.proof.search.prover import Strategy, prove_algebra

RECURSION = 5  # this many named matrices are likely a recursion


def find_proof(claim: Claim, level: int) -> Proof | None:
    """One attempt. A higher level tries harder, at several times the cost."""

    def solve(premise: Claim) -> Proof | None:
        return find_proof(premise, level)

    def solve_if_plausible(premise: Claim) -> Proof | None:
        """For guesses, of which many are false."""
        return None if _fails_somewhere(premise) else solve(premise)

    def by_premises(rule: str, hints: tuple[object, ...], premises: list[Claim]) -> Proof | None:
        proofs = []
        for premise in premises:
            if (proof := solve(premise)) is None:
                return None
            proofs.append(proof)
        return Proof(rule, hints, tuple(proofs))

    charge(len(claim.nodes))
    try:
        if claim.holds(sp.Derivative):
            return by_premises("derivatives", (), expand_derivatives(claim))
        if claim.holds(sp.Limit):
            return limit_tactic(claim, solve_if_plausible)
        if claim.holds(sp.Piecewise) and (test := next(comparisons(claim), None)) is not None:
            return by_premises("branches", (test,), branch_rule(claim, (test,)))
        for count in _exponents(claim) if level > 0 else ():
            with suppress(Rejected):
                if proof := by_premises("induction", (count,), induction_rule(claim, (count,))):
                    return proof
        for kept in _selections(claim, level):
            if len(kept) == len(claim.given):
                proof = _algebra(claim, level)
            else:
                with share(0.7):
                    proof = _algebra(weakening_rule(claim, kept)[0], level)
                proof = proof and Proof("weakening", kept, (proof,))
            if proof:
                return proof
        charge(0)
        return None
    except (UnsupportedError, UndefinedError, Rejected, Misfit):
        return None


def _fails_somewhere(claim: Claim) -> bool:
    with share(0.1, at_most=QUICK / 2):
        witness = try_witness(claim.goal)
    return witness is not None and not witness.agrees


def _exponents(claim: Claim) -> list[sp.Symbol]:
    """The symbols in powers of matrices."""
    powers = (node for node in claim.nodes if isinstance(node, sp.MatPow))
    return sorted({s for power in powers for s in power.exp.free_symbols}, key=str)


def _selections(claim: Claim, level: int) -> list[tuple[int, ...]]:
    """The subsets of the givens to try. Low levels leave out definitions that nothing refers to."""
    everything = tuple(range(len(claim.given)))
    if not claim.definitions or level > 2:
        return [everything]
    symbols = [symbols_of(given) for given in claim.given]
    wanted = symbols_of(claim.lhs, claim.rhs)
    own = tuple(index for index, used in enumerate(symbols) if used <= wanted)
    bodies = claim.definitions
    defining = {
        index: name
        for index, given in enumerate(claim.given)
        if isinstance(given, sp.Eq)
        for name, body in (given.args, given.args[::-1])
        if bodies.get(name) == body
    }
    wanted = wanted.union(*(used for index, used in enumerate(symbols) if index not in defining))
    for name in reversed(bodies):
        wanted |= symbols_of(bodies[name]) if name in wanted else set()
    needed = tuple(i for i in range(len(symbols)) if i not in defining or defining[i] in wanted)
    # A condition on a given matrix, such as that it is invertible, needs only what is said of it.
    subsets = [own, needed] if own and claim.relation != "==" else [needed]
    return list(dict.fromkeys(subsets + [everything] * (level == 2)))


def _algebra(claim: Claim, level: int) -> Proof | None:
    names = sum(symbol.is_Matrix for symbol in claim.definitions)
    styles = [Style.SHORT]
    if names >= RECURSION:
        styles = [Style.STATES, Style.SHORT, Style.EXPANDED]
    elif names:
        styles = [Style.EXPANDED, Style.SHORT]
    if level < 2 and claim.relation != "==":
        del styles[1:]
    strategies = [Strategy(style, level) for style in styles]
    if claim.holds(sp.MatAdd) and level > 1:
        strategies += [Strategy(Style.CLOSED, level), Strategy(Style.SHORT, level, name_sums=True)]
    for left, strategy in zip(range(len(strategies), 0, -1), strategies, strict=True):
        with suppress(OutOfSteps), share(1 if left == 1 else 0.6):
            if proof := prove_algebra(claim, strategy):
                return proof
    return None
