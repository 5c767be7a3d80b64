//! Log lines for `TF_LOG`. Terraform reads them from stderr, and takes the level from a prefix.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

static NO_DEBUG_LINES: AtomicBool = AtomicBool::new(false);

pub fn silence_debug_lines() {
    NO_DEBUG_LINES.store(true, Ordering::Relaxed);
}

pub fn start() {
    // Libraries log requests and credentials, so only this crate is heard.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG);
    let lines =
        tracing_subscriber::fmt::layer().event_format(Prefixed).with_writer(std::io::stderr);
    tracing_subscriber::registry().with(lines).with(ours).init();
}

struct Prefixed;

impl<S, N> FormatEvent<S, N> for Prefixed
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let level = event.metadata().level();
        if *level == Level::DEBUG && NO_DEBUG_LINES.load(Ordering::Relaxed) {
            return Ok(());
        }
        let mut text = String::new();
        context.format_fields(Writer::new(&mut text), event)?;
        text.lines().try_for_each(|line| writeln!(writer, "[{level}] {line}"))
    }
}
