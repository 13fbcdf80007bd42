//! What the fuzz targets share.

use std::io;
use std::path::Path;
use std::sync::Arc;

use cllint_analyzer::{BuildOptions, Finding, Loader, Program, SourceFile, Target, Version};

/// The one file that an input can include, as `h`. No target reads source from disk.
pub struct Header(pub Arc<SourceFile>);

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
