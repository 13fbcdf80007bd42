//! Holds the preprocessor to `clang-22`.
//!
//! `CLLINT_PROGRAMS` may name a file that lists more programs, one a line, each as a JSON object
//! with a `folder`, a `file` in it, and `options`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use cllint_base::lexer::Lexer;
use cllint_base::options::BuildOptions;
use cllint_base::program::Program;
use cllint_base::source::{DiskLoader, FileId};
use cllint_base::target::{Target, Version};
use cllint_base::token::TokenKind;

use super::{Fixture, expansion, faults};

#[derive(serde::Deserialize)]
struct Listed {
    folder: PathBuf,
    file: PathBuf,
    options: Vec<String>,
}

fn clang(folder: &Path, arguments: impl FnOnce(&mut Command) -> &mut Command) -> Output {
    let mut command = Command::new("clang-22");
    command.current_dir(folder).args(["-x", "cl", "-target", "spir64", "-cl-no-stdinc"]);
    arguments(&mut command).output().expect("clang-22 should be installed")
}

/// Text that replaces clang's own macros with those that the target gave this program.
fn prelude(fixture: &Fixture, listed: &Listed, version: Version) -> String {
    let standard = format!("-cl-std=CL{version}");
    let own = clang(&listed.folder, |it| it.args([&standard, "-dM", "-E", "-"])).stdout;
    let mut prelude = String::new();
    for line in String::from_utf8_lossy(&own).lines() {
        writeln!(prelude, "#undef {}", line.split([' ', '(']).nth(1).unwrap()).unwrap();
    }
    let macros = &fixture.output().macros;
    for (id, it) in macros.all().filter(|(_, it)| it.dynamic.is_none()) {
        if it.name_span.file == FileId::PREDEFINED {
            writeln!(prelude, "{}", macros.show(id, &fixture.symbols)).unwrap();
        }
    }
    prelude
}

/// Pragmas are left out on both sides.
fn assert_same_tokens(listed: &Listed) {
    let (options, _) = BuildOptions::take(listed.options.clone()).unwrap();
    let version = options.version.unwrap_or(Version::V1_2);
    let path = listed.folder.join(&listed.file);
    let main = Arc::new(DiskLoader::read(&path).unwrap());
    let mut program = Program::new(main, options, Arc::new(Target::for_version(version)));
    program.working_folder.clone_from(&listed.folder);
    let fixture = Fixture::run(&program, &DiskLoader::default());
    let mut ours = Vec::new();
    let mut is_in_pragma = false;
    for (token, word) in fixture.output().tokens.iter().zip(fixture.words()) {
        is_in_pragma |= token.kind == TokenKind::PragmaUnroll;
        ours.extend((!is_in_pragma).then_some(word));
        is_in_pragma &= token.kind != TokenKind::PragmaEnd;
    }

    let header = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&header, prelude(&fixture, listed, version)).unwrap();
    let printed = clang(&listed.folder, |it| {
        it.args(["-E", "-P", "-include"])
            .arg(header.path())
            .args(&listed.options)
            .args(["-I", "."])
            .arg(&path)
    });
    let printed = String::from_utf8_lossy(&printed.stdout);
    let code = Vec::from_iter(printed.lines().filter(|it| !it.trim_start().starts_with("#pragma")));
    let code = code.join("\n");
    let mut lexer = Lexer::new(&code, 0);
    for index in 0..=ours.len() {
        let theirs = lexer.next().map(|lexeme| lexer.spelling(lexeme));
        let theirs = theirs.as_deref().map(without_digraph);
        let before = ours[index.saturating_sub(12)..index].join(" ");
        assert_eq!(ours.get(index).copied(), theirs, "{}, after `{before}`", path.display());
    }
}

fn without_digraph(word: &str) -> &str {
    let digraphs = [("<:", "["), (":>", "]"), ("<%", "{"), ("%>", "}")];
    digraphs.iter().find(|pair| pair.0 == word).map_or(word, |pair| pair.1)
}

#[test]
fn tokens_equal_clangs() {
    let folder = tempfile::tempdir().unwrap();
    for (source, _) in expansion::CASES {
        std::fs::write(folder.path().join("case.cl"), source).unwrap();
        let folder = folder.path().to_owned();
        assert_same_tokens(&Listed { folder, file: "case.cl".into(), options: Vec::new() });
    }
    if let Some(list) = std::env::var_os("CLLINT_PROGRAMS") {
        for line in std::fs::read_to_string(list).unwrap().lines() {
            assert_same_tokens(&serde_json::from_str(line).unwrap());
        }
    }
}

#[test]
fn faults_have_clangs_line_and_severity() {
    let folder = tempfile::tempdir().unwrap();
    for (source, expected) in faults::CASES {
        std::fs::write(folder.path().join("case.cl"), source).unwrap();
        let arguments = ["-fsyntax-only", "-fno-show-column", "-nostdlibinc", "case.cl"];
        let log = clang(folder.path(), |it| it.args(arguments)).stderr;
        let log = String::from_utf8_lossy(&log).replace("fatal ", "");
        let line_and_severity = Vec::from_iter(expected.split(' ').take(2)).join(" ");
        assert!(log.starts_with(&format!("case.cl:{line_and_severity}")), "{source}\n{log}");
    }
}
