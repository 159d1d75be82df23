"""Putting networks and their settings into one ONNX file."""

import onnx

from vesseltrace import stored
from vesseltrace.segmentation.network import COARSE, METADATA_KEY, NetworkModel


def with_coarse(fine: bytes, coarse: bytes) -> bytes:
    """One graph that holds the two networks side by side."""
    second = onnx.compose.add_prefix(onnx.load_model_from_string(coarse), COARSE)
    # Inputs with the same name for a side would have to be of one size.
    for value in (*second.graph.input, *second.graph.output, *second.graph.value_info):
        for side in value.type.tensor_type.shape.dim:
            if side.dim_param:
                side.dim_param = COARSE + side.dim_param
    return bytes(_side_by_side(fine, second).SerializeToString())


def with_fine(model: bytes, fine: bytes) -> bytes:
    """The same model, but for its fine network."""
    before = onnx.load_model_from_string(model)
    if any(given.name.startswith(COARSE) for given in before.graph.input):
        coarse = onnx.utils.Extractor(before).extract_model(
            [f"{COARSE}contrast"], [f"{COARSE}logits"]
        )
        after = _side_by_side(fine, coarse)
    else:
        after = onnx.load_model_from_string(fine)
    onnx.helper.set_model_props(after, {entry.key: entry.value for entry in before.metadata_props})
    return bytes(after.SerializeToString())


def with_settings(weights: bytes, settings: NetworkModel) -> bytes:
    model = onnx.load_model_from_string(weights)
    onnx.helper.set_model_props(model, {METADATA_KEY: stored.to_json(settings)})
    return bytes(model.SerializeToString())


def _side_by_side(fine: bytes, coarse: onnx.ModelProto) -> onnx.ModelProto:
    first = onnx.load_model_from_string(fine)
    del first.metadata_props[:]
    return onnx.compose.merge_models(first, coarse, io_map=[])
