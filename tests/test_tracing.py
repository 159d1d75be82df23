import json
from dataclasses import replace

import cv2
import networkx
import numpy as np
import pytest
from drawing import draw, line, round_fov
from scipy.special import expit

from vesseltrace.analysis.stages import full_size, predict
from vesseltrace.data.images import read_mask
from vesseltrace.data.layouts import recognise
from vesseltrace.data.loading import load_photograph
from vesseltrace.errors import InputError
from vesseltrace.evaluation.trees import score_trees
from vesseltrace.export.graph_files import graph_json, read_graph, swc
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.disc import find_disc
from vesseltrace.landmarks.fov import find_fov
from vesseltrace.landmarks.locate import locate, locate_by_rule
from vesseltrace.segmentation.models import load_model
from vesseltrace.tracing.layered_tracer import Options
from vesseltrace.tracing.painting import paint
from vesseltrace.tracing.tracers import LayeredTracer, PottsTracer, trace

FOV, DISC = round_fov(), Disc(y=270, x=80, radius=40)
GREY = np.full((540, 540, 3), 128, np.uint8)
ARTERY, VEIN = 1, 2


def tracing_of(photograph, found, disc=None, tracer=None):
    prediction = predict(photograph, found)
    forest = trace(prediction.segmentation, disc or prediction.landmarks.disc, tracer)
    return full_size(prediction, forest)


def traced(arteries, veins=(), tracer=None):
    kinds = np.dstack([draw(FOV.shape, *((v, 5) for v in layer)) for layer in (arteries, veins)])
    found = Segmentation.from_mask(kinds.any(axis=2), FOV, kinds)
    return tracing_of(GREY, found, DISC, tracer)


def at(image, points):
    return image[tuple(np.rint(points[-40]).astype(int))]


both_tracers = pytest.mark.parametrize("tracer", [PottsTracer(), LayeredTracer()])


@both_tracers
def test_a_bifurcation_is_one_tree(tracer):
    trunk = line((270, 80), 0, 150)
    other = line((270, 80), -80, 140)
    branches = [line(trunk[-1], angle, 150) for angle in (-30, 40)]
    result = traced([trunk, *branches, other], tracer=tracer)
    assert (
        0
        != at(result.trees, trunk)
        == at(result.trees, branches[0])
        == at(result.trees, branches[1])
    )
    assert at(result.trees, other) not in (0, at(result.trees, trunk))
    assert sorted(map(len, result.forest.children())) == [0, 0, 0, 2]


@both_tracers
def test_vessels_keep_their_trees_through_a_crossing(tracer):
    starts = [line((270, 80), angle, 130) for angle in (-35, 35)]
    ends = [line(start[-1], angle, 260) for start, angle in zip(starts, (42, -42), strict=True)]
    result = traced([starts[0], ends[0]], [starts[1], ends[1]], tracer)
    assert [at(result.trees, end) for end in ends] == [at(result.trees, start) for start in starts]
    assert {at(result.trees, end) for end in ends} == {1, 2}


def test_a_fused_trunk_carries_two_trees():
    trunks = [line((row, 80), 0, 130) for row in (268, 272)]
    ends = [line(trunk[-1], angle, 200) for trunk, angle in zip(trunks, (-30, 30), strict=True)]
    layers = [trunks[0], ends[0]], [trunks[1], ends[1]]
    result = traced(*layers)
    assert [at(result.kinds, end) for end in ends] == [ARTERY, VEIN]
    assert {at(result.trees, end) for end in ends} == {1, 2}
    assert len({at(traced(*layers, PottsTracer()).trees, end) for end in ends}) == 1


def test_a_gap_is_bridged():
    pieces = [line((270, 80), 10, 150), line(line((270, 80), 10, 165)[-1], 10, 150)]
    assert at(traced(pieces).trees, pieces[1]) == 1
    assert at(traced(pieces, tracer=LayeredTracer(Options(bridges=False))).trees, pieces[1]) == 0


def leaning(*vessels):
    """Maps as a network gives them. Each vessel is (centreline, width, log-odds of artery)."""
    odds, mask = np.zeros(FOV.shape, np.float32), np.zeros(FOV.shape, bool)
    for points, width, lean in vessels:
        own = draw(FOV.shape, (points, width))
        odds[own], mask = lean, mask | own
    probability = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.5)
    kinds = expit(np.dstack([odds, -odds]))
    return Segmentation(Frame.around(FOV), FOV, probability, kinds).quantised()


