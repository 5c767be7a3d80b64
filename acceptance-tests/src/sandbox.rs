//! One private AWS account.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::server::Connection;
use crate::{Call, Fault, Nodes};

/// How the account behaves.
#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    /// Whether instances join a real Kubernetes API server, which costs seconds of CPU.
    pub nodes: bool,
    /// How long an instance takes to join.
    pub boot_ms: u64,
    /// Added to every call. Concurrent calls wait at the same time.
    pub latency_ms: u64,
    /// If any calls are named here, the others have no latency.
    pub latency_only_for: Vec<&'static str>,
    /// How long AWS takes over what it finishes in the background: new instance profiles, NAT
    /// gateways, load balancers and tags, and the end of instances and targets.
    pub settle_ms: u64,
    /// Takes the place of `settle_ms` after the calls that it names, such as `ec2:CreateNatGateway`.
    pub settle_ms_after: BTreeMap<&'static str, u64>,
    /// Whether EC2 also denies knowing a new id for that long.
    pub new_ids_lag: bool,
    /// Throttles calls beyond the rates that AWS documents for EC2, load balancers and Route 53.
    pub rate_limits: bool,
    /// Cuts every list into pages of this size, in place of AWS's own sizes.
    pub page_size: Option<usize>,
    /// Ends role sessions after this long, whatever duration was asked for.
    pub session_seconds: Option<u64>,
    /// Denies each call that the policies in `docs/policies` do not allow.
    pub least_privilege: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            nodes: false,
            boot_ms: 500,
            latency_ms: 0,
            latency_only_for: Vec::new(),
            settle_ms: 300,
            settle_ms_after: BTreeMap::new(),
            new_ids_lag: false,
            rate_limits: false,
            page_size: None,
            session_seconds: None,
            least_privilege: true,
        }
    }
}

/// The account's users.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Principal {
    Admin,
    ReadOnly,
    /// May do nothing but assume roles.
    Visitor,
    /// Makes the calls of [`Sandbox::aws`].
    Outsider,
}

/// Everything in the account by `<kind> <name>`, with no random ids, addresses or times, so that
/// two accounts holding the same things compare equal. A second thing of one name ends in ` #2`.
pub type Inventory = BTreeMap<String, Value>;

/// A VPC that someone else owns, with a NAT gateway for the private subnets.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Network {
    pub vpc_id: String,
    pub nat_gateway_id: String,
    pub public_subnets: Vec<Subnet>,
    pub private_subnets: Vec<Subnet>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Subnet {
    pub id: String,
    pub cidr_block: String,
    pub availability_zone: String,
}

/// Account 123456789012, which ends when this is dropped. It starts with Ubuntu images, the
/// buckets `kops-state` and `kops-oidc` in us-east-1, and the public zone `example.com`.
pub struct Sandbox {
    connection: Connection,
}

impl Sandbox {
    pub fn start() -> Result<Self> {
        Self::with(Settings::default())
    }

    pub fn with_nodes() -> Result<Self> {
        Self::with(Settings { nodes: true, ..Settings::default() })
    }

    pub fn with(settings: Settings) -> Result<Self> {
        let sandbox = Self { connection: Connection::open()? };
        sandbox.configure(settings)?;
        Ok(sandbox)
    }

    /// Replaces the settings from now on.
    pub fn configure(&self, settings: Settings) -> Result<()> {
        self.connection.ask("configure", serde_json::to_value(settings)?)
    }

    /// The variables that point a client at this account, as this user.
    pub fn environment(&self, principal: Principal) -> Result<BTreeMap<String, String>> {
        self.connection.ask("environment", json!({ "user": principal }))
    }

    /// Any call, made by someone else in us-east-1: `aws("ec2:DescribeVpcs", json!({}))`.
    /// It is not recorded, meets no fault, and what it creates is ready at once.
    pub fn aws(&self, call: &str, params: Value) -> Result<Value> {
        self.aws_in("us-east-1", call, params)
    }

    pub fn aws_in(&self, region: &str, call: &str, params: Value) -> Result<Value> {
        self.connection.ask("aws", json!({ "region": region, "call": call, "params": params }))
    }

    /// The text of the objects under `s3://<bucket>/<prefix>`, by the rest of their keys.
    pub fn objects(&self, bucket: &str, prefix: &str) -> Result<BTreeMap<String, String>> {
        self.connection.ask("objects", json!({ "bucket": bucket, "prefix": prefix }))
    }

    /// A cluster's files in the state store, by keys such as `instancegroup/nodes`.
    pub fn store(&self, cluster: &str) -> Result<BTreeMap<String, String>> {
        self.objects("kops-state", &format!("{cluster}/"))
    }

    pub fn put_object(&self, bucket: &str, key: &str, text: &str) -> Result<()> {
        self.aws("s3:PutObject", json!({ "Bucket": bucket, "Key": key, "Body": text })).map(drop)
    }

