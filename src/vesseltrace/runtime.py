"""ONNX Runtime, silent and on the cores that it was given. Nothing else imports it."""

from typing import Any

from vesseltrace.threads import thread_count


def open_session(onnx: bytes) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows' event log; see the package's __init__
    options = onnxruntime.SessionOptions()
    # Left to choose, it pins a thread to each core of the machine, allowed or not.
    options.intra_op_num_threads = thread_count()
    options.enable_mem_pattern = False  # it would keep one block of memory for each image size
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
