"""Beam search for a graph: top-down, one arc at a time, until every vertex has stopped."""

import functools
import operator
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PyTree

from semtag_jax.families.attach.model import Attacher, Encoded, Focus
from semtag_jax.families.attach.walks import NOWHERE, NULL, STOP, Step

ARCS_PER_PLACE, MAX_ARCS = 4, 256
# The search ends when all that is unfinished is this far, in nats, below a finished graph.
_MARGIN = 8.0
# The least probability that a word has no vertex.
_DOUBT = 1e-4
# The weight of log p(z_i is null) for a word that the graph leaves out.
_COVERAGE = 0.7


class Partial(NamedTuple):
    """A graph so far. Arc 0 stands for the root's head, and each later one may bring a vertex.

    Attributes:
        arcs: The fields of each `Step`.
        size: The number of arcs so far.
        at: The arc that brought the vertex being worked on, or -1 when the graph is finished.
        site: What the model sees of that vertex.
        score: The graph's log-probability. A finished graph also pays for the words it leaves out.
    """

    arcs: Int[Array, "m 5"]
    size: Int[Array, ""]
    at: Int[Array, ""]
    site: Focus
    score: Float[Array, ""]


@functools.partial(jax.jit, static_argnums=(0, 1))
def search(
    models: Sequence[Attacher], beam_size: int, params: Sequence[PyTree], batch: dict[str, Array]
) -> Partial:
    """Returns a beam for each row, best first. An ensemble's log-probabilities are averaged."""
    members = [
        model.bind({"params": variables["params"]})
        for model, variables in zip(models, params, strict=True)
    ]
    sentences = [member.encode(batch) for member in members]
    return jax.vmap(functools.partial(_search, members, beam_size))(sentences)


def results(beam: Partial) -> Iterator[tuple[list[Step], float, bool]]:
    """Yields the steps and score of each good graph in one row's beam, and whether it was full."""
    finished = np.flatnonzero(beam.at < 0)
    for row in finished[beam.score[finished] >= beam.score[finished[0]] - _MARGIN]:
        steps = list(map(Step._make, beam.arcs[row, : beam.size[row]].tolist()))
        yield steps, float(beam.score[row]), len(steps) == beam.arcs.shape[1]


def _search(members: Sequence[Attacher], beam_size: int, sentences: Sequence[Encoded]) -> Partial:
    mask, labels = sentences[0].mask, sentences[0].tags.shape[-1]
    null = _mean([jnp.exp(sentence.tags[:, NULL]) for sentence in sentences]).clip(_DOUBT)
    skipping = _COVERAGE * jnp.log(null) * (mask & (jnp.arange(len(mask)) != NOWHERE))
    limit = min(ARCS_PER_PLACE * len(mask), MAX_ARCS) + 1

    def states(graph: Partial) -> list[Array]:
        return [m.state(s, graph.site) for m, s in zip(members, sentences, strict=True)]

    def roles(graph: Partial, states: Sequence[Array]) -> Array:
        scores = _mean([m.roles(h, graph.site) for m, h in zip(members, states, strict=True)])
        stops = jnp.arange(len(scores)) == STOP
        # A graph that is full can only stop, whatever the rules say, and an empty one cannot.
        scores = jnp.where(graph.size < limit, scores, jnp.log(stops) - _MARGIN)
        scores = jnp.where(stops & (graph.size == 1), -jnp.inf, scores)
        scores += stops * (graph.at == 0) * skipping.sum(where=~graph.site.used)
        return graph.score + jnp.where(graph.at < 0, jnp.log(stops), scores)

    def fillers(graph: Partial, states: Sequence[Array], role: Array) -> Array:
        inputs = zip(members, sentences, states, strict=True)
        scores = _mean([m.fillers(s, h, graph.site, role) for m, s, h in inputs]).ravel()
        return graph.score + jnp.where(role == STOP, jnp.log(jnp.arange(len(scores)) == 0), scores)

    def step(beam: Partial) -> Partial:
        beam_states = jax.vmap(states)(beam)
        beam, source, role = _best(beam, jax.vmap(roles)(beam, beam_states))
        beam, source, filler = _best(
            beam, jax.vmap(fillers)(beam, [h[source] for h in beam_states], role)
        )
        return jax.vmap(_advance)(beam, role[source], *jnp.divmod(filler, labels))

    def is_open(beam: Partial) -> Bool[Array, ""]:
        finished = beam.score.max(where=beam.at < 0, initial=-jnp.inf)
        return ((beam.at >= 0) & (beam.score > finished - _MARGIN)).any()

    zero = jnp.zeros(beam_size, int)
    site = Focus._make([*[zero] * 6, jnp.zeros((beam_size, len(mask)), bool)])
    arcs, scores = jnp.zeros((beam_size, limit, 5), int), jnp.log(jnp.arange(beam_size) == 0)
    return jax.lax.while_loop(is_open, step, Partial(arcs, zero + 1, zero, site, scores))


def _mean(arrays: Sequence[Array]) -> Array:
    return sum(arrays[1:], arrays[0]) / len(arrays)


def _best(beam: Partial, scores: Float[Array, "beam options"]) -> tuple[Partial, Array, Array]:
    """Returns the graphs that the best options continue, with their rows and those options."""
    best, chosen = jax.lax.top_k(scores.ravel(), len(scores))
    source, option = jnp.divmod(chosen, scores.shape[1])
    return jax.tree.map(operator.itemgetter(source), beam)._replace(score=best), source, option


def _advance(graph: Partial, role: Array, place: Array, label: Array) -> Partial:
    """Adds an arc and goes down to its new vertex, if it has one. `STOP` goes back up."""
    site, stops, descends = graph.site, role == STOP, label != NULL
    standing = jnp.where(place == NOWHERE, site.place, place)
    arcs = graph.arcs.at[graph.size].set(
        jnp.stack([graph.at, role, place, label, standing]), mode="drop"
    )
    above = jnp.where(graph.at > 0, arcs[graph.at, 0], -1)
    at = jnp.select([stops, descends], [above, graph.size], graph.at)
    previous = jnp.select([stops, descends], [site.role, STOP], role)
    head, vertex_role, _, vertex_label, vertex_place = arcs[at]
    is_new = descends & (place != NOWHERE)
    latest, used = jnp.where(is_new, place, site.latest), site.used.at[place].max(is_new)
    site = Focus(vertex_place, vertex_label, previous, vertex_role, arcs[head, 3], latest, used)
    return Partial(arcs, graph.size + ~stops, at, site, graph.score)
