//! The reusable module in `examples/module`.

use acceptance_tests::{Sandbox, Workspace, repository};
use anyhow::Result;

#[test]
fn its_own_tests_pass_with_and_without_an_account() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.copy_example("module")?;
    workspace.copy_folder(&repository().join("examples/module/tests"))?;
    let empty = sandbox.inventory()?;

    let outcome = workspace.run(&["test"])?.succeeded()?;

    assert!(outcome.says("3 passed, 0 failed"), "{}", outcome.stdout);
    sandbox.expect_inventory(&empty)
}
