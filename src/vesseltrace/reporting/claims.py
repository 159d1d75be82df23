"""The papers' claims, each with this run's figure, its rule and a verdict."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from vesseltrace.evaluation.results import PixelScores, TracingScores
from vesseltrace.learning.candidates import Candidate
from vesseltrace.learning.plans import PAPER_FEATURES
from vesseltrace.reporting import verdicts
from vesseltrace.reporting.names import method_name
from vesseltrace.reporting.tables import Table
from vesseltrace.reporting.verdicts import Verdict

ORLANDO, DE = "Orlando & Blaschko 2014", "De et al. 2013"
OBSERVER = "second_observer"
METRICS = {"se": "sensitivity", "sp": "specificity"}
DE_METRICS = {"se": "recall", "precision": "precision", "f1": "F1"}
AIMED = "Selection aims at the second observer's published scores, which come from the test set."
MERGE = "The paper doesn't say how it merges its two segmenters; ours aims at the paper's recall."
OWN_FEATURES = "The paper gives no parameters for its features, so ours differ in detail."
Scores = Mapping[str, PixelScores]


@dataclass(frozen=True)
class Claim:
    """A row of the table."""

    paper: str
    claim: str
    verdict: Verdict
    published: str
    this_run: str
    rule: str
    caveat: str = ""


@dataclass(frozen=True)
class Evidence:
    """What this run has. A claim whose evidence is lacking gets no row."""

    scores: Scores
    matched: Scores  # at the dense CRF's specificity
    tracing: Mapping[str, TracingScores]  # by the method that made the masks
    dense_choice: Candidate | None  # where forward selection made it


def claims(published: pd.DataFrame, evidence: Evidence, data: str) -> Table:
    """`published` is config/published.csv, or empty for any data set but DRIVE."""
    title = "The papers' claims"
    if published.empty:
        return Table.missing(title, "the papers used DRIVE; this run reproduces nothing", data)
    orlando, de, traced = (
        published[published["table"] == table].set_index("method")
        for table in ("orlando_1", "de_1", "de_2")
    )
    found = [
        *_crf_figures(orlando, evidence.scores),
        *_crf_comparisons(orlando, evidence),
        *_features(evidence.dense_choice),
        *_high_recall(de, evidence.scores),
        *_connectivity(evidence.scores),
        *_tracing(traced, evidence.tracing.get("high_recall")),
    ]
    if not found:
        return Table.missing(title, "this run scored none of the papers' methods", data)
    rows = pd.DataFrame(map(vars, found)).rename(columns={"this_run": "this run"})
    return Table(title, "Our figures are over the test images, with a 95% interval.", rows, data)


def _crf_figures(table: pd.DataFrame, scores: Scores) -> Iterator[Claim]:
    for ours, theirs, caveat in (
        ("dense_crf", "dense_crf", "Sensitivity and specificity trade off, so read both rows."),
        ("paper_features", "dense_crf", OWN_FEATURES),
        ("local_crf", "local_crf", "The paper gives no details of its local CRF."),
    ):
        for metric, word in METRICS.items() if ours in scores else ():
            yield _reaches(ORLANDO, scores[ours], metric, word, table.loc[theirs, metric], caveat)


def _crf_comparisons(table: pd.DataFrame, evidence: Evidence) -> Iterator[Claim]:
    scores, matched = evidence.scores, evidence.matched
    if "dense_crf" not in scores:
        return
    dense = scores["dense_crf"]
    for metric, word in METRICS.items() if OBSERVER in scores else ():
        gap = verdicts.paired_difference(dense.values(metric), scores[OBSERVER].values(metric))
        claim = f"The dense CRF is tied with the second observer in {word}"
        caveat = f"Finding no difference is no proof of equality. {AIMED}"
        yield Claim(
            ORLANDO, claim, verdicts.ties(gap), "tied", gap.text("+"), verdicts.TIES, caveat
        )

    others = table.drop(["dense_crf", "local_crf", OBSERVER])["se"]
    claim = "The dense CRF is more sensitive than all other published systems"
    caveat = "Those of the paper's Table 1, each at its own specificity."
    yield _exceeds(ORLANDO, claim, dense, "se", others, caveat)

    if "local_crf" in scores:
        published = f"{table.loc['dense_crf', 'se'] - table.loc['local_crf', 'se']:+.3f}"
        claim = "The dense CRF is more sensitive than the local CRF"
        caveat = "Each at its own operating point, as in the paper."
        yield _beats(ORLANDO, claim, published, dense, scores["local_crf"], "se", caveat)
    for rival, words in (("local_crf", "the local CRF"), ("unary", "no pairwise term")):
        if {rival, "dense_crf"} <= matched.keys():
            claim = f"At equal specificity, full connection is more sensitive than {words}"
            caveat = "The paper makes no such comparison. Biases are shifted by the test labels."
            pair = matched["dense_crf"], matched[rival]
            yield _beats(ORLANDO, claim, "implied", *pair, "se", caveat)


def _features(choice: Candidate | None) -> Iterator[Claim]:
    def listed(candidate: Candidate) -> str:
        unary, pairwise = (", ".join(sorted(f)) for f in (candidate.unary, candidate.pairwise))
        return f"unary: {unary}; pairwise: {pairwise}"

    if choice is not None:
        theirs, ours = listed(PAPER_FEATURES), listed(choice)
        yield Claim(
            ORLANDO,
            "Forward selection picks the paper's features",
            "reproduced" if ours == theirs else "not reproduced",
            theirs,
            ours,
            "Reproduced if both sets of families are the same.",
            f"{OWN_FEATURES} The choice also depends on the random split.",
        )


def _high_recall(table: pd.DataFrame, scores: Scores) -> Iterator[Claim]:
    if ours := scores.get("high_recall"):
        for metric, word in DE_METRICS.items():
            yield _reaches(DE, ours, metric, word, table.loc["high_recall", metric], MERGE)
        for metric in ("se", "f1"):
            claim = f"The high-recall segmenter has the best {DE_METRICS[metric]}"
            others = table.drop("high_recall")[metric].dropna()
            yield _exceeds(DE, claim, ours, metric, others, "Among the paper's Table 1.")


def _connectivity(scores: Scores) -> Iterator[Claim]:
    if {"high_recall", "soares"} <= scores.keys():
        ours, rival = scores["high_recall"], scores["soares"]
        caveat = "The paper shows this in pictures alone. Of its four rivals there, we have Soares."
        claim = "The high-recall segmenter keeps vessels better connected: a higher clDice"
        yield _beats(DE, claim, "by eye", ours, rival, "cl_dice", caveat)
        claim = "The same: Soares's masks fall into more pieces"
        yield _beats(DE, claim, "by eye", rival, ours, "components", caveat)


def _tracing(table: pd.DataFrame, scores: TracingScores | None) -> Iterator[Claim]:
    if scores is None or "paper" not in scores.tracers:
        return
    theirs = table.iloc[0]["right_segments"] / table.iloc[0]["segments"]
    counts = scores.tracers["paper"].values()
    ours = verdicts.pooled_share([c.right_segments for c in counts], [c.segments for c in counts])
    yield Claim(
        DE,
        "The share of segments traced right",
        verdicts.reaches(ours, theirs),
        f"{theirs:.3f}",
        ours.text(),
        verdicts.REACHES,
        "The paper's own tree labels are not available. Ours follow from RITE's arteries and "
        "veins, and segments that lie on none of those trees are left out.",
    )
    with_restart, without = (
        [c.right_segments / max(c.segments, 1) for c in scores.tracers[name].values()]
        for name in ("paper", "paper, no restart")
    )
    gain = verdicts.paired_difference(with_restart, without)
    claim = "Restarting belief propagation traces more segments right"
    yield Claim(DE, claim, verdicts.exceeds(gain, 0), "implied", gain.text("+"), verdicts.BEATS)


def _reaches(
    paper: str, scores: PixelScores, metric: str, word: str, published: float, caveat: str
) -> Claim:
    ours, claim = verdicts.mean(scores.values(metric)), f"{method_name(scores.method)}: {word}"
    verdict = verdicts.reaches(ours, published)
    return Claim(paper, claim, verdict, f"{published:.3f}", ours.text(), verdicts.REACHES, caveat)


def _exceeds(
    paper: str, claim: str, scores: PixelScores, metric: str, others: pd.Series, caveat: str
) -> Claim:
    ours = verdicts.mean(scores.values(metric))
    best = f"above {others.max():.3f} ({method_name(others.idxmax())})"
    verdict = verdicts.exceeds(ours, others.max())
    return Claim(paper, claim, verdict, best, ours.text(), verdicts.EXCEEDS, caveat)


def _beats(
    paper: str,
    claim: str,
    published: str,
    first: PixelScores,
    second: PixelScores,
    metric: str,
    caveat: str,
) -> Claim:
    gain = verdicts.paired_difference(first.values(metric), second.values(metric))
    verdict = verdicts.exceeds(gain, 0)
    return Claim(paper, claim, verdict, published, gain.text("+"), verdicts.BEATS, caveat)
