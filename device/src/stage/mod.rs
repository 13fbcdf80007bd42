//! Gives a driver the text that the static check read, and leads its log back to the user's files.
//!
//! The main file is the program's source, behind a prelude of what drivers do not take as options.
//! `#line` is never used, since some drivers ignore it: a place in the source is shifted by the
//! prelude's length. Headers are read where they lie, unless one differs from the disk, as an
//! unsaved buffer does. Then all are copied to a mirror of their folders, which is searched first.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{self, Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};

use cllint_analyzer::project::identity;
use cllint_analyzer::{BuildOptions, Loader, Location, MacroOption, Program, SourceFile, Version};
use regex::{Captures, Regex};
use tempfile::TempDir;

use crate::log::LogPlace;
use crate::protocol::{Job, WORKING_FOLDER};

/// The files of one build. They are removed when this is dropped.
pub(crate) struct Stage {
    root: TempDir,
    main: Arc<SourceFile>,
    /// By the canonical path of each header, and of its copy.
    headers: HashMap<PathBuf, Arc<SourceFile>>,
    is_mirrored: bool,
    /// Where includes are sought, in order.
    folders: Vec<PathBuf>,
    /// The prelude and the main file.
    source: String,
    prelude_lines: u32,
}

impl Stage {
    /// `headers` are the other files that the static check read.
    pub fn new(program: &Program, headers: &[Arc<SourceFile>]) -> io::Result<(Self, Job)> {
        let differs = |header: &Arc<SourceFile>| {
            program.stored.is_stripped(header.path())
                || !fs::read(header.path())
                    .is_ok_and(|saved| saved == driver_text(header).as_bytes())
        };
        let mut stage = Self {
            root: tempfile::Builder::new().prefix("cllint-").tempdir()?,
            main: program.main.clone(),
            headers: HashMap::new(),
            is_mirrored: headers.iter().any(differs),
            folders: search_folders(program)?,
            source: String::new(),
            prelude_lines: 0,
        };
        for header in headers {
            stage.add(header, program)?;
        }
        let (options, defines) = split_options(program);
        let prelude = defines + &stage.prepended(program)?;
        stage.prelude_lines = prelude.lines().count() as u32;
        let options = [options.to_words(), stage.include_options(headers)?].concat().join(" ");
        stage.source = prelude + &hosts_text(&program.main, program);
        let root = stage.root.path().to_owned();
        fs::create_dir(root.join(WORKING_FOLDER))?;
        let job = Job { source: stage.source.clone(), options, stage: Some(root) };
        Ok((stage, job))
    }

    fn add(&mut self, header: &Arc<SourceFile>, program: &Program) -> io::Result<()> {
        let mut paths = vec![path::absolute(header.path())?];
        if self.is_mirrored {
            let copy = self.mirror(&paths[0]);
            fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
            fs::write(&copy, hosts_text(header, program))?;
            paths.push(copy);
        }
        self.headers.extend(paths.iter().map(|path| (identity(path), header.clone())));
        Ok(())
    }

    /// The counterpart of an absolute path in the mirror, which no `..` leads out of.
    fn mirror(&self, path: &Path) -> PathBuf {
        let mut inner = PathBuf::new();
        for component in path.components() {
            match component {
                Component::Normal(name) => inner.push(name),
                Component::ParentDir => drop(inner.pop()),
                _ => {}
            }
        }
        self.root.path().join("mirror").join(inner)
    }

    /// An `#include` for each `-include` file.
    fn prepended(&self, program: &Program) -> io::Result<String> {
        let mut lines = String::new();
        for name in &program.options.prepended {
            let path = path::absolute(program.working_folder.join(name))?;
            let copy = Some(self.mirror(&path)).filter(|copy| copy.exists());
            let found = copy.or(Some(path).filter(|path| path.exists()));
            lines += &format!("#include \"{}\"\n", found.as_ref().unwrap_or(name).display());
        }
        Ok(lines)
    }

    fn include_options(&self, headers: &[Arc<SourceFile>]) -> io::Result<Vec<String>> {
        let mut folders = self.folders.clone();
        if self.is_mirrored {
            let copies: Vec<_> = folders.iter().map(|folder| self.mirror(folder)).collect();
            copies.iter().try_for_each(fs::create_dir_all)?;
            folders.splice(..0, copies);
            // Under a vendor's macro, a copy may include a neighbour that was not copied.
            let parents = headers.iter().filter_map(|header| header.path().parent());
            folders.extend(parents.flat_map(path::absolute));
        }
        let is_new = |&(at, folder): &(usize, &PathBuf)| !folders[..at].contains(folder);
        let distinct = folders.iter().enumerate().filter(is_new);
        distinct.map(|(at, folder)| Ok(format!("-I {}", self.word_for(folder, at)?))).collect()
    }

    /// Drivers disagree on quotes, so a folder that would need them gets a link with a plain name.
    fn word_for(&self, folder: &Path, number: usize) -> io::Result<String> {
        let plain = |path: &Path| path.to_str().filter(|it| is_one_word(it)).map(str::to_owned);
        if let Some(word) = plain(folder) {
            return Ok(word);
        }
        #[cfg(unix)]
        {
            let name = format!("include{number}");
            let link = self.root.path().join(&name);
            std::os::unix::fs::symlink(folder, &link)?;
            // The temporary folder's path may hold a space too, but the relative path has none.
            Ok(plain(&link).unwrap_or_else(|| format!("../{name}")))
        }
        #[cfg(not(unix))]
        {
            let _ = number;
            Ok(format!("\"{}\"", folder.display()))
        }
    }

