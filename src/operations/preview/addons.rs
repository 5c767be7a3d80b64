//! What a run does to the add-ons.

use crate::addons::{self, Listed};
use crate::operations::inspect::Work;
use crate::operations::survey::Survey;

fn wanted(work: &Work) -> Vec<Listed> {
    work.desired.addon_index.iter().flat_map(|index| addons::listed_in(&index.wanted)).collect()
}

/// Those whose manifests are to be written.
fn written(survey: &Survey, work: &Work) -> Vec<Listed> {
    let stale = work.desired.addons.iter().filter(|file| file.is_stale);
    let paths = Vec::from_iter(stale.map(|file| file.label(&survey.store)));
    wanted(work)
        .into_iter()
        .filter(|it| paths.contains(&format!("addons/{}", it.manifest)))
        .collect()
}

/// The name of one whose change marks every node for replacement.
pub(super) fn marking_every_node(survey: &Survey, work: &Work) -> Option<String> {
    let marking = written(survey, work).into_iter().filter(Listed::marks_every_node);
    marking.map(|addon| addon.name).find(|name| survey.model.facts.listed_addons.contains(name))
}

pub(super) fn lines(survey: &Survey, work: &Work) -> Vec<String> {
    let installed = &survey.model.facts.listed_addons;
    let written = written(survey, work).into_iter().map(|Listed { name, .. }| {
        format!("{} {name}", if installed.contains(&name) { '~' } else { '+' })
    });
    let mut dropped = installed.clone();
    for addon in wanted(work) {
        dropped.remove(&addon.name);
    }
    let dropped = dropped.into_iter().map(|name| {
        format!("- {name} keeps running: delete the objects labelled addon.kops.k8s.io/name={name}")
    });
    written.chain(dropped).collect()
}
