"""The kinds of saved result. Each one's class is imported when a file of that kind is opened."""

RESULTS = {
    "solve": "frontier.frontiers.result:Frontier",
    "check": "frontier.frontiers.checking:Check",
    "evaluate": "frontier.frontiers.evaluating:Evaluation",
    "report": "frontier.reporting.result:Report",
    "sweep": "frontier.sweeps.result:Sweep",
    "simulate": "frontier.learning.result:Simulation",
    "replay": "frontier.learning.result:Replay",
    "correct": "frontier.corrector.result:Correction",
    "tradeoff": "frontier.postprocessing.result:Tradeoff",
    "audit": "frontier.auditing.result:Audit",
    "audits": "frontier.auditing.result:Audits",
}

# These are no results: each has a `load` of its own, and carries on from its file.
LIVE = {"learner": "Learner", "corrector": "Corrector"}
