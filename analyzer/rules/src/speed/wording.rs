//! The words that the rules on speed share.

use cllint_base::diagnostic::{Diagnostic, Suggestion};
use cllint_base::rules::Rule;
use cllint_flow::Site;
use cllint_flow::group_run::{AccessRun, GroupRun};
use cllint_front::unit::Context;

use crate::cost::Gain;
use crate::work_items::wording::at;

const MOST_RELATED: usize = 3;

/// An accessor in a header serves many kernels, so there the finding is at the call.
pub(super) fn advice(
    cx: &Context<'_>,
    rule: &'static Rule,
    site: Site,
    gain: Gain,
    message: String,
) -> Diagnostic {
    let file = |range| cx.preprocessed.span(range).file;
    let diagnostic = match site.call.filter(|&call| file(call) != file(site.range)) {
        Some(call) => rule.at(call, message).related(site.range, "the call leads here"),
        None => at(rule, site, message),
    };
    Diagnostic { gain: Some(gain.0), ..diagnostic }
}

/// The remedy as an edit if there is one, and else in words.
pub(super) fn mended(diagnostic: Diagnostic, fix: Option<Suggestion>, help: String) -> Diagnostic {
    if fix.is_some() { diagnostic.fix(fix) } else { diagnostic.help(help) }
}

/// Points at the first few other places that have the same cause.
pub(super) fn likewise(
    mut diagnostic: Diagnostic,
    sites: impl Iterator<Item = Site>,
) -> Diagnostic {
    let mut shown = Vec::from_iter(diagnostic.places_mut().map(|it| *it));
    let most = shown.len() + MOST_RELATED;
    for site in sites {
        if shown.len() < most && !shown.contains(&site.range.into()) {
            shown.push(site.range.into());
            diagnostic = diagnostic.related(site.range, "likewise here");
        }
    }
    diagnostic
}

/// Which work-items form a sub-group matters only where a group has rows.
pub(super) fn under_shape(run: &GroupRun, diagnostic: Diagnostic) -> Diagnostic {
    let (width, [row, height, depth]) = (run.gpu.sub_group, run.size);
    if run.is_size_known || height * depth == 1 {
        return diagnostic;
    }
    diagnostic.note(format!(
        "assuming groups that are {row} wide in dimension 0, and sub-groups of {width}; a `cllint: launch` comment can say otherwise"
    ))
}

/// The name of an access's id in one dimension.
pub(super) fn id_name(cx: &Context<'_>, access: &AccessRun, dimension: usize) -> String {
    match access.leads[dimension].id {
        Some(id) if id.first == id.last => cx.token_text(id.first).to_owned(),
        Some(call) => cx.snippet(call),
        None => format!("get_global_id({dimension})"),
    }
}

/// The first of those with the greatest weight.
pub(super) fn heaviest<T>(
    all: impl DoubleEndedIterator<Item = T>,
    weight: impl Fn(&T) -> f64,
) -> Option<T> {
    all.rev().max_by(|a, b| weight(a).total_cmp(&weight(b)))
}

/// The items with each key, in the order in which the keys first appear.
pub(super) fn grouped<K: PartialEq, T>(all: impl Iterator<Item = (K, T)>) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for (key, item) in all {
        match groups.iter_mut().rfind(|it| it.0 == key) {
            Some(group) => group.1.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}
