//! A run's state and times, in words.

use goalpost_model::{
    evidence::{Level, LookKind},
    run::{Run, Status, short_duration},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    icons::icon,
    layout::text_of,
    messages::{self, Tone},
};
use crate::{live::Live, status_word::status_word};

/// Only a run that Goalpost itself has checked is green.
pub fn tone(status: Status) -> Tone {
    match status {
        Status::Verified => Tone::Good,
        Status::Running => Tone::Accent,
        Status::Waiting | Status::Stopped | Status::Interrupted => Tone::Warning,
        Status::Failed => Tone::Bad,
        Status::Queued | Status::Done | Status::Cancelled => Tone::Neutral,
    }
}

pub fn badge(status: Status) -> AnyView {
    let symbol = match status {
        Status::Queued => lu::LuCircleDashed,
        Status::Running => lu::LuLoaderCircle,
        Status::Waiting => lu::LuHourglass,
        Status::Verified => lu::LuBadgeCheck,
        Status::Done => lu::LuCheck,
        Status::Stopped => lu::LuCirclePause,
        Status::Failed => lu::LuCircleX,
        Status::Cancelled => lu::LuBan,
        Status::Interrupted => lu::LuUnplug,
    };
    view! { <span class="badge status" data-tone=tone(status).name() data-status=status.name()>{icon(symbol)}{status_word(status)}</span> }.into_any()
}

pub fn level_badge(level: Level) -> AnyView {
    let (tone, symbol) = match level {
        Level::Proven => (Tone::Good, lu::LuBadgeCheck),
        Level::StillPassing => (Tone::Neutral, lu::LuCheck),
        Level::TestsChanged => (Tone::Warning, lu::LuTriangleAlert),
        Level::None => (Tone::Neutral, lu::LuCircleDashed),
    };
    messages::badge(
        tone,
        Some(symbol),
        level.title().text(crate::language::current()),
    )
}

/// Neither result is good or bad in a look that is meant to fail.
pub fn check_badge(look: Option<LookKind>, passed: bool) -> AnyView {
    let (tone, symbol, text) = if passed {
        (Tone::Good, lu::LuCheck, t!("Check passed"))
    } else {
        (Tone::Bad, lu::LuX, t!("Check failed"))
    };
    let is_neutral = look.is_some_and(LookKind::is_meant_to_fail);
    messages::badge(
        if is_neutral { Tone::Neutral } else { tone },
        Some(symbol),
        text,
    )
}

/// Some of what is stored of it cannot be read, so it cannot go on.
pub fn is_damaged(run: &Run) -> bool {
    run.reason_code.as_deref() == Some("damaged")
}

/// Only its title, preset and agent are known. The other fields hold defaults, not facts.
pub fn has_lost_its_record(run: &Run) -> bool {
    is_damaged(run) && run.created_at == 0
}

pub fn ago(time: i64) -> AnyView {
    let now = Live::get().now;
    let text = text_of(move || match (now.get() - time) / 60_000 {
        ..1 => t!("just now"),
        count @ ..60 => t!("%{count} min ago", count),
        minutes @ ..2880 => t!("%{count} h ago", count = minutes / 60),
        minutes => t!("%{count} days ago", count = minutes / 1440),
    });
    text.into_any()
}

/// The time spent working, which counts up while the run does.
pub fn elapsed(run: &Run) -> AnyView {
    let (now, counted, since) = (Live::get().now, run.elapsed_ms, run.running_since);
    let uncounted = move || since.map_or(0, |since| (now.get() - since).max(0).unsigned_abs());
    text_of(move || short_duration(counted + uncounted()).text(crate::language::current()))
        .into_any()
}
