//! Writes a file whole or not at all, through a temporary file beside it.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use tempfile::NamedTempFile;

/// Fails if the file exists.
pub fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    uninterrupted(|| {
        stage(path, bytes, None)?.persist_noclobber(path).map_err(|it| it.error)?;
        Ok(())
    })
}

/// A symbolic link stays, and what it points to changes.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = path.canonicalize()?;
    let old = ensure_replaceable(&target)?;
    uninterrupted(|| {
        stage(&target, bytes, Some(&old))?.persist(&target).map_err(|it| it.error)?;
        Ok(())
    })
}

/// A rename asks only for the folder's permissions, so the file's own are tested here.
pub fn ensure_replaceable(path: &Path) -> Result<Metadata> {
    let metadata = fs::metadata(path)?;
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    File::options().write(true).open(path)?;
    #[cfg(unix)]
    ensure!(
        std::os::unix::fs::MetadataExt::nlink(&metadata) <= 1,
        "it has hard links, which would keep the old text"
    );
    Ok(metadata)
}

fn stage(path: &Path, bytes: &[u8], old: Option<&Metadata>) -> Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    // A new file gets the usual permissions, not the private ones of a temporary file.
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        #[cfg(unix)]
        keep_owner(new.as_file(), old)?;
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    Ok(new)
}

/// Only root may give a file away, but any member of its group may keep the group.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) -> Result<()> {
    use anyhow::Context;
    use std::os::unix::fs::{MetadataExt, fchown};

    let is_group_kept = file.metadata()?.gid() == old.gid();
    if fchown(file, Some(old.uid()), Some(old.gid())).is_err() && !is_group_kept {
        fchown(file, None, Some(old.gid())).context("its group cannot be kept")?;
    }
    Ok(())
}

/// Holds Ctrl-C back until `write` is done, so that no temporary file is left behind.
fn uninterrupted(write: impl FnOnce() -> Result<()>) -> Result<()> {
    static SIGNALS: LazyLock<io::Result<Signals>> = LazyLock::new(Signals::register);
    let Ok(signals) = &*SIGNALS else { return write() };
    signals.is_idle.store(false, SeqCst);
    let written = write();
    signals.is_idle.store(true, SeqCst);
    match signals.pending.load(SeqCst) {
        0 => {}
        signal => low_level::emulate_default_handler(signal as i32)?,
    }
    written
}

struct Signals {
    /// While it is set, a signal ends the process as usual.
    is_idle: Arc<AtomicBool>,
    pending: Arc<AtomicUsize>,
}

impl Signals {
    fn register() -> io::Result<Self> {
        let signals = Self { is_idle: Arc::new(true.into()), pending: Arc::default() };
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, signals.is_idle.clone())?;
            flag::register_usize(signal, signals.pending.clone(), signal as usize)?;
        }
        Ok(signals)
    }
}