    pub fn delete_object(&self, bucket: &str, key: &str) -> Result<()> {
        self.aws("s3:DeleteObject", json!({ "Bucket": bucket, "Key": key })).map(drop)
    }

    /// Creates a bucket. Only a `public` one takes ACLs, as an OIDC discovery store needs.
    pub fn seed_bucket(&self, name: &str, region: &str, public: bool) -> Result<()> {
        self.connection
            .ask("seed_bucket", json!({ "name": name, "region": region, "public": public }))
    }

    /// Makes an amd64 image known in us-east-1 under this id.
    pub fn seed_image(&self, id: &str) -> Result<()> {
        self.connection.ask("seed_image", json!({ "image_id": id }))
    }

    /// Creates a VPC with a public and a private subnet in each of the region's first three zones.
    pub fn seed_network(&self, region: &str, cidr: &str) -> Result<Network> {
        self.connection.ask("seed_network", json!({ "region": region, "cidr": cidr }))
    }

    /// Creates a role that may do anything and trusts one user alone, and returns its ARN.
    pub fn seed_role(
        &self,
        name: &str,
        trusts: Principal,
        external_id: Option<&str>,
    ) -> Result<String> {
        let role = json!({ "name": name, "user": trusts, "external_id": external_id });
        self.connection.ask("seed_role", role)
    }

    /// Adds this many unrelated roles, instance profiles, groups, templates and DNS records.
    pub fn seed_crowd(&self, count: usize) -> Result<()> {
        self.connection.ask("seed_crowd", json!({ "count": count }))
    }

    /// The CPU time that this account has used.
    pub fn cpu_seconds(&self) -> Result<f64> {
        self.connection.ask("cpu_seconds", json!({}))
    }

    /// Makes another client's recorded writes again, but for those to S3. Each call has `svc`,
    /// `action`, and `params` as they were sent.
    pub fn replay(&self, calls: &[Value]) -> Result<()> {
        self.connection.ask("replay", json!({ "calls": calls }))
    }

    /// The digest of what the asset mirror serves for `url`: a vendor's file, or a stand-in.
    pub fn asset_digest(&self, url: &str) -> Result<String> {
        self.connection.ask("asset_digest", json!({ "url": url }))
    }

    /// The URLs asked of the asset mirror so far.
    pub fn downloads(&self) -> Result<Vec<String>> {
        self.connection.ask("downloads", json!({}))
    }

    pub fn inventory(&self) -> Result<Inventory> {
        self.connection.ask("inventory", json!({}))
    }

    /// Fails, naming each difference, unless the account holds what `expected` lists.
    pub fn expect_inventory(&self, expected: &Inventory) -> Result<()> {
        let found = self.inventory()?;
        let missing = expected.keys().filter(|name| !found.contains_key(*name));
        let mut differences: Vec<_> = missing.map(|name| format!("missing: {name}")).collect();
        differences.extend(found.iter().filter_map(|(name, now)| match expected.get(name) {
            None => Some(format!("extra: {name}")),
            Some(before) if before != now => Some(format!("changed: {name}\n- {before}\n+ {now}")),
            Some(_) => None,
        }));
        ensure!(differences.is_empty(), "the account differs:\n{}", differences.join("\n"));
        Ok(())
    }

    /// The calls since the last time this was asked, in the order they arrived.
    pub fn take_calls(&self) -> Result<Vec<Call>> {
        self.connection.ask("take_calls", json!({}))
    }

    /// Adds a rule. Of several that select a call, the first one applies.
    pub fn inject(&self, fault: Fault) -> Result<()> {
        self.connection.ask("inject", serde_json::to_value(fault)?)
    }

    /// The calls whose replies are being held.
    pub fn held_calls(&self) -> Result<Vec<Call>> {
        self.connection.ask("held_calls", json!({}))
    }

    /// Removes all rules, and lets held replies go.
    pub fn clear_faults(&self) -> Result<()> {
        self.connection.ask("clear_faults", json!({}))
    }

    pub fn nodes<'a>(&'a self, cluster: &'a str) -> Nodes<'a> {
        Nodes { connection: &self.connection, cluster }
    }
}

/// The provider gets over some denials, so a test would not always notice one.
impl Drop for Sandbox {
    fn drop(&mut self) {
        let calls: Vec<String> =
            self.connection.ask("undocumented_calls", json!({})).unwrap_or_default();
        assert!(calls.is_empty() || std::thread::panicking(), "docs/policies lacks {calls:?}");
    }
}

/// Polls until `check` gives a value. The deadline only keeps a broken test from hanging.
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let deadline = Instant::now() + Duration::from_secs(300);
    loop {
        if let Some(value) = check()? {
            return Ok(value);
        }
        ensure!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
