//! Goalpost's entry point. The command line and the HTTP server are in `program`.

// Then it is no dependency, and `build.rs` has built it.
#[cfg(not(erase_components))]
extern crate goalpost_program;

fn main() -> std::process::ExitCode {
    goalpost_program::main()
}
