//! The MIME form in which cloud-init takes several pieces of user data.

use base64::prelude::{BASE64_STANDARD, Engine};

const HEADING: &str = "Content-Type: multipart/mixed; boundary=\"";
const BASE64_LINE: usize = 76;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub name: String,
    pub content_type: String,
    pub content: String,
}

pub(super) fn write(parts: &[Part]) -> String {
    let boundary = boundary(parts);
    let mut text = format!("{HEADING}{boundary}\"\r\nMIME-Version: 1.0\r\n");
    for part in parts {
        // cloud-init garbles anything but ASCII unless it is encoded.
        let (encoding, body) = match part.content.is_ascii() {
            true => ("7bit", part.content.clone()),
            false => ("base64", base64_lines(&part.content)),
        };
        let name = part.name.replace('\\', r"\\").replace('"', r#"\""#);
        text += &format!(
            "\r\n--{boundary}\r\n\
             Content-Disposition: attachment; filename=\"{name}\"\r\n\
             Content-Transfer-Encoding: {encoding}\r\n\
             Content-Type: {}\r\n\
             Mime-Version: 1.0\r\n\r\n{body}",
            part.content_type
        );
    }
    text + &format!("\r\n--{boundary}--\r\n")
}

/// kOps's own boundary, unless a part holds it.
fn boundary(parts: &[Part]) -> String {
    let usual = "MIMEBOUNDARY";
    if !parts.iter().any(|part| part.content.contains(usual)) {
        return usual.into();
    }
    let contents = String::from_iter(parts.iter().map(|part| part.content.as_str()));
    hex::encode(crate::pki::sha256(contents.as_bytes()))
}

fn base64_lines(content: &str) -> String {
    let lines =
        content.as_bytes().chunks(BASE64_LINE / 4 * 3).map(|line| BASE64_STANDARD.encode(line));
    Vec::from_iter(lines).join("\r\n")
}

/// Reads what [`write`] or kOps wrote.
pub(super) fn read(text: &str) -> Option<Vec<Part>> {
    let (boundary, _) = text.strip_prefix(HEADING)?.split_once('"')?;
    let (parts, _) = text.split_once(&format!("\r\n--{boundary}--"))?;
    parts.split(&format!("\r\n--{boundary}\r\n")).skip(1).map(read_part).collect()
}

fn read_part(text: &str) -> Option<Part> {
    let (headers, body) = text.split_once("\r\n\r\n")?;
    let header = |start: &str| headers.lines().find_map(|line| line.strip_prefix(start));
    let name = header("Content-Disposition: attachment; filename=\"")?.strip_suffix('"')?;
    let content = match header("Content-Transfer-Encoding: ")? {
        "base64" => {
            String::from_utf8(BASE64_STANDARD.decode(body.replace("\r\n", "")).ok()?).ok()?
        }
        _ => body.to_owned(),
    };
    Some(Part {
        name: name.replace(r#"\""#, "\"").replace(r"\\", r"\"),
        content_type: header("Content-Type: ")?.to_owned(),
        content,
    })
}
