//! What agents are told of the boundary.

pub const BOUNDARY_BRIEFING: &str = "You work inside a boundary. You have this project and the user's tools, but none of \
    their other files, variables, servers or sockets, and the web only through the proxy in your environment. What you \
    write outside the project does not reach the user or the checks. Keep temporary files in $TMPDIR. If the boundary refuses \
    something that you need, do not work around it: name it, and the user can allow it.";

/// None if nothing was refused. Each of `refusals` is a sentence about the run.
pub fn after_refusals(refusals: &[String]) -> Option<String> {
    (!refusals.is_empty()).then(|| {
        format!(
            "The boundary refused this run the following, which only the user can allow:\n\n<refused>\n{}\n</refused>",
            refusals.join("\n")
        )
    })
}
