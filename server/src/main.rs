//! Goalpost's entry point. The command line and the HTTP server are in `program`.

fn main() -> std::process::ExitCode {
    goalpost_program::main()
}
