//! AWS throttles, fails, lags and refuses.

use acceptance_tests::Settings;

use super::life::Life;
use super::*;

#[test]
fn three_calls_in_ten_fail_in_an_account_that_pages_and_lags() -> Result<()> {
    let Some(life) = Life::undisturbed()? else { return Ok(()) };
    let awkward = Settings { page_size: Some(5), new_ids_lag: true, ..Settings::default() };
    let sandbox = Sandbox::with(awkward)?;
    let (mut failed, mut all) = (0, 0);
    life.relive(&sandbox, |stage, workspace| {
        // Each rule sees what the earlier ones let through: a tenth of all calls for each.
        let effects = [Effect::Throttle, Effect::ServerError, Effect::Drop];
        for (earlier, effect) in (0u8..).zip(effects) {
            sandbox
                .inject(Fault::new(effect).share(1.0 / f64::from(10 - earlier), earlier.into()))?;
        }
        sandbox.take_calls()?;
        stage.step.run(workspace)?;
        let calls = sandbox.take_calls()?;
        failed += calls.iter().filter(|call| call.error.is_some()).count();
        all += calls.len();
        Ok(())
    })?;
    println!("{failed} of {all} calls failed");
    assert!(failed * 4 > all);
    Ok(())
}

#[test]
fn a_denied_write_is_named_and_the_rest_is_built() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = small(&sandbox)?;
    let role = format!("nodes.{SMALL}");
    sandbox.inject(Fault::new(Effect::Deny).on("iam:CreateRole").mentioning(&role))?;
    workspace.apply_fails(&["could not create", &role, "needs the permission iam:CreateRole"])?;

    let calls = sandbox.take_calls()?;
    assert_eq!(
        calls.iter().filter(|call| call.error.as_deref() == Some("AccessDenied")).count(),
        1
    );
    let inventory = sandbox.inventory()?;
    for independent in ["role masters", "subnet a", "security-group nodes", "volume a.etcd-main"] {
        assert!(inventory.contains_key(&format!("{independent}.{SMALL}")), "no {independent}");
    }
    expect_nothing_tainted(&workspace)?;

    sandbox.clear_faults()?;
    workspace.apply()?;
    sandbox.expect_inventory(&small_inventory()?)
}

#[test]
fn no_role_is_made_that_a_destroy_would_not_find() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (empty, workspace) = (sandbox.inventory()?, small(&sandbox)?);
    sandbox.inject(Fault::new(Effect::Deny).on("s3:PutObject").mentioning("record.json"))?;
    workspace.apply_fails(&["record.json", "s3:PutObject"])?;
    sandbox.clear_faults()?;
    workspace.destroy()?;
    sandbox.expect_inventory(&empty)
}