TRUNK = line((270, 80), -10, 330)
TWIG = line(TRUNK[len(TRUNK) // 2], 50, 70)


@pytest.mark.parametrize("mistake", [(TWIG[30:], 3), (TRUNK[800:1000], 6)], ids=["twig", "stretch"])
def test_a_mistake_of_the_maps_takes_its_trees_kind(mistake):
    found = leaning((TRUNK, 6, 3), (TWIG, 3, 2), (*mistake, -1))
    forest = trace(found, DISC)
    assert {(segment.tree, segment.kind) for segment in forest.segments} == {(1, Kind.ARTERY)}
    assert set(np.unique(paint(forest, found)[1])) == {0, ARTERY}
    kinds_first = trace(found, DISC, LayeredTracer(Options(joint_kinds=False)))
    assert Kind.VEIN in {segment.kind for segment in kinds_first.segments}


def test_a_persons_labels_are_kept_however_unlikely():
    result = traced([TRUNK], [TWIG[30:]])
    assert [at(result.kinds, points) for points in (TRUNK, TWIG)] == [ARTERY, VEIN]
    assert result.kinds[tuple(np.rint(TRUNK[500:1200]).astype(int).T)].tolist() == [ARTERY] * 700


@pytest.mark.parametrize("lean", [3, -3])
def test_a_vessel_is_of_the_other_kind_than_the_one_it_crosses(lean):
    starts = [line((270, 80), angle, 130) for angle in (-35, 35)]
    ends = [line(start[-1], angle, 260) for start, angle in zip(starts, (30, -30), strict=True)]
    found = leaning((starts[1], 5, 0), (ends[1], 5, 0), (starts[0], 5, lean), (ends[0], 5, lean))
    forest = trace(found, DISC)
    kinds = paint(forest, found)[1]
    assert [at(kinds, end) for end in ends] == [ARTERY, VEIN][:: np.sign(lean)]
    sure, unsure = sorted((segment.kind_confidence for segment in forest.segments), reverse=True)
    assert 0.5 < unsure < sure < 1


def test_a_fused_trunk_gets_a_centreline_for_each_kind():
    trunks = [line((row, 80), 0, 130) for row in (267, 272)]
    ends = [line(trunk[-1], angle, 200) for trunk, angle in zip(trunks, (-30, 30), strict=True)]
    segments = traced([trunks[0], ends[0]], [trunks[1], ends[1]]).forest.segments
    rows = {s.kind: s.points[np.abs(s.points[:, 1] - 165) < 20, 0].mean() for s in segments}
    assert rows == pytest.approx({Kind.ARTERY: 267, Kind.VEIN: 272}, abs=1)


def test_painting_follows_the_forest_against_the_maps():
    found = leaning((TRUNK[400:], 6, 4), (TWIG, 3, 4))
    segments = [replace(segment, kind=Kind.VEIN) for segment in trace(found, DISC).segments]
    kinds = paint(Forest(DISC, tuple(segments)), found)[1]
    assert np.array_equal(kinds, VEIN * found.vessels)


def test_a_mirrored_eye_gives_the_mirrored_forest(retina):
    prediction = predict(retina, load_model("general").segment(retina, find_fov(retina)))
    found = prediction.segmentation
    disc, last = prediction.landmarks.disc.to_working(found.frame), found.frame.shape[1] - 1
    mirrored = replace(found, probability=found.probability[:, ::-1], kinds=found.kinds[:, ::-1])
    vars(mirrored)["working_fov"] = found.working_fov[:, ::-1]
    one = LayeredTracer().forest(found, disc)
    other = LayeredTracer().forest(mirrored, replace(disc, x=last - disc.x))
    assert len(one.segments) > 50
    for own, its in zip(one.segments, other.segments, strict=True):
        assert (own.tree, own.parent, own.kind) == (its.tree, its.parent, its.kind)
        assert np.array_equal(own.points, (0, last) + its.points * (1, -1))
        assert np.abs(np.diff(own.points, axis=0)).max(axis=1).tolist() == [1] * (
            len(own.points) - 1
        )
        if own.parent is not None:
            assert np.array_equal(own.points[0], one.segments[own.parent].points[-1])


@both_tracers
def test_speckle_is_refused(tracer):
    fov = round_fov(1080)
    mask = np.random.default_rng(0).random(fov.shape) < 0.4
    with pytest.raises(InputError, match="limit is 20,000"):
        trace(Segmentation.from_mask(mask, fov, np.dstack([mask, ~mask])), DISC, tracer)


def test_a_fine_mesh_is_refused_by_the_papers_tracer():
    mask = np.zeros(FOV.shape, bool)
    mask[100:440, 130] = mask[100:440:12, 130:440] = mask[100:440:3, 122:130] = True
    for row in range(100, 440, 12):
        mask[row : row + 9, 133:440:3] = True
    with pytest.raises(InputError, match="mesh"):
        trace(Segmentation.from_mask(mask, FOV), DISC)


@both_tracers
@pytest.mark.parametrize("case", ["empty", "no root", "loop", "loop on a root", "dot"])
def test_degenerate_masks(case, tracer, tmp_path):
    turn = np.linspace(0, 2 * np.pi, 2000)
    loop = np.column_stack([270 + 60 * np.sin(turn), 300 + 60 * np.cos(turn)])
    vessels = {
        "empty": [],
        "no root": [line((100, 250), 20, 150)],
        "loop": [loop],
        "loop on a root": [loop, line((270, 80), 0, 160)],
        "dot": [np.array([[200.0, 300.0]])],
    }[case]
    result = traced(vessels, tracer=tracer)
    assert set(np.unique(result.trees)) == ({0, 1} if case == "loop on a root" else {0})
    (tmp_path / "graph.json").write_text(graph_json(result.forest))
    assert len(read_graph(tmp_path / "graph.json").segments) == len(result.forest.segments)


def test_the_layered_tracer_returns_the_drawn_forest(eye):
    vessels = eye.artery_vein.any(axis=2)
    result = tracing_of(eye.photograph, Segmentation.from_mask(vessels, eye.fov, eye.artery_vein))
    counts = score_trees(result, vessels, eye.trees, eye.artery_vein, scale=0.6).counts
    assert counts.right_tree > 0.95 * counts.centreline
    graph = networkx.node_link_graph(json.loads(graph_json(result.forest)))
    assert networkx.is_branching(graph)
    for part in networkx.weakly_connected_components(graph):
        assert len({(graph.nodes[n]["tree"], graph.nodes[n]["kind"]) for n in part}) == 1
    rows = np.loadtxt(swc(result.forest).splitlines())
    assert (rows[:, 6] < rows[:, 0]).all()
    assert (rows[:, 6] == -1).sum() == result.trees.max()


@pytest.mark.parametrize("trouble", ["none", "bright lesion", "dim disc"])
def test_the_disc_is_found(trouble, eye):
    photograph, (row, column, radius) = eye.photograph.copy(), eye.disc
    rows, columns = np.indices(eye.fov.shape)
    if trouble == "bright lesion":
        photograph[np.hypot(rows - 110, columns - (320 - column)) < radius] = (255, 240, 160)
    if trouble == "dim disc":
        photograph[np.hypot(rows - row, columns - column) < radius] -= np.uint8([30, 50, 30])
    disc = find_disc(photograph, eye.fov, eye.artery_vein.any(axis=2), 300)
    assert disc.distance(np.array([row, column])) < 0.2 * radius
    assert disc.radius == pytest.approx(radius, rel=0.15)


def test_every_drive_disc_is_found(real_data):
    model = load_model("general")
    for sample in recognise(real_data / "DRIVE").samples:
        photograph, fov = load_photograph(sample)
        found = model.segment(photograph, fov)
        true = np.argwhere(read_mask(real_data / "DRIVE_DISC" / f"{sample.name}.png"))
        radius = np.sqrt(len(true) / np.pi)
        for locator in (locate, locate_by_rule):
            disc = locator(found.picture, found, None).disc
            assert disc.distance(true.mean(axis=0)) <= radius, sample.name
            assert 0.6 <= disc.radius / radius <= 1.6, sample.name
