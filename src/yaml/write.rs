//! From values to text that every YAML reader takes the same way.

use serde_json::Value;

use super::read::resolve;

/// Readers look only this far for the colon after a key.
const MAX_SIMPLE_KEY_BYTES: usize = 1000;

/// One document, which a YAML 1.1 reader turns back into the same value.
pub fn write(value: &Value) -> String {
    let mut text = String::new();
    write_node(value, 0, &mut text);
    text
}

/// Starts where `text` ends, and ends with a line break. Further lines start at `indent`.
fn write_node(value: &Value, indent: usize, text: &mut String) {
    let margin = |position: usize| " ".repeat(if position == 0 { 0 } else { indent });
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                text.extend([&margin(position), "- "]);
                write_node(item, indent + 2, text);
            }
        }
        Value::Object(entries) if !entries.is_empty() => {
            for (position, (key, value)) in entries.iter().enumerate() {
                text.push_str(&margin(position));
                write_entry(key, value, indent, text);
            }
        }
        Value::String(string) if fits_block(string) => {
            text.push_str(if string.ends_with('\n') { "|\n" } else { "|-\n" });
            for line in string.lines() {
                let margin = " ".repeat(if line.is_empty() { 0 } else { indent.max(2) });
                text.extend([&margin, line, "\n"]);
            }
        }
        Value::String(string) => text.extend([&one_line(string), "\n"]),
        _ => text.extend([&value.to_string(), "\n"]),
    }
}

fn write_entry(key: &str, value: &Value, indent: usize, text: &mut String) {
    let key = one_line(key);
    match key.len() > MAX_SIMPLE_KEY_BYTES {
        true => text.extend(["? ", &key, "\n", &" ".repeat(indent), ":"]),
        false => text.extend([&key, ":"]),
    }
    let (starts_a_line, indent) = match value {
        Value::Array(items) => (!items.is_empty(), indent),
        Value::Object(entries) => (!entries.is_empty(), indent + 2),
        _ => (false, indent + 2),
    };
    match starts_a_line {
        true => text.extend(["\n", &" ".repeat(indent)]),
        false => text.push(' '),
    }
    write_node(value, indent, text);
}

/// Whether a literal block keeps the text as it is, with no indicator for blanks at either end.
fn fits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && !text.contains(|c| needs_escape(c) && c != '\n' && c != '\t')
        && text.lines().all(|line| line.is_empty() || !line.trim().is_empty())
}

fn one_line(text: &str) -> String {
    if needs_no_quotes(text) {
        return text.to_owned();
    }
    // kOps picks single quotes for these, and some YAML is embedded as text, and so compared as text.
    if text.starts_with(['*', '&', '!', '|', '>', '%', '@', '{', '[']) && is_printable(text) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if needs_escape(c) => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// What YAML 1.1 forbids in a stream, or takes for a line break.
fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn is_printable(text: &str) -> bool {
    text.chars().all(|c| c == ' ' || c.is_ascii_graphic())
}

/// Readers differ on times, dates and very long numbers, so whatever resembles one is quoted.
fn resembles_a_number(text: &str) -> bool {
    let is_dotted =
        text.matches('.').count() > 1 && text.chars().all(|c| c.is_ascii_digit() || c == '.');
    let has_radix =
        ["0x", "0b", "0o"].iter().any(|radix| text.to_ascii_lowercase().starts_with(radix));
    let is_word = text.chars().all(|c| c.is_ascii_alphanumeric())
        && text.contains(['a', 'b', 'c', 'd', 'f'])
        && !has_radix;
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_hexdigit() || "xXoO_+-.: tTZ".contains(c))
        && !(is_dotted || is_word)
}

fn needs_no_quotes(text: &str) -> bool {
    let start = text.strip_prefix("--").or_else(|| text.strip_prefix("::")).unwrap_or(text);
    start.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
        && is_printable(text)
        && !(text.contains(": ") || text.contains(" #") || text.ends_with([':', ' ']))
        && !resembles_a_number(text)
        && resolve(text).is_none()
}
