"""Running an ONNX network."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from taxalink.models.folder import loaded
from taxalink.support.threads import fork_safe_lock

# ONNX Runtime reports to its makers unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Session:
    """An ONNX Runtime session for each process, since its threads do not survive a fork.

    A `lazy` one reads its file when it is first run.
    """

    def __init__(self, path: Path, *, lazy: bool = False) -> None:
        self._path, self._lock = path.resolve(), fork_safe_lock()
        self._sessions = {} if lazy else {os.getpid(): _session(path)}

    def run(self, inputs: dict[str, NDArray[np.int64]]) -> Any:
        with self._lock:
            if (process := os.getpid()) not in self._sessions:
                self._sessions[process] = loaded(self._path, _session)
            return self._sessions[process].run(None, inputs)


def _session(path: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # faults are raised; it need not print them too
    # ONNX Runtime ignores this variable, which Spark and other numeric libraries go by.
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
    # Otherwise one session's idle threads spin, and compete with another's for the CPU.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
