//! Terraform's calls: each is decoded, handed to the provider, and its outcome encoded.

use std::collections::{BTreeMap, HashMap};
use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use tonic::{Request, Response, Status};

use super::wire::diagnostic::Severity;
use super::wire::{self, Encoded};
use super::{
    Change, Configurable, DataSource, Diagnostic, Failure, Function, Outcome, Plan, Proposal,
    Provider, Resource, Type, Value, codec,
};

pub struct Service(pub Provider);

type Reply<T> = Result<Response<T>, Status>;

#[tonic::async_trait]
impl wire::provider_server::Provider for Service {
    async fn get_schema(&self, _: Request<wire::Nothing>) -> Reply<wire::SchemaReply> {
        Ok(Response::new(wire::SchemaReply {
            provider: Some(self.0.block.schema().to_wire()),
            resources: schemas(&self.0.resources),
            data_sources: schemas(&self.0.data_sources),
            ephemeral_resources: schemas(&self.0.ephemeral_resources),
            functions: self.signatures(),
            capabilities: Some(wire::Capabilities {
                plan_destroy: true,
                schema_optional: true,
                move_state: true,
            }),
        }))
    }

    async fn prepare_provider_config(
        &self,
        request: Request<wire::PrepareRequest>,
    ) -> Reply<wire::PrepareReply> {
        let config = request.into_inner().config;
        let diagnostics = validate(&*self.0.block, &config).await;
        Ok(Response::new(wire::PrepareReply { config, diagnostics }))
    }

    async fn configure(
        &self,
        request: Request<wire::ConfigureRequest>,
    ) -> Reply<wire::DiagnosticsReply> {
        let block = &*self.0.block;
        let call = Call::on(block);
        let config = call.decode(&request.get_ref().config)?;
        let outcome = guarded(async { block.configure(&config) }).await;
        Ok(Response::new(wire::DiagnosticsReply {
            diagnostics: call.report(outcome, Vec::new()).1,
        }))
    }

    async fn stop(&self, _: Request<wire::Nothing>) -> Reply<wire::Nothing> {
        self.0.block.stop();
        Ok(Response::new(wire::Nothing {}))
    }

    async fn validate_resource_type_config(
        &self,
        request: Request<wire::ConfigRequest>,
    ) -> Reply<wire::DiagnosticsReply> {
        validate_one_of(&self.0.resources, request.get_ref()).await
    }

    async fn upgrade_resource_state(
        &self,
        request: Request<wire::UpgradeRequest>,
    ) -> Reply<wire::StateReply> {
        let request = request.into_inner();
        let resource = find(&self.0.resources, &request.type_name)?;
        let upgraded = guarded(async { upgrade(resource, request.version, request.state) }).await;
        Ok(Response::new(Call::on(resource).state(upgraded, Vec::new())))
    }

    async fn move_resource_state(
        &self,
        request: Request<wire::MoveRequest>,
    ) -> Reply<wire::ResourceReply> {
        let request = request.into_inner();
        let (from, to) = (&request.source_type_name, &request.type_name);
        let resource = find(&self.0.resources, to)?;
        let moved = guarded(async {
            if from != to {
                let detail = format!("A {to} can be moved only from a {to}, not from a {from}.");
                return Err(Diagnostic::new("Unsupported move", detail).into());
            }
            upgrade(resource, request.source_version, request.source_state)
        });
        let wire::StateReply { state, diagnostics } =
            Call::on(resource).state(moved.await, Vec::new());
        Ok(Response::new(wire::ResourceReply {
            state,
            diagnostics,
            private: request.source_private,
        }))
    }

    async fn import_resource_state(
        &self,
        request: Request<wire::ImportRequest>,
    ) -> Reply<wire::ImportReply> {
        let wire::ImportRequest { type_name, id } = request.into_inner();
        let resource = find(&self.0.resources, &type_name)?;
        let stub = guarded(async { resource.import(&id) }).await;
        let wire::StateReply { state, diagnostics } = Call::on(resource).state(stub, Vec::new());
        let imported = state.map(|state| wire::Imported { type_name, state: Some(state) });
        Ok(Response::new(wire::ImportReply { resources: Vec::from_iter(imported), diagnostics }))
    }

    async fn read_resource(
        &self,
        request: Request<wire::ReadRequest>,
    ) -> Reply<wire::ResourceReply> {
        let request = request.into_inner();
        let resource = find(&self.0.resources, &request.type_name)?;
        let (call, mut warnings) = (Call::on(resource), Vec::new());
        let state = call.decode(&request.state)?;
        let outcome = guarded(resource.read(&state, &mut warnings)).await;
        let wire::StateReply { state, diagnostics } = call.state(outcome, warnings);
        Ok(Response::new(wire::ResourceReply { state, diagnostics, private: request.private }))
    }

