//! Collectives that not all work-items reach, or that get different arguments from them.
//!
//! The dependencies of a condition make it a suspect. The solver clears it if two work-items that
//! both get to it must agree, as on `get_global_id(0) / get_local_size(0)`. If all conditions on the
//! way to a collective are cleared, so is that. Else the solver looks for two that part there, and a
//! replay confirms them.

use std::rc::Rc;

use cllint_base::token::TokenRange;
use cllint_flow::Flow;
use cllint_flow::algebra::Formula;
use cllint_flow::budgets;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::inquiry::{Assumed, Inquiry};
use cllint_flow::symbolic::Who;
use cllint_flow::term::Term;
use cllint_flow::trace::{
    Collective, CollectiveKind, Event, GuardId, LoopId, Origin, Scope, Site, Trace,
};
use rustc_hash::FxHashMap;

use crate::work_items::obstacle::{Lack, Obstacle};

#[derive(Debug)]
pub(crate) struct Divergence {
    pub site: Site,
    pub scope: Scope,
    pub cause: Cause,
    /// From the cause back to an id.
    pub chain: Vec<Origin>,
    /// How many later collectives diverge for the same reason.
    pub others: usize,
    pub assumed: Assumed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// The condition that some work-items pass and others fail.
    Condition(Option<TokenRange>),
    Argument(TokenRange),
}

#[derive(Default)]
pub(crate) struct Findings {
    pub faults: Vec<Divergence>,
    /// The indices of the events that diverge in every launch.
    pub divergent: Vec<usize>,
    pub obstacle: Option<Obstacle>,
}

/// A value on which the work-items that are under a guard must agree.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Suspect {
    pub term: Term,
    pub under: GuardId,
    pub within: Option<LoopId>,
    pub scope: Scope,
    /// Without one, it is a condition.
    pub argument: Option<TokenRange>,
}

pub(super) struct Finder<'a> {
    pub inquiry: Inquiry<'a>,
    pub trace: &'a Trace,
    is_cleared: FxHashMap<Suspect, bool>,
    /// By a suspect and the guard of a collective: the index of its fault, if it has one.
    outcomes: FxHashMap<(Suspect, GuardId), Option<usize>>,
    /// The index of the fault for which a term is blamed, and whether that is in doubt.
    blamed: FxHashMap<(Term, bool), usize>,
    findings: Findings,
}

pub(crate) fn find(flow: &Flow) -> Rc<Findings> {
    let trace = flow.trace.as_ref().filter(|it| it.collectives().next().is_some());
    flow.shared(|| trace.map(search).unwrap_or_default())
}

fn search(trace: &Trace) -> Findings {
    let inquiry = Inquiry::new(trace);
    let (is_cleared, outcomes, blamed, findings) = Default::default();
    let mut finder = Finder { inquiry, trace, is_cleared, outcomes, blamed, findings };
    for (index, event, collective) in trace.collectives() {
        if !matches!(collective.kind, CollectiveKind::Hidden) {
            finder.examine(index, event, collective);
        }
    }
    finder.findings
}

/// The dependencies by which a value is known to differ within a scope.
pub(super) fn differing(scope: Scope) -> Dependencies {
    match scope {
        Scope::WorkGroup => Dependencies::DIFFERS,
        Scope::SubGroup => Dependencies::DIFFERS.difference(Dependencies::DIFFERS_BY_SUB_GROUP),
    }
}

