//! Rules that make calls fail.

use serde::Serialize;

/// What happens to a call that a [`Fault`] selects.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// The service's own throttling error.
    Throttle,
    /// The service's own internal error.
    ServerError,
    /// The service's own "access denied".
    Deny,
    /// The connection closes before the call takes effect.
    Drop,
    /// The call takes effect, and the connection closes with no reply.
    LoseReply,
    /// The call takes effect, and its reply waits for `Sandbox::clear_faults`.
    Hold,
}

/// Applies an effect to every call, until narrowed: `Fault::new(Effect::Hold).writes().nth(7)`.
#[derive(Clone, Debug, Serialize)]
pub struct Fault {
    effect: Effect,
    calls: String,
    writes_only: bool,
    mentioning: String,
    sparing: Option<String>,
    spares_repeats: bool,
    skip: usize,
    times: Option<usize>,
    share: f64,
    seed: u64,
}

impl Fault {
    pub fn new(effect: Effect) -> Self {
        Self {
            effect,
            calls: "*".into(),
            writes_only: false,
            mentioning: String::new(),
            sparing: None,
            spares_repeats: false,
            skip: 0,
            times: None,
            share: 1.0,
            seed: 0,
        }
    }

    /// Only calls that match a pattern such as `ec2:CreateVpc` or `iam:*`.
    pub fn on(self, pattern: &str) -> Self {
        Self { calls: pattern.into(), ..self }
    }

    pub fn writes(self) -> Self {
        Self { writes_only: true, ..self }
    }

    /// Only calls with this text in their parameters.
    pub fn mentioning(self, text: &str) -> Self {
        Self { mentioning: text.into(), ..self }
    }

    /// Only calls without this text in their parameters.
    pub fn sparing(self, text: &str) -> Self {
        Self { sparing: Some(text.into()), ..self }
    }

    /// Lets a call through when it is sent again.
    pub fn first_tries(self) -> Self {
        Self { spares_repeats: true, ..self }
    }

    /// Lets this many matching calls through first.
    pub fn after(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    pub fn times(self, times: usize) -> Self {
        Self { times: Some(times), ..self }
    }

    /// Only the nth matching call, counting from 1.
    pub fn nth(self, nth: usize) -> Self {
        self.after(nth - 1).times(1)
    }

    /// Only a random share, from 0 to 1, of the matching calls.
    pub fn share(self, share: f64, seed: u64) -> Self {
        Self { share, seed, ..self }
    }
}
