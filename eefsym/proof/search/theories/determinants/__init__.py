"""Determinants: explore matrices whose determinants are related, then solve for exponents."""

from collections.abc import Iterator
from heapq import heappop

from eefsym.polynomials import scalars
from eefsym.polynomials.scalars import ONE, TooLarge
from eefsym.proof.search.state import State
from eefsym.proof.search.theories.determinants.graph import Graph, is_known
from eefsym.proof.search.theories.determinants.moves import diagonalise, expand, open_name

EXPANSIONS = (10, 30, 120, 500, 2000)  # by level


def relate_determinants(state: State) -> Iterator[None]:
    """Learn relations between the determinants in the goals. Yield after each."""
    wanted = {index for index, _ in state.in_play("det")} - state.cache.get(
        "stepping stones", set()
    )
    wanted = wanted.union(*(state.equations.normal(goal)[0].variables for goal in state.goals))
    targets = state.in_play("det", among=wanted)
    values = (state.equations.value(state.atoms.generators[index]) for index, _ in targets)
    is_open = any(state.in_play("det", among=scalars.variables(value)) for value in values)
    if is_open and state.is_new("determinants", len(targets), state.level):
        graph = Graph(state, [matrix for _, (matrix,) in targets])
        for _ in _explore(graph):
            while graph.found:
                graph.apply(graph.table.origin(graph.found.pop()))
                yield


def shorten_determinants(state: State) -> None:
    """Write each determinant in the goals in terms of those of the simplest matrices found."""
    used = set().union(*(state.equations.normal(goal)[0].variables for goal in state.goals))
    matrices = [matrix for _, (matrix,) in state.in_play("det", among=used)]
    if not matrices or not state.is_new("shorten", *matrices):
        return
    graph = Graph(state, matrices, by_size=True)
    for _ in _explore(graph):
        pass
    for matrix in matrices:
        taken = graph.table.reduce({graph.number(matrix): ONE})[1]
        graph.apply(graph.table.sources(taken))


def _explore(graph: Graph) -> Iterator[None]:
    """Expand the simplest matrices first. Yield after each."""
    for matrix in filter(None, graph.written):
        open_name(graph, matrix)
    yield
    for _ in range(EXPANSIONS[graph.state.level] + 8 * graph.count):
        if not any(graph.table.reduce({i: ONE})[0] for i in range(graph.count)):
            return
        if not graph.queue:
            break
        _, graph.depth, number = heappop(graph.queue)
        try:
            expand(graph, graph.matrices[number])
        except TooLarge:
            continue
        yield
    for matrix in graph.targets if graph.state.level == 0 else ():
        if not is_known(matrix) and len(matrix.terms) <= 8:
            diagonalise(graph, matrix)
            yield
