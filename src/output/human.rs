//! Findings with their source, for people.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::ops::Range;

use cllint_analyzer::{Edit, Finding, Fix, Location, Safety, Severity, SourceFile};
use codespan_reporting::diagnostic::{self, Diagnostic, Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::{
    Buffer, BufferWriter, Color, ColorChoice, ColorSpec, WriteColor,
};
use codespan_reporting::term::{self, Chars, Config};
use unicode_width::UnicodeWidthStr;

use super::excerpt::Excerpt;
use super::paths::PathStyle;
use crate::terminal::{printable, printable_but};

const MOST_EDITS_SHOWN: usize = 4;
const MOST_EDITS_OF_A_LINE: usize = 16;

pub fn print(findings: &[Finding], paths: &PathStyle, color: clap::ColorChoice) -> io::Result<()> {
    let stdout = BufferWriter::stdout(match color {
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Auto if io::stdout().is_terminal() => ColorChoice::Auto,
        _ => ColorChoice::Never,
    });
    let mut explained = HashSet::new();
    for finding in findings {
        let mut out = stdout.buffer();
        write_snippets(&mut out, finding, paths)?;
        write_remarks(&mut out, finding, paths)?;
        if explained.insert(finding.rule.name) {
            writeln!(out, "For more, run `cllint explain {}`.", finding.rule.name)?;
        }
        writeln!(out)?;
        stdout.print(&out)?;
    }
    Ok(())
}

fn write_snippets(out: &mut Buffer, finding: &Finding, paths: &PathStyle) -> io::Result<()> {
    let primary = (&finding.location, finding.label.as_deref().unwrap_or(""), LabelStyle::Primary);
    let related =
        finding.related.iter().map(|it| (&it.location, &*it.message, LabelStyle::Secondary));
    let mut marks = Vec::from_iter([primary].into_iter().chain(related));
    let (mut sources, mut labels) = (Sources(Vec::new()), Vec::new());
    while let Some(&(Location { file, .. }, ..)) = marks.first() {
        let here: Vec<_> = marks.extract_if(.., |it| it.0.file.path() == file.path()).collect();
        let excerpt = Excerpt::new(file, &Vec::from_iter(here.iter().map(|it| it.0.range.clone())));
        let mut columns = Vec::new();
        for ((location, message, style), range) in here.into_iter().zip(&excerpt.marks) {
            labels.push(
                Label::new(style, sources.0.len(), range.clone()).with_message(printable(message)),
            );
            columns.push(location.start().column as usize);
        }
        sources.0.push(Source {
            name: printable(&paths.show(file.path())).into(),
            excerpt,
            columns,
        });
    }
    let severity = match finding.severity {
        Severity::Error => diagnostic::Severity::Error,
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Info => diagnostic::Severity::Note,
    };
    let diagnostic = Diagnostic::new(severity)
        .with_code(finding.rule.name)
        .with_message(printable(&finding.message))
        .with_labels(labels);

    let mut rendered = out.clone();
    rendered.clear();
    let config = Config { chars: Chars::ascii(), ..Config::default() };
    term::emit_to_write_style(&mut rendered, &config, &sources, &diagnostic)
        .map_err(io::Error::other)?;
    // codespan has no severity named `info`, and ends with an empty line.
    let text = String::from_utf8_lossy(rendered.as_slice());
    let text = if finding.severity == Severity::Info {
        text.replacen("note", "info", 1)
    } else {
        text.into()
    };
    writeln!(out, "{}", text.trim_end())
}

fn write_remarks(out: &mut Buffer, finding: &Finding, paths: &PathStyle) -> io::Result<()> {
    for include in finding.included_from.iter().rev() {
        write_remark(out, "note", &format!("included from {}", printable(&paths.place(include))))?;
    }
    finding.notes.iter().try_for_each(|note| write_remark(out, "note", note))?;
    finding.help.iter().try_for_each(|help| write_remark(out, "help", help))?;
    finding.fix.iter().try_for_each(|fix| write_fix(out, fix))
}

fn write_remark(out: &mut Buffer, kind: &str, text: &str) -> io::Result<()> {
    write_colored(out, Color::Cyan, kind)?;
    writeln!(out, ": {}", printable_but(text.trim_end(), &['\t', '\n']).replace('\n', "\n      "))
}

/// Shows each line as it will read, or with the text that goes.
fn write_fix(out: &mut Buffer, fix: &Fix) -> io::Result<()> {
    let caveat = if fix.safety == Safety::Unsafe { " (unsafe fix)" } else { "" };
    write_remark(out, "help", &format!("{}{caveat}", fix.title))?;
    let mut edits = Vec::from_iter(&fix.edits);
    edits.sort_by_key(|edit| (edit.location.file.path(), edit.location.range.start));
    for edits in edits.chunk_by(|a, b| are_shown_together(a, b)).take(MOST_EDITS_SHOWN) {
        let Location { file, range } = &edits[0].location;
        let edits = &edits[..edits.len().min(MOST_EDITS_OF_A_LINE)];
        let old =
            Excerpt::new(file, &Vec::from_iter(edits.iter().map(|it| it.location.range.clone())));
        let (sign, color, shown) = match edits[0].text.is_empty() {
            true => ("-", Color::Red, old),
            false => ("+", Color::Green, edited(&old, edits)),
        };
        let number = (file.line(range.start) + u32::from(edits[0].text.starts_with(['\r', '\n'])))
            .to_string();
        let expand = |text: &str| text.replace('\t', "    ");
        let mut signs = String::new();
        for &Range { start, end } in &shown.marks {
            signs += &" ".repeat(expand(&shown.text[..start]).width().saturating_sub(signs.len()));
            signs += &sign.repeat(expand(&shown.text[start..end]).width().max(1));
        }
        write_colored(out, Color::Blue, &format!("{number} | "))?;
        out.write_all(expand(&shown.text).as_bytes())?;
        write_colored(out, Color::Blue, &format!("{} | ", " ".repeat(number.len())))?;
        write_colored(out, color, &signs)?;
        writeln!(out)?;
    }
    Ok(())
}

/// Whether both put text into one line, the second behind the first.
fn are_shown_together(a: &Edit, b: &Edit) -> bool {
    let (file, first, second) = (&a.location.file, &a.location.range, &b.location.range);
    [a, b].iter().all(|edit| !edit.text.is_empty() && !edit.text.contains(['\r', '\n']))
        && file.path() == b.location.file.path()
        && first.end <= second.start
        && file.line(first.start) == file.line(second.end)
}

/// The first line of what the edits make of a line that has a mark for each.
fn edited(old: &Excerpt, edits: &[&Edit]) -> Excerpt {
    let (mut line, mut marks, mut from) = (String::new(), Vec::new(), 0);
    for (edit, mark) in edits.iter().zip(&old.marks) {
        let new = edit.text.trim_start_matches(['\r', '\n']);
        if new.len() == edit.text.len() {
            line += &old.text[from..mark.start];
        }
        let indent = if line.is_empty() { new.len() - new.trim_start().len() } else { 0 };
        let end = line.len() + new.trim_end().len();
        marks.push((line.len() + indent).min(end) as u32..end as u32);
        line += new;
        from = mark.end;
    }
    Excerpt::new(&SourceFile::new("", line + &old.text[from..]), &marks)
}

fn write_colored(out: &mut Buffer, color: Color, text: &str) -> io::Result<()> {
    out.set_color(ColorSpec::new().set_fg(Some(color)))?;
    out.write_all(text.as_bytes())?;
    out.reset()
}

/// The files of one finding, as codespan asks for them.
struct Sources(Vec<Source>);

struct Source {
    name: String,
    excerpt: Excerpt,
    /// The true column of each of the excerpt's marks.
    columns: Vec<usize>,
}

impl<'a> Files<'a> for Sources {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].excerpt.text)
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, Error> {
        let line = self.0[id].excerpt.lines.iter().find(|(_, range)| range.contains(&offset));
        line.map(|(&index, _)| index).ok_or(Error::FileMissing)
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        self.0[id].excerpt.lines.get(&index).cloned().ok_or(Error::FileMissing)
    }

    fn column_number(&'a self, id: usize, _line: usize, offset: usize) -> Result<usize, Error> {
        let Source { excerpt, columns, .. } = &self.0[id];
        Ok(excerpt.marks.iter().position(|mark| mark.start == offset).map_or(1, |at| columns[at]))
    }
}
