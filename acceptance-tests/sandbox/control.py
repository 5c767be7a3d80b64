"""What the Rust harness can ask for. `src/sandbox.rs` and `src/nodes.rs` describe each method."""

import math
import threading
import time
import traceback
from functools import cache
from pathlib import Path
from typing import Any

import botocore.session
from botocore import xform_name
from botocore.config import Config
from botocore.exceptions import ClientError

from . import seeds
from .account import Account, Settings
from .call import HOME_REGION, AwsError, Json
from .faults import Fault
from .front import Front
from .inventory import inventory
from .mirror import Mirror
from .nodes.simulator import Simulator
from .nodes.workloads import Workload
from .permissions import Undocumented
from .replay import Replay
from .services import autoscaling, s3, sts

TICK_SECONDS = 0.025


class Control:
    def __init__(self, account: Account, tools: Path, vendor_files: Path, scratch: Path) -> None:
        account.started = time.monotonic()
        self._account = account
        self._converged_at = -1
        self._front = Front(account)
        self._mirror = Mirror(vendor_files)
        self._simulator = Simulator(account, tools, scratch)
        threading.Thread(target=self._run_background_work, daemon=True).start()

    def stop(self) -> None:
        self._simulator.stop()

    def _run_background_work(self) -> None:
        while True:
            try:
                self._catch_up(self._account.now())
            except Exception:
                traceback.print_exc()
                time.sleep(1)
            time.sleep(TICK_SECONDS)

    def _catch_up(self, until: float) -> None:
        with self._account.lock:
            self._account.finish_work(until)
            if self._converged_at != self._account.changes:
                self._converged_at = self._account.changes
                autoscaling.converge(self._account)

    def configure(self, **settings: Any) -> None:
        self._account.settings = Settings(**settings)

    def environment(self, user: str) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": self._front.url,
            "AWS_REGION": HOME_REGION,
            "AWS_ACCESS_KEY_ID": sts.access_key(user),
            "AWS_SECRET_ACCESS_KEY": sts.SECRET_KEY,
            "KOPS_STATE_STORE": f"s3://{seeds.STATE_BUCKET}",
            "KOPS_ASSET_MIRROR": self._mirror.url,
            "HTTPS_PROXY": self._simulator.proxy_url,
        }

    def aws(self, region: str, call: str, params: Json) -> Json:
        service, action = call.split(":")
        if service != "s3":
            self._catch_up(self._account.now())
            return self._account.ask(call, region, **params)
        try:
            result = getattr(s3_client(self._front.url, region), xform_name(action))(**params)
        except ClientError as error:
            refusal = error.response["Error"]
            raise AwsError(refusal["Code"], refusal["Message"]) from error
        if "Body" in result:
            result["Body"] = result["Body"].read().decode(errors="replace")
        return dict(result)

    def objects(self, bucket: str, prefix: str) -> dict[str, str]:
        with self._account.lock:
            found = s3.objects(bucket, prefix)
        return {key: body.decode(errors="replace") for key, body in found.items()}

    def seed_bucket(self, name: str, region: str, public: bool) -> None:
        with self._account.lock:
            s3.create_bucket(name, region, public)

    def seed_image(self, image_id: str) -> None:
        with self._account.lock:
            seeds.seed_image(image_id)

    def seed_network(self, region: str, cidr: str) -> Json:
        return seeds.seed_network(self._account, region, cidr)

    def seed_role(self, name: str, user: str, external_id: str | None) -> str:
        return seeds.seed_role(self._account, name, user, external_id)

    def seed_crowd(self, count: int) -> None:
        seeds.seed_crowd(self._account, count)

    def undocumented_calls(self) -> list[str]:
        return sorted(self._account.state(Undocumented))

    def cpu_seconds(self) -> float:
        return time.process_time()

    def replay(self, calls: list[Json]) -> None:
        replay = Replay(self._account)
        for call in calls:
            replay.make(call)

    def asset_digest(self, url: str) -> str:
        return self._mirror.digest(url)

    def downloads(self) -> list[str]:
        return self._mirror.requested

    def inventory(self) -> Json:
        with self._account.lock:
            # Scaling can start work of its own, hence twice.
            self._catch_up(math.inf)
            self._catch_up(math.inf)
            return inventory(self._account)

    def take_calls(self) -> list[Json]:
        with self._account.lock:
            calls, self._front.log = self._front.log, []
        return calls

    def inject(self, **rule: Any) -> None:
        self._front.faults.append(Fault(**rule))

    def held_calls(self) -> list[Json]:
        return self._front.held

    def clear_faults(self) -> None:
        self._front.clear_faults()

    def kubernetes(self, cluster: str, verb: str, path: str, body: Json | None) -> Json:
        return self._simulator.cluster(cluster).api.request(verb, path, body)

    def node_history(self, cluster: str) -> list[Json]:
        return self._simulator.cluster(cluster).history

    def waiting_instances(self, cluster: str) -> list[str]:
        return list(self._simulator.cluster(cluster).waiting.values())

    def run_workload(
        self, cluster: str, name: str, replicas: int, min_available: int | None
    ) -> None:
        self._simulator.cluster(cluster).run_workload(Workload(name, replicas, min_available))

    def allow_joining(self, cluster: str, group: str, allowed: bool) -> None:
        barred = self._simulator.cluster(cluster).barred_groups
        (barred.discard if allowed else barred.add)(group)

    def set_ready(self, cluster: str, node: str, ready: bool) -> None:
        self._simulator.cluster(cluster).set_ready(node, ready)


@cache
def s3_client(endpoint: str, region: str) -> Any:
    return botocore.session.get_session().create_client(
        "s3",
        region_name=region,
        endpoint_url=endpoint,
        aws_access_key_id=sts.access_key("outsider"),
        aws_secret_access_key=sts.SECRET_KEY,
        config=Config(retries={"total_max_attempts": 1}),
    )
