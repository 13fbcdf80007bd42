//! `launch-size`: a launch's sizes do not fit the kernel.

use cllint_analyzer::{Finding, Related, Severity};
use cllint_base::rules::LAUNCH_SIZE;
use cllint_host_facts::facts::{Fact, Launch, Sizes};

use super::candidate::Candidate;
use super::{Context, count, finding, related, wrong_for_all};

struct Fault {
    message: String,
    kernel: Related,
    severity: Severity,
    help: Option<&'static str>,
}

pub(super) fn check(cx: &Context<'_>, found: &mut Vec<Finding>) {
    for launch in cx.calls.launches.iter().map(|&id| &cx.facts.launches[id]) {
        let fault = wrong_for_all(cx.candidates(&launch.kernel), |kernel| {
            not_required(launch, kernel)
                .or_else(|| partial_group(launch, kernel))
                .or_else(|| unused_dimension(launch, kernel))
                .or_else(|| absent_dimension(cx, launch, kernel))
        });
        if let Some(Fault { message, kernel, severity, help }) = fault {
            let mut finding = finding(&LAUNCH_SIZE, &launch.place, message, kernel);
            (finding.severity, finding.help) = (severity, help.map(str::to_owned));
            found.push(finding);
        }
    }
}

fn warning(message: String, kernel: &Candidate) -> Fault {
    let kernel = related(&kernel.location, format!("`{}` is defined here", kernel.name));
    Fault { message, kernel, severity: Severity::Warning, help: None }
}

fn given(sizes: &Sizes) -> Option<&[Fact<u64>]> {
    if let Sizes::Given(sizes) = sizes { Some(sizes) } else { None }
}

fn not_required(launch: &Launch, kernel: &Candidate) -> Option<Fault> {
    let required = kernel.required_size.as_ref().filter(|it| kernel.trusts(it.certainty, false))?;
    let (local, one) = (given(&launch.local)?, Fact::Known(1));
    let (dimension, size) = (0..3).find_map(|dimension| {
        let sizes = local.get(dimension).unwrap_or(&one).candidates();
        let wanted = u64::from(required.size[dimension]);
        wrong_for_all(sizes, |&size| (size != wanted).then_some((dimension, size)))
    })?;
    let (name, wanted) = (&kernel.name, required.size[dimension]);
    let message = format!(
        "`{name}` requires a local size of {wanted} in dimension {dimension}, but gets {size}"
    );
    Some(Fault { kernel: related(&required.location, "required here"), ..warning(message, kernel) })
}

fn partial_group(launch: &Launch, kernel: &Candidate) -> Option<Fault> {
    if !kernel.needs_whole_groups {
        return None;
    }
    let mut pairs = given(&launch.global)?.iter().zip(given(&launch.local)?).enumerate();
    let message = pairs.find_map(|(dimension, (global, local))| {
        wrong_for_all(global.candidates(), |global| {
            wrong_for_all(local.candidates(), |local| {
                (global.checked_rem(*local)? != 0).then(|| {
                    format!(
                        "the local size {local} does not divide the global size {global} in dimension {dimension}"
                    )
                })
            })
        })
    })?;
    let help = Some("round the global size up, and let the kernel test its id");
    Some(Fault { help, ..warning(message, kernel) })
}

/// Work-items that differ only in an id which the kernel never asks for all do the same.
fn unused_dimension(launch: &Launch, kernel: &Candidate) -> Option<Fault> {
    let ids = kernel.ids.filter(|ids| !ids.has_other_means && ids.used.contains(&true))?;
    if !kernel.trusts(kernel.body, false) {
        return None;
    }
    let mut sizes = given(&launch.global)?.iter().zip(ids.used).enumerate();
    let (dimension, size) = sizes.find_map(|(dimension, (size, is_used))| {
        wrong_for_all(size.candidates(), |&size| {
            (size > 1 && !is_used).then_some((dimension, size))
        })
    })?;
    let name = &kernel.name;
    let message = format!(
        "`{name}` uses no id of dimension {dimension}, so this launch does the same work {size} times"
    );
    let help = Some("launch it with fewer dimensions and the product of the sizes, or use that id");
    Some(Fault { help, ..warning(message, kernel) })
}

/// The id of a dimension that the launch lacks is always 0.
fn absent_dimension(cx: &Context<'_>, launch: &Launch, kernel: &Candidate) -> Option<Fault> {
    let (ids, dimensions) = (kernel.ids?, given(&launch.global)?.len());
    let absent = (dimensions..3).find(|&dimension| ids.used[dimension])?;
    let names_it = |other: &Launch| {
        let mut kernels = other.kernel.candidates().iter().map(|&id| &cx.facts.kernels[id]);
        kernels.any(|it| it.name.candidates().contains(&kernel.name))
    };
    let has_more = |other: &Launch| given(&other.global).is_none_or(|it| it.len() > dimensions);
    if ids.asks_shape || cx.facts.launches.iter().any(|it| has_more(it) && names_it(it)) {
        return None;
    }
    let (name, has) = (&kernel.name, count(dimensions as u64, "dimension"));
    let message =
        format!("`{name}` uses the id of dimension {absent}, but this launch has only {has}");
    // A third id often counts a batch, of which one host needs only the first.
    let is_sure = absent == 1 && kernel.trusts(kernel.body, false);
    let severity = if is_sure { Severity::Warning } else { Severity::Info };
    Some(Fault { severity, ..warning(message, kernel) })
}
