"""Turns running instances into nodes, and is the HTTPS proxy that leads to their API servers."""

import select
import socket
import threading
import traceback
from collections import defaultdict
from pathlib import Path

from ..account import Account
from ..emulator import Reply
from ..loopback import Exchange, Server
from ..services.compute import Machine, Machines
from . import dns
from .api_server import ApiServer, Refused
from .cluster import Cluster

TICK_SECONDS = 0.1
# With a certificate of its own on 443, a load balancer passes the API through on 8443.
API_PORTS = (443, 8443)
LOST_RACES = (404, 409)


class Simulator:
    def __init__(self, account: Account, tools: Path, scratch: Path) -> None:
        self._account, self._tools, self._scratch = account, tools, scratch
        self._clusters: dict[str, Cluster] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        self.proxy_url = Server(self._tunnel).url

    def cluster(self, name: str) -> Cluster:
        with self._account.lock:
            if name not in self._clusters:
                api = ApiServer(self._tools, self._scratch / str(len(self._clusters)))
                self._clusters[name] = Cluster(self._account, api)
            return self._clusters[name]

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        for cluster in self._clusters.values():
            cluster.api.stop()

    def _run(self) -> None:
        while not self._stopping.wait(TICK_SECONDS):
            if not self._account.settings.nodes:
                continue
            booted = self._booted()
            for name in {*booted, *self._clusters}:
                try:
                    self.cluster(name).reconcile(booted[name])
                except Exception as error:
                    if not (isinstance(error, Refused) and error.status in LOST_RACES):
                        traceback.print_exc()
                        self._stopping.wait(1)

    def _booted(self) -> defaultdict[str, list[Machine]]:
        booted = defaultdict(list)
        with self._account.lock:
            launched_by = self._account.now() - self._account.settings.boot_ms / 1000
            for machine in self._account.state(Machines).running():
                if machine.launched <= launched_by and "k8s.io/role/bastion" not in machine.tags:
                    booted[machine.tags.get("KubernetesCluster", "")].append(machine)
        return booted

    def _tunnel(self, exchange: Exchange) -> Reply | None:
        """Connects to nothing but the sandbox's own API servers."""
        host, _, asked_port = exchange.path.rpartition(":")
        if exchange.command != "CONNECT" or int(asked_port) not in API_PORTS:
            return 403, {}, b"The sandbox's proxy leads only to its API servers"
        with self._account.lock:
            instances = dns.instances_behind(self._account, host, int(asked_port))
            routes = [
                (cluster.api.port, member.machine)
                for cluster in self._clusters.values()
                for member in cluster.api_servers()
                if member.machine.id in instances
            ]
        if not routes:
            return 502, {}, f"No API server of the sandbox answers at {exchange.path}".encode()
        port, machine = routes[0]
        with socket.create_connection(("127.0.0.1", port)) as server:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            exchange.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            peers = {server: exchange.connection, exchange.connection: server}
            # Connections end with the instance that they reached.
            while machine.state == "running":
                for source in select.select(list(peers), [], [], TICK_SECONDS)[0]:
                    if not (data := source.recv(1 << 16)):
                        return None
                    peers[source].sendall(data)
        return None
