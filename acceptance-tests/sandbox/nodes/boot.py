"""The checks that nodeup and kops-controller make before an instance becomes a node."""

import base64
import email
import gzip
import hashlib
import re
from dataclasses import dataclass

import yaml

from ..call import Json
from ..services import s3
from ..services.compute import Machine

PLAIN_CONFIG = re.compile(r"kube_env\.yaml << '(\w+)'\n(.*?)\n\1\n", re.DOTALL)
PACKED_CONFIG = re.compile(r'echo "([\w+/=]+)" \| base64 -d \| gzip -d > conf/kube_env\.yaml')
ROLE_FOLDERS = {"ControlPlane": "control-plane", "APIServer": "apiserver", "Node": "node"}
CLUSTER_CA = "kubernetes-ca"


class CannotJoin(Exception):
    pass


@dataclass
class Boot:
    """What a node has learnt by the time its kubelet starts."""

    role: str
    base: str
    config: Json


def stored(url: str) -> bytes:
    bucket, _, key = url.removeprefix("s3://").partition("/")
    found = s3.backend().get_object(bucket, key) if bucket in s3.backend().buckets else None
    if found is None:
        raise CannotJoin(f"{url} does not exist")
    return bytes(found.value)


def parse(text: str | bytes) -> Json:
    return dict(yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


def boot_config(user_data: bytes) -> Json:
    script = user_data
    if not script.startswith(b"#!"):
        parts = email.message_from_bytes(user_data).walk()
        payloads = [p.get_payload(decode=True) for p in parts if p.get_filename() == "nodeup.sh"]
        script = b"".join(payload for payload in payloads if isinstance(payload, bytes))
    if plain := PLAIN_CONFIG.search(script.decode()):
        return parse(plain[2])
    if packed := PACKED_CONFIG.search(script.decode()):
        return parse(gzip.decompress(base64.b64decode(packed[1])))
    raise CannotJoin("its user data holds no boot configuration")


def keypair(control_plane: Json, name: str, key_id: str) -> tuple[bytes, bytes]:
    """A certificate and its private key, in PEM."""
    keyset = parse(stored(f"{control_plane['configStore']['keypairs']}/private/{name}/keyset.yaml"))
    for key in keyset["spec"]["keys"]:
        if key["id"] == key_id and key.get("privateMaterial"):
            return base64.b64decode(key["publicMaterial"]), base64.b64decode(key["privateMaterial"])
    raise CannotJoin(f"the keyset {name} has no private key {key_id}")


def boot(machine: Machine, control_plane: Boot | None) -> Boot:
    """`control_plane` is a running node of it, which serves the workers."""
    given = boot_config(machine.user_data)
    role, group = given["InstanceGroupRole"], given["InstanceGroupName"]
    if role not in ROLE_FOLDERS:
        raise CannotJoin(f"nodeup knows no role {role}")
    if role != "ControlPlane" and control_plane is None:
        raise CannotJoin("no control-plane node is running")
    base = given.get("ConfigBase", "")
    if not base and control_plane:
        base, group = control_plane.base, machine.tags.get("kops.k8s.io/instancegroup")
    text = stored(f"{base}/igconfig/{ROLE_FOLDERS[role]}/{group}/nodeupconfig.yaml")
    if base64.b64encode(hashlib.sha256(text).digest()).decode() != given["NodeupConfigHash"]:
        raise CannotJoin("its user data has the hash of another nodeupconfig.yaml")
    config = parse(text)
    if not config["Assets"].get(machine.architecture.replace("x86_64", "amd64")):
        raise CannotJoin(f"its configuration has no assets for {machine.architecture}")

    trusted = dict(config.get("CAs") or {})
    if "ConfigServer" in given:
        trusted[CLUSTER_CA] = given["ConfigServer"]["CACertificates"]
    signer = control_plane.config if control_plane and role == "Node" else config
    for name, key_id in config["KeypairIDs"].items():
        if key_id != signer["KeypairIDs"].get(name):
            raise CannotJoin(f"kops-controller signs with another key of {name}")
        certificate, _ = keypair(signer, name, key_id)
        if name in trusted and certificate.decode().strip() not in trusted[name]:
            raise CannotJoin(f"it does not trust the stored certificate of {name}")
    for manifest in config.get("etcdManifests", []):
        stored(manifest)
    return Boot(role, base, config)
