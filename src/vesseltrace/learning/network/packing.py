"""Putting networks and their settings into one ONNX file."""

import onnx

from vesseltrace import stored
from vesseltrace.segmentation.network import COARSE, METADATA_KEY, NetworkModel


def with_coarse(fine: bytes, coarse: bytes) -> bytes:
    """One graph that holds the two networks side by side."""
    first, second = (onnx.load_model_from_string(model) for model in (fine, coarse))
    del first.metadata_props[:]
    merged = onnx.compose.merge_models(first, onnx.compose.add_prefix(second, COARSE), io_map=[])
    # Inputs with the same name for a side would have to be of one size.
    for value in (*merged.graph.input, *merged.graph.output, *merged.graph.value_info):
        for side in value.type.tensor_type.shape.dim:
            if side.dim_param and value.name.startswith(COARSE):
                side.dim_param = COARSE + side.dim_param
    return bytes(merged.SerializeToString())


def with_settings(weights: bytes, settings: NetworkModel) -> bytes:
    model = onnx.load_model_from_string(weights)
    onnx.helper.set_model_props(model, {METADATA_KEY: stored.to_json(settings)})
    return bytes(model.SerializeToString())
