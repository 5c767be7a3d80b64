//! From text to values that remember where they stood.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Number, Value};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use crate::problem::{Path, Problem, Step};

const MAX_MEBIBYTES: usize = 16;
const MAX_DEPTH: usize = 100;
/// A value takes two bytes to write, and hundreds to hold.
const MAX_VALUES: usize = 500_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RepeatedKeys {
    /// As in Go.
    LastWins,
    /// Unless both say the same. For what users write, where the first would be lost unnoticed.
    Refuse,
}

#[derive(Debug, Clone)]
pub struct Node {
    /// From 1. For the value of a key, the line of the key.
    pub line: usize,
    content: Content,
}

#[derive(Debug, Clone)]
enum Content {
    Text(String),
    /// A null, boolean or number, and how it was spelled.
    Typed(Value, String),
    List(Vec<Node>),
    Map(BTreeMap<String, Node>),
}

impl Node {
    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Text(text) => text.as_str().into(),
            Content::Typed(value, _) => value.clone(),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(map) => map.iter().map(|(key, node)| (key, node.to_value())).collect(),
        }
    }

    /// The node at `path`, or the last one on the way to it.
    pub fn nearest(&self, path: &Path) -> &Self {
        let mut node = self;
        for step in &path.0 {
            let child = match (&node.content, step) {
                (Content::List(items), Step::Index(index)) => items.get(*index),
                (Content::Map(map), Step::Field(key) | Step::Key(key)) => map.get(key),
                _ => None,
            };
            let Some(child) = child else { break };
            node = child;
        }
        node
    }

    /// A scalar as it was written: `0755`, and not 493.
    pub fn spelling(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) | Content::Typed(_, text) => Some(text),
            Content::List(_) | Content::Map(_) => None,
        }
    }

    /// Roughly the bytes that a copy takes, and how deep it goes.
    fn measure(&self) -> (usize, usize) {
        let children: Vec<_> = match &self.content {
            Content::Text(text) | Content::Typed(_, text) => vec![(text.len(), None)],
            Content::List(items) => items.iter().map(|item| (0, Some(item))).collect(),
            Content::Map(map) => map.iter().map(|(key, node)| (key.len(), Some(node))).collect(),
        };
        children.into_iter().fold((size_of::<Self>(), 0), |(total, deepest), (text, child)| {
            let (bytes, depth) = child.map_or((0, 0), Self::measure);
            (total + text + bytes, deepest.max(depth + 1))
        })
    }
}

/// Every document of a stream, without the empty ones. No error shows a value.
pub fn documents(text: &str, repeated_keys: RepeatedKeys) -> Result<Vec<Node>, Problem> {
    if text.len() > MAX_MEBIBYTES << 20 {
        return Err(Problem::new(format!("is larger than the limit of {MAX_MEBIBYTES} MiB")));
    }
    let mut reader = Reader {
        parser: Parser::new_from_str(text.trim_start_matches('\u{feff}')),
        repeated_keys,
        anchors: BTreeMap::new(),
        copied_bytes: 0,
        values: 0,
    };
    let mut documents = Vec::new();
    while let Some(node) = reader.node(0)? {
        if !matches!(node.content, Content::Typed(Value::Null, _)) {
            documents.push(node);
        }
    }
    Ok(documents)
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    repeated_keys: RepeatedKeys,
    anchors: BTreeMap<usize, Node>,
    copied_bytes: usize,
    values: usize,
}

