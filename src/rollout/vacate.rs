//! Emptying a group that is to be deleted.

use futures::future::try_join_all;

use super::health::Failure;
use super::steps::Steps;
use super::wait::Sight;
use super::{Group, Result, RollOptions, Rollout};
use crate::aws::fleet::{Machine, State};

impl Rollout<'_> {
    /// Moves the work off a group that is about to be deleted, once the others can take it.
    pub async fn vacate(&self, group: &Group, options: &RollOptions) -> Result<()> {
        let steps = Steps { rollout: self, options };
        let mut sight = Sight { fleet: self.fleet().await?, ..Sight::default() };
        if steps.drains(group) && !group.machines(&sight.fleet).is_empty() {
            let others = |failure: &Failure| failure.group.is_some();
            sight = steps
                .wait_tolerantly(&steps.awaiting(
                    format!("the groups that take over from {}", group.name),
                    1,
                    &others,
                ))
                .await?;
        }
        let machines = group.machines(&sight.fleet);
        // All are cordoned first, so that no pod moves twice.
        for node in machines.iter().filter_map(|machine| sight.view.nodes.get(&machine.id)) {
            steps.unless_tolerated(self.cordon(&node.name, options.drain_timeout).await)?;
        }
        for (position, machine) in machines.iter().enumerate() {
            self.progress.step(format_args!(
                "remove {}: instance {} of {} ({})",
                group.name,
                position + 1,
                machines.len(),
                machine.id
            ));
            steps.drain(group, machine, &sight).await?;
        }
        // The group may have grown meanwhile, and its new nodes have taken the evicted pods.
        let is_new = |found: &Machine| machines.iter().all(|known| known.id != found.id);
        if steps.drains(group) && group.machines(&self.fleet().await?).iter().any(is_new) {
            return Box::pin(self.vacate(group, options)).await;
        }
        // Deleting the Auto Scaling group ends the others.
        let loose = machines
            .iter()
            .filter(|machine| machine.state == State::Detached || group.scaling_group.is_none());
        try_join_all(loose.map(|machine| steps.terminate(machine))).await.map(drop)
    }
}
