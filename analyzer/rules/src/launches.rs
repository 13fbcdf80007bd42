//! The launches under which a kernel is checked: those of its comments, and those of its program.

use cllint_base::launch::{Launch, Launches, Origin, Table};
use cllint_base::source::Span;
use cllint_front::unit::Context;

const MARKER: &str = "cllint:";

/// `// cllint: launch local = [64]`
pub(crate) struct Comment {
    pub span: Span,
    pub launch: Result<Launch, String>,
}

/// The `launch` comments in a function's head, and in the comment lines and blank lines above it.
pub(crate) fn comments(cx: &Context<'_>) -> Vec<Comment> {
    let (output, Some((decl, _))) = (cx.preprocessed, cx.function()) else { return Vec::new() };
    let Some(body) = cx.body() else { return Vec::new() };
    let [start, end] =
        [cx.item.range.first, cx.ast[body].range.first].map(|it| output.span(it.into()));
    let text = output.file(start.file).text();
    // Stopping at the item before keeps this linear in a file of one long line.
    let previous =
        cx.id.index().checked_sub(1).map(|it| output.span(cx.items[it].range.last.into()));
    let floor = previous.filter(|it| it.file == start.file).map_or(0, |it| it.end.min(start.start))
        as usize;
    let gap = &text[floor..start.start as usize];
    let above = &gap[..gap.rfind(['\n', '\r']).map_or(0, |it| it + 1)];
    let is_preamble = |line: &&str| {
        let line = line.trim();
        line.is_empty() || ["//", "/*", "*", "#pragma"].iter().any(|it| line.starts_with(it))
    };
    let preamble: usize =
        above.split_inclusive(['\n', '\r']).rev().take_while(is_preamble).map(str::len).sum();
    let first = floor + above.len() - preamble;
    let last =
        if end.file == start.file { end.start.max(start.start) } else { start.start } as usize;
    let markers = memchr::memmem::find_iter(&text.as_bytes()[first..last], MARKER);
    let read = |at: usize| {
        let before = text[..first + at].trim_end_matches([' ', '\t']);
        let opener = ["//", "/*"].into_iter().find(|it| before.ends_with(it))?;
        let rest = text[first + at + MARKER.len()..]
            .trim_start_matches([' ', '\t'])
            .strip_prefix("launch")?;
        let line = rest.split(['\n', '\r']).next()?;
        let table = if opener == "/*" { line.split("*/").next()? } else { line };
        let range = before.len() - opener.len()..text.len() - rest.len() + table.trim_end().len();
        let launch = Table::parse(table)
            .and_then(|it| it.into_launch(vec![cx.text(decl.name.symbol).to_owned()]));
        Some(Comment {
            span: Span { file: start.file, start: range.start as u32, end: range.end as u32 },
            launch,
        })
    };
    markers.filter_map(read).collect()
}

/// What the user states wins over a record, and that over the host's source.
pub(crate) fn of_kernel(cx: &Context<'_>, of_program: &Launches) -> Vec<Launch> {
    let Some((decl, _)) = cx.function().filter(|it| it.1.is_kernel) else { return Vec::new() };
    let (mut stated, mut recorded, mut from_host) = (Vec::new(), Vec::new(), Vec::new());
    let named = of_program.of(cx.text(decl.name.symbol));
    for launch in comments(cx).into_iter().filter_map(|it| it.launch.ok()).chain(named.cloned()) {
        let launch = launch.by_position(&parameter_names(cx));
        match launch.origin {
            Origin::Stated => stated.push(launch),
            Origin::Recorded => recorded.push(launch),
            Origin::Host(_) => from_host.push(launch),
        }
    }
    let learnt = if recorded.is_empty() { from_host } else { recorded };
    if stated.is_empty() {
        return learnt;
    }
    let mut all = Vec::new();
    for launch in stated {
        let mut completed = Vec::from_iter(learnt.iter().filter_map(|it| launch.completed_by(it)));
        if completed.is_empty() {
            completed.push(launch);
        }
        all.extend(completed);
    }
    all.dedup();
    all
}

pub(crate) fn parameter_names<'a>(cx: &Context<'a>) -> Vec<&'a str> {
    let count = cx.function().map_or(0, |it| it.1.parameters.len());
    cx.model.locals.iter().take(count).map(|it| cx.text(it.name.symbol)).collect()
}
