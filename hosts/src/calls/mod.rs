//! Checks a host's calls against its kernels.
//!
//! [`lookup`] finds the kernels that each handle may stand for. Each rule then reports only what is
//! wrong for all of them.

mod candidate;
mod kernel_argument;
mod kernel_name;
mod launch_size;
mod lookup;
pub(crate) mod recorded;
mod struct_layout;
mod text;

use std::sync::Arc;

use cllint_analyzer::coverage::KernelCoverage;
use cllint_analyzer::project::link::{Calls, Join, source_of};
use cllint_analyzer::project::{Project, absolute};
use cllint_analyzer::{Finding, Loader, Location, Program, Related, Report, Rule};
use cllint_front::interface::KernelInterface;
use cllint_host_facts::facts::{Fact, HostFacts, KernelId, Place};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::CheckedHost;
use candidate::Candidate;
use lookup::{Lookup, Resolution};

/// What came of the calls in one host file.
#[derive(Debug, Default)]
pub struct CheckedCalls {
    /// Before any suppression comment or `[rules]` level applies.
    pub(crate) findings: Vec<Finding>,
    pub(crate) unread: Vec<KernelCoverage>,
    /// For `-v`: a line for each kernel that the calls are about.
    pub remarks: Vec<String>,
    /// Each says why a recorded program is not used.
    pub(crate) outdated: Vec<String>,
    pub sites: Vec<CallSite>,
}

/// Where a host file names a kernel, or gives it an argument.
#[derive(Clone, Debug)]
pub struct CallSite {
    pub location: Location,
    /// The index, if it is an argument.
    pub argument: Option<u32>,
    /// Where the parameter's name belongs: in front of the index, else of the value.
    pub anchor: u32,
    /// The definitions that the kernel may have. There is at least one.
    pub kernels: Vec<Arc<KernelInterface>>,
}

/// What the rules read.
struct Context<'a> {
    facts: &'a HostFacts,
    calls: &'a Calls,
    kernels: FxHashMap<KernelId, Resolution>,
}

pub(crate) fn of_host(
    join: &Arc<Join>,
    host: &CheckedHost,
    project: &Project,
    loader: &dyn Loader,
    check: &mut dyn FnMut(&Program) -> Report,
) -> CheckedCalls {
    let path = absolute(host.file.path());
    let unread = join.facts.unread.iter().filter(|it| absolute(it.file.path()) == path);
    let unread = Vec::from_iter(unread.map(|it| {
        KernelCoverage::skipped(Location { file: host.file.clone(), range: 0..0 }, &it.reason)
    }));
    let Some(calls) = join.calls_in(Some(&path)) else {
        return CheckedCalls { unread, ..CheckedCalls::default() };
    };
    let check = &mut |program: &Program| check(&program.for_errors());
    let cx =
        Context::new(&join.facts, calls, Lookup::new(join, Some(host), project, loader, check));
    let (findings, remarks, sites) = (cx.findings(), cx.remarks(), cx.sites());
    CheckedCalls { findings, unread, remarks, sites, ..CheckedCalls::default() }
}

impl<'a> Context<'a> {
    fn new(facts: &'a HostFacts, calls: &'a Calls, mut lookup: Lookup<'_>) -> Self {
        let handles = (calls.arguments.iter().map(|&it| &facts.arguments[it].kernel))
            .chain(calls.argument_lists.iter().map(|&it| &facts.argument_lists[it].kernel))
            .chain(calls.launches.iter().map(|&it| &facts.launches[it].kernel));
        let mut kernels = FxHashMap::default();
        for &id in handles.flat_map(Fact::candidates).chain(&calls.kernels) {
            kernels.entry(id).or_insert_with(|| lookup.resolve(&facts.kernels[id]));
        }
        Self { facts, calls, kernels }
    }

    fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        kernel_name::check(self, &mut findings);
        struct_layout::check(self, &mut findings);
        kernel_argument::check(self, &mut findings);
        launch_size::check(self, &mut findings);
        // A call in a wrapper or a loop gives the same fact many times.
        let mut seen = FxHashSet::default();
        findings.retain(|Finding { location, message, .. }| {
            seen.insert((location.file.path().to_owned(), location.range.clone(), message.clone()))
        });
        findings
    }

    fn remarks(&self) -> Vec<String> {
        let mut ids = Vec::from_iter(self.kernels.keys().copied());
        ids.sort_unstable();
        let mut remarks = Vec::from_iter(ids.into_iter().map(|id| {
            let kernel = &self.facts.kernels[id];
            let name = match kernel.name.candidates() {
                [] => "a kernel of unknown name".to_owned(),
                names => format!("`{}`", names.join("` or `")),
            };
            let outcome = match self.kernels[&id].candidates().first() {
                Some(found) => {
                    format!("checked against {}", source_of(&Place::Source(found.location.clone())))
                }
                None => "not checked, as its definition is not certain".to_owned(),
            };
            format!("{}: calls of {name} {outcome}", source_of(&kernel.place))
        }));
        let mut seen = FxHashSet::default();
        remarks.retain(|it| seen.insert(it.clone()));
        remarks
    }

    fn sites(&self) -> Vec<CallSite> {
        let site = |place: &Place, argument, handle: &Fact<KernelId>| {
            let kernels = self.candidates(handle).into_iter().map(|it| it.interface.clone());
            let kernels = Some(Vec::from_iter(kernels)).filter(|all| !all.is_empty())?;
            let location = place.location()?.clone();
            Some(CallSite { anchor: location.range.start, location, argument, kernels })
        };
        let names =
            self.calls.kernels.iter().filter(|id| matches!(self.kernels[id], Resolution::Found(_)));
        let names =
            names.filter_map(|&id| site(&self.facts.kernels[id].place, None, &Fact::Known(id)));
        let arguments = self.calls.arguments.iter().map(|&id| &self.facts.arguments[id]);
        let arguments = arguments.filter_map(|it| {
            let site = site(&it.place, Some(*it.index.known()?), &it.kernel)?;
            Some(CallSite { anchor: it.index_offset.unwrap_or(site.anchor), ..site })
        });
        names.chain(arguments).collect()
    }

    /// Every kernel that the handle may stand for. Empty if one of them is out of sight.
    fn candidates(&self, handle: &Fact<KernelId>) -> Vec<&Candidate> {
        let each =
            Vec::from_iter(handle.candidates().iter().map(|id| self.kernels[id].candidates()));
        if each.iter().any(|it| it.is_empty()) {
            Vec::new()
        } else {
            each.into_iter().flatten().collect()
        }
    }
}

/// The first item's fault, if each item has one.
fn wrong_for_all<I, T>(
    items: impl IntoIterator<Item = I>,
    fault: impl FnMut(I) -> Option<T>,
) -> Option<T> {
    let mut faults = items.into_iter().map(fault);
    let first = faults.next()??;
    faults.all(|it| it.is_some()).then_some(first)
}

/// A finding on the host's call, with the kernel's side of it as a related place.
fn finding(rule: &'static Rule, call: &Place, message: String, kernel: Related) -> Finding {
    let Some(location) = call.location() else {
        return Finding::new(rule, kernel.location, message);
    };
    let mut finding = Finding::new(rule, location.clone(), message);
    finding.related.push(kernel);
    finding
}

fn related(location: &Location, message: impl Into<String>) -> Related {
    Related { location: location.clone(), message: message.into() }
}

fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
