mod checkpoints;
#[cfg(feature = "external-tools")]
mod clang;
mod expansion;
mod faults;
mod limits;
mod places;

use std::io;
use std::path::Path;
use std::sync::Arc;

use cllint_base::finding::Finding;
use cllint_base::options::BuildOptions;
use cllint_base::program::Program;
use cllint_base::source::{Loader, SourceFile};
use cllint_base::symbol::Symbols;
use cllint_base::target::{Target, Version};
use cllint_base::token::TokenId;

use super::{Output, Preprocessor, Progress};

/// Paths and their text.
struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Loader for Files<'_> {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        let file = self.0.iter().find(|file| Path::new(file.0) == path);
        Ok(Arc::new(SourceFile::new(path, file.ok_or(io::ErrorKind::NotFound)?.1)))
    }
}

fn program(source: &str, options: &str) -> Program {
    let options = BuildOptions::parse(options).unwrap();
    let target = Target::for_version(options.version.unwrap_or(Version::V3_0));
    Program::new(Arc::new(SourceFile::new("src/main.cl", source)), options, Arc::new(target))
}

#[derive(Default)]
struct Fixture {
    preprocessor: Preprocessor,
    symbols: Symbols,
}

impl Fixture {
    fn of(source: &str) -> Self {
        Self::run(&program(source, ""), &Files(&[]))
    }

    fn run(program: &Program, loader: &dyn Loader) -> Self {
        let mut fixture = Self::default();
        fixture.preprocessor.start(program, &mut fixture.symbols);
        fixture.finish(loader);
        fixture
    }

    fn finish(&mut self, loader: &dyn Loader) {
        while self.preprocessor.advance(None, &mut self.symbols, loader) == Progress::Paused {}
    }

    fn output(&self) -> &Output {
        &self.preprocessor.output
    }

    fn words(&self) -> Vec<&str> {
        self.output().tokens.iter().map(|token| self.symbols.text(token.symbol)).collect()
    }

    fn text(&self) -> String {
        self.words().join(" ")
    }

    /// The first token with this spelling.
    fn token(&self, word: &str) -> TokenId {
        TokenId(self.words().iter().position(|&it| it == word).expect(word) as u32)
    }

    fn findings(&self) -> Vec<Finding> {
        let output = self.output();
        output.diagnostics.iter().map(|it| output.locate(it, &self.symbols)).collect()
    }

    /// Each finding as `LINE: SEVERITY RULE: MESSAGE`.
    fn summary(&self) -> String {
        let lines = self.findings().into_iter().map(|it| {
            format!(
                "{}: {} {}: {}",
                it.location.start().line,
                it.severity,
                it.rule.name,
                it.message
            )
        });
        Vec::from_iter(lines).join("\n")
    }
}
