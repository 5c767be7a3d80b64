//! The steps that take one instance out of service, and the waits between them.

use std::time::Duration;

use super::health::Failure;
use super::wait::{Sight, Wait};
use super::{Error, Group, Result, RollOptions, Rollout};
use crate::aws::fleet::Machine;
use crate::aws::instances;
use crate::spec::Role;

const POLL_INTERVAL: Duration = Duration::from_secs(10);

/// Rolling and vacating choose the instances. These steps apply the user's options to them.
pub(super) struct Steps<'a> {
    pub rollout: &'a Rollout<'a>,
    pub options: &'a RollOptions,
}

impl Steps<'_> {
    pub fn drains(&self, group: &Group) -> bool {
        !self.options.cloud_only && group.role != Role::Bastion
    }

    pub async fn retire(&self, group: &Group, machine: &Machine, sight: &Sight) -> Result<()> {
        self.guard_control_plane(group).await?;
        self.drain(group, machine, sight).await?;
        // A drain can take long enough for things to change.
        self.guard_control_plane(group).await?;
        self.terminate(machine).await?;
        let pause = match group.role {
            Role::Bastion => self.options.bastion_interval,
            Role::ControlPlane | Role::ApiServer => self.options.master_interval,
            Role::Node => self.options.node_interval,
        };
        self.rollout.pause(pause).await
    }

    pub async fn drain(&self, group: &Group, machine: &Machine, sight: &Sight) -> Result<()> {
        let Some(node) = sight.view.nodes.get(&machine.id).filter(|_| self.drains(group)) else {
            return Ok(());
        };
        self.unless_tolerated(self.rollout.cordon(&node.name, self.options.drain_timeout).await)?;
        let serves_api =
            |group: &&Group| matches!(group.role, Role::ControlPlane | Role::ApiServer);
        let mut api_servers = self
            .rollout
            .groups
            .iter()
            .filter(serves_api)
            .flat_map(|group| group.machines(&sight.fleet));
        // The drain itself goes through the only API server's load balancer.
        let is_the_way_in = serves_api(&group) && api_servers.all(|other| other.id == machine.id);
        if let Some(found) = group
            .scaling_group
            .as_ref()
            .and_then(|name| sight.fleet.groups.get(name))
            .filter(|_| !is_the_way_in)
        {
            self.rollout.deregister(found, &machine.id).await?;
        }
        self.unless_tolerated(self.rollout.evict_all(node, self.options.drain_timeout).await)?;
        self.rollout.pause(self.options.post_drain_delay).await
    }

    pub async fn terminate(&self, machine: &Machine) -> Result<()> {
        self.rollout.go_on()?;
        instances::terminate(self.rollout.session, &machine.id).await?;
        self.rollout.done().terminated.insert(machine.id.clone());
        Ok(())
    }

    /// etcd can spare one member at most, so no setting but `cloud_only` waives this wait.
    pub async fn guard_control_plane(&self, group: &Group) -> Result<()> {
        if group.role == Role::ControlPlane && !self.options.cloud_only {
            let of_another = |failure: &Failure| {
                failure.group.is_some_and(|other| {
                    other.role == Role::ControlPlane && other.name != group.name
                })
            };
            self.rollout
                .wait(&self.awaiting("the rest of the control plane".to_owned(), 1, &of_another))
                .await?;
        }
        Ok(())
    }

    /// Waits until the group is whole again.
    pub async fn settle(&self, group: &Group) -> Result<Sight> {
        let drains = self.drains(group);
        let matters = |failure: &Failure| {
            let is_own = failure.group.is_some_and(|own| own.name == group.name);
            self.options.validate_count > 0 && if drains { failure.concerns(group) } else { is_own }
        };
        let looks = if drains { self.options.validate_count } else { 1 };
        self.wait_tolerantly(&Wait {
            cloud_only: !drains,
            ..self.awaiting(format!("group {}", group.name), looks, &matters)
        })
        .await
    }

    pub fn awaiting<'a>(
        &self,
        awaited: String,
        looks: u32,
        matters: &'a (dyn Fn(&Failure) -> bool + Sync),
    ) -> Wait<'a> {
        let RollOptions { validation_timeout: timeout, cloud_only, .. } = *self.options;
        Wait { awaited, timeout, poll_interval: POLL_INTERVAL, looks, cloud_only, matters }
    }

    /// Waits, and goes on from a timeout if `fail_on_validate` is off.
    pub async fn wait_tolerantly(&self, wait: &Wait<'_>) -> Result<Sight> {
        match self.rollout.wait(wait).await {
            Err(error @ Error::Invalid { .. }) if !self.options.fail_on_validate => {
                self.rollout
                    .progress
                    .step(format_args!("going on, as fail_on_validate is false: {error}"));
                // Without its nodes in sight, an instance would be ended undrained.
                self.rollout
                    .wait(&Wait {
                        awaited: wait.awaited.clone(),
                        looks: 1,
                        matters: &|_| false,
                        ..*wait
                    })
                    .await
            }
            result => result,
        }
    }

    pub fn unless_tolerated(&self, result: Result<()>) -> Result<()> {
        match result {
            Err(error @ Error::Drain { .. }) if !self.options.fail_on_drain_error => {
                self.rollout
                    .progress
                    .step(format_args!("going on, as fail_on_drain_error is false: {error}"));
                Ok(())
            }
            result => result,
        }
    }
}
