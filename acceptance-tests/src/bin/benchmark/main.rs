//! `cargo benchmark [scenario...]`: times the release build through real Terraform, at 100 ms a call.

mod measure;
mod scenarios;
mod startup;

use acceptance_tests::use_release_build;
use anyhow::{Result, bail};
use measure::Figures;

type Scenario = fn() -> Result<()>;

const SCENARIOS: [(&str, Scenario); 10] = [
    ("small", || scenarios::recorded("small")),
    ("medium", || scenarios::recorded("medium")),
    ("large", || scenarios::recorded("large")),
    ("floor", scenarios::floor),
    ("300-groups", scenarios::many_groups),
    ("crowded", scenarios::crowded),
    ("throttled", scenarios::throttled),
    ("realistic", scenarios::realistic),
    ("roll", scenarios::roll),
    ("startup", startup::report),
];

fn main() -> Result<()> {
    let chosen: Vec<_> = std::env::args().skip(1).collect();
    let names = SCENARIOS.map(|(name, _)| name);
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no scenario {unknown}, only {}", names.join(", "));
    }
    use_release_build()?;
    println!("{}", Figures::HEADING);
    for (name, run) in SCENARIOS {
        if chosen.is_empty() || chosen.iter().any(|it| it == name) {
            run()?;
        }
    }
    Ok(())
}
