use std::process::ExitCode;

use terraform_provider_kops::{plugin, provider};

fn main() -> ExitCode {
    match plugin::serve(provider::provider()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
