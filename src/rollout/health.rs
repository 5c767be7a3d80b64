//! kOps's rules for a valid cluster.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Group;
use super::live::View;
use crate::aws::fleet::{Fleet, State};
use crate::spec::Role;

const CONTROL_PLANE_PODS: [&str; 3] =
    ["kube-apiserver", "kube-controller-manager", "kube-scheduler"];

#[derive(Debug, Clone)]
pub(super) struct Failure<'a> {
    /// `None` where it concerns the whole cluster.
    pub group: Option<&'a Group>,
    pub instance: Option<String>,
    pub text: String,
}

impl Failure<'_> {
    /// Other workers' troubles do not hold up a group's roll.
    pub fn concerns(&self, group: &Group) -> bool {
        self.group.is_none_or(|own| own.role == Role::ControlPlane || own.name == group.name)
    }
}

/// Without a view, only what AWS can tell. Pods of `terminated` instances linger, and are ignored.
pub(super) fn failures<'a>(
    groups: &'a [Group],
    fleet: &Fleet,
    view: Option<&View>,
    terminated: &BTreeSet<String>,
) -> Vec<Failure<'a>> {
    let mut found: Vec<_> = groups.iter().filter_map(|group| shortage(group, fleet)).collect();
    let Some(view) = view else { return found };

    let apps: HashSet<_> =
        view.pods.values().map(|pod| (pod.node.as_str(), pod.system_app.as_deref())).collect();
    let mut group_of_node = HashMap::new();
    for group in groups.iter().filter(|group| group.role != Role::Bastion) {
        for machine in group.machines(fleet) {
            let mut fail = |text| {
                found.push(Failure { group: Some(group), instance: Some(machine.id.clone()), text })
            };
            let Some(node) = view.nodes.get(&machine.id) else {
                if matches!(machine.state, State::Starting | State::InService) {
                    fail(format!(
                        "instance {} of group {} has not joined the cluster",
                        machine.id, group.name
                    ));
                }
                continue;
            };
            group_of_node.insert(node.name.as_str(), (group, &machine.id));
            if !node.ready {
                fail(format!("node {} of group {} is not ready", node.name, group.name));
            } else if group.role == Role::ControlPlane {
                for app in CONTROL_PLANE_PODS
                    .into_iter()
                    .filter(|app| !apps.contains(&(node.name.as_str(), Some(app))))
                {
                    fail(format!("control-plane node {} has no {app} pod", node.name));
                }
            }
        }
    }

    let gone: HashSet<_> =
        terminated.iter().filter_map(|id| Some(view.nodes.get(id)?.name.as_str())).collect();
    for (name, pod) in view.pods.iter().filter(|(_, pod)| !gone.contains(pod.node.as_str())) {
        let Some(fault) = &pod.fault else { continue };
        let home = group_of_node.get(pod.node.as_str());
        // Its node is on the way out: scaled in, or of a removed group.
        if pod.node_critical && home.is_none() && !pod.node.is_empty() {
            continue;
        }
        // kOps marks its static pods cluster-critical, but each belongs to its own node.
        let is_static = pod.system_app.as_deref().is_some_and(|app| {
            CONTROL_PLANE_PODS.contains(&app) || app.starts_with("etcd-manager")
        });
        found.push(Failure {
            group: home.filter(|_| pod.node_critical || is_static).map(|(group, _)| *group),
            instance: home.map(|(_, id)| (*id).clone()),
            text: format!("critical pod {name} {fault}"),
        });
    }
    found
}

fn shortage<'a>(group: &'a Group, fleet: &Fleet) -> Option<Failure<'a>> {
    let text = match fleet.groups.get(group.scaling_group.as_ref()?) {
        None => format!("group {} has no Auto Scaling group", group.name),
        Some(found) => {
            let attached = found
                .machines
                .iter()
                .filter(|machine| matches!(machine.state, State::Starting | State::InService))
                .count();
            if attached >= found.desired {
                return None;
            }
            format!("group {} has {attached} of {} instances", group.name, found.desired)
        }
    };
    Some(Failure { group: Some(group), instance: None, text })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::aws::fleet::{Machine, ScalingGroup};
    use crate::rollout::live::{Node, Pod};

    #[test]
    fn each_failing_group_node_and_pod_is_named() {
        let group = |name: &str, role| Group {
            name: name.into(),
            role,
            scaling_group: Some(name.into()),
            ..Default::default()
        };
        let groups = [
            group("control", Role::ControlPlane),
            group("web", Role::Node),
            group("lost", Role::Node),
        ];
        let scaling = |desired, machines: &[(&str, State)]| ScalingGroup {
            desired,
            machines: machines
                .iter()
                .map(|&(id, state)| Machine { id: id.into(), state, outdated: false })
                .collect(),
            ..Default::default()
        };
        let web = [
            ("i-2", State::InService),
            ("i-3", State::Starting),
            ("i-4", State::Detached),
            ("i-5", State::Warm),
        ];
        let scaled = [
            ("control".into(), scaling(1, &[("i-1", State::InService)])),
            ("web".into(), scaling(3, &web)),
        ];
        let fleet = Fleet { groups: scaled.into(), ..Default::default() };
        let node = |id: &str, ready| {
            (id.to_owned(), Node { name: id.into(), ready, ..Default::default() })
        };
        let pod = |node: &str, app: &str, fault: Option<&str>| {
            let pod = Pod {
                node: node.into(),
                system_app: Some(app.into()),
                fault: fault.map(Into::into),
                ..Default::default()
            };
            (format!("kube-system/{app}"), pod)
        };
        let view = View {
            nodes: [node("i-1", true), node("i-2", false), node("i-9", false)].into(),
            pods: [
                pod("i-1", "kube-apiserver", None),
                pod("i-1", "kube-scheduler", None),
                pod("", "coredns", Some("is pending")),
                pod("i-9", "cilium", Some("is pending")),
            ]
            .into(),
        };

        let found = failures(&groups, &fleet, Some(&view), &["i-9".to_owned()].into());

        assert_eq!(
            found
                .iter()
                .map(|failure| (failure.text.as_str(), failure.concerns(&groups[2])))
                .collect::<Vec<_>>(),
            [
                ("group web has 2 of 3 instances", false),
                ("group lost has no Auto Scaling group", true),
                ("control-plane node i-1 has no kube-controller-manager pod", true),
                ("node i-2 of group web is not ready", false),
                ("instance i-3 of group web has not joined the cluster", false),
                ("critical pod kube-system/coredns is pending", true),
            ]
        );
    }
}
