//! Notices the end of the editor's process, whose children may keep our input open.

use std::thread;
use std::time::Duration;

use process_alive::{Pid, state};

const INTERVAL: Duration = Duration::from_secs(1);

/// Runs `on_end` once the process has ended. One that cannot be seen now is not watched: a server
/// in a container gets the id of an editor outside it.
pub(crate) fn watch(process: u32, on_end: impl FnOnce() + Send + 'static) {
    let is_alive = move || state(Pid::from(process)).is_alive();
    if is_alive() {
        thread::spawn(move || {
            while is_alive() {
                thread::sleep(INTERVAL);
            }
            on_end();
        });
    }
}
