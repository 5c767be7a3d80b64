//! YAML as kOps's programs read and write it.

use serde_json::Value;

use crate::problem::Problem;

/// Every document of a stream, without the empty ones.
pub fn parse_all(text: &str) -> Result<Vec<Value>, Problem> {
    serde_saphyr::from_multiple(text).map_err(|error| Problem::new(error.to_string()))
}

pub fn parse(text: &str) -> Result<Value, Problem> {
    serde_saphyr::from_str(text).map_err(|error| Problem::new(error.to_string()))
}

/// One document, which a YAML 1.1 reader turns back into the same value.
pub fn write(value: &Value) -> String {
    serde_saphyr::to_string(value).unwrap_or_else(|_| value.to_string())
}

pub fn write_all(documents: &[Value]) -> String {
    documents.iter().map(write).collect::<Vec<_>>().join("\n---\n\n")
}
