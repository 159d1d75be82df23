"""Between PyTorch and an ONNX file that holds all that is needed to apply a model."""

import onnx
import torch

from vesseltrace.learning.network.architecture import VesselNet, fold
from vesseltrace.segmentation.network import STRIDE


def to_onnx(network: torch.nn.Module, side: int | None = None) -> bytes:
    """For inputs of any size, or only for squares of `side` pixels."""
    sides = {axis: STRIDE * torch.export.Dim(f"blocks_{axis}", min=1) for axis in (2, 3)}
    program = torch.onnx.export(
        network.to(memory_format=torch.contiguous_format),
        (torch.zeros(1, 3, side or 4 * STRIDE, side or 6 * STRIDE),),
        input_names=["contrast"],
        output_names=["logits"],
        dynamic_shapes=None if side else (sides,),
        opset_version=18,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]  # the exporter notes source paths there
    return bytes(model.SerializeToString())


def from_onnx(model: bytes, part: str = "") -> VesselNet:
    """The network whose names begin with `part`. The export has folded its normalisation."""
    weights = {
        # The exporter names a folded bias after its weight.
        tensor.name.replace("weight_bias", "bias"): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load_model_from_string(model).graph.initializer
    }
    network = VesselNet()
    fold(network)
    if any(name.startswith(f"{part}wide_context") for name in weights):
        network.widen()
    for name, weight in network.state_dict().items():
        if name.endswith("bias"):  # the exporter leaves out one that is all zero
            weights.setdefault(part + name, torch.zeros_like(weight))
        weight.copy_(weights[part + name])
    return network
