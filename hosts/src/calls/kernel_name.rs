//! `kernel-name`: the host asks for a kernel that its program does not have.

use std::collections::BTreeSet;

use cllint_analyzer::{Edit, Finding, Fix, Location, Safety};
use cllint_base::rules::KERNEL_NAME;

use super::lookup::Resolution;
use super::{Context, finding, related};

const MOST_LISTED: usize = 8;

pub(super) fn check(cx: &Context<'_>, found: &mut Vec<Finding>) {
    for id in &cx.calls.kernels {
        let kernel = &cx.facts.kernels[*id];
        let (Resolution::Missing { meant, others }, Some(name)) =
            (&cx.kernels[id], kernel.name.known())
        else {
            continue;
        };
        if kernel.is_optional {
            continue;
        }
        let mut message = format!("the program has no kernel `{name}`");
        if let Some(meant) = meant.first() {
            message += &format!("; did you mean `{}`?", meant.name);
            let there = related(&meant.location, format!("`{}` is defined here", meant.name));
            let mut finding = finding(&KERNEL_NAME, &kernel.place, message, there);
            finding.fix = kernel.place.location().and_then(|at| respelling(at, name, &meant.name));
            found.push(finding);
        } else if let Some(other) = others.first() {
            let names = BTreeSet::from_iter(others.iter().map(|it| &*it.name));
            let listed = Vec::from_iter(names.iter().copied().take(MOST_LISTED)).join("`, `");
            let more = if names.len() > MOST_LISTED { " and more" } else { "" };
            let there = related(&other.location, format!("it has `{listed}`{more}"));
            found.push(finding(&KERNEL_NAME, &kernel.place, message, there));
        } else if let Some(at) = kernel.place.location() {
            let mut finding = Finding::new(&KERNEL_NAME, at.clone(), message);
            finding.notes.push("it defines no function with the `kernel` qualifier".to_owned());
            found.push(finding);
        }
    }
}

/// There is a fix only where the place is the name itself, with or without its quotes.
fn respelling(at: &Location, name: &str, meant: &str) -> Option<Fix> {
    if at.text().trim_matches(['"', '\'']) != name {
        return None;
    }
    let edits = vec![Edit { location: at.clone(), text: at.text().replace(name, meant) }];
    Some(Fix { title: format!("ask for `{meant}`"), safety: Safety::Unsafe, edits })
}
