//! YAML as kOps's programs read it: version 1.1, in the dialect of Go's libraries.

mod read;
mod write;

use serde_json::Value;

pub use read::{Node, RepeatedKeys, documents};
pub use write::write;

use crate::problem::Problem;

/// Every document of a stream, without the empty ones.
pub fn parse_all(text: &str) -> Result<Vec<Value>, Problem> {
    Ok(documents(text, RepeatedKeys::LastWins)?.iter().map(Node::to_value).collect())
}

/// The only document of a stream, or null if there is none.
pub fn parse(text: &str) -> Result<Value, Problem> {
    let mut documents = parse_all(text)?;
    match documents.len() {
        0 | 1 => Ok(documents.pop().unwrap_or_default()),
        count => Err(Problem::new(format!("must be one YAML document, not {count}"))),
    }
}

/// kOps splits a stream at the line break before `---`, so each document gets one to spare.
pub fn write_all(documents: &[Value]) -> String {
    documents.iter().map(write).collect::<Vec<_>>().join("\n---\n\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;
    use crate::problem::Path;

    #[test]
    fn plain_scalars_mean_what_they_mean_to_go() {
        let cases = [
            ("yes", json!(true)),
            ("N", json!(false)),
            ("oFF", json!("oFF")),
            ("~", json!(null)),
            ("", json!(null)),
            ("0755", json!(493)),
            ("089", json!(89.0)),
            ("-0x1F", json!(-31)),
            ("1_000", json!(1000)),
            ("1e3", json!(1000.0)),
            ("18446744073709551615", json!(u64::MAX)),
            ("12:30", json!("12:30")),
            ("2016-12-10T22:42:27Z", json!("2016-12-10T22:42:27Z")),
            ("1.34.1", json!("1.34.1")),
            ("infinity", json!("infinity")),
            ("'yes'", json!("yes")),
            ("!!str 12", json!("12")),
            ("!!binary aGk=", json!("hi")),
        ];
        for (text, value) in cases {
            assert_eq!(parse(&format!("key: {text}")).unwrap()["key"], value, "{text}");
        }
    }

    #[test]
    fn a_file_as_people_save_it_means_the_same() {
        let saved = "\u{feff}# top\r\n---\r\n---\r\na: | # why\r\n  x\r\n  y\r\n--- # next\r\nb: 1\r\n---\r\n";
        assert_eq!(parse_all(saved).unwrap(), [json!({"a": "x\ny\n"}), json!({"b": 1})]);
    }

    #[test]
    fn own_keys_win_over_merged_ones() {
        let text = "a: &a {k: 1, l: 1}\nb: &b {l: 2, m: 2}\nc:\n  k: 3\n  <<: [*a, *b]\n";
        assert_eq!(parse(text).unwrap()["c"], json!({"k": 3, "l": 1, "m": 2}));
    }

    #[test]
    fn nodes_know_their_line_and_spelling() {
        let nodes = documents("a:\n- b: 1\n  c: 0755\n", RepeatedKeys::Refuse).unwrap();
        let found = nodes[0].nearest(&Path::of("a").index(0).field("c"));
        assert_eq!((found.line, found.spelling()), (3, Some("0755")));
    }

    #[test]
    fn errors_give_the_line_and_not_the_content() {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
        let bomb = format!("a0: &a0 hunter2\n{}", (1..12).map(level).collect::<String>());
        let cases = [
            ("a: 1\nb: \"hunter2\n".to_owned(), "not valid YAML at line 2"),
            ("a: hunter2\na: other".to_owned(), "repeats the key \"a\" at line 2"),
            (format!("{}hunter2", "- ".repeat(5000)), "nested"),
            (bomb, "aliases"),
            ("#".repeat(17 << 20), "16 MiB"),
        ];
        for (text, wanted) in cases {
            let message = documents(&text, RepeatedKeys::Refuse).unwrap_err().message;
            assert!(message.contains(wanted) && !message.contains("hunter2"), "{message}");
        }
    }

    #[test]
    fn text_that_any_reader_could_mistake_is_quoted() {
        let texts =
            ["yes", "n", "0755", "0o7", "1e3", "1_000", "12:30", "~", "<<", "=", "2001-01-02"];
        for text in texts.into_iter().chain([".inf", "99999999999999999999999", " a", "---", ""]) {
            assert_eq!(write(&json!({text: text})), format!("\"{text}\": \"{text}\"\n"));
        }
    }

    #[test]
    fn ordinary_values_are_written_plainly() {
        let value = json!({"a": [{"b": "10.0.0.0/8", "c": {}}, "--v=2"], "d": "x\n\n---\n"});
        assert_eq!(write(&value), "a:\n- b: 10.0.0.0/8\n  c: {}\n- --v=2\nd: |\n  x\n\n  ---\n");
    }

    fn values() -> impl Strategy<Value = Value> {
        let text = || {
            prop_oneof![
                "[-+0-9_.:exbo]{0,6}",
                "(y|no|On|null|~|<<|---|\\.\\.\\.|[a #:'\"\\\\\t\r\n\u{85}\u{2028}\u{feff}]){0,6}",
                "([a-z] ?|\n|\n |\n\t|\n---\n|# ){0,8}",
                "[ -~]{0,6}",
                "(?s).{0,6}",
                "k{1020,1030}",
            ]
        };
        let scalar = prop_oneof![
            6 => text().prop_map(Value::from),
            1 => any::<i64>().prop_map(Value::from),
            1 => any::<u64>().prop_map(Value::from),
            1 => any::<f64>().prop_map(Value::from),
            1 => any::<Option<bool>>().prop_map(Value::from),
        ];
        scalar.prop_recursive(4, 24, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            cases: 1000,
            ..Config::default()
        })]

        #[test]
        fn what_is_written_is_read_back(value in values()) {
            let documents = [json!([value]), json!({"key": value})];
            let text = write_all(&documents);
            prop_assert_eq!(&parse_all(&text).unwrap(), &documents);
            let sections: Vec<_> = text.split("\n---\n").map(|text| parse(text).unwrap()).collect();
            prop_assert_eq!(&sections, &documents);
            prop_assert_eq!(parse(&write(&value)).unwrap(), value);
        }
    }
}
