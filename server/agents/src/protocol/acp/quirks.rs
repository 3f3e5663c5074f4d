//! Where a CLI departs from, or adds to, the Agent Client Protocol.

#[derive(Clone, Copy, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Quirks {
    /// Token usage counts from the start of the process, not of the turn.
    pub cumulative_usage: bool,
    /// Each model call's tokens come with a chunk of the message, and none with the turn's end.
    pub usage_in_chunks: bool,
    /// A failed model call arrives as a message that opens so, and the turn ends as if all were well.
    pub error_openings: &'static [&'static str],
    /// A turn that failed ends without a word, and only Kimi's log of the conversation says why.
    pub fails_in_silence: bool,
    /// It takes a cancelled turn out of the conversation, with its finished steps. So its process is only ended.
    pub forgets_cancelled_turn: bool,
    /// It sends Copilot's session events, if it is asked to.
    pub session_events: bool,
    /// An option and its value. Its own sandbox cannot start inside the boundary.
    pub own_sandbox_off: Option<(&'static str, &'static str)>,
    /// A retried model call is announced as a thought.
    pub retries_as_thoughts: bool,
    /// Asked to sign in, it changes the user's settings to that way for good.
    pub saves_sign_in: bool,
    /// What marks a line of stderr as a failed model call.
    pub error_log_mark: Option<&'static str>,
    /// The flag that opens a folder beyond the project to its file tools.
    pub folder_flag: Option<&'static str>,
    /// The flag that sets the effort, which the protocol's option does not.
    pub effort_flag: Option<&'static str>,
    /// It opens `OpenCode`'s server on a local port, which this variable puts behind a password.
    pub password_variable: Option<&'static str>,
}

impl Quirks {
    pub const NONE: Self = Self {
        cumulative_usage: false,
        usage_in_chunks: false,
        error_openings: &[],
        fails_in_silence: false,
        forgets_cancelled_turn: false,
        session_events: false,
        own_sandbox_off: None,
        retries_as_thoughts: false,
        saves_sign_in: false,
        error_log_mark: None,
        folder_flag: None,
        effort_flag: None,
        password_variable: None,
    };
}
