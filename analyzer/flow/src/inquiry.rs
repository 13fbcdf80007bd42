//! Asks the solver about one trace, and gives its author the benefit of the doubt.
//!
//! A proof holds for every launch that fits what is known. A witness must also survive the
//! [`Benefit`]s: what the kernel's text suggests about the rest of the launch.

use cllint_base::symbol::Symbol;
use rustc_hash::FxHashMap;

use crate::algebra::Formula;
use crate::arithmetic::Op;
use crate::budgets::{self, Allowance, Budget};
use crate::dependencies::Dependencies;
use crate::replay::{Observer, replay};
use crate::scenario::{Scenario, Shape};
use crate::solve::{Answer, Goal};
use crate::symbolic::{Symbolic, Who};
use crate::term::{Node, Term};
use crate::trace::Trace;

/// A number that the host chooses, and that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// By the parameter's position.
    Argument(u16),
    External(Symbol),
}

impl Input {
    pub fn of(node: Node) -> Option<Self> {
        match node {
            Node::Argument { parameter, offset: 0 } => Some(Self::Argument(parameter)),
            Node::External(name) => Some(Self::External(name)),
            _ => None,
        }
    }
}

/// What the host must see to, so that a fault does not occur. Most name a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    FlatGroups(usize),
    /// Groups have at most this size in the dimension.
    SmallGroups(usize, u32),
    OneGroup(usize),
    OneWorkItem(usize),
    OneSubGroup,
    /// Indices that come from data do not repeat.
    DistinctIndices,
    /// The global size is the same in all dimensions.
    SquareRange,
    /// The range ends where a check of the global id does.
    ExactRange(usize),
    /// This offset keeps two accesses apart.
    Apart(Input),
}

/// What a witness rests on, beyond what is known.
#[derive(Clone, Debug, Default)]
pub struct Assumed {
    pub group_size: Option<[u32; 3]>,
    pub inputs: Vec<(Input, i64)>,
    /// If there is one, the fault is only in the launches that break it.
    pub condition: Option<Condition>,
}

#[derive(Clone)]
pub struct Benefit {
    /// The first that the kernel's branches allow is taken.
    pub choices: Vec<Formula>,
    /// If a host may well break it: in words, and what holds then.
    pub doubt: Option<(Condition, Formula)>,
}

impl Benefit {
    pub fn demand(formula: Formula) -> Self {
        Self { choices: vec![formula], doubt: None }
    }

    pub fn doubt(formula: Formula, condition: Condition, otherwise: Formula) -> Self {
        Self { choices: vec![formula], doubt: Some((condition, otherwise)) }
    }
}

pub struct Inquiry<'a> {
    pub trace: &'a Trace,
    pub symbolic: Symbolic<'a>,
    pub shape: Shape,
    pub proving: Budget,
    pub searching: Budget,
    pub replaying: Budget,
    /// For going over pairs of accesses.
    pub pairing: Budget,
    /// All that it may do, in steps.
    granted: usize,
    is_refuted: FxHashMap<Vec<Formula>, bool>,
    /// Each with the steps that it was given.
    proofs: FxHashMap<Vec<Formula>, (bool, usize)>,
    masks: Vec<Formula>,
}

impl Drop for Inquiry<'_> {
    fn drop(&mut self) {
        self.trace.work.update(|work| work + self.granted - self.steps_left());
    }
}

impl<'a> Inquiry<'a> {
    /// Each kind of fault has its own, and so budgets of its own.
    pub fn new(trace: &'a Trace) -> Self {
        let mut symbolic = Symbolic::new(trace);
        let (factor, pairs) = match trace.allowance {
            Allowance::Scant => (0, 0),
            _ if trace.launch.is_specific() => (budgets::KNOWN_LAUNCH_FACTOR, budgets::PAIRS),
            _ => (1, budgets::PAIRS),
        };
        let events = trace.events.len().min(budgets::EVENTS_WITH_STEPS);
        let steps = Budget::new(factor * (budgets::STEPS + events * budgets::STEPS_PER_EVENT));
        let mut inquiry = Self {
            trace,
            masks: masks(&mut symbolic),
            symbolic,
            shape: Shape::of(trace),
            proving: steps,
            searching: steps,
            replaying: Budget::new(factor * budgets::VALUES_TO_REPLAY),
            pairing: Budget::new(pairs),
            granted: 0,
            is_refuted: FxHashMap::default(),
            proofs: FxHashMap::default(),
        };
        inquiry.granted = inquiry.steps_left();
        inquiry
    }

