"""One cluster: the work of its kubelets, kops-controller and cloud controller."""

import threading
from dataclasses import dataclass

from ..account import Account
from ..call import Json
from ..services.compute import Machine
from . import dns, pods
from .api_server import ApiServer
from .boot import Boot, CannotJoin, boot
from .workloads import Workload

LABEL_TAG = "k8s.io/cluster-autoscaler/node-template/label/"
GROUP_TAG = "kops.k8s.io/instancegroup"
STATIC_PODS = {
    "ControlPlane": ["kube-apiserver", "kube-controller-manager", "kube-scheduler"],
    "APIServer": ["kube-apiserver"],
    "Node": [],
}


@dataclass
class Member:
    machine: Machine
    boot: Boot
    ready: bool = True
    cordoned: bool = False

    @property
    def group(self) -> str:
        return self.machine.tags.get(GROUP_TAG, "")

    @property
    def version(self) -> str:
        return "v" + str(self.boot.config["KubernetesVersion"]).removeprefix("v")


class Cluster:
    def __init__(self, account: Account, api: ApiServer) -> None:
        self.api = api
        self.members: dict[str, Member] = {}
        self.waiting: dict[str, str] = {}
        self.barred_groups: set[str] = set()
        self.history: list[Json] = []
        self._account = account
        self._workloads: dict[str, Workload] = {}
        self._daemon_set: Json = {}
        self._certified: set[str] = set()
        self._lock = threading.Lock()

    def api_servers(self) -> list[Member]:
        members = list(self.members.values())
        return [m for m in members if m.boot.role != "Node" and m.machine.state == "running"]

    def run_workload(self, workload: Workload) -> None:
        with self._lock:
            known = self._workloads.setdefault(workload.name, workload)
            known.replicas, known.min_available = workload.replicas, workload.min_available
            if self._daemon_set:
                self._reconcile_objects()

    def set_ready(self, node: str, ready: bool) -> None:
        self.members[node].ready = ready
        self._report_ready(node, ready)

    def _report_ready(self, node: str, ready: bool) -> None:
        conditions = [{"type": "Ready", "status": str(ready)}]
        self.api.request(
            "PATCH", f"/api/v1/nodes/{node}/status", {"status": {"conditions": conditions}}
        )

    def reconcile(self, booted: list[Machine]) -> None:
        with self._lock:
            # Leaving is recorded first, so that history never shows more nodes than there were.
            if self._daemon_set:
                self._reconcile_objects()
            self.waiting = {m.id: self.waiting[m.id] for m in booted if m.id in self.waiting}
            for machine in booted:
                if machine.id not in self.members:
                    try:
                        self._join(machine)
                        self.waiting.pop(machine.id, None)
                    except CannotJoin as reason:
                        self.waiting[machine.id] = f"{machine.id} cannot join: {reason}"

    def _join(self, machine: Machine) -> None:
        if machine.tags.get(GROUP_TAG) in self.barred_groups:
            raise CannotJoin("its group is barred")
        signers = [m.boot for m in self.api_servers() if m.boot.role == "ControlPlane"]
        with self._account.lock:
            member = Member(machine, boot(machine, signers[-1] if signers else None))
            if member.boot.role == "ControlPlane" and machine.id not in self._certified:
                self.api.serve_as(member.boot.config)
                self._certified.add(machine.id)
        if not self._daemon_set:
            if not self.api.is_ready():
                raise CannotJoin("the API server is starting")
            self._daemon_set = pods.create_controller(self.api, "DaemonSet", "kube-system", "agent")
        self._register(member)
        self.members[machine.id] = member
        self._record("joined", member, [])
        self._report_ready(machine.id, True)
        if member.boot.role == "ControlPlane":
            dns.publish(self._account, member.boot.config, machine.address)

    def _register(self, member: Member) -> None:
        name = member.machine.id
        node = self.api.request("POST", "/api/v1/nodes", node_object(member))
        for program in STATIC_PODS[member.boot.role]:
            metadata: Json = {
                "namespace": "kube-system",
                "name": f"{program}-{name}",
                "labels": {"k8s-app": program},
                "annotations": {"kubernetes.io/config.mirror": program},
                "ownerReferences": [pods.owner_reference("Node", node)],
            }
            pods.run(self.api, name, metadata, "system-cluster-critical")
        metadata = {
            "namespace": "kube-system",
            "name": f"agent-{name}",
            "labels": {"app": "agent"},
            "ownerReferences": [self._daemon_set],
        }
        pods.run(self.api, name, metadata, "system-node-critical")

    def _reconcile_objects(self) -> None:
        # Read before the lists, which then hold all that was done before an instance ended.
        ended = [m for m in self.members.values() if m.machine.state != "running"]
        nodes = {
            n["metadata"]["name"]: n for n in self.api.request("GET", "/api/v1/nodes")["items"]
        }
        all_pods = self.api.request("GET", "/api/v1/pods")["items"]
        for name, member in self.members.items():
            cordoned = nodes[name]["spec"].get("unschedulable", False) if name in nodes else None
            if cordoned is not None and cordoned != member.cordoned:
                member.cordoned = cordoned
                self._record("cordoned" if cordoned else "uncordoned", member, all_pods)
        for member in ended:
            del self.members[member.machine.id]
            self._record("left", member, all_pods)
            if nodes.pop(member.machine.id, None):
                self.api.request("DELETE", f"/api/v1/nodes/{member.machine.id}")
        for pod in list(all_pods):
            node = pod["spec"].get("nodeName")
            if node and (node not in nodes or "deletionTimestamp" in pod["metadata"]):
                pods.remove(self.api, pod)
                all_pods.remove(pod)
        for workload in self._workloads.values():
            workload.reconcile(self.api, list(nodes.values()), all_pods)

    def _record(self, event: str, member: Member, all_pods: list[Json]) -> None:
        ready = [m for m in self.members.values() if m.group == member.group and m.ready]
        placed = [p["metadata"] for p in all_pods if p["spec"].get("nodeName") == member.machine.id]
        self.history.append(
            {
                "time": self._account.now(),
                "event": event,
                "node": member.machine.id,
                "group": member.group,
                "version": member.version,
                "ready": len(ready),
                "schedulable": sum(not other.cordoned for other in ready),
                "pods": [pod["name"] for pod in placed if pod["namespace"] == "default"],
            }
        )


def node_object(member: Member) -> Json:
    machine = member.machine
    labels = {
        "kubernetes.io/hostname": machine.id,
        "node.kubernetes.io/instance-type": machine.instance_type,
        "topology.kubernetes.io/zone": machine.zone,
    }
    for key, value in machine.tags.items():
        if key.startswith(LABEL_TAG):
            labels[key.removeprefix(LABEL_TAG)] = value
    taints = []
    for taint in member.boot.config["KubeletConfig"].get("taints", []):
        pair, _, effect = taint.rpartition(":")
        key, _, value = pair.partition("=")
        taints.append({"key": key, "value": value, "effect": effect})
    return {
        "metadata": {"name": machine.id, "labels": labels},
        "spec": {"providerID": f"aws:///{machine.zone}/{machine.id}", "taints": taints},
        "status": {
            "addresses": [{"type": "InternalIP", "address": machine.address}],
            "conditions": [{"type": "Ready", "status": "False"}],
            "nodeInfo": {"kubeletVersion": member.version},
        },
    }
