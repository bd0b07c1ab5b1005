"""The `crosslens` command's entry point."""

import os
import signal
import sys

from crosslens.errors import CrosslensError


def main() -> None:
    # gRPC reads these when it is imported. Its log is noise to users, and its fork handlers hinder starting a child.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    # The services' matrices are small, and each core has work already. BLAS's own threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(1)


def _run() -> None:
    # Imported here, so that Ctrl-C during the imports ends the command as quietly as later.
    from crosslens.telemetry.logs import start_logging
    from crosslens_cli.commands.group import crosslens
    from crosslens_cli.terminal import say

    try:
        start_logging()
        crosslens()
    except CrosslensError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except UnicodeDecodeError:
        say("Error: the file is not UTF-8 text; save it again as UTF-8")
        sys.exit(2)
    except UnicodeEncodeError as error:
        say(f"Error: {error.object!a} is not valid UTF-8")
        sys.exit(2)
