"""A real etcd and kube-apiserver, with a certificate from the cluster's own authority."""

import http.client
import ipaddress
import json
import secrets
import socket
import ssl
import subprocess
import threading
from datetime import datetime, timedelta, timezone
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from ..call import Json
from .boot import CLUSTER_CA, keypair

# Runs a program until standard input closes, which it does however the sandbox ends.
UNTIL_INPUT_CLOSES = 'trap "" INT; "$@" & read _; kill -9 $!; wait'
UNSIMULATED_ADMISSION = "ServiceAccount,TaintNodesByCondition"


class Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


class ApiServer:
    def __init__(self, tools: Path, folder: Path) -> None:
        self.port = 0
        self._tools, self._folder = tools, folder
        self._token = secrets.token_hex(16)
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._processes: list[subprocess.Popen[bytes]] = []
        self._connection: http.client.HTTPSConnection | None = None
        self._lock = threading.Lock()

    def serve_as(self, config: Json) -> None:
        """Starts, or takes on the certificate that a new node with this configuration would."""
        self._folder.mkdir(exist_ok=True)
        unencrypted = serialization.NoEncryption()
        key = self._key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, unencrypted
        )
        for name, content in {
            "server.key": key,
            "server.crt": self._certificate(config),
            "clients.crt": config["CAs"][CLUSTER_CA].encode(),
            "tokens.csv": f"{self._token},sandbox,sandbox,system:masters\n".encode(),
        }.items():
            (self._folder / "new").write_bytes(content)
            (self._folder / "new").replace(self._folder / name)
        if not self._processes:
            self._start()

    def _certificate(self, config: Json) -> bytes:
        authority, private = keypair(config, CLUSTER_CA, config["KeypairIDs"][CLUSTER_CA])
        signer = serialization.load_pem_private_key(private, None)
        assert isinstance(signer, rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey)
        api = config["APIServerConfig"].get("API", {})
        names = [
            "127.0.0.1",
            "kubernetes",
            "kubernetes.default",
            f"api.internal.{config['ClusterName']}",
            api.get("publicName"),
            *api.get("additionalSANs", []),
            *config.get("ApiserverAdditionalIPs", []),
        ]
        now = datetime.now(timezone.utc)
        return (
            x509.CertificateBuilder()
            .subject_name(x509.Name.from_rfc4514_string("CN=kubernetes-master"))
            .issuer_name(x509.load_pem_x509_certificate(authority).subject)
            .public_key(self._key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - timedelta(days=2))
            .not_valid_after(now + timedelta(days=365))
            .add_extension(
                x509.SubjectAlternativeName(map(general_name, filter(None, names))), False
            )
            .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), False)
            .sign(signer, hashes.SHA256())
            .public_bytes(serialization.Encoding.PEM)
        )

    def _start(self) -> None:
        self.port = free_port()
        # etcd names a socket file after a host and port.
        clients, peers = "unix://etcd:1", "unix://etcd:2"
        self._run(
            "etcd",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            "--election-timeout=500",
            "--unsafe-no-fsync",
        )
        self._run(
            "kube-apiserver",
            f"--etcd-servers={clients}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--client-ca-file=clients.crt",
            "--token-auth-file=tokens.csv",
            "--anonymous-auth=false",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default",
            "--service-account-key-file=server.key",
            "--service-account-signing-key-file=server.key",
            "--service-cluster-ip-range=100.64.0.0/24",
            "--endpoint-reconciler-type=none",
            "--enable-priority-and-fairness=false",
            f"--disable-admission-plugins={UNSIMULATED_ADMISSION}",
        )

    def _run(self, program: str, *arguments: str) -> None:
        command = ["sh", "-c", UNTIL_INPUT_CLOSES, "sh", str(self._tools / program), *arguments]
        with (self._folder / f"{program}.log").open("w") as log:
            self._processes.append(
                subprocess.Popen(
                    command, cwd=self._folder, stdin=subprocess.PIPE, stdout=log, stderr=log
                )
            )

    def stop(self) -> None:
        for process in self._processes:
            process.communicate()
        self._processes = []

    def is_ready(self) -> bool:
        try:
            self.request(
                "GET", "/apis/scheduling.k8s.io/v1/priorityclasses/system-cluster-critical"
            )
            self.request("GET", "/api/v1/namespaces/kube-system")
            self.request("GET", "/api/v1/namespaces/default")
        except (OSError, Refused):
            return False
        return True

    def request(self, verb: str, path: str, body: Json | None = None) -> Json:
        kind = "merge-patch+json" if verb == "PATCH" else "json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": f"application/{kind}"}
        with self._lock:
            if not self._processes:
                raise ConnectionError("the cluster's API server is not running")
            connection, self._connection = self._connection or self._connect(), None
            connection.request(verb, path, None if body is None else json.dumps(body), headers)
            reply = connection.getresponse()
            text = reply.read().decode()
            self._connection = connection
        if reply.status >= 300:
            raise Refused(reply.status, f"{verb} {path}: {text}")
        return dict(json.loads(text))

    def _connect(self) -> http.client.HTTPSConnection:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self._folder / "clients.crt")
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=context)


def general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