    fn steps_left(&self) -> usize {
        let values = self.replaying.left() + self.pairing.left();
        self.proving.left() + self.searching.left() + values / budgets::VALUES_PER_STEP
    }

    pub fn proves_impossible(&mut self, conditions: &[Formula]) -> bool {
        self.proves_impossible_within(conditions, budgets::STEPS_OF_ONE_QUESTION)
    }

    /// A question that recurs, as it does for each buffer with the same index, is answered once.
    pub fn proves_impossible_within(&mut self, conditions: &[Formula], steps: usize) -> bool {
        match self.proofs.get(conditions) {
            Some(&(is_proved, given)) if is_proved || given >= steps => return is_proved,
            _ => {}
        }
        let (symbolic, given) = (&mut self.symbolic, steps.min(self.proving.left()));
        let is_proved = self.proving.lend(steps, |budget| symbolic.refutes(conditions, budget));
        self.proofs.insert(conditions.to_vec(), (is_proved, given));
        is_proved
    }

    /// Looks for a launch in which the first work-item and `other` satisfy the conditions.
    pub fn search(&mut self, conditions: &[Formula], other: Who) -> Outcome {
        let conditions = [conditions, &[self.symbolic.mention_launch(other)]].concat();
        let (symbolic, most) = (&mut self.symbolic, budgets::STEPS_OF_ONE_SEARCH);
        match self.searching.lend(most, |budget| symbolic.solve(&conditions, Goal::Satisfy, budget))
        {
            Answer::Impossible => Outcome::Impossible,
            Answer::Undecided => Outcome::Undecided,
            Answer::Possible(model) => {
                let mut scenario = Scenario::of_model(&self.symbolic, &model, other);
                scenario.iterations = scenario.iterations.max(self.leading_iterations());
                Outcome::Possible(scenario)
            }
        }
    }

    /// Under a known launch, loops mostly have known bounds, so their middle can be trusted.
    fn leading_iterations(&self) -> usize {
        if self.trace.launch.is_specific() { budgets::ITERATIONS } else { 0 }
    }

    /// The first group of the guessed launch.
    pub fn first_group(&self) -> Scenario {
        Scenario { iterations: self.leading_iterations(), ..Scenario::of(self.trace, &self.shape) }
    }

    pub fn replay(&mut self, scenario: &Scenario, wanted: &[usize], observer: &mut impl Observer) {
        replay(self.trace, scenario, wanted, observer, &mut self.replaying);
    }

    /// For each benefit, which of its choices goes with `premises` and with the earlier benefits.
    pub fn reconcile(&mut self, premises: &[Formula], benefits: &[Benefit]) -> Vec<Option<usize>> {
        let mut kept = premises.to_vec();
        kept.extend(benefits.iter().map(|it| it.choices[0].clone()));
        if !self.contradict(&kept) {
            return vec![Some(0); benefits.len()];
        }
        kept.truncate(premises.len());
        if self.contradict(&kept) {
            return vec![Some(0); benefits.len()];
        }
        let choose = |benefit: &Benefit| {
            benefit.choices.iter().position(|choice| {
                kept.push(choice.clone());
                let fits = !self.contradict(&kept);
                if !fits {
                    kept.pop();
                }
                fits
            })
        };
        benefits.iter().map(choose).collect()
    }

    fn contradict(&mut self, conditions: &[Formula]) -> bool {
        if let Some(&known) = self.is_refuted.get(conditions) {
            return known;
        }
        let (symbolic, most) = (&mut self.symbolic, budgets::STEPS_OF_A_GLANCE);
        let is_refuted = self.searching.lend(most, |budget| symbolic.refutes(conditions, budget));
        self.is_refuted.insert(conditions.to_vec(), is_refuted);
        is_refuted
    }