    /// The token at a place in the log, unless that lies in the prelude or the driver's own files.
    pub fn locate(&self, place: &LogPlace, loader: &dyn Loader) -> Option<Location> {
        let (file, line) = match self.header(Path::new(&place.file), loader) {
            Some(header) => (header, place.line),
            None if is_drivers_own(&place.file) => return None,
            None => (self.main.clone(), place.line.checked_sub(self.prelude_lines)?),
        };
        let range = token_range(&file, line, place.column)?;
        Some(Location { file, range })
    }

    /// A header of the user's, perhaps one that only the driver includes.
    fn header(&self, named: &Path, loader: &dyn Loader) -> Option<Arc<SourceFile>> {
        let path = identity(&self.root.path().join(WORKING_FOLDER).join(named));
        if let Some(header) = self.headers.get(&path) {
            return Some(header.clone());
        }
        let links = [self.root.path(), Path::new("..")];
        let mut folders = self.folders.iter().map(PathBuf::as_path).chain(links);
        let file =
            folders.any(|folder| named.starts_with(folder)).then(|| loader.load(&path))?.ok()?;
        // A driver may keep a copy of the source in a folder that is searched, such as the home folder.
        (file.text().trim_end() != self.source.trim_end()).then_some(file)
    }
}

/// Every driver has its own name for the source, so it is easier to say what is not the source.
fn is_drivers_own(name: &str) -> bool {
    [".h", "<built-in>", "<command line>", "<scratch space>"].iter().any(|it| name.ends_with(it))
}

pub(crate) fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_one_word(text: &str) -> bool {
    !text.contains(|it: char| it.is_whitespace() || "\"'".contains(it))
}

fn search_folders(program: &Program) -> io::Result<Vec<PathBuf>> {
    let working = path::absolute(program.working_folder.join("."))?;
    let beside = path::absolute(program.main.path().with_file_name("."))?;
    let given = program.options.include_folders.iter().map(|folder| working.join(folder));
    let folders = [beside].into_iter().chain(given).chain([working.clone()]);
    Ok(folders.map(|folder| folder.components().collect()).collect())
}

/// The options that every driver reads alike, paths aside, and directives for the other macros.
fn split_options(program: &Program) -> (BuildOptions, String) {
    let mut options = program.options.clone();
    options.include_folders.clear();
    options.prepended.clear();
    let version = program.target.version;
    let default = program.target.profile().map_or(Version::V1_2, |profile| profile.version);
    options.version = (options.version.is_some() || version != default).then_some(version);

    let is_plain = |option: &&MacroOption| matches!(option, MacroOption::Define(text) if is_one_word(text) && !text.contains(['(', '\\']));
    // Order matters among macros, so all that follow a directive are directives too.
    let plain = options.macros.iter().take_while(is_plain).count();
    let directives = options.macros.split_off(plain).iter().map(directive).collect();
    (options, directives)
}

fn directive(option: &MacroOption) -> String {
    match option {
        MacroOption::Undefine(name) => format!("#undef {name}\n"),
        MacroOption::Define(text) => {
            let text = text.replace(['\r', '\n'], " ");
            let (head, body) = text.split_once('=').unwrap_or((&text, "1"));
            let name = head.split('(').next().unwrap_or(head);
            format!("#undef {name}\n#define {head} {body}\n")
        }
    }
}

/// Like [`driver_text`], without the `#include` lines if the host removes them.
fn hosts_text(file: &SourceFile, program: &Program) -> String {
    static INCLUDE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mR)^[ \t]*#[ \t]*include\b.*").expect("the form is valid"));
    let text = driver_text(file);
    if program.stored.is_stripped(file.path()) {
        INCLUDE.replace_all(&text, "").into()
    } else {
        text.into()
    }
}

/// The text with its own `#line` directives blanked, so that a log counts the lines as they lie.
fn driver_text(file: &SourceFile) -> Cow<'_, str> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let form = r#"(?mR)^[ \t]*#[ \t]*(?:line[ \t]+)?[0-9]+(?:[ \t]+"[^"\r\n]*"[ \t0-9]*)?"#;
        Regex::new(form).expect("the form is valid")
    });
    let blank = |found: &Captures<'_>| " ".repeat(found[0].len());
    match file.unwrapped_text() {
        Cow::Borrowed(text) => LINE.replace_all(text, blank),
        Cow::Owned(text) => Cow::Owned(LINE.replace_all(&text, blank).into_owned()),
    }
}

/// The word or character at a line and byte column. With no column, the line's text.
fn token_range(file: &SourceFile, line: u32, column: Option<u32>) -> Option<std::ops::Range<u32>> {
    let starts = file.line_starts();
    // The worker ends the source with one more line break.
    let line = if line as usize == starts.len() + 1 { line - 1 } else { line };
    let start = *starts.get(line.checked_sub(1)? as usize)?;
    let text = file.text()[start as usize..].split(['\r', '\n']).next()?;
    let (from, length) = match column {
        None => (text.len() - text.trim_start().len(), text.trim().len()),
        Some(column) => {
            let byte = (column.saturating_sub(1) as usize).min(text.len());
            let from = (0..=byte).rfind(|&at| text.is_char_boundary(at))?;
            let rest = &text[from..];
            let word = rest.len() - rest.trim_start_matches(is_in_name).len();
            (from, word.max(rest.chars().next().map_or(0, char::len_utf8)))
        }
    };
    Some(start + from as u32..start + (from + length) as u32)
}

#[cfg(test)]
mod tests;
