//! Lets the recorded command take the signals, so that cllint lives on to write the record.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::{mem, ptr};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int, c_void};

const PASSED_ON: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2];

const NOT_STARTED: i32 = 0;
const ENDED: i32 = -1;
/// The command has ended, and the user has been told that a signal would lose the record.
const WARNED: i32 = -2;

/// The command's process id, or one of the states above.
static CHILD: AtomicI32 = AtomicI32::new(NOT_STARTED);
/// A signal that came before the id was known.
static PENDING: AtomicI32 = AtomicI32::new(0);

pub(super) fn run(command: &mut Command) -> io::Result<ExitStatus> {
    PASSED_ON.into_iter().for_each(catch);
    let mut child = command.spawn().inspect_err(|_| CHILD.store(WARNED, SeqCst))?;
    let id = child.id() as i32;
    CHILD.store(id, SeqCst);
    if let signal @ 1.. = PENDING.swap(0, SeqCst) {
        // SAFETY: it takes no pointer, and the id is the child's until that has been waited for.
        unsafe { libc::kill(id, signal) };
    }
    let status = child.wait();
    CHILD.store(ENDED, SeqCst);
    status
}

/// Ends this process as the command ended. A shell stops a loop only if Ctrl-C has killed its child.
pub fn end_like(status: ExitStatus) -> ! {
    let Some(signal) = status.signal() else { std::process::exit(status.code().unwrap_or(1)) };
    // SAFETY: these only change how the process ends. Its core would replace the command's.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    std::process::exit(128 + signal)
}

/// A signal that is ignored, as under `nohup`, stays so for the command too.
fn catch(signal: c_int) {
    // SAFETY: zeros are a valid `sigaction`, and the handler makes only calls that are safe in one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        if action.sa_sigaction != libc::SIG_IGN {
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    const WARNING: &[u8] = b"cllint is writing the record; a second signal gives it up.\n";
    // SAFETY: the system passes a valid `info`, and all these calls are safe in a handler.
    unsafe {
        let error_number = *libc::__errno_location();
        match CHILD.load(SeqCst) {
            NOT_STARTED => PENDING.store(signal, SeqCst),
            ENDED => {
                CHILD.store(WARNED, SeqCst);
                libc::write(libc::STDERR_FILENO, WARNING.as_ptr().cast(), WARNING.len());
            }
            WARNED => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            // The terminal sends Ctrl-C to the command as well, but a hang-up only to the leader.
            _ if (*info).si_code == libc::SI_KERNEL && matches!(signal, SIGINT | SIGQUIT) => {}
            child => _ = libc::kill(child, signal),
        }
        *libc::__errno_location() = error_number;
    }
}