    async fn plan_resource_change(
        &self,
        request: Request<wire::PlanRequest>,
    ) -> Reply<wire::PlanReply> {
        let request = request.into_inner();
        let resource = find(&self.0.resources, &request.type_name)?;
        let (call, mut warnings) = (Call::on(resource), Vec::new());
        let (prior, config) = (call.decode(&request.prior)?, call.decode(&request.config)?);
        // This provider keeps no private data, so any that there is was left by another.
        let inherited = !request.private.is_empty();
        let outcome = guarded(async {
            if config.is_null() {
                resource.plan_delete(&prior, &mut warnings).await?;
                return Ok(Plan { state: Value::Null, replace: Vec::new() });
            }
            resource.plan(&Proposal { prior, config, inherited }, &mut warnings).await
        });
        let (plan, diagnostics) = call.report(outcome.await, warnings);
        let (planned, replace) = plan.map(|plan| (call.encode(plan.state), plan.replace)).unzip();
        let requires_replace = replace.iter().flatten().map(|path| call.0.locate(path)).collect();
        Ok(Response::new(wire::PlanReply { planned, requires_replace, diagnostics }))
    }

    async fn apply_resource_change(
        &self,
        request: Request<wire::ApplyRequest>,
    ) -> Reply<wire::ApplyReply> {
        let request = request.into_inner();
        let resource = find(&self.0.resources, &request.type_name)?;
        let (call, mut warnings) = (Call::on(resource), Vec::new());
        let change = Change {
            prior: call.decode(&request.prior)?,
            planned: call.decode(&request.planned)?,
            config: call.decode(&request.config)?,
        };
        let outcome = guarded(async {
            match change.planned {
                Value::Null => resource.delete(&change.prior).await.map(|()| Value::Null),
                _ => resource.apply(&change, &mut warnings).await,
            }
        });
        let (state, diagnostics) = call.report(outcome.await, warnings);
        let state = Some(call.encode(state.unwrap_or(change.prior)));
        Ok(Response::new(wire::ApplyReply { state, diagnostics }))
    }

    async fn validate_data_source_config(
        &self,
        request: Request<wire::ConfigRequest>,
    ) -> Reply<wire::DiagnosticsReply> {
        validate_one_of(&self.0.data_sources, request.get_ref()).await
    }

    async fn read_data_source(
        &self,
        request: Request<wire::ConfigRequest>,
    ) -> Reply<wire::StateReply> {
        read_one_of(&self.0.data_sources, request.get_ref()).await.map(Response::new)
    }

    async fn validate_ephemeral_resource_config(
        &self,
        request: Request<wire::ConfigRequest>,
    ) -> Reply<wire::DiagnosticsReply> {
        validate_one_of(&self.0.ephemeral_resources, request.get_ref()).await
    }

    async fn open_ephemeral_resource(
        &self,
        request: Request<wire::ConfigRequest>,
    ) -> Reply<wire::OpenReply> {
        let read = read_one_of(&self.0.ephemeral_resources, request.get_ref()).await?;
        Ok(Response::new(wire::OpenReply { result: read.state, diagnostics: read.diagnostics }))
    }

    async fn close_ephemeral_resource(&self, _: Request<wire::Nothing>) -> Reply<wire::Nothing> {
        Ok(Response::new(wire::Nothing {}))
    }

    async fn get_functions(&self, _: Request<wire::Nothing>) -> Reply<wire::FunctionsReply> {
        Ok(Response::new(wire::FunctionsReply { functions: self.signatures() }))
    }

    async fn call_function(&self, request: Request<wire::CallRequest>) -> Reply<wire::CallReply> {
        let wire::CallRequest { name, arguments } = request.into_inner();
        let function = self.0.functions.get(name.as_str()).ok_or_else(|| not_offered(&name))?;
        let arguments = std::iter::zip(&function.parameters, arguments)
            .map(|(parameter, argument)| Call(&parameter.r#type).decode(&Some(argument)))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(Response::new(match guarded(async { (function.call)(&arguments) }).await {
            Ok(result) => wire::CallReply {
                result: Some(Call(&function.returns).encode(result)),
                error: None,
            },
            Err(Failure(errors)) => {
                let details: Vec<_> = errors.into_iter().map(|error| error.detail).collect();
                let error = wire::CallError { text: details.join("; ") };
                wire::CallReply { result: None, error: Some(error) }
            }
        }))
    }
}

impl Service {
    fn signatures(&self) -> HashMap<String, wire::Function> {
        self.0.functions.iter().map(|(name, it)| ((*name).to_owned(), signature(it))).collect()
    }
}

