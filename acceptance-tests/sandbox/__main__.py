"""Loads moto once, then forks a copy of the seeded account for each control connection.

Prints the path of the control socket, and ends when its standard input closes.
"""

import gc
import json
import os
import signal
import socketserver
import sys
import tempfile
import threading
import traceback
from pathlib import Path

from . import emulator, seeds
from .account import Account
from .call import AwsError, Json
from .control import Control
from .services import HANDLERS


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = request_queue_size = 1000
    block_on_close = False

    def __init__(self, socket: str, tools: Path, vendor_files: Path) -> None:
        self.tools, self.vendor_files = tools, vendor_files
        self.account = Account(HANDLERS)
        seeds.seed_account(self.account)
        super().__init__(socket, Session)


class Session(socketserver.StreamRequestHandler):
    """One line of JSON in, one out."""

    server: Server

    def handle(self) -> None:
        emulator.reseed()
        with tempfile.TemporaryDirectory(prefix="kops-sandbox-") as scratch:
            server = self.server
            control = Control(server.account, server.tools, server.vendor_files, Path(scratch))
            for line in self.rfile:
                reply = answer(control, json.loads(line))
                self.wfile.write(json.dumps(reply, default=str).encode() + b"\n")
            control.stop()


def answer(control: Control, request: Json) -> Json:
    try:
        return {"result": getattr(control, request["method"])(**request["arguments"])}
    except AwsError as error:
        return {"error": f"{error.code}: {error.message}"}
    except Exception:
        return {"error": traceback.format_exc()}


def main() -> None:
    # Ctrl-C ends the parent, and the closed connections then end this in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with tempfile.TemporaryDirectory(prefix="kops-sandbox-") as folder:
        socket = os.path.join(folder, "control")
        server = Server(socket, Path(sys.argv[1]), Path(sys.argv[2]))
        # Keeps the collector from copying moto's tables into every fork.
        gc.freeze()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print(socket, flush=True)
        os.read(sys.stdin.fileno(), 1)


main()