impl Finder<'_> {
    fn examine(&mut self, index: usize, event: &Event, collective: &Collective) {
        for suspect in self.suspects(event, collective) {
            if self.clears(suspect) {
                continue;
            }
            let lack = Lack::of(self.trace, self.trace.dependencies(suspect.term));
            self.findings.obstacle.get_or_insert(Obstacle::Collective(event.site, lack));
            let key = (suspect, event.guard);
            let (fault, is_new) = match self.outcomes.get(&key) {
                Some(&known) => (known, false),
                None => {
                    let count = self.findings.faults.len();
                    let fault = self.fault(suspect, index);
                    self.outcomes.insert(key, fault);
                    (fault, fault == Some(count))
                }
            };
            if let Some(fault) = fault {
                let fault = &mut self.findings.faults[fault];
                fault.others += usize::from(!is_new);
                if fault.assumed.condition.is_none() {
                    self.findings.divergent.push(index);
                    return;
                }
            }
        }
    }

    /// The index of a new fault, or of an earlier one with the same cause.
    fn fault(&mut self, suspect: Suspect, index: usize) -> Option<usize> {
        if self.findings.faults.len() >= budgets::FAULTS {
            return None;
        }
        let assumed = self.witness(suspect, index)?;
        let (term, cause, chain) = self.blame(suspect);
        let faults = &mut self.findings.faults;
        Some(*self.blamed.entry((term, assumed.condition.is_some())).or_insert_with(|| {
            let site = self.trace.events[index].site;
            faults.push(Divergence {
                site,
                scope: suspect.scope,
                cause,
                chain,
                others: 0,
                assumed,
            });
            faults.len() - 1
        }))
    }

    /// The conditions on the way to a collective, outermost first, and then its arguments. A loop
    /// counts as the conditions on which it repeats.
    fn suspects(&self, event: &Event, collective: &Collective) -> Vec<Suspect> {
        let (trace, scope) = (self.trace, collective.scope);
        let varies = |term| trace.dependencies(term).intersects(Dependencies::VARIES_IN_GROUP);
        let (mut direct, mut repeating) = (Vec::new(), Vec::new());
        for guard in trace.conditions(event.guard).take_while(|it| varies(it.holds)) {
            match trace.loop_running(guard.condition) {
                Some(repeated) => repeating.extend(
                    trace.conditions(repeated.repeats).take_while(|it| it.depth > guard.depth),
                ),
                None => direct.push(guard),
            }
        }
        let guards = direct.into_iter().rev().chain(repeating.into_iter().rev());
        let conditions = guards.map(|it| Suspect {
            term: it.condition,
            under: it.parent,
            within: it.within,
            scope,
            argument: None,
        });
        let arguments = collective.uniform.iter().map(|&(term, range)| Suspect {
            term,
            under: event.guard,
            within: event.within,
            scope,
            argument: Some(range),
        });
        conditions.chain(arguments).filter(|it| varies(it.term)).collect()
    }

    pub(super) fn clears(&mut self, suspect: Suspect) -> bool {
        if let Some(&known) = self.is_cleared.get(&suspect) {
            return known;
        }
        let is_cleared = !self.inquiry.proving.is_spent() && {
            let [premises, parting] = self.parting(suspect);
            self.inquiry.proves_impossible(&[premises, parting])
        };
        self.is_cleared.insert(suspect, is_cleared);
        is_cleared
    }

    /// Two work-items of one scope get to a suspect together, and they disagree on it.
    pub(super) fn parting(&mut self, suspect: Suspect) -> [Formula; 2] {
        let symbolic = &mut self.inquiry.symbolic;
        let first = symbolic.anywhere_in(Who::First, suspect.within);
        let moments = [first, symbolic.beside(first, Who::Neighbour)];
        let mut parting = vec![symbolic.are_distinct(Who::Neighbour)];
        if suspect.scope == Scope::SubGroup {
            parting.push(symbolic.in_one_sub_group());
        }
        if suspect.argument.is_some() {
            let [a, b] = moments.map(|it| symbolic.value(suspect.term, it));
            parting.push(Formula::unequal(&a, &b));
        } else {
            let [a, b] = moments.map(|it| symbolic.truth(suspect.term, it));
            parting.extend([a, b.negated()]);
        }
        [Formula::all(moments.map(|it| symbolic.reached(suspect.under, it))), Formula::all(parting)]
    }
}
