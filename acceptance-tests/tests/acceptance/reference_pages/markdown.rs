//! A schema as Markdown.

use std::collections::VecDeque;

use terraform_provider_kops::plugin::{Form, Function, Member, Type};
use terraform_provider_kops::spec::shape::{NO_EFFECT, REFUSED};

/// How the descriptions of the earlier providers' names begin.
const OLD_SPELLING: &str = "The older spelling of ";
const RETIRED: &str = "Has no effect: kOps has retired it.";
/// A block that only holds such names.
const OLD_BLOCK: &str = "An older spelling.";

/// Remembers the blocks that it has described, so that each kind is described once.
#[derive(Default)]
pub struct Manual {
    sections: Vec<Section>,
}

struct Section {
    page: String,
    path: String,
    members: Vec<Member>,
}

impl Manual {
    pub fn schema(&mut self, page: &str, members: &[Member]) -> String {
        let mut text = String::new();
        let mut queue = VecDeque::from([(String::new(), members.to_vec())]);
        while let Some((path, members)) = queue.pop_front() {
            text += &match path.as_str() {
                "" => "\n## Schema\n\n".to_owned(),
                _ => format!("\n<a id=\"{}\"></a>\n### `{path}`\n\n", anchor(&path)),
            };
            let (known, mut members) = (self.sections.len(), current(&members));
            // Of blocks that are alike, the one with the plainest name gets the section.
            members.sort_by_key(|member| member.name.len());
            for member in &members {
                self.add_section(page, &joined(&path, member), member);
            }
            self.sections[known..].sort_by(|left, right| left.path.cmp(&right.path));
            members.sort_by_key(|member| (member.form != Form::Required, member.name));
            for member in &members {
                text += &self.entry(page, &joined(&path, member), member);
            }
            // A block's own blocks come straight after it.
            for new in self.sections[known..].iter().rev() {
                queue.push_front((new.path.clone(), new.members.clone()));
            }
        }
        text + &table("Settings with no effect", "Why", &without_effect("", members))
            + &table("Older spellings", "Today", &old_spellings("", members))
    }