/// The type that a call's values and attribute paths belong to.
#[derive(Clone, Copy)]
struct Call<'a>(&'a Type);

impl<'a> Call<'a> {
    fn on(subject: &'a (impl Configurable + ?Sized)) -> Self {
        Self(&subject.schema().r#type)
    }

    fn decode(self, encoded: &Option<Encoded>) -> Result<Value, Status> {
        let Some(encoded) = encoded else { return Ok(Value::Null) };
        codec::decode(encoded, self.0)
            .map_err(|problem| Status::invalid_argument(format!("the value sent {problem}")))
    }

    fn encode(self, value: Value) -> Encoded {
        codec::encode(&value, self.0)
    }

    fn report<T>(
        self,
        outcome: Outcome<T>,
        warnings: Vec<Diagnostic>,
    ) -> (Option<T>, Vec<wire::Diagnostic>) {
        let (value, errors) = match outcome {
            Ok(value) => (Some(value), Vec::new()),
            Err(Failure(errors)) => (None, errors),
        };
        let warnings = warnings.into_iter().map(|it| it.into_wire(Severity::Warning, self.0));
        let errors = errors.into_iter().map(|it| it.into_wire(Severity::Error, self.0));
        (value, warnings.chain(errors).collect())
    }

    fn state(self, outcome: Outcome<Value>, warnings: Vec<Diagnostic>) -> wire::StateReply {
        let (state, diagnostics) = self.report(outcome, warnings);
        wire::StateReply { state: state.map(|state| self.encode(state)), diagnostics }
    }
}

/// Turns a panic into an error, so that the other calls in progress keep their results.
async fn guarded<T>(work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Diagnostic::bug(message.unwrap_or("a panic")).into())
    })
}

type Named<T> = BTreeMap<&'static str, Box<T>>;

fn find<'a, T: ?Sized>(offered: &'a Named<T>, name: &str) -> Result<&'a T, Status> {
    offered.get(name).map(Box::as_ref).ok_or_else(|| not_offered(name))
}

fn not_offered(name: &str) -> Status {
    Status::not_found(format!("this provider has no {name}"))
}

fn schemas<T: Configurable + ?Sized>(offered: &Named<T>) -> HashMap<String, wire::Schema> {
    offered.iter().map(|(name, it)| ((*name).to_owned(), it.schema().to_wire())).collect()
}

fn signature(function: &Function) -> wire::Function {
    let parameters = function.parameters.iter().map(|parameter| wire::Parameter {
        name: parameter.name.to_owned(),
        type_json: parameter.r#type.to_wire(),
        description: parameter.description.to_owned(),
    });
    wire::Function {
        parameters: parameters.collect(),
        returned: Some(wire::Returned { type_json: function.returns.to_wire() }),
        summary: function.summary.to_owned(),
    }
}

async fn validate(
    subject: &(impl Configurable + ?Sized),
    config: &Option<Encoded>,
) -> Vec<wire::Diagnostic> {
    let call = Call::on(subject);
    let check = async { subject.validate(&call.decode(config).map_err(Diagnostic::bug)?) };
    call.report(guarded(check).await, Vec::new()).1
}

async fn validate_one_of<T: Configurable + ?Sized>(
    offered: &Named<T>,
    request: &wire::ConfigRequest,
) -> Reply<wire::DiagnosticsReply> {
    let diagnostics = validate(find(offered, &request.type_name)?, &request.config).await;
    Ok(Response::new(wire::DiagnosticsReply { diagnostics }))
}

async fn read_one_of(
    offered: &Named<dyn DataSource>,
    request: &wire::ConfigRequest,
) -> Result<wire::StateReply, Status> {
    let source = find(offered, &request.type_name)?;
    let call = Call::on(source);
    let config = call.decode(&request.config)?;
    Ok(call.state(guarded(source.read(&config)).await, Vec::new()))
}

fn upgrade(
    resource: &dyn Resource,
    version: i64,
    stored: Option<wire::StoredState>,
) -> Outcome<Value> {
    let unreadable = |problem| Diagnostic::about("Unreadable state", problem);
    let schema = resource.schema();
    let mut state = codec::parse_json(&stored.unwrap_or_default().json).map_err(unreadable)?;
    if version != schema.version {
        state = resource.upgrade(state);
    }
    Ok(codec::conform(state, &schema.r#type).map_err(unreadable)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_becomes_an_error() {
        let Failure(errors) =
            guarded::<()>(async { panic!("out of {}", "range") }).await.unwrap_err();
        assert_eq!(errors, [Diagnostic::bug("out of range")]);
    }
}
