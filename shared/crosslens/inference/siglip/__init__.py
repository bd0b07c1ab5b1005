"""SigLIP 2 on OpenVINO, in static int8 where the CPU is good at it."""

import os

# OpenVINO reads this when it is imported, and only modules of this package import it.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
