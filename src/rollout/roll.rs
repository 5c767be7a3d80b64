//! The order in which instances are replaced.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::future::{join_all, try_join_all};

use super::health::{Failure, failures};
use super::wait::{Sight, Wait};
use super::{Error, Group, Result, RollOptions, Rollout};
use crate::aws::fleet::{Machine, State};
use crate::aws::instances;
use crate::spec::Role;

const POLL_INTERVAL: Duration = Duration::from_secs(10);
const ORDER: [Role; 4] = [Role::Bastion, Role::ControlPlane, Role::ApiServer, Role::Node];

struct Roll<'a> {
    on: &'a Rollout<'a>,
    options: &'a RollOptions,
    /// Instances to replace although they are current.
    forced: &'a BTreeSet<String>,
}

impl Rollout<'_> {
    /// Replaces the outdated instances of these roles.
    ///
    /// All that it goes by is in AWS and the cluster, so a later run carries on where one stopped.
    pub async fn roll(
        &self,
        roles: &[Role],
        options: &RollOptions,
        forced: &BTreeSet<String>,
    ) -> Result<()> {
        let roll = Roll { on: self, options, forced };
        let chosen = |role| {
            self.groups
                .iter()
                .filter(move |group| group.role == role && options.covers(&group.name))
        };
        let mut groups: Vec<_> =
            ORDER.into_iter().filter(|role| roles.contains(role)).flat_map(chosen).collect();

        let (mut sight, reachable) = roll.glance().await?;
        groups.retain(|group| !roll.due(group, &sight).is_empty());
        let bastions: Vec<_> = groups.extract_if(.., |group| group.role == Role::Bastion).collect();
        first_error(
            join_all(bastions.into_iter().map(|group| roll.group(group, None, &sight))).await,
        )?;
        if groups.is_empty() {
            return Ok(());
        }
        if !reachable {
            sight = self.wait(&roll.wait("the Kubernetes API".to_owned(), 1, &|_| false)).await?;
        }
        // Critical pods may wait for these workers, and the control plane's roll for those pods.
        let workers = groups.iter().filter(|group| group.role == Role::Node && group.terminates());
        for machine in workers.flat_map(|group| roll.stranded(group, &sight)).collect::<Vec<_>>() {
            roll.terminate(&machine).await?;
        }
        // A control plane that is down blocks the others, so it goes first.
        groups.sort_by_key(|group| {
            (
                group.role,
                group.role == Role::ControlPlane && roll.stranded(group, &sight).is_empty(),
            )
        });
        for (position, group) in groups.iter().enumerate() {
            let next = groups.get(position + 1).filter(|next| next.role == group.role);
            roll.group(group, next.copied(), &sight).await?;
            if position + 1 < groups.len() {
                sight.fleet = self.fleet().await?;
            }
        }
        Ok(())
    }

    /// Moves the work off a group that is about to be deleted, once the others can take it.
    pub async fn vacate(&self, group: &Group, options: &RollOptions) -> Result<()> {
        let roll = Roll { on: self, options, forced: &BTreeSet::new() };
        let mut sight = Sight { fleet: self.fleet().await?, ..Sight::default() };
        if roll.drains(group) && !group.machines(&sight.fleet).is_empty() {
            let others = |failure: &Failure| failure.group.is_some();
            sight = roll
                .tolerantly(&roll.wait(
                    format!("the groups that take over from {}", group.name),
                    1,
                    &others,
                ))
                .await?;
        }
        let machines = group.machines(&sight.fleet);
        // All are cordoned first, so that no pod moves twice.
        for node in machines.iter().filter_map(|machine| sight.view.nodes.get(&machine.id)) {
            roll.unless_tolerated(self.cordon(&node.name, options.drain_timeout).await)?;
        }
        for (position, machine) in machines.iter().enumerate() {
            self.progress.step(format_args!(
                "remove {}: instance {} of {} ({})",
                group.name,
                position + 1,
                machines.len(),
                machine.id
            ));
            roll.drain(group, machine, &sight).await?;
        }
        // The group may have grown meanwhile, and its new nodes have taken the evicted pods.
        let is_new = |found: &Machine| machines.iter().all(|known| known.id != found.id);
        if roll.drains(group) && group.machines(&self.fleet().await?).iter().any(is_new) {
            return Box::pin(self.vacate(group, options)).await;
        }
        // Deleting the Auto Scaling group ends the others.
        let loose = machines
            .iter()
            .filter(|machine| machine.state == State::Detached || group.scaling_group.is_none());
        try_join_all(loose.map(|machine| roll.terminate(machine))).await.map(drop)
    }
}

