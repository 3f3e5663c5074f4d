//! A run's state, size and times, in words.

use goalpost_model::{
    copy::Review,
    evidence::{Level, LookKind},
    plan::{HELD_BACK, Stage},
    review::Diffstat,
    run::{Run, Status, short_duration},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{Badge, Icon, Symbol, Tone};
use crate::{browser, language::translate, live::Live, status_word::status_word};

/// How a run stands, at a glance.
#[derive(Clone)]
pub struct Standing {
    /// For styles and tests.
    pub name: &'static str,
    pub tone: Tone,
    symbol: Symbol,
    pub word: String,
}

impl Standing {
    pub fn of_status(status: Status) -> Self {
        let (tone, symbol) = match status {
            Status::Queued => (Tone::Neutral, lu::LuCircleDashed),
            Status::Running => (Tone::Accent, lu::LuLoaderCircle),
            Status::Waiting => (Tone::Warning, lu::LuHourglass),
            Status::Verified => (Tone::Neutral, lu::LuBadgeCheck),
            Status::Done => (Tone::Neutral, lu::LuCheck),
            Status::Stopped => (Tone::Warning, lu::LuCirclePause),
            Status::Failed => (Tone::Bad, lu::LuCircleX),
            Status::Cancelled => (Tone::Neutral, lu::LuBan),
            Status::Interrupted => (Tone::Warning, lu::LuUnplug),
        };
        Self {
            name: status.name(),
            tone,
            symbol,
            word: status_word(status),
        }
    }

    /// Only proven work is green.
    pub fn of_level(level: Level) -> Self {
        let (tone, symbol) = match level {
            Level::Proven => (Tone::Good, lu::LuBadgeCheck),
            Level::StillPassing => (Tone::Neutral, lu::LuCheck),
            Level::Doubtful | Level::TestsChanged => (Tone::Warning, lu::LuTriangleAlert),
            Level::None => (Tone::Neutral, lu::LuCircleDashed),
        };
        Self {
            name: level.name(),
            tone,
            symbol,
            word: translate(&level.title()),
        }
    }

    /// It says only what still holds: work that is gone is not green, and unseen work not running.
    pub fn of(run: &Run, is_connected: bool) -> Self {
        let neutral = |name, symbol, word| Self {
            name,
            tone: Tone::Neutral,
            symbol,
            word,
        };
        if !is_connected && !run.status.is_final() {
            return neutral("unknown", lu::LuUnplug, t!("Unknown"));
        }
        if run.is_taken_back() {
            return neutral("undone", lu::LuUndo2, t!("Undone"));
        }
        if run.review == Some(Review::Discarded) {
            return neutral("discarded", lu::LuBan, t!("Discarded"));
        }
        match (
            run.task.as_ref().map(|task| task.stage),
            run.reason_code.as_deref(),
        ) {
            (Some(Stage::Skipped), _) => {
                return neutral("skipped", lu::LuSkipForward, t!("Skipped"));
            }
            (Some(_), Some("scheduled")) => {
                return neutral("queued", lu::LuCircleDashed, t!("To do"));
            }
            (Some(_), Some(HELD_BACK)) => {
                return neutral(HELD_BACK, lu::LuCircleDashed, t!("Held back"));
            }
            _ => {}
        }
        if run.reason_code.as_deref() == Some("scheduled") {
            return neutral("scheduled", lu::LuClock, t!("Scheduled"));
        }
        match run.shown_level() {
            Some(level) => Self {
                name: run.status.name(),
                ..Self::of_level(level)
            },
            None => Self::of_status(run.status),
        }
    }
}

#[component]
pub fn StatusBadge(standing: Standing) -> impl IntoView {
    view! {
        <span class="badge status" data-tone=standing.tone.name() data-status=standing.name>
            <Icon symbol=standing.symbol />
            {standing.word}
        </span>
    }
}

/// A pass is not green, since only the level says what it is worth. Nor is a failure red where it is meant.
#[component]
pub fn CheckBadge(
    look: Option<LookKind>,
    passed: bool,
    #[prop(optional)] text: Option<String>,
) -> impl IntoView {
    let (tone, icon, own_text) = if passed {
        (Tone::Neutral, lu::LuCheck, t!("Check passed"))
    } else {
        (Tone::Bad, lu::LuX, t!("Check failed"))
    };
    let tone = if look.is_some_and(LookKind::is_meant_to_fail) {
        Tone::Neutral
    } else {
        tone
    };
    view! { <Badge tone icon text=text.unwrap_or(own_text) /> }
}

#[component]
pub fn LineCounts(diffstat: Diffstat) -> impl IntoView {
    view! {
        <span class="diffstat">
            <span class="added">{format!("+{}", diffstat.added)}</span>
            " "
            <span class="removed">{format!("−{}", diffstat.removed)}</span>
        </span>
    }
}

/// Some of what is stored of it cannot be read, so it cannot go on.
pub fn is_damaged(run: &Run) -> bool {
    run.reason_code.as_deref() == Some("damaged")
}

/// Only its title, preset and agent are known. The other fields hold defaults, not facts.
pub fn has_lost_its_record(run: &Run) -> bool {
    is_damaged(run) && run.created_at == 0
}

#[component]
pub fn Ago(time: i64) -> impl IntoView {
    let now = Live::get().now;
    Memo::new(move |_| match (now.get() - time) / 60_000 {
        ..1 => t!("just now"),
        count @ ..60 => t!("%{count} min ago", count),
        minutes @ ..2880 => t!("%{count} h ago", count = minutes / 60),
        minutes => t!("%{count} days ago", count = minutes / 1440),
    })
}

/// Only the browser knows the reader's time zone, so the server leaves it empty.
#[component]
pub fn LocalTime(time: i64) -> impl IntoView {
    let text = RwSignal::new(String::new());
    Effect::new(move || text.set(browser::local_time(time)));
    move || text.get()
}

/// The time spent working, which counts up while the run is seen to.
#[component]
pub fn Elapsed(counted_ms: u64, running_since: Option<i64>) -> impl IntoView {
    let live = Live::get();
    Memo::new(move |_| match running_since {
        Some(_) if !live.is_connected.get() => "–".to_owned(),
        Some(since) => translate(&short_duration(
            counted_ms + (live.now.get() - since).max(0).unsigned_abs(),
        )),
        None => translate(&short_duration(counted_ms)),
    })
}
