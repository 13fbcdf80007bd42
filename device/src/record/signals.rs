//! Lets the recorded command take the signals, so that cllint lives on to write the record.
//!
//! A signal for the whole process group, such as Ctrl-C, has reached the command already, and a
//! second one often means "give up at once". Nothing in a signal tells whom it was sent to. So an idle
//! *witness* process stays in the group, and only what it did not get is passed on.

use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::{mem, ptr};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int};

const PASSED_ON: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2];

const NOT_STARTED: i32 = 0;
const ENDED: i32 = -1;
/// The command has ended, and the user has been told that a signal would lose the record.
const WARNED: i32 = -2;
const IS_WITNESS: i32 = -3;

/// How long the witness gets to tell of a signal.
const PATIENCE_MS: c_int = 100;

/// The command's process id, or one of the states above.
static CHILD: AtomicI32 = AtomicI32::new(NOT_STARTED);
/// A signal that came before the id was known.
static PENDING: AtomicI32 = AtomicI32::new(0);
/// This process's end of the pipe to which the witness writes a byte for each signal.
static PIPE: AtomicI32 = AtomicI32::new(-1);

pub(super) fn run(command: &mut Command) -> io::Result<ExitStatus> {
    PASSED_ON.into_iter().for_each(catch);
    let witness = start_witness()?;
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(die_with_parent) };
    let status = command.spawn().and_then(|mut child| {
        let id = child.id() as i32;
        CHILD.store(id, SeqCst);
        if let signal @ 1.. = PENDING.swap(0, SeqCst) {
            // SAFETY: it takes no pointer, and the id is the child's until that has been waited for.
            unsafe { libc::kill(id, signal) };
        }
        child.wait()
    });
    CHILD.store(ENDED, SeqCst);
    // SAFETY: likewise.
    unsafe {
        libc::kill(witness, SIGKILL);
        libc::waitpid(witness, ptr::null_mut(), 0);
    }
    status
}

fn start_witness() -> io::Result<i32> {
    let (reader, writer) = io::pipe()?;
    // SAFETY: the new process makes only system calls, and never returns.
    unsafe {
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                PIPE.store(writer.into_raw_fd(), SeqCst);
                CHILD.store(IS_WITNESS, SeqCst);
                _ = die_with_parent();
                // So that `pkill cllint` does not pass for a signal to the group.
                libc::prctl(libc::PR_SET_NAME, c"signal-witness".as_ptr());
                loop {
                    libc::pause();
                }
            }
            id => {
                PIPE.store(reader.into_raw_fd(), SeqCst);
                Ok(id)
            }
        }
    }
}

/// SIGKILL cannot be caught, so the system is asked to pass it on.
fn die_with_parent() -> io::Result<()> {
    // SAFETY: it takes no pointer.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, SIGKILL as libc::c_ulong) };
    Ok(())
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
            action.sa_flags = libc::SA_RESTART;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

extern "C" fn handle(signal: c_int) {
    const WARNING: &[u8] = b"cllint is writing the record; a second signal gives it up.\n";
    // SAFETY: all these calls are safe in a handler.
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
            IS_WITNESS => _ = libc::write(PIPE.load(SeqCst), c"".as_ptr().cast(), 1),
            // SIGTERM may have been sent to cllint and the witness by their command line.
            child
                if was_witnessed()
                    && signal != SIGTERM
                    && libc::getpgid(child) == libc::getpgrp() => {}
            child => _ = libc::kill(child, signal),
        }
        *libc::__errno_location() = error_number;
    }
}

fn was_witnessed() -> bool {
    let mut pipe = libc::pollfd { fd: PIPE.load(SeqCst), events: libc::POLLIN, revents: 0 };
    // SAFETY: both pointers are to locals of the stated sizes.
    unsafe {
        libc::poll(&mut pipe, 1, PATIENCE_MS) == 1
            && libc::read(pipe.fd, [0u8].as_mut_ptr().cast(), 1) == 1
    }
}
