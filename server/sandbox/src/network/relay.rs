//! Passes bytes between two connections, in constant memory.

use std::{
    io,
    net::{Shutdown, TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::Duration,
};

const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);

/// Serves each connection on a thread of its own, for as long as this process lives.
pub fn accept_all(listener: TcpListener, serve: impl Fn(TcpStream) + Send + Sync + 'static) {
    let serve = Arc::new(serve);
    thread::spawn(move || {
        for client in listener.incoming() {
            let serve = Arc::clone(&serve);
            let started =
                client.and_then(|client| thread::Builder::new().spawn(move || serve(client)));
            if started.is_err() {
                thread::sleep(PAUSE_AFTER_ERROR);
            }
        }
    });
}

/// Returns once both directions have ended.
pub fn relay(one: &TcpStream, other: &TcpStream) {
    let pass_on = |from: &TcpStream, to: &TcpStream| {
        let _ = to.set_nodelay(true);
        if copy(from, to).is_ok() {
            let _ = to.shutdown(Shutdown::Write);
        } else {
            let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
        }
    };
    thread::scope(|scope| {
        let forth = thread::Builder::new().spawn_scoped(scope, || pass_on(one, other));
        if forth.is_ok() {
            pass_on(other, one);
        }
    });
}

/// Through a pipe, so that the bytes stay in the kernel.
#[cfg(target_os = "linux")]
fn copy(from: &TcpStream, to: &TcpStream) -> io::Result<()> {
    use rustix::{
        io::retry_on_intr,
        pipe::{SpliceFlags, fcntl_setpipe_size, splice},
    };
    const CHUNK_BYTES: usize = 1024 * 1024;

    let (reader, writer) = io::pipe()?;
    let (mut total, flags) = (0, SpliceFlags::MOVE);
    loop {
        let mut left = retry_on_intr(|| splice(from, None, &writer, None, CHUNK_BYTES, flags))?;
        if left == 0 {
            return Ok(());
        }
        // A user's pipes share one budget, so only a download gets a large one.
        if total < CHUNK_BYTES && total + left >= CHUNK_BYTES {
            let _ = fcntl_setpipe_size(&writer, CHUNK_BYTES);
        }
        total = total.saturating_add(left);
        while left > 0 {
            left -= retry_on_intr(|| splice(&reader, None, to, None, left, flags))?;
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn copy(mut from: &TcpStream, mut to: &TcpStream) -> io::Result<()> {
    io::copy(&mut from, &mut to).map(drop)
}
