"""ONNX Runtime, silent and on the cores that it was given. Nothing else imports it."""

import os
from typing import Any

from vesseltrace.threads import thread_count


def open_session(onnx: bytes) -> Any:
    # Telemetry starts as the library loads, before any call could stop it.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows' event log ignores the variable
    options = onnxruntime.SessionOptions()
    # Left to choose, it pins a thread to each core of the machine, allowed or not.
    options.intra_op_num_threads = thread_count()
    options.enable_mem_pattern = False  # it would keep one block of memory for each image size
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
