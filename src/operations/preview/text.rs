//! Lists that stay short however large the cluster is.

/// Terraform leaves an indented line as it is, and its own margin takes a few columns.
const WIDTH: usize = 76;
const MOST_ITEMS: usize = 30;

pub(super) fn names(names: &[impl AsRef<str>]) -> String {
    some_of(names, MOST_ITEMS + 10, ", ")
}

pub(super) fn some_of(items: &[impl AsRef<str>], most: usize, separator: &str) -> String {
    let shown: Vec<_> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(separator),
        more => format!("{} and {more} more", shown.join(separator)),
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A heading over its items, or nothing where there are none.
pub(super) fn section(heading: &str, items: &[String]) -> Option<String> {
    let more = items.len().saturating_sub(MOST_ITEMS);
    let rest = (more > 0).then(|| format!("and {more} more"));
    let lines = items.iter().take(MOST_ITEMS).chain(&rest).map(|item| wrapped(item));
    (!items.is_empty())
        .then(|| lines.fold(heading.to_owned(), |text, line| format!("{text}\n{line}")))
}

fn wrapped(item: &str) -> String {
    let (mut text, mut column) = (" ".to_owned(), 1);
    for word in item.split(' ') {
        if column + 1 + word.len() > WIDTH && column > 6 {
            text.push_str("\n     ");
            column = 5;
        }
        text.extend([" ", word]);
        column += 1 + word.len();
    }
    text
}
