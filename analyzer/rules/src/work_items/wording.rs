//! The words that the flow rules share.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::Rule;
use cllint_base::source::Span;
use cllint_base::token::TokenId;
use cllint_flow::scenario::WorkItem;
use cllint_flow::{AccessKind, Flow, Site};
use cllint_front::types::Space;
use cllint_front::unit::Context;

use super::launch_wording::{line_break_before, under_assumptions};
use super::races::{Race, Side};

/// A finding at a site, with the call that leads there if that is in a helper.
pub(crate) fn at(rule: &'static Rule, site: Site, message: String) -> Diagnostic {
    let diagnostic = rule.at(site.range, message);
    match site.call {
        Some(call) => diagnostic.related(call, "reached through this call"),
        None => diagnostic,
    }
}

/// The name of the function that is called at a site.
pub(crate) fn callee<'a>(cx: &Context<'a>, site: Site) -> &'a str {
    cx.token_text(site.range.first)
}

/// `work-item 3`, or `work-item (3, 1)`, with its group unless that is the first.
pub(crate) fn work_item(item: WorkItem) -> String {
    describe(item, item.group != [0; 3])
}

/// ` in work-item 3`, or nothing.
pub(crate) fn in_work_item(item: Option<WorkItem>) -> String {
    item.map(|item| format!(" in {}", work_item(item))).unwrap_or_default()
}

fn describe(item: WorkItem, with_group: bool) -> String {
    let [local, group] = [item.local, item.group].map(|ids| coordinates(&ids[..item.dimensions]));
    if with_group {
        format!("work-item {local} of group {group}")
    } else {
        format!("work-item {local}")
    }
}

fn coordinates(ids: &[u32]) -> String {
    let listed = ids.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    if ids.len() == 1 { listed } else { format!("({listed})") }
}

pub(crate) fn crosses_groups(race: &Race) -> bool {
    race.sides[0].by.group != race.sides[1].by.group
}

/// The finding for a race, at whichever of its accesses comes later in the text.
pub(crate) fn race(
    cx: &Context<'_>,
    flow: &Flow,
    rule: &'static Rule,
    race: &Race,
    help: &str,
) -> Diagnostic {
    let [first, second] = race.sides;
    let (other, marked) = if first.site.range.first > second.site.range.first {
        (second, first)
    } else {
        (first, second)
    };
    let who = |Side { by, is_copy, .. }: Side| match is_copy {
        true if crosses_groups(race) => {
            format!("the copy of group {}", coordinates(&by.group[..by.dimensions]))
        }
        true => "the copy".to_owned(),
        false => describe(by, crosses_groups(race) || by.group != [0; 3]),
    };
    let message = format!(
        "race on `{}`: {} {} what {} {}",
        cx.token_text(race.object),
        who(marked),
        verb(marked.kind),
        who(other),
        verb(other.kind)
    );
    let mut diagnostic =
        at(rule, marked.site, message).label(format!("{} {} here", who(marked), verb(marked.kind)));
    if other.site.range != marked.site.range {
        let when = if race.wraps_around { ", one iteration apart" } else { "" };
        diagnostic = diagnostic
            .related(other.site.range, format!("{} {} here{when}", who(other), verb(other.kind)));
    }
    let flag = fence_flag(if race.is_image { None } else { Some(race.space) });
    let fix = race.place_for_barrier.and_then(|it| add_barrier(cx, it, flag));
    let diagnostic = if fix.is_some() { diagnostic.fix(fix) } else { diagnostic.help(help) };
    under_assumptions(cx, flow, &race.assumed, diagnostic)
}

/// It goes above the pragmas of a loop, which must stay next to that.
fn add_barrier(cx: &Context<'_>, statement: TokenId, flag: &str) -> Option<Suggestion> {
    let fix = Suggestion::new(Safety::Unsafe, format!("add `barrier({flag})`"));
    let span = cx.preprocessed.span(statement.into());
    let before = &cx.preprocessed.file(span.file).text()[..span.start as usize];
    let (mut start, mut pragma) = (before.len(), None);
    for (index, line) in before.rsplit('\n').enumerate() {
        let code = line.trim_start();
        if line.contains("_Pragma") || index > 0 && line.trim_end().ends_with('\\') {
            return None;
        }
        if code.strip_prefix('#').is_some_and(|it| it.trim_start().starts_with("pragma")) {
            pragma = Some((start - code.len()) as u32);
        } else if code.starts_with('#') {
            // Other options may put a pragma there, or leave the barrier out.
            return None;
        } else if !code.is_empty() && !code.starts_with("//") {
            break;
        }
        start = start.saturating_sub(line.len() + 1);
    }
    let at = pragma.map_or(span, |start| Span { file: span.file, start, end: start });
    let text = format!("barrier({flag});{}", line_break_before(cx, at).unwrap_or(" ".to_owned()));
    Some(if pragma.is_some() { fix.replace(at, text) } else { fix.insert_before(statement, text) })
}

/// The flag that orders an address space, or else images.
pub(crate) fn fence_flag(space: Option<Space>) -> &'static str {
    match space {
        Some(Space::Local) => "CLK_LOCAL_MEM_FENCE",
        Some(_) => "CLK_GLOBAL_MEM_FENCE",
        None => "CLK_IMAGE_MEM_FENCE",
    }
}

/// Whether all work-items race in one and the same expression, which no barrier can mend.
pub(crate) fn is_one_access(race: &Race) -> bool {
    race.sides[0].site == race.sides[1].site
}

fn verb(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Read | AccessKind::AtomicRead => "reads",
        AccessKind::Write => "writes",
        AccessKind::Atomic => "atomically updates",
    }
}
