//! Reference material that is kept beside the repository, in `../shared`.

use std::path::PathBuf;

use crate::repository;

/// The file or folder at `../shared/<path>`, or `None` after printing that the test is skipped.
///
/// # Panics
/// With `CI=true`, where a skipped test is a failed one.
pub fn reference(path: &str) -> Option<PathBuf> {
    let found = location(path);
    if found.exists() {
        return Some(found);
    }
    assert!(!std::env::var("CI").is_ok_and(|ci| ci == "true"), "../shared/{path} is missing");
    println!("skipped: ../shared/{path} is missing");
    None
}

pub(crate) fn location(path: &str) -> PathBuf {
    repository().with_file_name("shared").join(path)
}
