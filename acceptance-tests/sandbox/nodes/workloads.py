"""The work of the ReplicaSet controller, the scheduler and the disruption controller."""

from collections import Counter
from dataclasses import dataclass, field

from ..call import Json
from . import pods
from .api_server import ApiServer

BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"


@dataclass
class Workload:
    name: str
    replicas: int
    min_available: int | None
    owner: Json = field(default_factory=dict)
    created: int = 0

    def reconcile(self, api: ApiServer, nodes: list[Json], all_pods: list[Json]) -> None:
        self.owner = self.owner or pods.create_controller(api, "ReplicaSet", "default", self.name)
        own = [pod for pod in all_pods if self._owns(pod)]
        for pod in own[self.replicas :]:
            pods.remove(api, pod)
        load = Counter(pod["spec"]["nodeName"] for pod in own)
        workers = [node for node in nodes if takes_pods(node)]
        for _ in range(self.replicas - len(own) if workers else 0):
            # Any taint left by now is PreferNoSchedule.
            node = min(workers, key=lambda n: ("taints" in n["spec"], load[n["metadata"]["name"]]))
            load[node["metadata"]["name"]] += 1
            self.created += 1
            metadata = {
                "namespace": "default",
                "name": f"{self.name}-{self.created}",
                "labels": {"app": self.name},
                "ownerReferences": [self.owner],
            }
            pods.run(api, node["metadata"]["name"], metadata)
        self._reconcile_budget(api)

    def _owns(self, pod: Json) -> bool:
        metadata = pod["metadata"]
        return (
            self.owner in metadata.get("ownerReferences", [])
            and "deletionTimestamp" not in metadata
        )

    def _reconcile_budget(self, api: ApiServer) -> None:
        path = f"{BUDGETS}/{self.name}"
        found = api.request("GET", f"{BUDGETS}?fieldSelector=metadata.name={self.name}")["items"]
        if self.min_available is None:
            if found:
                api.request("DELETE", path)
            return
        spec = {"minAvailable": self.min_available, "selector": {"matchLabels": {"app": self.name}}}
        if not found:
            budget = api.request("POST", BUDGETS, {"metadata": {"name": self.name}, "spec": spec})
        elif found[0]["spec"] != spec:
            budget = api.request("PATCH", path, {"spec": spec})
        else:
            budget = found[0]
        # Listed after the budget was read, so an eviction in between makes the write conflict.
        listed = api.request(
            "GET", f"/api/v1/namespaces/default/pods?labelSelector=app={self.name}"
        )
        running = {pod["metadata"]["name"] for pod in listed["items"] if self._owns(pod)}
        evicted = budget["status"].get("disruptedPods", {})
        healthy = len(running - evicted.keys())
        status = {
            "observedGeneration": budget["metadata"]["generation"],
            "expectedPods": self.replicas,
            "currentHealthy": healthy,
            "desiredHealthy": self.min_available,
            "disruptionsAllowed": max(healthy - self.min_available, 0),
        }
        if pending := {name: time for name, time in evicted.items() if name in running}:
            status["disruptedPods"] = pending
        if status != budget["status"]:
            api.request("PUT", f"{path}/status", budget | {"status": status})


def is_ready(node: Json) -> bool:
    conditions = node["status"].get("conditions", [])
    return any(item["type"] == "Ready" and item["status"] == "True" for item in conditions)


def takes_pods(node: Json) -> bool:
    spec = node["spec"]
    repelled = any(taint["effect"] != "PreferNoSchedule" for taint in spec.get("taints", []))
    return is_ready(node) and not spec.get("unschedulable") and not repelled