    /// The launch has the guessed shape, and sub-groups of this size unless that is known.
    pub fn shape_benefits(&self, sub_group: Option<u32>) -> Vec<Benefit> {
        let (trace, shape, sizes) = (self.trace, &self.shape, &self.symbolic.sizes);
        let is = |size, value: u32| Formula::equal(size, &i128::from(value).into());
        let mut benefits = Vec::new();
        for dimension in 0..3 {
            let (size, count) = (&sizes.local[dimension], &sizes.groups[dimension]);
            let guess = shape.size[dimension];
            let is_asked = |id| shape.used.intersects(id);
            let is_only_side = shape.size.iter().filter(|&&it| it > 1).count() == 1;
            benefits.push(match guess {
                2.. if !trace.has_groups => continue,
                1 if !is_asked(Dependencies::local_id(dimension)) => Benefit::demand(is(size, 1)),
                1 if !trace.has_groups => {
                    Benefit::doubt(is(size, 1), Condition::OneWorkItem(dimension), Formula::TRUE)
                }
                1 => Benefit::doubt(is(size, 1), Condition::FlatGroups(dimension), is(size, 2)),
                ..256 if is_only_side && !shape.is_bounded[dimension] => Benefit::doubt(
                    is(size, guess),
                    Condition::SmallGroups(dimension, guess),
                    is(size, 256),
                ),
                _ => Benefit::demand(is(size, guess)),
            });
            if shape.group_count[dimension] == 1 {
                benefits.push(match is_asked(Dependencies::group_id(dimension)) {
                    true => {
                        Benefit::doubt(is(count, 1), Condition::OneGroup(dimension), is(count, 2))
                    }
                    false => Benefit::demand(is(count, 1)),
                });
            }
        }
        benefits.extend(self.masks.iter().cloned().map(Benefit::demand));
        if trace.has_sub_groups() {
            benefits.extend(sub_group.map(|it| Benefit::demand(is(&sizes.sub_group, it))));
        }
        benefits.retain(|it| !matches!(it.choices[0], Formula::Constant(_)));
        benefits
    }

    pub fn assumed(&self, scenario: &Scenario, condition: Option<Condition>) -> Assumed {
        let is_guess = self.trace.has_groups && !self.trace.launch.has_group_size();
        let named =
            scenario.values.iter().filter_map(|(&node, &value)| Some((Input::of(node)?, value)));
        let mut inputs = Vec::from_iter(named);
        inputs.sort_unstable();
        Assumed { group_size: is_guess.then_some(scenario.size), inputs, condition }
    }
}

/// `width` is a power of two if the kernel takes `l & (width - 1)`.
fn masks(symbolic: &mut Symbolic<'_>) -> Vec<Formula> {
    let (terms, mut masks) = (&symbolic.trace.terms, Vec::new());
    for term in (0..terms.count().min(8 * budgets::HINTS)).map(Term::new) {
        if let Node::Binary(Op::BitAnd, _, _, mask) = terms[term]
            && let Node::Binary(Op::Subtract, _, width, Term::ONE) = terms[terms.unconverted(mask)]
            && Input::of(terms[terms.unconverted(width)]).is_some()
        {
            let start = symbolic.start(Who::First);
            let width = symbolic.value(width, start);
            let is_power = Formula::any(
                [5, 1, 2, 3, 4, 6, 10, 12].map(|it| Formula::equal(&width, &(1 << it).into())),
            );
            if !masks.contains(&is_power) {
                masks.push(is_power);
            }
        }
    }
    masks
}

pub enum Outcome {
    Impossible,
    Possible(Scenario),
    Undecided,
}

/// The chosen benefits as conditions. The one at `lifted` gives way to what holds if it is broken.
pub fn granted(
    benefits: &[Benefit],
    chosen: &[Option<usize>],
    lifted: Option<usize>,
) -> Vec<Formula> {
    let formula = |(index, benefit): (usize, &Benefit)| match &benefit.doubt {
        Some((_, otherwise)) if lifted == Some(index) => Some(otherwise.clone()),
        _ => Some(benefit.choices[chosen[index]?].clone()),
    };
    benefits.iter().enumerate().filter_map(formula).collect()
}

/// No benefit lifted, and then each that is in doubt with its condition.
pub fn rounds(
    benefits: &[Benefit],
    chosen: &[Option<usize>],
) -> Vec<(Option<usize>, Option<Condition>)> {
    let doubts =
        benefits.iter().zip(chosen).enumerate().filter_map(|(index, (benefit, chosen))| {
            chosen.and(benefit.doubt.as_ref()).map(|it| (Some(index), Some(it.0)))
        });
    [(None, None)].into_iter().chain(doubts).collect()
}
