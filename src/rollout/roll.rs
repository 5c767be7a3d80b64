//! The order in which instances are replaced.

use std::collections::BTreeSet;

use futures::future::{join_all, try_join_all};

use super::health::{Failure, failures};
use super::steps::Steps;
use super::wait::{Sight, Wait};
use super::{Error, Group, Result, RollOptions, Rollout};
use crate::aws::fleet::{Machine, State};
use crate::aws::instances;
use crate::spec::Role;

const ORDER: [Role; 4] = [Role::Bastion, Role::ControlPlane, Role::ApiServer, Role::Node];

struct Roll<'a> {
    rollout: &'a Rollout<'a>,
    steps: Steps<'a>,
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
        let roll = Roll { rollout: self, steps: Steps { rollout: self, options }, forced };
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
            join_all(bastions.into_iter().map(|group| roll.replace_group(group, None, &sight)))
                .await,
        )?;
        if groups.is_empty() {
            return Ok(());
        }
        if !reachable {
            sight = self
                .wait(&roll.steps.awaiting("the Kubernetes API".to_owned(), 1, &|_| false))
                .await?;
        }
        // Critical pods may wait for these workers, and the control plane's roll for those pods.
        let workers = groups.iter().filter(|group| group.role == Role::Node && group.terminates());
        for machine in workers.flat_map(|group| roll.stranded(group, &sight)).collect::<Vec<_>>() {
            roll.steps.terminate(&machine).await?;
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
            roll.replace_group(group, next.copied(), &sight).await?;
            if position + 1 < groups.len() {
                sight.fleet = self.fleet().await?;
            }
        }
        Ok(())
    }
}

impl Roll<'_> {
    /// One look, which also says whether the API answered. With nothing to roll, it need not.
    async fn glance(&self) -> Result<(Sight, bool)> {
        let fleet = self.rollout.fleet().await?;
        if self.steps.options.cloud_only {
            return Ok((Sight { fleet, ..Sight::default() }, true));
        }
        let view =
            self.rollout.unless_stopped(self.rollout.watch()).await?.ok().map(|live| live.view);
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
            self.steps.drains(group)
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
        let found =
            failures(self.rollout.groups, &sight.fleet, Some(&sight.view), &BTreeSet::new());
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
            timeout: self.steps.options.validation_timeout / 3,
            ..self.steps.awaiting(format!("node {}", machine.id), 1, &own)
        };
        match self.rollout.wait(&grace).await {
            Err(Error::Invalid { .. }) => {
                self.rollout.progress.step(format_args!(
                    "roll {}: replacing the broken node {} first",
                    group.name, machine.id
                ));
                self.steps.retire(group, &machine, sight).await
            }
            result => result.map(drop),
        }
    }

    async fn replace_group(
        &self,
        group: &Group,
        next: Option<&Group>,
        first_sight: &Sight,
    ) -> Result<()> {
        self.retire_if_broken(group, first_sight).await?;
        let mut sight = self.prepare(group, first_sight).await?;
        if self.surge(group, &sight, true).await? {
            sight = self.steps.settle(group).await?;
        }
        if self.surge(group, &sight, false).await? {
            sight = self.steps.settle(group).await?;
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
            let room =
                pace.unavailable + if self.steps.drains(group) { detached } else { pace.surge };
            if room == 0 {
                // The detached instance may have been lost, as a spot instance can be.
                if !self.surge(group, &sight, true).await? {
                    return Err(Error::NoRoom(group.name.clone()));
                }
                sight = self.steps.settle(group).await?;
                continue;
            }
            let at_once = if proven || group.role == Role::Bastion { room } else { 1 };
            let batch = &due[..due.len().min(at_once)];
            for machine in batch {
                replaced += 1;
                self.rollout.progress.step(format_args!(
                    "roll {}: instance {replaced} of {} ({})",
                    group.name,
                    listed.len(),
                    machine.id
                ));
            }
            first_error(
                join_all(batch.iter().map(|machine| self.steps.retire(group, machine, &sight)))
                    .await,
            )?;
            sight = self.steps.settle(group).await?;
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
            self.steps.drains(group) && failure.concerns(group) && !excused && !explained
        };
        let wait = Wait {
            cloud_only: !self.steps.drains(group),
            ..self.steps.awaiting(format!("the cluster, before rolling {}", group.name), 1, &blocks)
        };
        let mut sight = self.steps.wait_tolerantly(&wait).await?;

        for machine in self.due(group, &sight) {
            if let Some(node) = sight.view.nodes.get(&machine.id).filter(|node| !node.tainted) {
                self.steps.unless_tolerated(
                    self.rollout.taint(&node.name, self.steps.options.drain_timeout).await,
                )?;
            }
        }
        let mut idle = self.stranded(group, &sight);
        idle.retain(|machine| group.terminates() && unjoined.contains(&machine.id));
        idle.extend(
            self.due(group, &sight).into_iter().filter(|machine| machine.state == State::Warm),
        );
        if !idle.is_empty() {
            self.rollout.progress.step(format_args!(
                "roll {}: ending {} outdated instances that are not nodes",
                group.name,
                idle.len()
            ));
            self.steps.guard_control_plane(group).await?;
            try_join_all(idle.iter().map(|machine| self.steps.terminate(machine))).await?;
        }
        if !idle.is_empty() || !unjoined.is_empty() {
            sight = self.steps.settle(group).await?;
        }
        Ok(sight)
    }

    /// Detaches instances, so that their replacements start first, and says whether it did.
    ///
    /// Where no instance is current yet, `cautious` starts a single one.
    async fn surge(&self, group: &Group, sight: &Sight, cautious: bool) -> Result<bool> {
        let Some(scaling_group) = group.scaling_group.as_ref().filter(|_| self.steps.drains(group))
        else {
            return Ok(false);
        };
        let due = self.due(group, sight);
        let size = group.machines(&sight.fleet).len();
        let detached = due.iter().filter(|machine| machine.state == State::Detached).count();
        let limit = if cautious && due.len() == size { 1 } else { usize::MAX };
        let surge = group.pace(size - detached).surge.min(limit);
        let serving = |machine: &&Machine| {
            machine.state == State::InService && sight.view.nodes.contains_key(&machine.id)
        };
        let chosen: Vec<_> =
            due.iter().rev().filter(serving).take(surge.saturating_sub(detached)).collect();
        for machine in &chosen {
            self.rollout.go_on()?;
            self.rollout.progress.step(format_args!(
                "roll {}: starting a replacement for {}",
                group.name, machine.id
            ));
            instances::detach(self.rollout.session, scaling_group, &machine.id).await?;
            self.rollout.done().detached.insert(machine.id.clone());
        }
        Ok(!chosen.is_empty())
    }
}

/// For work that is let finish even when a part of it fails.
fn first_error(results: Vec<Result<()>>) -> Result<()> {
    results.into_iter().collect()
}