    /// For a data source that gives what a resource takes.
    pub fn schema_beside(
        &mut self,
        page: &str,
        members: &[Member],
        resource_page: &str,
        of_resource: &[Member],
    ) -> String {
        let is_shared = |member: &Member| {
            let same = |it: &Member| (it.name, &it.r#type) == (member.name, &member.r#type);
            !matches!(member.form, Form::Required | Form::OptionalComputed)
                && of_resource.iter().any(same)
        };
        let own = Vec::from_iter(members.iter().filter(|it| !is_shared(it)).cloned());
        let absent = of_resource.iter().filter(|it| members.iter().all(|own| own.name != it.name));
        let absent = Vec::from_iter(absent.map(|member| format!("`{}`", member.name))).join(", ");
        format!(
            "{}\n### Attributes of the resource\n\nIt also gives the attributes of \
             [the resource](../{resource_page}#schema), with each block as a list of objects, \
             except for {absent}.\n",
            self.schema(page, &own)
        )
    }

    fn entry(&self, page: &str, path: &str, member: &Member) -> String {
        let mut notes = vec![kind(member)];
        notes.extend(match member.form {
            Form::Required => Some("required".into()),
            Form::Computed => Some("read-only".into()),
            Form::OptionalComputed if member.name == "id" => Some("read-only".into()),
            Form::WriteOnly => Some("write-only".into()),
            _ => None,
        });
        notes.extend(member.sensitive.then(|| "sensitive".into()));
        let mut name = format!("`{}`", member.name);
        if let Some(section) = self.section_of(member) {
            let file = (section.page != page).then(|| format!("../{}", section.page));
            name = format!("[{name}]({}#{})", file.unwrap_or_default(), anchor(&section.path));
            notes.extend((section.path != path).then(|| format!("like `{}`", section.path)));
        }
        format!("- {name} ({}) {}\n", notes.join(", "), member.description)
    }

    fn section_of(&self, block: &Member) -> Option<&Section> {
        let members = described_members(block)?;
        self.sections.iter().find(|section| section.members == members)
    }

    fn add_section(&mut self, page: &str, path: &str, block: &Member) {
        if let (Some(members), None) = (described_members(block), self.section_of(block)) {
            self.sections.push(Section { page: page.into(), path: path.into(), members });
        }
    }
}

/// What a section would list, for a block that needs one.
fn described_members(block: &Member) -> Option<Vec<Member>> {
    let members = current(block.r#type.members());
    let needs_none =
        members.is_empty() || block.description.starts_with(REFUSED) || inline(block).is_some();
    (!needs_none).then_some(members)
}

pub fn function(name: &str, function: &Function) -> String {
    let parameters = function.parameters.iter();
    let names = Vec::from_iter(parameters.clone().map(|it| it.name)).join(", ");
    let entry = |it: &Member| format!("- `{}` ({}) {}\n", it.name, kind(it), it.description);
    format!(
        "\n## Signature\n\n```text\n{name}({names})\n```\n\n{}\n\nIt returns a {}.\n\n\
         ## Arguments\n\n{}",
        function.summary,
        type_name(&function.returns),
        String::from_iter(parameters.map(entry)),
    )
}

fn current(members: &[Member]) -> Vec<Member> {
    let is_old = |member: &Member| {
        [OLD_SPELLING, RETIRED, OLD_BLOCK].iter().any(|it| member.description.starts_with(it))
    };
    members.iter().filter(|member| !is_old(member)).cloned().collect()
}

fn kind(member: &Member) -> String {
    let blocks = match member.form {
        Form::Block if member.r#type.members().is_empty() => "empty block",
        Form::Block => "block",
        Form::Blocks => "blocks",
        _ => return type_name(&member.r#type),
    };
    format!("{blocks}{}", inline(member).unwrap_or_default())
}

/// The content of a block that only stands for a value or for a map's entry.
fn inline(block: &Member) -> Option<String> {
    let value = type_name(&block.r#type.member("value")?.r#type);
    match Vec::from_iter(block.r#type.members().iter().map(|member| member.name))[..] {
        ["value"] => Some(format!(" with a {value} `value`")),
        ["key", "value"] => Some(format!(" with a `key` and a {value} `value`")),
        _ => None,
    }
}

fn type_name(r#type: &Type) -> String {
    match r#type {
        Type::Bool => "bool".into(),
        Type::Number => "number".into(),
        Type::String => "string".into(),
        Type::List(item) => format!("list of {}", type_name(item)),
        Type::Set(item) => format!("set of {}", type_name(item)),
        Type::Map(item) => format!("map of {}", type_name(item)),
        Type::Object(_) => "object".into(),
    }
}

fn without_effect(parent: &str, members: &[Member]) -> Vec<(String, &'static str)> {
    let rows = |member: &Member| match member.description.strip_prefix(NO_EFFECT) {
        Some(why) => vec![(joined(parent, member), why.trim())],
        None => without_effect(&joined(parent, member), member.r#type.members()),
    };
    current(members).iter().flat_map(rows).collect()
}

fn old_spellings(parent: &str, members: &[Member]) -> Vec<(String, &'static str)> {
    let rows = |member: &Member| {
        let path = joined(parent, member);
        let today =
            member.description.strip_prefix(OLD_SPELLING).map(|it| it.trim_end_matches('.'));
        let today = today.or((member.description == RETIRED).then_some(RETIRED));
        let below = old_spellings(&path, member.r#type.members());
        below.into_iter().chain(today.map(|today| (path, today)))
    };
    members.iter().flat_map(rows).collect()
}

fn table(title: &str, heading: &str, rows: &[(String, &str)]) -> String {
    let mut lines =
        Vec::from_iter(rows.iter().map(|(path, text)| format!("| `{path}` | {text} |\n")));
    lines.sort();
    match rows {
        [] => String::new(),
        _ => format!("\n## {title}\n\n| Setting | {heading} |\n|---|---|\n{}", lines.concat()),
    }
}

fn joined(parent: &str, member: &Member) -> String {
    if parent.is_empty() { member.name.into() } else { format!("{parent}.{}", member.name) }
}

fn anchor(path: &str) -> String {
    format!("block--{}", path.replace('.', "--"))
}