impl Reader<'_> {
    /// The next node, or none at the end of its parent.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Problem> {
        while let Some(event) = self.parser.next() {
            let (event, span) =
                event.map_err(|error| invalid(error.marker().line(), &error.info()))?;
            let line = span.start.line();
            check_depth(depth, line)?;
            let content = match &event {
                Event::SequenceEnd | Event::MappingEnd => break,
                Event::Scalar(text, style, _, tag) => scalar(text, *style, tag.as_deref(), line)?,
                Event::SequenceStart(..) => Content::List(
                    std::iter::from_fn(|| self.node(depth + 1).transpose())
                        .collect::<Result<_, _>>()?,
                ),
                Event::MappingStart(..) => self.map(depth + 1)?,
                Event::Alias(id) => {
                    let anchored = self.anchors.get(id).cloned();
                    let node = anchored.ok_or_else(|| invalid(line, "a value contains itself"))?;
                    self.count_copy(&node, depth, line)?;
                    node.content
                }
                _ => continue,
            };
            self.values += 1;
            if self.values > MAX_VALUES {
                return Err(Problem::new(format!(
                    "has more than the limit of {MAX_VALUES} keys and values, at line {line}"
                )));
            }
            let node = Node { line, content };
            if let Some(id) = event.anchor_id() {
                self.count_copy(&node, 0, line)?;
                self.anchors.insert(id, node.clone());
            }
            return Ok(Some(node));
        }
        Ok(None)
    }

    fn map(&mut self, depth: usize) -> Result<Content, Problem> {
        let (mut own, mut merged) = (BTreeMap::<String, Node>::new(), BTreeMap::new());
        while let Some(Node { line, content: key }) = self.node(depth)? {
            let Some(Node { content, .. }) = self.node(depth)? else { break };
            let key = match key {
                Content::Typed(Value::Null, spelling) if spelling == MERGE => {
                    merge(content, &mut merged, line)?;
                    continue;
                }
                Content::Text(text) => text,
                Content::Typed(value, _) if !value.is_null() => value.to_string(),
                _ => return Err(invalid(line, "a key must be text or a number")),
            };
            let node = Node { line, content };
            let differs = |earlier: &Node| earlier.to_value() != node.to_value();
            if self.repeated_keys == RepeatedKeys::Refuse && own.get(&key).is_some_and(differs) {
                return Err(Problem::new(format!(
                    "repeats the key {key:?} at line {line} with another value. Keep one of them."
                )));
            }
            own.insert(key, node);
        }
        merged.append(&mut own);
        Ok(Content::Map(merged))
    }

    fn count_copy(&mut self, node: &Node, depth: usize, line: usize) -> Result<(), Problem> {
        let (bytes, height) = node.measure();
        self.copied_bytes += bytes;
        if self.copied_bytes > MAX_MEBIBYTES << 20 {
            return Err(Problem::new(format!(
                "has aliases that expand past the limit of {MAX_MEBIBYTES} MiB, at line {line}"
            )));
        }
        check_depth(depth + height, line)
    }
}

const MERGE: &str = "<<";

/// Of several merged maps, the first wins.
fn merge(from: Content, into: &mut BTreeMap<String, Node>, line: usize) -> Result<(), Problem> {
    match from {
        Content::List(maps) => maps.into_iter().try_for_each(|map| merge(map.content, into, line)),
        Content::Map(map) => {
            for (key, node) in map {
                into.entry(key).or_insert(node);
            }
            Ok(())
        }
        _ => Err(invalid(line, "only maps can be merged")),
    }
}

fn check_depth(depth: usize, line: usize) -> Result<(), Problem> {
    match depth > MAX_DEPTH {
        true => Err(Problem::new(format!("is nested past {MAX_DEPTH} levels, at line {line}"))),
        false => Ok(()),
    }
}

fn invalid(line: usize, reason: &str) -> Problem {
    Problem::new(format!("is not valid YAML at line {line}: {reason}"))
}

fn scalar(
    text: &str,
    style: ScalarStyle,
    tag: Option<&Tag>,
    line: usize,
) -> Result<Content, Problem> {
    let typed = match tag.map(Tag::suffix) {
        Some("binary") => {
            let bytes = STANDARD.decode(text.split_whitespace().collect::<String>()).ok();
            let decoded = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
            return decoded.map(Content::Text).ok_or_else(|| invalid(line, "!!binary is not text"));
        }
        Some("null" | "bool" | "int" | "float") => resolve(text),
        None if style == ScalarStyle::Plain && text == MERGE => Some(Value::Null),
        None if style == ScalarStyle::Plain => resolve(text),
        _ => None,
    };
    Ok(match typed {
        Some(value) => Content::Typed(value, text.to_owned()),
        None => Content::Text(text.to_owned()),
    })
}

/// What unquoted text means, if it is not a string.
pub(super) fn resolve(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(true.into())
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(false.into())
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            let text = text.replace('_', "");
            integer(&text).or_else(|| Number::from_f64(text.parse().ok()?)).map(Value::Number)
        }
        _ => None,
    }
}

fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    Number::from_i128(i128::from(magnitude) * if text.starts_with('-') { -1 } else { 1 })
}
