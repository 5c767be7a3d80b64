"""Pods that run nothing."""

from ..call import Json
from .api_server import ApiServer

CONTAINERS = [{"name": "main", "image": "example.com/none"}]


def owner_reference(kind: str, owner: Json) -> Json:
    version = "v1" if kind == "Node" else "apps/v1"
    name, uid = owner["metadata"]["name"], owner["metadata"]["uid"]
    return {"apiVersion": version, "kind": kind, "name": name, "uid": uid, "controller": True}


def create_controller(api: ApiServer, kind: str, namespace: str, name: str) -> Json:
    """Creates a DaemonSet or ReplicaSet, and returns the reference that its pods carry."""
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": {"containers": CONTAINERS}}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    path = f"/apis/apps/v1/namespaces/{namespace}/{kind.lower()}s"
    created = api.request("POST", path, {"metadata": {"name": name}, "spec": spec})
    return owner_reference(kind, created)


def run(api: ApiServer, node: str, metadata: Json, priority_class: str = "") -> None:
    spec = {"nodeName": node, "priorityClassName": priority_class, "containers": CONTAINERS}
    path = f"/api/v1/namespaces/{metadata['namespace']}/pods"
    pod = api.request("POST", path, {"metadata": metadata, "spec": spec})
    container = CONTAINERS[0] | {"imageID": ""}
    status = {
        "phase": "Running",
        "conditions": [{"type": "Ready", "status": "True"}],
        "containerStatuses": [container | {"ready": True, "restartCount": 0}],
    }
    api.request("PATCH", f"{path_of(pod)}/status", {"status": status})


def remove(api: ApiServer, pod: Json) -> None:
    api.request("DELETE", f"{path_of(pod)}?gracePeriodSeconds=0")


def path_of(pod: Json) -> str:
    return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"
