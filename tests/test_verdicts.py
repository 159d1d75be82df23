"""The claims' verdicts, on made-up scores whose right verdicts are known."""

import numpy as np
import pandas as pd
import pytest
from runs import ROOT
from scipy import stats

from vesseltrace.evaluation.results import PixelScores, TracingScores, TreeCounts
from vesseltrace.learning.candidates import Candidate, Trial
from vesseltrace.learning.plans import PAPER_FEATURES
from vesseltrace.learning.searches import Round
from vesseltrace.reporting import selection_tables, tracing_tables, verdicts
from vesseltrace.reporting.claims import Evidence, claims
from vesseltrace.reporting.tables import Table

PUBLISHED = pd.read_csv(ROOT / "config/published.csv")
SPREAD = stats.zscore(np.random.default_rng(0).normal(size=20), ddof=1)


def scores(method, sd=0.05, **means):
    images = {str(n): {m: mean + sd * z for m, mean in means.items()} for n, z in enumerate(SPREAD)}
    return PixelScores(method, images, [])


def judged(*results, matched=(), tracing=(), choice=None):
    by_method = (
        {result.method: result for result in group} for group in (results, matched, tracing)
    )
    rows = claims(PUBLISHED, Evidence(*by_method, choice), "made up").rows
    assert rows["paper"].all() and rows["rule"].all()
    return lambda words: rows.loc[rows["claim"].str.contains(words), "verdict"].item()


@pytest.mark.parametrize(
    ("se", "figure", "best"),
    [
        (0.70, "not reproduced", "not reproduced"),
        (
            0.75,
            "not reproduced",
            "undecided",
        ),  # within one SD of 0.785, but three standard errors off
        (0.765, "reproduced", "undecided"),
        (0.82, "reproduced", "reproduced"),
    ],
)
def test_a_mean_is_judged_by_its_standard_error(se, figure, best):
    verdict = judged(scores("dense_crf", se=se, sp=0.97))
    assert (verdict("Dense CRF: sensitivity"), verdict("all other published")) == (figure, best)


def test_the_interval_agrees_with_the_t_test():
    rng = np.random.default_rng(1)
    samples = rng.normal(0.3, 1, (100, 2, 12)) * [[1], [0.5]]
    tied = [verdicts.ties(verdicts.paired_difference(*pair)) == "reproduced" for pair in samples]
    assert tied == [stats.ttest_rel(*pair).pvalue > 0.05 for pair in samples] and not all(tied)
    assert verdicts.reaches(verdicts.mean([0.1]), 0.9) == "undecided"


def test_pairing_shows_a_gap_that_is_far_smaller_than_the_spread():
    dense, local = scores("dense_crf", se=0.76, sp=0.97), scores("local_crf", se=0.755, sp=0.98)
    observer, unary = scores("second_observer", 0.06, se=0.76, sp=0.98), scores("unary", se=0.765)
    verdict = judged(dense, local, observer, matched=(dense, local, unary))
    assert verdict("dense CRF is more sensitive than the local") == "reproduced"
    assert verdict("than no pairwise term") == "not reproduced"
    assert verdict("observer in sensitivity") == "reproduced"
    assert verdict("observer in specificity") == "not reproduced"


def test_the_features_must_be_the_papers():
    reordered = Candidate(PAPER_FEATURES.unary[::-1], PAPER_FEATURES.pairwise)
    assert judged(choice=reordered)("features") == "reproduced"
    assert judged(choice=Candidate(PAPER_FEATURES.unary, ("zana",)))("features") == "not reproduced"


def test_the_tracing_papers_claims():
    ours = scores(
        "high_recall", 0.02, se=0.84, precision=0.70, f1=0.764, cl_dice=0.79, components=44
    )
    soares = scores("soares", 0.03, cl_dice=0.75, components=305)
    tracers = {
        name: {str(n): TreeCounts(0, 0, 0, None, 200, right + n) for n in range(20)}
        for name, right in (("paper", 100), ("paper, no restart", 80))
    }
    verdict = judged(ours, soares, tracing=[TracingScores("high_recall", tracers)])
    expected = {
        "High recall: recall": "reproduced",
        "High recall: F1": "not reproduced",
        "best recall": "reproduced",
        "best F1": "undecided",
        "clDice": "reproduced",
        "more pieces": "reproduced",
        "share of segments": "not reproduced",
        "Restarting": "reproduced",
    }
    assert {words: verdict(words) for words in expected} == expected


def test_a_round_that_gains_too_little_is_shown_as_rejected():
    def trials(**f1):
        return tuple(Trial(f"dense/{'+'.join(name)}/none", 1, 0, 0, 0, v) for name, v in f1.items())

    history = trials(a=0.5, b=0.6), trials(ab=0.8, bc=0.7), trials(abc=0.8001)
    rows = selection_tables.rounds(
        [Round("unary", None, history, (), history[1][0])], 0.01, ""
    ).rows
    assert rows["outcome"].tolist() == ["accepted", "accepted", "rejected"]
    assert rows["best"].tolist()[:2] == ["b", "a"] and rows["change"][1] == "-50.0%"


def test_a_table_without_rows_says_so():
    traced = TracingScores("unary", {"paper": {"1": TreeCounts(9, 8, 7, None, 5, 4)}})
    ours = tracing_tables.summary([traced], "other data")
    assert "didn't trace" in tracing_tables.de_table(ours, PUBLISHED.head(0)).markdown()
    assert "No rows" in Table("", "", pd.DataFrame({"f1": []}), "").markdown()


def test_a_turned_table_has_a_column_for_each_row():
    rows = pd.DataFrame({"method": ["unary", "soares"], "c": [1, 100], "f1": [0.5, 0.25]})
    assert Table("", "", rows, "", turned=True).markdown().splitlines()[-4:] == [
        "| Method | Unary model | Soares |",
        "| --- | --- | --- |",
        "| C | 1 | 100 |",
        "| F1 | 0.50 | 0.25 |",
    ]


def test_numbers_print_as_people_write_them():
    rows = {
        "method": ["dense_crf", "Soares et al."],
        "components": [44.0, 305.25],
        "components_sd": [9.8995, np.nan],
        "p_t_test": [2e-7, 0.74321],
        "offset": [0.0, -0.2],
        "auc": [np.nan, np.nan],
    }
    assert Table("", "", pd.DataFrame(rows), "").markdown().splitlines()[-4:] == [
        "| Method | Components | p, t-test | Offset |",
        "| --- | --- | --- | --- |",
        "| Dense CRF | 44.0 ± 9.9 | \\< 0.0001 | 0 |",
        "| Soares et al. | 305.2 | 0.7432 | -0.2 |",
    ]
