"""The asset mirror: `https://<host>/<path>` is served at `<mirror>/<host>/<path>`."""

import hashlib
import json
import re
from pathlib import Path

from .emulator import Reply
from .loopback import Exchange, Server

VENDOR_HOST = "https://raw.githubusercontent.com/"


class Mirror:
    def __init__(self, vendor_files: Path) -> None:
        self._vendor_files = vendor_files
        self.requested: list[str] = []
        self.url = Server(self._handle).url

    def digest(self, url: str) -> str:
        return hashlib.sha256(self._content(url)).hexdigest()

    def _content(self, url: str) -> bytes:
        """The vendor's own file where there is a copy, or else a stand-in made from the URL."""
        copy = self._vendor_files / url.removeprefix(VENDOR_HOST)
        if url.startswith(VENDOR_HOST) and "/../" not in url and copy.is_file():
            return copy.read_bytes()
        return stand_in_definition(url) if url.endswith(".yaml") else url.encode()

    def _handle(self, exchange: Exchange) -> Reply:
        url = "https:/" + exchange.path
        self.requested.append(url)
        described, count = re.subn(r"\.sha256(sum)?$", "", url)
        return 200, {}, f"{self.digest(described)}\n".encode() if count else self._content(url)


def stand_in_definition(url: str) -> bytes:
    plural = "standin" + hashlib.sha256(url.encode()).hexdigest()[:8]
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object"}},
    }
    definition = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": plural.capitalize(), "plural": plural},
            "scope": "Cluster",
            "versions": [version],
        },
    }
    return json.dumps(definition).encode()
