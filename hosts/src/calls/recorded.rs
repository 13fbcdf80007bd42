//! Runs the host rules on a recorded run, and explains the refusals that none of them does.
//!
//! A recorded call has no place of its own, so its finding lies on the kernel.

use std::sync::Arc;

use cllint_analyzer::project::Build;
use cllint_analyzer::project::link::Calls;
use cllint_analyzer::project::recorded::{Recording, interface_of};
use cllint_analyzer::{Finding, Report};
use cllint_base::rules::{KERNEL_ARGUMENT, LAUNCH_SIZE};
use cllint_base::spelling::nearest;
use cllint_front::interface::KernelInterface;
use cllint_host_facts::facts::{self, Fact, HostFacts};
use cllint_host_facts::record::{Argument, Kernel, Launch, Refusal, RefusedArgument, status_name};
use rustc_hash::FxHashSet;

use super::candidate::Candidate;
use super::lookup::Resolution;
use super::text::Text;
use super::{Context, count};

/// Adds the findings to the build's report.
pub(crate) fn check(recording: &Recording, build: &mut Build) {
    let mut text = Text::default();
    text.add_builds(std::slice::from_ref(build));
    let mut found = Vec::new();
    for &index in &build.program.provenance.recorded {
        let program = &recording.record.programs[index];
        for kernel in &program.kernels {
            let Some(interface) = interface_of(kernel, &build.report) else { continue };
            // The signature shows that the run had these very parameters.
            let needs_whole_groups = text.kernels.iter().any(|it| it.needs_whole_groups);
            let candidate =
                Candidate { interface: interface.clone(), is_exact: true, needs_whole_groups };
            found.extend(of_kernel(kernel, &candidate));
        }
        for (name, &status) in &program.refused_kernels {
            found.extend(of_missing(name, status, &text, &build.report));
        }
    }
    // Many launches have one fault, each with numbers of its own.
    let mut seen = FxHashSet::default();
    found.retain(|Finding { location, message, .. }| {
        let words = message.replace(|it: char| it.is_ascii_digit(), "");
        seen.insert((Arc::as_ptr(&location.file), location.range.clone(), words))
    });
    build.report.findings.extend(found);
}

fn of_kernel(kernel: &Kernel, candidate: &Candidate) -> Vec<Finding> {
    let facts = HostFacts::of_recorded(kernel);
    let rules = |calls: Calls| findings(&facts, &calls, Resolution::Found(vec![candidate.clone()]));
    let mut all = Vec::new();
    for (id, refused) in kernel.refused_arguments.iter().enumerate() {
        let mut found = rules(Calls { arguments: vec![id], ..Calls::default() });
        if found.is_empty() {
            found.push(refused_argument(refused, candidate));
        }
        let note = format!("the driver refused the call with {}", status_name(refused.status));
        found.iter_mut().for_each(|finding| finding.notes = vec![note.clone()]);
        all.extend(found);
    }
    // Those that the driver refused come first, as they are the surest.
    for (id, launch) in kernel.launches.iter().enumerate().rev() {
        let arguments = facts.launches[id].arguments[kernel.refused_arguments.len()..].to_vec();
        let mut found = rules(Calls { arguments, launches: vec![id], ..Calls::default() });
        let mut note = format!("in the recorded launch {launch}");
        if let Some(refusal) = launch.refused {
            if found.is_empty() {
                found.extend(refused_launch(launch, refusal, candidate));
            }
            note += &format!(", which the driver refused with {}", status_name(refusal.status));
        }
        found.iter_mut().for_each(|finding| finding.notes = vec![note.clone()]);
        all.extend(found);
    }
    all
}

fn of_missing(name: &str, status: i32, text: &Text, report: &Report) -> Vec<Finding> {
    if report.interfaces.iter().any(|it| it.name == name) {
        return Vec::new();
    }
    let kernel = facts::Kernel { name: Fact::Known(name.to_owned()), ..facts::Kernel::default() };
    let facts = HostFacts { kernels: vec![kernel], ..HostFacts::default() };
    let meant = nearest(name, text.kernels.iter().map(|it| &it.name), |_| name.len().div_ceil(3));
    let meant = meant.into_iter().flat_map(|meant| text.named(meant)).cloned().collect();
    let resolution = Resolution::Missing { meant, others: text.kernels.clone() };
    let mut found = findings(&facts, &Calls { kernels: vec![0], ..Calls::default() }, resolution);
    let note = format!("in the recorded run, the driver refused it with {}", status_name(status));
    found.iter_mut().for_each(|finding| finding.notes = vec![note.clone()]);
    found
}

fn findings(facts: &HostFacts, calls: &Calls, kernel: Resolution) -> Vec<Finding> {
    Context { facts, calls, kernels: [(0, kernel)].into_iter().collect() }.findings()
}

fn refused_argument(refused: &RefusedArgument, kernel: &KernelInterface) -> Finding {
    let (index, name) = (refused.index, &kernel.name);
    let given = match refused.argument {
        Argument::Value { size, .. } => format!("a value of {}", count(size, "byte")),
        Argument::Null(size) | Argument::Local(size) => format!("a size of {size} and no value"),
        _ => "a handle".to_owned(),
    };
    let Some(parameter) = kernel.parameters.get(index as usize) else {
        let message = format!("`{name}` has no argument {index}");
        return Finding::new(&KERNEL_ARGUMENT, kernel.location.clone(), message);
    };
    let (own, ty) = (parameter.name.as_deref().unwrap_or_default(), &parameter.type_name);
    let message =
        format!("argument {index} (`{own}`) of `{name}` is `{ty}`, and does not take {given}");
    Finding::new(&KERNEL_ARGUMENT, parameter.location.clone(), message)
}

/// `None` if the cause lies elsewhere than in the sizes, as it does for a wrong queue or event.
fn refused_launch(launch: &Launch, refusal: Refusal, kernel: &KernelInterface) -> Option<Finding> {
    let (name, local) = (&kernel.name, launch.local.as_deref().unwrap_or_default());
    let items = local.iter().fold(1, |product: u64, &size| product.saturating_mul(size));
    let mut pairs = launch.global.iter().flatten().zip(local).enumerate();
    let uneven =
        pairs.find(|(_, (global, local))| global.checked_rem(**local).is_some_and(|it| it > 0));
    let message = match (refusal.group_limit, uneven, &kernel.required_size) {
        _ if !refusal.is_about_sizes() => return None,
        (_, Some((dimension, (global, local))), _) => format!(
            "the local size {local} does not divide the global size {global} in dimension {dimension}"
        ),
        // NVIDIA's driver takes more than it reports, so this is not the first guess.
        (Some(limit), ..) if items > limit => format!(
            "a group of `{name}` has {items} work-items, but the driver's limit for it is {limit}"
        ),
        (.., Some(required)) if local.is_empty() => {
            format!("`{name}` requires a local size of {:?}, but gets none", required.size)
        }
        _ => format!("the device cannot run `{name}` with these sizes"),
    };
    Some(Finding::new(&LAUNCH_SIZE, kernel.location.clone(), message))
}
