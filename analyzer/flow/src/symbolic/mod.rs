//! Reads a trace's terms as polynomials and formulas, for chosen work-items and iterations.
//!
//! The reading over-approximates: what is not modelled becomes a variable that may have any value.
//! So if the solver finds some conditions impossible, no run satisfies them. It takes for granted
//! only that arithmetic does not overflow unless it does so for small arguments and sizes too.

mod conditions;
mod ids;
mod loops;
mod values;

use cllint_base::define_id;
use cllint_base::id::IndexVec;
use cllint_front::types::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::ids::{Ids, Sizes, Who};
use crate::algebra::{Formula, Interval, Polynomial, Role, Var, Variables};
use crate::budgets::{self, Budget};
use crate::dependencies::Dependencies;
use crate::solve::{Answer, Goal, solve};
use crate::term::{Node, Term};
use crate::trace::{LoopId, Trace};

define_id! {
    /// A work-item in one iteration of each of the loops around it.
    pub Moment
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    who: Who,
    iteration: Option<Iteration>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Iteration {
    outer: Moment,
    of: LoopId,
    /// Counts from zero.
    number: Polynomial,
    /// The iteration before, if values are to be computed from that.
    previous: Option<Moment>,
}

/// What a variable stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// An argument, or data that is the same throughout the launch.
    Input(Node),
    /// A size of the launch.
    Size,
    /// It is open unless the number of its values is known.
    Id {
        is_open: bool,
    },
    Counter(LoopId),
    /// The value of this term, which is not modelled.
    Unknown(Term),
    Derived,
}

/// Two unknown values with the same identity are equal.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Input(Node, Option<Scalar>),
    /// What is at an address of memory that nothing writes.
    Contents(Polynomial, Option<Scalar>),
    /// Without a work-item, it is the same for all.
    Computed(Term, Option<Who>, Vec<Polynomial>),
}

pub struct Symbolic<'a> {
    pub trace: &'a Trace,
    pub variables: Variables,
    pub sizes: Sizes,
    ids: Vec<Ids>,
    links: Vec<ids::Link>,
    moments: IndexVec<Moment, Position>,
    moment_ids: FxHashMap<Position, Moment>,
    counters: FxHashMap<(Who, LoopId), Var>,
    values: FxHashMap<(Term, Moment), Polynomial>,
    truths: FxHashMap<(Term, Moment), Formula>,
    unknowns: FxHashMap<Identity, Var>,
    meanings: FxHashMap<Var, Meaning>,
    slacks: FxHashMap<i128, Var>,
    /// The terms that a replay must take from the solver's model.
    pub inputs: Vec<(Node, Var)>,
    depth: usize,
}

