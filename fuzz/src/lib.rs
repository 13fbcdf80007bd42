//! What the fuzz targets share.

mod choices;
mod grammar;
pub mod model;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{env, io};

use cllint_analyzer::project::Project;
use cllint_analyzer::{
    BuildOptions, DiskLoader, Finding, Loader, Program, SourceFile, Target, Version,
};
use cllint_hosts::{Language, Sessions, Subject};

pub use choices::Choices;
pub use grammar::Grammar;

/// The one file that an input can include, as `h`.
pub struct Header(pub Arc<SourceFile>);

impl Header {
    pub fn empty() -> Self {
        Self(Arc::new(SourceFile::new("h", "")))
    }
}

impl Loader for Header {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        (path == self.0.path()).then(|| self.0.clone()).ok_or(io::ErrorKind::NotFound.into())
    }
}

/// The text before a form feed is the main file, and the rest is the header.
pub fn program(bytes: &[u8]) -> (Program, Header) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\x0c');
    let mut file = |name| Arc::new(SourceFile::decode(name, parts.next().unwrap_or_default()));
    let version = [Version::V1_2, Version::V2_0, Version::V3_0][bytes.len() % 3];
    let target = Arc::new(Target::for_version(version));
    let mut program = Program::new(file("main.cl"), BuildOptions::default(), target);
    program.external.push("X*".to_owned());
    (program, Header(file("h")))
}

/// Panics unless each place of each finding is a range of whole characters in its file.
pub fn assert_placed(findings: &[Finding]) {
    for finding in findings {
        let related = finding.related.iter().map(|related| &related.location);
        let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.location);
        for place in related.chain(edits).chain(&finding.included_from).chain([&finding.location]) {
            let range = place.range.start as usize..place.range.end as usize;
            assert!(place.file.text().get(range).is_some(), "misplaced: {}", finding.message);
        }
    }
}

/// A path in `project/`, which has a few files for a host or a record to name.
pub fn project_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("project").join(name)
}

/// Loads no file from elsewhere, whatever path an input spells.
struct ProjectFiles(DiskLoader);

impl Loader for ProjectFiles {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        let is_inside = cllint_analyzer::project::absolute(path).starts_with(project_path(""));
        if is_inside { self.0.load(path) } else { Err(io::ErrorKind::NotFound.into()) }
    }
}

/// Checks a file as the command line does.
pub fn check_in_project(file: &Arc<SourceFile>, project: &Project) {
    static LOADER: LazyLock<ProjectFiles> = LazyLock::new(|| ProjectFiles(DiskLoader::default()));
    thread_local! {
        static SESSIONS: RefCell<Sessions> = RefCell::new(Sessions::shared());
    }
    let mut check =
        |program: &_| SESSIONS.with_borrow_mut(|it| it.check_for(file.path(), program, &*LOADER));
    if let Ok(subject) = Subject::check(file, Language::Unknown, project, &*LOADER, &mut check) {
        assert_placed(&subject.findings());
        drop(cllint_analyzer::coverage::merge(subject.coverage()));
    }
}

/// Prints the text that was made of an input, if `CLLINT_FUZZ_SHOW` is set.
pub fn show(text: &str) {
    if env::var_os("CLLINT_FUZZ_SHOW").is_some() {
        println!("{text}");
    }
}
