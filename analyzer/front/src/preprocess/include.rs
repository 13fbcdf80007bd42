//! `#include` (C99 6.10.2).
//!
//! A name in quotes is sought beside the including file first. Then any name is sought in the
//! `-I` folders and in the working folder, as drivers do.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cllint_base::source::{FileId, Loader, SourceFile, Span};
use cllint_base::token::{Token, TokenKind};
use cllint_base::{limits, paths};

use super::near_miss::portable_spelling;
use super::output::{Include, spell};
use super::{OpenFile, Run};
use crate::limit::Limit;
use crate::preprocess::errors;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    All,
    /// `#include_next`: only the `-I` folders after the current file's.
    Next,
    /// `#import`: as if the file had `#pragma once`.
    Once,
}

struct Header {
    name: String,
    is_quoted: bool,
    span: Span,
}

struct Found {
    source: Arc<SourceFile>,
    next_folder: usize,
}

/// The headers that declare the builtins, which are always there.
const IMPLICIT: &[&str] = &["opencl-c.h", "opencl-c-base.h"];

impl Run<'_> {
    pub(super) fn include(&mut self, directive: Token, search: Search) {
        if self.program.stored.is_stripped(self.state.file.source.path()) {
            self.rest_of_line();
            return;
        }
        let Some(header) = self.read_header(directive) else {
            return self.output.end_reliable_part();
        };
        let folders = self.folders(header.is_quoted, search == Search::Next);
        self.open(&header, &folders, search == Search::Once, Some(header.span));
    }

    /// Opens the next `-include` file, if the main file has not begun.
    pub(super) fn open_next_prepended(&mut self) {
        while self.state.includers.is_empty()
            && let Some(path) = self.program.options.prepended.get(self.state.prepended)
        {
            self.state.prepended += 1;
            let name = path.to_string_lossy().into_owned();
            let mut folders = self.folders(false, false);
            folders.rotate_right(1);
            self.open(&Header { name, is_quoted: true, span: Span::START }, &folders, false, None);
        }
    }

    pub(super) fn has_include(
        &mut self,
        operator: Token,
        operand: &[Token],
        is_next: bool,
    ) -> bool {
        let is_computed = operand.first().is_some_and(|first| first.kind == TokenKind::Identifier);
        let operand = if is_computed { self.expanded(operand) } else { operand.to_vec() };
        self.header_from(operator, &operand).is_some_and(|(header, _)| {
            let folders = self.folders(header.is_quoted, is_next);
            self.seek(&header, &folders).is_ok_and(|found| found.is_some())
        })
    }

    fn read_header(&mut self, directive: Token) -> Option<Header> {
        let angled = self.with_lexer(|_, lexer| Some(lexer.angled_name()?..lexer.position));
        let line = self.rest_of_line();
        let line = self.expanded(&line);
        let (header, length) = match angled {
            Some(range) => {
                let name = self.state.file.source.text()[range.start + 1..range.end - 1].to_owned();
                let (start, end) = (range.start as u32, range.end as u32);
                (
                    Header {
                        name,
                        is_quoted: false,
                        span: Span { file: directive.file, start, end },
                    },
                    0,
                )
            }
            None => self.header_from(directive, &line)?,
        };
        self.expect_nothing(directive, &line[length..]);
        Some(header)
    }

    /// The header that `tokens` start with, and how many of them name it.
    fn header_from(&mut self, directive: Token, tokens: &[Token]) -> Option<(Header, usize)> {
        let first = tokens.first().copied().unwrap_or(directive);
        let close = tokens.iter().position(|token| token.kind == TokenKind::Greater);
        let text = self.text(first);
        let (name, length) = match (first.kind, close) {
            (TokenKind::String, _) if text.starts_with('"') => {
                (text[1..text.len() - 1].to_owned(), 1)
            }
            (TokenKind::Less, Some(close)) => (spell(&tokens[1..close], self.symbols), close + 1),
            _ => {
                if let Some(&stray) = tokens.iter().find(|it| it.kind == TokenKind::Invalid) {
                    self.report_stray(stray);
                } else if !self.is_external(first) {
                    self.error(first, "expected a file name, as `\"name.h\"` or `<name.h>`");
                }
                return None;
            }
        };
        let span = self.output.written_span(first);
        Some((Header { name, is_quoted: first.kind == TokenKind::String, span }, length))
    }

    /// The folders to search, each with the `-I` folder at which `#include_next` would go on.
    fn folders(&self, is_quoted: bool, is_next: bool) -> Vec<(PathBuf, usize)> {
        let (file, working) = (&self.state.file, &self.program.working_folder);
        let own = (is_quoted && !is_next).then(|| (folder_of(&file.source).to_owned(), 0));
        let given = self.program.options.include_folders.iter().map(|folder| working.join(folder));
        let others = given.chain([working.clone()]).zip(1..);
        own.into_iter().chain(others.skip(if is_next { file.next_folder } else { 0 })).collect()
    }

    fn seek(&mut self, header: &Header, folders: &[(PathBuf, usize)]) -> io::Result<Option<Found>> {
        let mut folder_error = None;
        for &(ref folder, next_folder) in folders {
            let path = without_dots(&folder.join(&header.name));
            match self.load(path, header.span) {
                Ok(source) => return Ok(Some(Found { source, next_folder })),
                Err(error) => match error.kind() {
                    ErrorKind::NotFound | ErrorKind::NotADirectory => {}
                    ErrorKind::IsADirectory => folder_error = Some(error),
                    _ => return Err(error),
                },
            }
        }
        folder_error.map_or(Ok(None), Err)
    }

    /// Asks the loader, and records the answer for `can_resume`.
    fn load(&mut self, path: PathBuf, at: Span) -> io::Result<Arc<SourceFile>> {
        if self.output.sought.len() >= limits::INCLUDE_LOOKUPS {
            self.exceed(Limit::IncludeLookups, at);
        }
        let loaded = load(&path, self.program, self.loader);
        self.output.sought.push((path, loaded.as_ref().map(Arc::clone).map_err(io::Error::kind)));
        loaded
    }

    fn open(
        &mut self,
        header: &Header,
        folders: &[(PathBuf, usize)],
        once: bool,
        at: Option<Span>,
    ) {
        let found = self.seek(header, folders);
        let file = match &found {
            Ok(Some(found)) => self.file_id(&found.source, header.span),
            _ => None,
        };
        self.output.includes.push(Include { span: at, file, parent: self.state.file.include });
        match (found, file) {
            (Ok(Some(found)), Some(id)) => self.enter(id, found.next_folder, once, header.span),
            (Ok(Some(_)), None) => {}
            (Ok(None), _) if IMPLICIT.contains(&&*header.name) => {}
            // The host supplies it. A pattern for names, such as `WG_*`, must not match.
            (Ok(None), _) if self.program.external.contains(&header.name) => {}
            (Ok(None), _) => self.report_missing(header, folders),
            (Err(error), _) => {
                self.report_always(errors::unreadable(header.span, &header.name, &error));
                self.output.end_reliable_part();
            }
        }
    }

    /// A file keeps its id however often, and by whichever path, it is included.
    fn file_id(&mut self, source: &Arc<SourceFile>, at: Span) -> Option<FileId> {
        let files = &mut self.output.files;
        let index =
            files.iter().position(|known| is_same_file(known, source)).unwrap_or(files.len());
        if index == limits::FILES {
            self.exceed(Limit::Files, at);
            return None;
        }
        if index == files.len() {
            files.push(source.clone());
        }
        Some(FileId(index as u16))
    }

    fn enter(&mut self, id: FileId, next_folder: usize, once: bool, at: Span) {
        let source = self.output.file(id).clone();
        if id == FileId::MAIN {
            (self.state.main_seen, self.state.uses_main_path) = (usize::MAX, true);
        }
        if self.state.once.iter().any(|&known| is_copy(self.output.file(known), &source)) {
            return;
        }
        self.state.once.extend(once.then_some(id));
        self.state.bytes_included += source.text().len();
        if self.state.includers.len() >= limits::INCLUDE_DEPTH {
            return self.exceed(Limit::IncludeDepth, at);
        } else if self.state.bytes_included > limits::INCLUDED_BYTES {
            return self.exceed(Limit::IncludedBytes, at);
        }
        let file = OpenFile {
            include: Some(self.output.includes.len() as u32 - 1),
            outer_conditionals: self.state.conditionals.len(),
            next_folder,
            ..OpenFile::new(id, source)
        };
        self.state.includers.push(std::mem::replace(&mut self.state.file, file));
        self.mark_region();
    }

    fn report_missing(&mut self, header: &Header, folders: &[(PathBuf, usize)]) {
        let Header { name, span, .. } = header;
        if let Some(standard) = errors::standard_header(*span, name) {
            self.report_always(standard);
            if errors::adds_nothing(name) {
                return;
            }
        } else if !self.state.conditionals.last().is_some_and(|it| it.is_guessed) {
            let spelling = folders.iter().find_map(|(folder, _)| portable_spelling(name, folder));
            let folders = folders.iter().map(|(folder, _)| without_dots(folder));
            self.report_always(errors::not_found(*span, name, folders, spelling));
            self.output.missing_includes.push(name.clone());
        }
        self.output.end_reliable_part();
    }
}

