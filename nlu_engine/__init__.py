"""From text to meaning."""

import os

# ONNX Runtime reads this once, on import, and otherwise reports usage to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
