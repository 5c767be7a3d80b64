//! EventBridge rules, each with the queue as its one target.

use aws_sdk_eventbridge::types::{Rule, RuleState, Tag, Target};

use super::observe::Scope;
use super::{Cloud, Depth, Error, Result, gather, made, text};
use crate::model::names::event_rule_prefix;
use crate::reconcile::{Details, Found};
use crate::resources::{EventRule, EventTarget, Kind, Ref, Tags};

const TARGET_ID: &str = "1";

/// The prefix only narrows the listing: a longer cluster name shares it, so the tags decide.
pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let first = scope
        .cloud
        .session
        .eventbridge()
        .list_rules()
        .name_prefix(event_rule_prefix(&scope.cloud.cluster));
    let (mut rules, mut token) = (vec![], None);
    loop {
        let page = first.clone().set_next_token(token).send().await?;
        rules.extend(page.rules.unwrap_or_default());
        token = page.next_token;
        if token.is_none() {
            break;
        }
    }
    rules.retain(|rule| {
        scope.depth > Depth::Wanted || scope.wants(Kind::EventRule, &text(rule.name()))
    });
    gather(rules.iter().map(|rule| read(scope, rule)).collect()).await
}

async fn read(scope: &Scope<'_>, rule: &Rule) -> Result<Vec<Found>> {
    let (cloud, name, arn) = (scope.cloud, text(rule.name()), text(rule.arn()));
    let tags = async {
        let reply =
            cloud.session.eventbridge().list_tags_for_resource().resource_arn(&arn).send().await?;
        Ok::<_, Error>(reply.tags.into_iter().flatten().map(|tag| (tag.key, tag.value)).collect())
    };
    let targets = async {
        if scope.wants(Kind::EventRule, &name) { targets(cloud, &name).await } else { Ok(vec![]) }
    };
    let (tags, targets) = tokio::try_join!(tags, targets)?;
    let pattern =
        serde_json::from_str(rule.event_pattern().unwrap_or_default()).unwrap_or_default();
    let whole = (cloud.found(name.clone(), EventRule { name, pattern, tags }))
        .with(Details { address: arn, ..Details::default() })
        .unfinished_if(rule.state() == Some(&RuleState::Disabled), "disabled");
    let target = targets.into_iter().find(|target| target.id == TARGET_ID).map(|target| {
        Found::new(
            "",
            EventTarget { rule: whole.resource.reference(), queue: Ref::id(target.arn) },
            whole.owner,
        )
    });
    Ok(target.into_iter().chain([whole]).collect())
}

/// A rule has at most five, so one page holds them.
async fn targets(cloud: &Cloud, rule: &str) -> Result<Vec<Target>> {
    let reply = cloud.session.eventbridge().list_targets_by_rule().rule(rule).send().await?;
    Ok(reply.targets.unwrap_or_default())
}

pub fn tag_list(tags: &Tags) -> Result<Option<Vec<Tag>>> {
    let tags = tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build());
    Ok(Some(tags.collect::<Result<_, _>>()?))
}

/// The tags take effect only on a new rule.
async fn put(cloud: &Cloud, new: &EventRule) -> Result<String> {
    let call = cloud.session.eventbridge().put_rule().name(&new.name).state(RuleState::Enabled);
    let call = call.event_pattern(new.pattern.to_string()).set_tags(tag_list(&new.tags)?);
    Ok(text(call.send().await?.rule_arn()))
}

pub async fn create(cloud: &Cloud, new: &EventRule) -> Result<Found> {
    let address = put(cloud, new).await?;
    Ok(made(&new.name, new.clone()).with(Details { address, ..Details::default() }))
}

pub async fn update(cloud: &Cloud, new: &EventRule) -> Result<()> {
    put(cloud, new).await.map(drop)
}

pub async fn put_target(cloud: &Cloud, new: &EventTarget) -> Result<()> {
    let target = Target::builder().id(TARGET_ID).arn(new.queue.label()).build()?;
    let reply = cloud
        .session
        .eventbridge()
        .put_targets()
        .rule(new.rule.label())
        .targets(target)
        .send()
        .await?;
    let failed = reply.failed_entries().first();
    failed.map_or(Ok(()), |entry| {
        Err(refused("events:PutTargets", entry.error_code(), entry.error_message()))
    })
}

pub async fn delete(cloud: &Cloud, name: &str) -> Result<()> {
    let events = cloud.session.eventbridge();
    let ids: Vec<String> =
        targets(cloud, name).await?.into_iter().map(|target| target.id).collect();
    if !ids.is_empty() {
        let reply = events.remove_targets().rule(name).set_ids(Some(ids)).send().await?;
        if let Some(entry) = reply.failed_entries().first() {
            return Err(refused("events:RemoveTargets", entry.error_code(), entry.error_message()));
        }
    }
    events.delete_rule().name(name).send().await?;
    Ok(())
}

/// Calls on targets succeed, and report each target that failed.
fn refused(call: &str, code: Option<&str>, message: Option<&str>) -> Error {
    Error { call: call.to_owned(), code: text(code), ..Error::other(text(message)) }
}
