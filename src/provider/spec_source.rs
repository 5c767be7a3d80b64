//! The data sources `kops_cluster` and `kops_instance_group`: a spec as it is stored.

use std::marker::PhantomData;
use std::sync::Arc;

use super::backend::Backend;
use super::cluster::ClusterKind;
use super::document::{self, Kind};
use super::group::GroupKind;
use super::{NO_ID, dialect, hcl, id_member, name_in, refuse_id, secrets};
use crate::operations::{ClusterDefinition, Operations};
use crate::plugin::{
    Configurable, DataSource, Diagnostic, Form, Member, Outcome, Schema, Type, Value, async_trait,
};

/// Blocks in the Go providers' data source, where all else is an attribute.
const BLOCKS: [&str; 2] = ["external_policies", "tag_subnets"];

/// What a data source gives beside the document.
#[async_trait]
pub trait Readable: Kind {
    fn data_members() -> Vec<Member> {
        Vec::new()
    }

    async fn read_own(_: &Operations, config: &Value, _: Self::Definition) -> Outcome<Value> {
        Ok(config.clone())
    }
}

pub struct SpecSource<K> {
    schema: Schema,
    backend: Arc<Backend>,
    kind: PhantomData<fn() -> K>,
}

impl<K: Readable> SpecSource<K> {
    pub fn new(backend: &Arc<Backend>) -> Self {
        let (blocks, members): (Vec<_>, _) =
            document::members::<K>().into_iter().partition(|it| BLOCKS.contains(&it.name));
        let own = [K::name_members(), K::data_members(), vec![id_member("Always `-`.")]].concat();
        let members = hcl::computed(members).into_iter().chain(blocks).chain(own).collect();
        let schema = Schema::new("A spec as it is in the state store.", members);
        Self { schema, backend: backend.clone(), kind: PhantomData }
    }
}

impl<K: Readable> Configurable for SpecSource<K> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn validate(&self, config: &Value) -> Outcome<()> {
        Ok(refuse_id(config)?)
    }
}

#[async_trait]
impl<K: Readable> DataSource for SpecSource<K> {
    async fn read(&self, config: &Value) -> Outcome<Value> {
        let operations = self.backend.live()?;
        let Some(stored) = K::read(&operations, config, None).await? else {
            let detail =
                format!("The state store has no {} {:?}.", K::NOUN, name_in(config, "name")?);
            return Err(Diagnostic::new("Not found", detail).into());
        };
        let document = dialect::in_both_spellings(document::attributes::<K>(&stored), K::ALIASES);
        let state = K::read_own(&operations, config, stored).await?.with_all(&document);
        Ok(with_empty_collections(state.with("id", NO_ID), &self.schema.r#type))
    }
}

/// `length` and `for` refuse null, and references written for the Go providers count on `[]`.
fn with_empty_collections(value: Value, r#type: &Type) -> Value {
    match (value, r#type) {
        (Value::Null, Type::List(_)) => Value::List(Vec::new()),
        (Value::Null, Type::Map(_)) => Value::object([]),
        (Value::List(items), Type::List(item)) => {
            Value::list(items.into_iter().map(|it| with_empty_collections(it, item)))
        }
        (mut object, Type::Object(members)) => Value::object(members.iter().map(|member| {
            (member.name, with_empty_collections(object.take(member.name), &member.r#type))
        })),
        (value, _) => value,
    }
}

#[async_trait]
impl Readable for ClusterKind {
    fn data_members() -> Vec<Member> {
        let stored_secrets = Type::Object(secrets::plain_members()).list();
        let own = Self::own_members().into_iter().filter(|it| it.name != "deletion_protection");
        let own = own.map(|member| match member.name {
            "secrets" => Member {
                description: "The secrets in the state store, where `read_secrets` is set.",
                r#type: stored_secrets.clone(),
                ..member.sensitive()
            },
            _ => Member { sensitive: false, ..member },
        });
        let description = "Also read `secrets`, which puts the CA's private key in the state.";
        let mut members = hcl::computed(own.collect());
        members.push(Member::new(Form::Optional, "read_secrets", Type::Bool, description));
        members
    }

    async fn read_own(
        operations: &Operations,
        config: &Value,
        stored: ClusterDefinition,
    ) -> Outcome<Value> {
        let mut state = (config.clone().with("admin_ssh_key", stored.ssh_public_key.clone()))
            .with("kops_version", stored.kops_version.clone());
        if config.get("read_secrets").is_true() {
            let asking = ClusterDefinition { secrets: secrets::all(), ..stored };
            let found = Self::read(operations, config, Some(&asking)).await?;
            state.set("secrets", found.map(|found| secrets::write(&found.secrets)));
        }
        Ok(state)
    }
}

impl Readable for GroupKind {}