impl Roll<'_> {
    /// One look, which also says whether the API answered. With nothing to roll, it need not.
    async fn glance(&self) -> Result<(Sight, bool)> {
        let fleet = self.on.fleet().await?;
        if self.options.cloud_only {
            return Ok((Sight { fleet, ..Sight::default() }, true));
        }
        let view = self.on.unless_stopped(self.on.watch()).await?.ok().map(|live| live.view);
        let reachable = view.is_some();
        Ok((Sight { fleet, view: view.unwrap_or_default() }, reachable))
    }

    /// The instances to replace, in order: those begun on first, and detached ones last.
    fn due(&self, group: &Group, sight: &Sight) -> Vec<Machine> {
        let node = |machine: &Machine| sight.view.nodes.get(&machine.id);
        let is_due = |machine: &&Machine| {
            machine.outdated
                || self.forced.contains(&machine.id)
                || node(machine).is_some_and(|node| node.needs_update)
        };
        let mut due: Vec<_> = group.machines(&sight.fleet).iter().filter(is_due).cloned().collect();
        due.sort_by_key(|machine| {
            (machine.state == State::Detached, !node(machine).is_some_and(|node| node.cordoned))
        });
        due
    }

    /// Outdated instances that never joined. They run no work, and their configuration is gone
    /// from the store, so waiting for them would block the very roll that mends them.
    fn stranded(&self, group: &Group, sight: &Sight) -> Vec<Machine> {
        let mut due = self.due(group, sight);
        due.retain(|machine| {
            self.drains(group)
                && machine.outdated
                && machine.state != State::Warm
                && !sight.view.nodes.contains_key(&machine.id)
        });
        due.truncate(if group.role == Role::ControlPlane { 1 } else { usize::MAX });
        due
    }

    /// Replaces an outdated node that fails validation itself and does not recover, as one does
    /// that started from a bad configuration. Otherwise it would block the roll that mends it.
    async fn retire_if_broken(&self, group: &Group, sight: &Sight) -> Result<()> {
        let found = failures(self.on.groups, &sight.fleet, Some(&sight.view), &BTreeSet::new());
        let is_about = |machine: &Machine, failure: &Failure| {
            failure.group.is_some() && failure.instance.as_ref() == Some(&machine.id)
        };
        let is_ailing = |machine: &Machine| {
            sight.view.nodes.contains_key(&machine.id)
                && found.iter().any(|failure| is_about(machine, failure))
        };
        let Some(machine) =
            self.due(group, sight).into_iter().find(is_ailing).filter(|_| group.terminates())
        else {
            return Ok(());
        };
        // Its pods may only be restarting, for an add-on that this run has changed.
        let own = |failure: &Failure| is_about(&machine, failure);
        let grace = Wait {
            timeout: self.options.validation_timeout / 3,
            ..self.wait(format!("node {}", machine.id), 1, &own)
        };
        match self.on.wait(&grace).await {
            Err(Error::Invalid { .. }) => {
                self.on.progress.step(format_args!(
                    "roll {}: replacing the broken node {} first",
                    group.name, machine.id
                ));
                self.retire(group, &machine, sight).await
            }
            result => result.map(drop),
        }
    }

    fn drains(&self, group: &Group) -> bool {
        !self.options.cloud_only && group.role != Role::Bastion
    }

    async fn group(&self, group: &Group, next: Option<&Group>, first_sight: &Sight) -> Result<()> {
        self.retire_if_broken(group, first_sight).await?;
        let mut sight = self.prepare(group, first_sight).await?;
        if self.surge(group, &sight, true).await? {
            sight = self.settle(group).await?;
        }
        if self.surge(group, &sight, false).await? {
            sight = self.settle(group).await?;
        }
        if !group.terminates() {
            return Ok(());
        }

        let mut next = next;
        // Only these are replaced, so that the roll ends even if their replacements look outdated.
        let listed: BTreeSet<_> =
            self.due(group, &sight).into_iter().map(|machine| machine.id).collect();
        let mut replaced = 0;
        loop {
            let mut due = self.due(group, &sight);
            due.retain(|machine| listed.contains(&machine.id));
            let size = group.machines(&sight.fleet).len();
            let proven = due.len() < size;
            // The next group's replacements boot meanwhile, once this one's have shown that they join.
            if let Some(next) = next.take_if(|_| proven) {
                self.surge(next, &sight, true).await?;
            }
            if due.is_empty() {
                return Ok(());
            }
            let detached = due.iter().filter(|machine| machine.state == State::Detached).count();
            let pace = group.pace(size.saturating_sub(detached));
            // As in kOps, a roll that cannot surge takes that many more at once.
            let room = pace.unavailable + if self.drains(group) { detached } else { pace.surge };
            if room == 0 {
                // The detached instance may have been lost, as a spot instance can be.
                if !self.surge(group, &sight, true).await? {
                    return Err(Error::NoRoom(group.name.clone()));
                }
                sight = self.settle(group).await?;
                continue;
            }
            let batch =
                &due[..due.len().min(if proven || group.role == Role::Bastion { room } else { 1 })];
            for machine in batch {
                replaced += 1;
                self.on.progress.step(format_args!(
                    "roll {}: instance {replaced} of {} ({})",
                    group.name,
                    listed.len(),
                    machine.id
                ));
            }
            first_error(
                join_all(batch.iter().map(|machine| self.retire(group, machine, &sight))).await,
            )?;
            sight = self.settle(group).await?;
        }
    }

    /// Checks that the group can spare a node, and clears away what serves no one.
    async fn prepare(&self, group: &Group, first_sight: &Sight) -> Result<Sight> {
        let unjoined: BTreeSet<_> =
            self.stranded(group, first_sight).into_iter().map(|machine| machine.id).collect();
        let blocks = |failure: &Failure| {
            let excused = failure.instance.as_ref().is_some_and(|id| unjoined.contains(id));
            // Critical pods may be pending for the very want of those instances.
            let explained = failure.group.is_none() && !unjoined.is_empty();
            self.drains(group) && failure.concerns(group) && !excused && !explained
        };
        let wait = Wait {
            cloud_only: !self.drains(group),
            ..self.wait(format!("the cluster, before rolling {}", group.name), 1, &blocks)
        };
        let mut sight = self.tolerantly(&wait).await?;

        for machine in self.due(group, &sight) {
            if let Some(node) = sight.view.nodes.get(&machine.id).filter(|node| !node.tainted) {
                self.unless_tolerated(self.on.taint(&node.name, self.options.drain_timeout).await)?;
            }
        }
        let mut idle = self.stranded(group, &sight);
        idle.retain(|machine| group.terminates() && unjoined.contains(&machine.id));
        idle.extend(
            self.due(group, &sight).into_iter().filter(|machine| machine.state == State::Warm),
        );
        if !idle.is_empty() {
            self.on.progress.step(format_args!(
                "roll {}: ending {} outdated instances that are not nodes",
                group.name,
                idle.len()
            ));
            self.guard_control_plane(group).await?;
            try_join_all(idle.iter().map(|machine| self.terminate(machine))).await?;
        }
        if !idle.is_empty() || !unjoined.is_empty() {
            sight = self.settle(group).await?;
        }
        Ok(sight)
    }

    /// Detaches instances, so that their replacements start first, and says whether it did.
    ///
    /// Where no instance is current yet, `cautious` starts a single one.
    async fn surge(&self, group: &Group, sight: &Sight, cautious: bool) -> Result<bool> {
        let Some(scaling_group) = group.scaling_group.as_ref().filter(|_| self.drains(group))
        else {
            return Ok(false);
        };
        let due = self.due(group, sight);
        let size = group.machines(&sight.fleet).len();
        let detached = due.iter().filter(|machine| machine.state == State::Detached).count();
        let surge = group.pace(size - detached).surge.min(if cautious && due.len() == size {
            1
        } else {
            usize::MAX
        });
        let serving = |machine: &&Machine| {
            machine.state == State::InService && sight.view.nodes.contains_key(&machine.id)
        };
        let chosen: Vec<_> =
            due.iter().rev().filter(serving).take(surge.saturating_sub(detached)).collect();
        for machine in &chosen {
            self.on.go_on()?;
            self.on.progress.step(format_args!(
                "roll {}: starting a replacement for {}",
                group.name, machine.id
            ));
            instances::detach(self.on.session, scaling_group, &machine.id).await?;
            self.on.done().detached.insert(machine.id.clone());
        }
        Ok(!chosen.is_empty())
    }

    async fn retire(&self, group: &Group, machine: &Machine, sight: &Sight) -> Result<()> {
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
        self.on.pause(pause).await
    }

    async fn drain(&self, group: &Group, machine: &Machine, sight: &Sight) -> Result<()> {
        let Some(node) = sight.view.nodes.get(&machine.id).filter(|_| self.drains(group)) else {
            return Ok(());
        };
        self.unless_tolerated(self.on.cordon(&node.name, self.options.drain_timeout).await)?;
        let serves_api =
            |group: &&Group| matches!(group.role, Role::ControlPlane | Role::ApiServer);
        let mut api_servers =
            self.on.groups.iter().filter(serves_api).flat_map(|group| group.machines(&sight.fleet));
        // The drain itself goes through the only API server's load balancer.
        let is_the_way_in = serves_api(&group) && api_servers.all(|other| other.id == machine.id);
        if let Some(found) = group
            .scaling_group
            .as_ref()
            .and_then(|name| sight.fleet.groups.get(name))
            .filter(|_| !is_the_way_in)
        {
            self.on.deregister(found, &machine.id).await?;
        }
        self.unless_tolerated(self.on.evict_all(node, self.options.drain_timeout).await)?;
        self.on.pause(self.options.post_drain_delay).await
    }

    async fn terminate(&self, machine: &Machine) -> Result<()> {
        self.on.go_on()?;
        instances::terminate(self.on.session, &machine.id).await?;
        self.on.done().terminated.insert(machine.id.clone());
        Ok(())
    }

    /// etcd can spare one member at most, so no setting but `cloud_only` waives this wait.
    async fn guard_control_plane(&self, group: &Group) -> Result<()> {
        if group.role == Role::ControlPlane && !self.options.cloud_only {
            let of_another = |failure: &Failure| {
                failure.group.is_some_and(|other| {
                    other.role == Role::ControlPlane && other.name != group.name
                })
            };
            self.on
                .wait(&self.wait("the rest of the control plane".to_owned(), 1, &of_another))
                .await?;
        }
        Ok(())
    }

    /// Waits until the group is whole again.
    async fn settle(&self, group: &Group) -> Result<Sight> {
        let drains = self.drains(group);
        let matters = |failure: &Failure| {
            let is_own = failure.group.is_some_and(|own| own.name == group.name);
            self.options.validate_count > 0 && if drains { failure.concerns(group) } else { is_own }
        };
        let looks = if drains { self.options.validate_count } else { 1 };
        self.tolerantly(&Wait {
            cloud_only: !drains,
            ..self.wait(format!("group {}", group.name), looks, &matters)
        })
        .await
    }

    fn wait<'a>(
        &self,
        awaited: String,
        looks: u32,
        matters: &'a (dyn Fn(&Failure) -> bool + Sync),
    ) -> Wait<'a> {
        let RollOptions { validation_timeout: timeout, cloud_only, .. } = *self.options;
        Wait { awaited, timeout, poll_interval: POLL_INTERVAL, looks, cloud_only, matters }
    }

    /// Waits, and goes on from a timeout if `fail_on_validate` is off.
    async fn tolerantly(&self, wait: &Wait<'_>) -> Result<Sight> {
        match self.on.wait(wait).await {
            Err(error @ Error::Invalid { .. }) if !self.options.fail_on_validate => {
                self.on
                    .progress
                    .step(format_args!("going on, as fail_on_validate is false: {error}"));
                // Without its nodes in sight, an instance would be ended undrained.
                self.on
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

    fn unless_tolerated(&self, result: Result<()>) -> Result<()> {
        match result {
            Err(error @ Error::Drain { .. }) if !self.options.fail_on_drain_error => {
                self.on
                    .progress
                    .step(format_args!("going on, as fail_on_drain_error is false: {error}"));
                Ok(())
            }
            result => result,
        }
    }
}

/// For work that is let finish even when a part of it fails.
fn first_error(results: Vec<Result<()>>) -> Result<()> {
    results.into_iter().collect()
}
