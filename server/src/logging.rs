//! Where `tracing` events go: to stderr, and to a file that all Goalpost processes share.

use std::{
    env, fmt,
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    panic,
    path::PathBuf,
    process,
    sync::Arc,
    time::SystemTime,
};

use goalpost_support::text::cut_middle;
use tracing::{Subscriber, level_filters::LevelFilter};
use tracing_subscriber::{
    Layer,
    fmt::{format::Writer, time::FormatTime},
    layer::SubscriberExt,
    registry::LookupSpan,
    util::SubscriberInitExt,
};

const FILE_BYTES: u64 = 4 << 20;
const EVENT_BYTES: usize = 8 << 10;

/// Without a `file`, events go to stderr alone.
pub fn start(file: Option<PathBuf>) {
    let to_stderr = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .without_time()
        .with_target(false)
        .with_filter(stderr_level());
    tracing_subscriber::registry()
        .with(to_stderr)
        .with(file.map(to_file))
        .init();
    log_panics();
}

/// At a level that keeps it off stderr, where the usual hook prints it.
fn log_panics() {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        tracing::info!("{panic}");
        usual_hook(panic);
    }));
}

fn stderr_level() -> LevelFilter {
    match env::var("GOALPOST_LOG") {
        Ok(level) => level.parse().unwrap_or(LevelFilter::WARN),
        Err(_) => LevelFilter::WARN,
    }
}

fn to_file<S>(path: PathBuf) -> impl Layer<S>
where
    S: Subscriber + for<'span> LookupSpan<'span>,
{
    let file = LogFile {
        path,
        most_bytes: FILE_BYTES,
    };
    tracing_subscriber::fmt::layer()
        .with_writer(Arc::new(file))
        .with_timer(TimeAndProcess)
        .with_target(false)
        .with_filter(LevelFilter::INFO)
}

/// How each line of the file starts.
struct TimeAndProcess;

impl FormatTime for TimeAndProcess {
    fn format_time(&self, line: &mut Writer<'_>) -> fmt::Result {
        let time = humantime::format_rfc3339_millis(SystemTime::now());
        write!(line, "{time} [{}]", process::id())
    }
}

/// The file is opened anew for each line, because any process may have rotated it since the last.
struct LogFile {
    path: PathBuf,
    most_bytes: u64,
}

impl LogFile {
    fn append(&self, line: &str) -> io::Result<()> {
        let mut file = self.open()?;
        if file.metadata()?.len() > self.most_bytes {
            self.rotate(&file)?;
            file = self.open()?;
        }
        // A line that is appended in one write does not mix with those of other processes.
        file.write_all(line.as_bytes())
    }

    fn open(&self) -> io::Result<File> {
        File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(&self.path)
    }

    /// Of all who find the file full, only one may rename it. The next would rename the new file.
    fn rotate(&self, full: &File) -> io::Result<()> {
        if full.try_lock().is_err() {
            return Ok(());
        }
        let inode = full.metadata()?.ino();
        let is_in_place = fs::metadata(&self.path).is_ok_and(|current| current.ino() == inode);
        if is_in_place {
            fs::rename(&self.path, self.path.with_added_extension("1"))?;
        }
        Ok(())
    }
}

/// The subscriber hands over one whole event in each call.
impl Write for &LogFile {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        // A full disk or a missing folder costs the line, and must not disturb the work.
        let _ = self.append(&on_one_line(event));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An event may quote users and agents, who must not be able to forge a line or steer a terminal.
fn on_one_line(event: &[u8]) -> String {
    let mut text = String::from_utf8_lossy(event).trim_end().to_owned();
    cut_middle(&mut text, EVENT_BYTES);
    let mut line = String::new();
    for character in text.chars() {
        if character.is_control() || breaks_or_reverses_a_line(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line.push('\n');
    line
}

fn breaks_or_reverses_a_line(character: char) -> bool {
    matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    const LOG: &str = "goalpost.log";
    const OLDER_LOG: &str = "goalpost.log.1";

    fn small_log(folder: &Folder) -> LogFile {
        LogFile {
            path: folder.at(LOG),
            most_bytes: 6,
        }
    }

    fn log_into(folder: &Folder, events: impl FnOnce()) {
        let subscriber = tracing_subscriber::registry().with(to_file(folder.at(LOG)));
        tracing::subscriber::with_default(subscriber, events);
    }

    #[test]
    fn a_line_has_the_time_the_process_and_the_spans() {
        let folder = Folder::temporary();

        log_into(&folder, || {
            let _run = tracing::info_span!("run", id = "3f9a").entered();
            tracing::info!(code = "round-limit", "ended");
        });

        let line = folder.read(LOG);
        let (time, rest) = line.split_once(' ').unwrap();
        assert!(humantime::parse_rfc3339(time).is_ok(), "{time}");
        let event = r#"INFO run{id="3f9a"}: ended code="round-limit""#;
        assert_eq!(rest, format!("[{}]  {event}\n", process::id()));
        assert_eq!(fs::metadata(folder.at(LOG)).unwrap().mode() & 0o777, 0o600);
    }

    #[test]
    fn events_below_info_make_no_file() {
        let folder = Folder::temporary();

        log_into(&folder, || tracing::debug!("a detail"));

        assert!(!folder.has(LOG));
    }

    #[test]
    fn a_missing_folder_is_neither_made_nor_an_error() {
        let folder = Folder::temporary();
        let log = LogFile {
            path: folder.at("missing").join(LOG),
            most_bytes: FILE_BYTES,
        };

        (&log).write_all(b"lost\n").unwrap();

        assert!(!folder.has("missing"));
    }

    #[test]
    fn quoted_text_stays_on_its_line_and_loses_its_escapes() {
        let event = "said 好\r\nforged\u{1b}[2J\u{9b}\u{2028}.\n";
        let escaped = r"said 好\r\nforged\u{1b}[2J\u{9b}\u{2028}.";

        assert_eq!(on_one_line(event.as_bytes()), format!("{escaped}\n"));
    }

    #[test]
    fn a_long_event_loses_its_middle() {
        let event = format!("start {} end\n", "x".repeat(10 * EVENT_BYTES));

        let line = on_one_line(event.as_bytes());

        assert!(line.starts_with("start ") && line.ends_with(" end\n"));
        assert!(line.len() < 2 * EVENT_BYTES);
    }

    #[test]
    fn a_full_file_takes_the_place_of_the_older_one() {
        let folder = Folder::temporary();
        let log = small_log(&folder);

        for line in ["one\n", "two\n", "three\n"] {
            log.append(line).unwrap();
        }
        assert_eq!(folder.read(OLDER_LOG), "one\ntwo\n");
        assert_eq!(folder.read(LOG), "three\n");

        for line in ["four\n", "five\n"] {
            log.append(line).unwrap();
        }
        assert_eq!(folder.read(OLDER_LOG), "three\nfour\n");
        assert_eq!(folder.read(LOG), "five\n");
    }

    #[test]
    fn a_file_that_two_find_full_is_rotated_once() {
        let folder = Folder::temporary();
        let log = small_log(&folder);
        log.append("a long line\n").unwrap();
        let opened_by_the_slower = log.open().unwrap();

        log.append("new\n").unwrap();
        log.rotate(&opened_by_the_slower).unwrap();

        assert_eq!(folder.read(OLDER_LOG), "a long line\n");
        assert_eq!(folder.read(LOG), "new\n");
    }
}
