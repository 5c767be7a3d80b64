//! An instance group as a roll sees it, and how fast its instances may be replaced.

use crate::aws::fleet::{Fleet, Machine};
use crate::model::Model;
use crate::spec::{InstanceGroup, IntOrString, Role, RollingUpdate};

#[derive(Debug, Clone, Default)]
pub struct Group {
    pub name: String,
    pub role: Role,
    /// `None` where Karpenter starts the instances.
    pub scaling_group: Option<String>,
    /// The group's own settings over the cluster's.
    pub settings: RollingUpdate,
}

#[derive(Debug, PartialEq)]
pub(super) struct Pace {
    pub surge: usize,
    pub unavailable: usize,
}

impl Group {
    pub fn of(model: &Model, group: &InstanceGroup) -> Self {
        let own = group.spec.rolling_update.clone().unwrap_or_default();
        let cluster = model.cluster.spec.rolling_update.clone().unwrap_or_default();
        Self {
            name: group.name().to_owned(),
            role: group.spec.role,
            scaling_group: (!group.is_karpenter_managed())
                .then(|| model.auto_scaling_group_name(group)),
            settings: RollingUpdate {
                drain_and_terminate: own.drain_and_terminate.or(cluster.drain_and_terminate),
                max_unavailable: own.max_unavailable.or(cluster.max_unavailable),
                max_surge: own.max_surge.or(cluster.max_surge),
            },
        }
    }

    pub fn machines<'a>(&self, fleet: &'a Fleet) -> &'a [Machine] {
        let machines = match &self.scaling_group {
            Some(name) => fleet.groups.get(name).map(|group| &group.machines),
            None => fleet.unscaled.get(&self.name),
        };
        machines.map_or(&[], Vec::as_slice)
    }

    /// Where this is false, a roll only taints and surges, and the user takes the old nodes away.
    pub fn terminates(&self) -> bool {
        self.settings.drain_and_terminate != Some(false)
    }

    pub(super) fn pace(&self, size: usize) -> Pace {
        match self.role {
            // A second control-plane instance could not have the etcd volume.
            Role::ControlPlane => return Pace { surge: 0, unavailable: 1 },
            Role::Bastion => return Pace { surge: 0, unavailable: size.max(1) },
            Role::ApiServer | Role::Node => {}
        }
        let RollingUpdate { max_surge, max_unavailable, .. } = &self.settings;
        let surge = match (&self.scaling_group, max_surge) {
            (None, _) => 0,
            (_, None) => 1,
            (_, Some(amount)) => count(amount, |percent| (size * percent).div_ceil(100)),
        };
        let unavailable = max_unavailable
            .as_ref()
            .map_or(0, |amount| count(amount, |percent| (size * percent / 100).max(1)));
        Pace { surge, unavailable: unavailable.max(usize::from(surge == 0)) }
    }
}

fn count(amount: &IntOrString, of_percent: impl Fn(usize) -> usize) -> usize {
    match amount {
        IntOrString::Int(count) => usize::try_from(*count).unwrap_or(0),
        IntOrString::String(text) => {
            of_percent(text.trim_end_matches('%').parse::<u16>().unwrap_or(0).into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pace(role: Role, surge: Option<&str>, unavailable: Option<&str>) -> (usize, usize) {
        let amount =
            |text: &str| text.parse().map_or(IntOrString::String(text.into()), IntOrString::Int);
        let settings = RollingUpdate {
            max_surge: surge.map(amount),
            max_unavailable: unavailable.map(amount),
            ..Default::default()
        };
        let pace =
            Group { role, scaling_group: Some("nodes".into()), settings, ..Default::default() }
                .pace(10);
        (pace.surge, pace.unavailable)
    }

    #[test]
    fn the_pace_follows_the_settings() {
        assert_eq!(pace(Role::Node, None, None), (1, 0));
        assert_eq!(pace(Role::Node, Some("0"), None), (0, 1));
        assert_eq!(pace(Role::Node, Some("25%"), Some("25%")), (3, 2));
        assert_eq!(pace(Role::Node, Some("2"), Some("1%")), (2, 1));
        assert_eq!(pace(Role::ControlPlane, Some("3"), Some("3")), (0, 1));
    }
}
