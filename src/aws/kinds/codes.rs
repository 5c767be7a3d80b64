//! What AWS's error codes mean to the reconciler.

use super::{Error, Result};

const PENDING: &str = "Pending";

/// Not a refusal: the resource has yet to reach the state that is waited for.
pub fn pending(message: impl Into<String>) -> Error {
    Error { code: PENDING.to_owned(), ..Error::other(message) }
}

pub fn is_pending(error: &Error) -> bool {
    error.is(PENDING)
}

/// EC2 and the load balancers have a code of this form for each kind.
pub fn is_absent(error: &Error) -> bool {
    error.code.contains("NotFound")
        || error.is_any(&[
            "AWS.SimpleQueueService.NonExistentQueue",
            "NoSuchEntity",
            "NoSuchHostedZone",
            "QueueDoesNotExist",
        ])
        || is_invalid(error, &["not found", "No Lifecycle Hook found", "No warm pool found"])
}

/// How a call fails when it names something that was created moments ago.
pub fn is_not_yet_visible(error: &Error) -> bool {
    const NEVER_MADE_HERE: [&str; 8] = [
        "AMI",
        "Certificate",
        "HostedZone",
        "InstanceID",
        "Peering",
        "PrefixList",
        "SSLPolicy",
        "TransitGateway",
    ];
    let is_users = NEVER_MADE_HERE.iter().any(|kind| error.code.contains(kind))
        || error.message.contains(":policy/");
    (is_absent(error) && !is_users)
        || (error.is("InvalidParameterValue") && error.message.contains("different networks"))
        || error.is_any(&["InvalidSecurityGroup", "InvalidSubnet", "InvalidVPCId"])
        || is_invalid(error, &["does not exist", "may not be valid", "is not valid"])
}

/// Failures that pass by themselves, whichever run caused them.
pub fn is_settling(error: &Error) -> bool {
    error.is_any(&[
        "AWS.SimpleQueueService.QueueDeletedRecently",
        "ConcurrentModification",
        "ConcurrentModificationException",
        "QueueDeletedRecently",
        "ResourceContention",
        "ScalingActivityInProgress",
    ]) || (error.is("AlreadyExists") && error.message.contains("pending delete"))
        || is_invalid(
            error,
            &["Invalid IAM Instance Profile", "AWSServiceRoleForAutoScaling", "pending delete"],
        )
}

/// How a call fails when it is sent again after its reply was lost, among other causes.
pub fn is_taken(error: &Error) -> bool {
    ["AlreadyExists", "Duplicate"].iter().any(|part| error.code.contains(part))
        || error.is_any(&[
            "InvalidSubnet.Conflict",
            "QueueNameExists",
            "Resource.AlreadyAssociated",
        ])
        || (error.call == "iam:AddRoleToInstanceProfile" && error.is("LimitExceeded"))
}

pub fn is_in_use(error: &Error) -> bool {
    error.code.ends_with("InUse")
        || error.is_any(&["DeleteConflict", "DependencyViolation", "IncorrectState"])
        || (error.is("InvalidParameterValue") && error.message.contains("in use"))
        || (error.call == "events:DeleteRule" && error.message.contains("since it has targets"))
        // EC2's answer while a gateway or load balancer that is being deleted still holds the address.
        || (error.call == "ec2:ReleaseAddress" && error.is("AuthFailure"))
}

/// Auto Scaling has one code for most failures, so only the message tells them apart.
fn is_invalid(error: &Error, phrases: &[&str]) -> bool {
    error.is("ValidationError") && phrases.iter().any(|phrase| error.message.contains(phrase))
}

/// The reply, unless what the call names does not exist.
pub fn if_present<T>(reply: Result<T, impl Into<Error>>) -> Result<Option<T>> {
    unless(is_absent, reply)
}

/// For what is read only in case it is the cluster's, which its caller could then read.
pub fn unless_denied<T>(found: Result<Vec<T>>) -> Result<Vec<T>> {
    unless(Error::is_denied, found).map(Option::unwrap_or_default)
}

pub fn unless<T>(
    is_harmless: impl FnOnce(&Error) -> bool,
    reply: Result<T, impl Into<Error>>,
) -> Result<Option<T>> {
    match reply.map_err(Into::into) {
        Ok(reply) => Ok(Some(reply)),
        Err(error) if is_harmless(&error) => Ok(None),
        Err(error) => Err(error),
    }
}