/// The main file may be a buffer that differs from what is on disk.
pub(super) fn load(
    path: &Path,
    program: &cllint_base::program::Program,
    loader: &dyn Loader,
) -> io::Result<Arc<SourceFile>> {
    if path == without_dots(program.main.path()) {
        Ok(program.main.clone())
    } else if let Some(file) = program.stored.file(path) {
        Ok(file.clone())
    } else {
        loader.load(path)
    }
}

pub(super) fn folder_of(file: &SourceFile) -> &Path {
    file.path().parent().unwrap_or(Path::new(""))
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

fn is_same_file(a: &Arc<SourceFile>, b: &Arc<SourceFile>) -> bool {
    Arc::ptr_eq(a, b) || is_copy(a, b) && resolved(a.path()) == resolved(b.path())
}

/// Two paths may reach one file through links, which a loader does not show. So `#pragma once`
/// goes by name and text.
fn is_copy(a: &SourceFile, b: &SourceFile) -> bool {
    a.text().len() == b.text().len()
        && paths::are_namesakes(a.path(), b.path())
        && (std::ptr::eq(a, b) || a.text() == b.text())
}

/// The parts of a path, with each `..` cancelled against the folder before it.
fn resolved(path: &Path) -> Vec<Component<'_>> {
    let mut parts = Vec::new();
    for part in path.components() {
        match (parts.last(), part) {
            (Some(Component::Normal(_)), Component::ParentDir) => _ = parts.pop(),
            (_, Component::CurDir) => {}
            _ => parts.push(part),
        }
    }
    parts
}
