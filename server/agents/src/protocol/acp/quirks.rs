//! Where a CLI departs from, or adds to, the Agent Client Protocol.

#[derive(Clone, Copy, Debug)]
pub struct Quirks {
    /// Token usage counts from the start of the process, not of the turn.
    pub cumulative_usage: bool,
    /// A failed model call arrives as message text, and the turn ends as if all were well.
    pub errors_as_text: bool,
    /// A retried model call is announced as a thought.
    pub retries_as_thoughts: bool,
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
        errors_as_text: false,
        retries_as_thoughts: false,
        error_log_mark: None,
        folder_flag: None,
        effort_flag: None,
        password_variable: None,
    };
}