impl<'a> Symbolic<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        let mut symbolic = Self {
            trace,
            variables: Variables::default(),
            sizes: Sizes::default(),
            ids: Vec::new(),
            links: Vec::new(),
            moments: IndexVec::new(),
            moment_ids: FxHashMap::default(),
            counters: FxHashMap::default(),
            values: FxHashMap::default(),
            truths: FxHashMap::default(),
            unknowns: FxHashMap::default(),
            meanings: FxHashMap::default(),
            slacks: FxHashMap::default(),
            inputs: Vec::new(),
            depth: 0,
        };
        symbolic.declare_launch();
        symbolic
    }

    pub fn solve(&mut self, conditions: &[Formula], goal: Goal, budget: &mut Budget) -> Answer {
        if conditions.contains(&Formula::FALSE) {
            return Answer::Impossible;
        }
        if budget.is_spent() {
            return Answer::Undecided;
        }
        let conditions = self.linked(conditions);
        solve(&mut self.variables, &conditions, goal, budget)
    }

    pub fn refutes(&mut self, conditions: &[Formula], budget: &mut Budget) -> bool {
        self.solve(conditions, Goal::Refute, budget).is_impossible()
    }

    pub fn meaning(&self, variable: Var) -> Meaning {
        self.meanings.get(&variable).copied().unwrap_or(Meaning::Derived)
    }

    /// A variable from zero to `most`. It is always the same, so one question can have only one.
    pub fn slack(&mut self, most: i128) -> Polynomial {
        if self.is_exhausted() {
            return Polynomial::overflowed();
        }
        let range = Interval::new(0, most);
        let add = || self.variables.add(Role::Derived, range, range);
        (*self.slacks.entry(most).or_insert_with(add)).into()
    }

    pub fn is_counter(&self, variable: Var) -> bool {
        matches!(self.meaning(variable), Meaning::Counter(_))
    }

    /// The variables that a value is computed from, without the derived ones on the way.
    pub fn sources(&self, value: &Polynomial) -> Vec<Var> {
        self.trace_back(value, |definition, visit| definition.visit_variables(&mut |it| visit(it)))
    }

    /// The same without those that only choose among values, as `c` does in `c ? a : b`.
    pub fn operands(&self, value: &Polynomial) -> Vec<Var> {
        self.trace_back(value, |definition, visit| {
            if !definition.visit_alternatives(visit) {
                definition.visit_variables(&mut |it| visit(it));
            }
        })
    }

    fn trace_back(
        &self,
        value: &Polynomial,
        follow: impl Fn(&Formula, &mut dyn FnMut(Var)),
    ) -> Vec<Var> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        let mut pending = Vec::from_iter(value.variables());
        while let Some(variable) = pending.pop() {
            if !seen.insert(variable) {
                continue;
            }
            match self.meaning(variable) {
                Meaning::Derived => {
                    follow(&self.variables[variable].definition, &mut |it| pending.push(it))
                }
                _ => found.push(variable),
            }
        }
        found
    }

    /// A work-item outside all loops.
    pub fn start(&mut self, who: Who) -> Moment {
        self.moment(Position { who, iteration: None })
    }

    /// A work-item in any iteration of a loop and of those around it.
    pub fn anywhere_in(&mut self, who: Who, innermost: Option<LoopId>) -> Moment {
        let start = self.start(who);
        self.descend(start, &self.trace.nest(innermost))
    }

    /// Goes into each of these loops, in any iteration.
    pub fn descend(&mut self, outer: Moment, nest: &[LoopId]) -> Moment {
        nest.iter().fold(outer, |outer, &of| {
            let number = self.counter(self.who(outer), of);
            self.enter(outer, of, number)
        })
    }

    /// The number of the iteration that a work-item is in.
    pub fn counter(&mut self, who: Who, of: LoopId) -> Polynomial {
        if let Some(&known) = self.counters.get(&(who, of)) {
            return known.into();
        }
        let counter = self.declare(Meaning::Counter(of), Interval::from(0), Interval::new(0, 8));
        self.counters.insert((who, of), counter);
        counter.into()
    }

    pub fn enter(&mut self, outer: Moment, of: LoopId, number: Polynomial) -> Moment {
        let iteration = Some(Iteration { outer, of, number, previous: None });
        self.moment(Position { who: self.who(outer), iteration })
    }

    /// The next iteration of the innermost loop.
    pub fn successor(&mut self, moment: Moment) -> Moment {
        let mut position = self.moments[moment].clone();
        if let Some(iteration) = &mut position.iteration {
            iteration.number.constant += 1;
            iteration.previous = Some(moment);
        }
        self.moment(position)
    }

    /// The same work-item, just outside the innermost loop.
    pub fn outside(&self, moment: Moment) -> Moment {
        self.moments[moment].iteration.as_ref().map_or(moment, |it| it.outer)
    }

    /// Another work-item in the same iterations.
    pub fn beside(&mut self, moment: Moment, who: Who) -> Moment {
        let Some(Iteration { outer, of, number, .. }) = self.moments[moment].iteration.clone()
        else {
            return self.start(who);
        };
        let outer = self.beside(outer, who);
        self.enter(outer, of, number)
    }

    pub fn who(&self, moment: Moment) -> Who {
        self.moments[moment].who
    }

    /// The loops around a moment with their iterations, innermost first.
    pub fn iterations(&self, moment: Moment) -> impl Iterator<Item = (LoopId, &Polynomial)> {
        let of = |moment: Moment| self.moments[moment].iteration.as_ref();
        std::iter::successors(of(moment), move |it| of(it.outer)).map(|it| (it.of, &it.number))
    }

    fn moment(&mut self, position: Position) -> Moment {
        *self.moment_ids.entry(position.clone()).or_insert_with(|| self.moments.push(position))
    }

    /// Leaves the loops that do not compute a term anew.
    fn home_of(&self, term: Term, mut moment: Moment) -> Moment {
        while let Some(iteration) = &self.moments[moment].iteration
            && !self.trace[iteration.of].terms.contains(&term)
        {
            moment = iteration.outer;
        }
        moment
    }

    fn declare(&mut self, meaning: Meaning, range: Interval, modest: Interval) -> Var {
        let role = match meaning {
            Meaning::Input(_) | Meaning::Size => Role::Parameter,
            Meaning::Counter(_) => Role::Counter,
            Meaning::Id { .. } => Role::Id,
            Meaning::Unknown(_) | Meaning::Derived => Role::Data,
        };
        let variable = self.variables.add(role, range, modest.meet(range));
        self.meanings.insert(variable, meaning);
        variable
    }

    fn is_exhausted(&self) -> bool {
        self.variables.count() > budgets::VARIABLES
    }

    /// The value of a term that is not modelled. Work-items that must agree on it share it.
    fn unknown(&mut self, term: Term, moment: Moment, range: Interval) -> Polynomial {
        let (trace, node) = (self.trace, self.trace.terms[term]);
        let (dependencies, ty) = (trace.dependencies(term), trace.terms.type_of(term));
        let is_input =
            !dependencies.intersects(Dependencies::VARIES_IN_LAUNCH | Dependencies::VARIES_IN_TIME);
        let identity = match node {
            _ if term == Term::UNKNOWN || term == Term::UNSET => None,
            Node::Argument { .. } | Node::External(_) => Some(Identity::Input(node, ty)),
            Node::Load(address, stored)
                if stored.is_empty() && self.depth < budgets::TERM_DEPTH =>
            {
                let address = self.raw(address, moment);
                (!address.has_overflowed).then_some(Identity::Contents(address, ty))
            }
            _ => Some(self.identity_of_computed(term, moment)),
        };
        if self.is_exhausted() {
            return Polynomial::overflowed();
        }
        let variable = match identity.as_ref().and_then(|it| self.unknowns.get(it)) {
            Some(&known) => known,
            None if is_input => {
                let input = self.declare(Meaning::Input(node), range, Interval::new(-16, 16));
                self.variables.prefer(input, 64);
                input
            }
            None => self.declare(Meaning::Unknown(term), range, Interval::new(-4_096, 4_096)),
        };
        self.unknowns.extend(identity.map(|it| (it, variable)));
        if is_input {
            self.inputs.push((node, variable));
        }
        variable.into()
    }

    fn identity_of_computed(&self, term: Term, moment: Moment) -> Identity {
        let (dependencies, who) = (self.trace.dependencies(term), self.who(moment));
        let changes_by_itself =
            dependencies.intersects(Dependencies::MUTABLE | Dependencies::HIDDEN);
        let iterations = self.iterations(moment).filter(|&(of, _)| {
            changes_by_itself
                || dependencies.intersects(Dependencies::iteration(self.trace[of].depth))
        });
        let numbers = iterations.map(|(_, number)| number.clone()).collect();
        // A `goto` loop can leak a variable, and then nothing tells which iteration that is from.
        let has_leaked = matches!(self.trace.terms[term], Node::Carried { depth, .. }
            if usize::from(depth) >= self.iterations(moment).count());
        let owner = if has_leaked || dependencies.intersects(Dependencies::VARIES_IN_GROUP) {
            Some(who)
        } else if dependencies.intersects(Dependencies::VARIES_IN_LAUNCH) {
            Some(if who == Who::Neighbour { Who::First } else { who })
        } else {
            None
        };
        Identity::Computed(term, owner, numbers)
    }
}
