"""The options that many calls share, documented once."""

import re
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_SECTIONS = {
    "nature": """
        nature : {"aware", "unaware", "observed"} or Nature, default "aware"
            Nature sees the group, or only the context, or keeps to Q's outcome rates. A `Nature`
            sees a part of the group.
        """,
    "natures": """
        nature : str, Nature or a list of them, optional
            Of "aware", "unaware", "observed" and any `Nature`. By default the first two, and the
            third as well if Q has outcomes.
        """,
    "level": """
        tau, delta : float
            The constraint's level: δ itself, or for demographic parity τ, with δ = τ·TV. Give one.
        """,
    "levels": """
        tau, delta : float or list of float, optional
            The constraint's levels: δ itself, or for demographic parity τ, with δ = τ·TV. The
            default is 21 levels, from 0 to where the constraint stops binding.
        """,
    "game": """
        actions : int, list or "continuous", default 101
            The size of an even grid of forecasts on [0, 1], or your own actions. A frontier, unlike
            a learner, can also have every forecast in [0, 1].
        minimize : str or Criterion, default "group-calibration"
            The objective.
        subject_to : str, Criterion or None, default "demographic-parity"
            The constraint.
        also : dict, optional
            Further constraints, each with its level.
        radius : float, optional
            How far the observed Nature may move each outcome rate. By default, not at all.
        reward : callable, optional
            A function of (action, outcome, context, group), in place of −(action − outcome)².
        outcomes : list, optional
            Your own outcomes, in place of 0 and 1.
        """,
    "effort": """
        gap : float, optional
            Go on until upper − lower is at most this; 0.001 if only a time limit is given.
        time_limit : float, optional
            Seconds for all the solving; 60 if only a gap is given. What is proved by then is
            returned, as it is after Ctrl-C.
        """,
    "confidence": """
        confidence : float or None, default 0.95
            Of the band that holds the population's frontier, where Q is a sample. None skips it.
            The band has a time limit of its own, as long as the solving's and at least a second.
        """,
    "learner": """
        epsilon : float, optional
            The objective's level. By default, the frontier's upper bound.
        knows : {"all", "target", "nothing"}
            What the learner is told: Q and its target (the default), its target and the groups'
            shares, or its level alone.
        targets : list of (float, float), optional
            Your own (epsilon, delta) for each doubling phase, in place of the target.
        seed : int, default 0
            The seed of every random draw.
        """,
    "table": """
        counts : array-like, optional
            How many records each row stands for.
        positive : label or list, optional
            The outcome labels that count as 1.
        read_as : dict, optional
            What some cells mean, as for `Distribution.from_data`.
        only_group : label or list, optional
            Keep these groups alone.
        overlap : bool, default False
            Make each value of each sensitive column a group, in place of their intersections.
        bins : int, list or dict, optional
            Cut numeric features at quantiles or at edges, as `Distribution.from_data` does.
        drop_missing : bool, default False
            Drop the rows that lack a group or an outcome, which are otherwise refused.
        keep_case : bool, default False
            Keep labels apart that differ only in case.
        learn_contexts : int or bool, optional
            Learn at most this many contexts from half of the rows. Q counts the other half. True
            chooses the number, and False keeps the raw contexts. By default they are learned only
            if the raw ones are too fine for the rows.
        estimator : scikit-learn classifier, optional
            What learns the contexts, in place of gradient-boosted trees.
        """,
}


def documented(function: Function) -> Function:
    """Replace each line such as `{game}` in a docstring by those options' entries."""

    def entries(line: re.Match[str]) -> str:
        return textwrap.indent(textwrap.dedent(_SECTIONS[line[2]]).strip(), line[1])

    function.__doc__ = re.sub(r"(?m)^( *)\{(\w+)\}$", entries, function.__doc__ or "")
    return function
