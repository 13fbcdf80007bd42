//! The benefit of the doubt for addresses: strides keep rows apart, and an index from data may be
//! a permutation.

use std::collections::BTreeMap;

use cllint_flow::algebra::{Formula, Monomial, Polynomial, Var};
use cllint_flow::arithmetic::Op;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::inquiry::{Benefit, Condition, Input};
use cllint_flow::linear::Linear;
use cllint_flow::scenario::{Inputs, Shape};
use cllint_flow::symbolic::{Meaning, Symbolic, Who};
use cllint_flow::term::{Node, Term};
use cllint_flow::trace::{AccessKind, Idiom, Trace, fence};

use super::Use;

/// A gap between two writes that is below this many elements is more likely a mistake than a bound.
const LEAST_PLANE: i128 = 8;

/// The inputs on which the distance between two accesses depends.
pub(super) struct Strides {
    pub inputs: Vec<Var>,
    /// One for each of `inputs`, and then more.
    pub benefits: Vec<Benefit>,
    /// The range is no larger than this.
    pub limit: i64,
    /// `n` in `a[i] = a[n - 1 - i]`.
    mirrors: Vec<Var>,
}

impl Strides {
    /// `written` are the offsets of all writes to the object.
    pub fn of(
        symbolic: &Symbolic<'_>,
        places: &[[Polynomial; 3]; 2],
        written: &[Polynomial],
    ) -> Self {
        let launch = &symbolic.trace.launch;
        let known = launch.global.into_iter().chain(launch.local.map(|it| it.map(|size| 4 * size)));
        let limit = known.flatten().fold(1_000, u64::max) as i64;
        let mut strides =
            Self { inputs: Vec::new(), benefits: Vec::new(), limit, mirrors: Vec::new() };
        for (a, b) in places[0].iter().zip(&places[1]) {
            for input in symbolic.operands(&(a - b)) {
                if let Meaning::Input(node) = symbolic.meaning(input)
                    && !strides.inputs.contains(&input)
                {
                    let is_offset = !written.iter().any(|it| symbolic.sources(it).contains(&input));
                    let benefit = strides.benefit(
                        symbolic,
                        input,
                        [a, b],
                        Input::of(node).filter(|_| is_offset),
                    );
                    strides.inputs.push(input);
                    strides.benefits.push(benefit);
                }
            }
        }
        if !strides.inputs.is_empty() {
            let sizes = symbolic
                .sizes
                .global
                .iter()
                .map(|it| symbolic.variables.at_most(it, &i128::from(limit).into()));
            strides.benefits.push(Benefit::demand(Formula::all(sizes)));
        }
        strides
    }

    /// An input is large, and unrelated to the others. If a guard bounds it, it is as large as it can be.
    fn benefit(
        &mut self,
        symbolic: &Symbolic<'_>,
        input: Var,
        sides: [&Polynomial; 2],
        offset: Option<Input>,
    ) -> Benefit {
        let value = Polynomial::from(input);
        if offset.is_some()
            && let Some(size) = sides.iter().find_map(|it| mirrored_size(symbolic, it, input))
        {
            self.mirrors.push(input);
            return Benefit::demand(Formula::equal(&value, &size));
        }
        let large = i128::from(Inputs::Large.value(self.inputs.len()) + self.limit - 1_000);
        let mut choices = vec![
            Formula::equal(&value, &large.into()),
            Formula::less(&i128::from(self.limit).into(), &value),
        ];
        choices.extend((1..10).rev().map(|bits| Formula::at_most(&(1 << bits).into(), &value)));
        let is_added = sides.iter().any(|it| it.coefficient(Monomial::of(input)) != 0);
        let doubt = offset
            .filter(|_| is_added)
            .map(|it| (Condition::Apart(it), Formula::less(&0.into(), &value)));
        Benefit { choices, doubt }
    }

    /// The inputs that are free to be large, given the choice for each benefit.
    pub fn large(&self, chosen: &[Option<usize>], lifted: Option<usize>) -> Vec<Var> {
        let is_large = |&(index, input): &(usize, &Var)| {
            matches!(chosen[index], Some(0 | 1))
                && lifted != Some(index)
                && !self.mirrors.contains(input)
        };
        self.inputs.iter().enumerate().filter(is_large).map(|it| *it.1).collect()
    }
}

/// The number of values of the id that an offset subtracts from `input`.
fn mirrored_size(symbolic: &Symbolic<'_>, offset: &Polynomial, input: Var) -> Option<Polynomial> {
    let step = Some(offset.coefficient(Monomial::of(input))).filter(|&it| it > 0)?;
    let rest = offset.plus_times(-step, &input.into());
    let mut kinds = [Who::First, Who::Neighbour, Who::Stranger].into_iter().flat_map(|who| {
        let (ids, sizes) = (symbolic.ids(who), &symbolic.sizes);
        ids.global.iter().zip(&sizes.global).chain(ids.local.iter().zip(&sizes.local))
    });
    let found = kinds
        .find(|(id, _)| !id.terms.is_empty() && rest.plus_times(step, id).as_constant().is_some());
    found.map(|it| it.1.clone())
}

/// Takes `distance` apart by the products of large strides: `rows * width + columns` is zero for
/// every `width` only if both parts are. Yields that condition on the rows, and the columns.
pub(super) fn split_by_strides(
    symbolic: &Symbolic<'_>,
    distance: &Polynomial,
    large: &[Var],
) -> (Formula, Polynomial) {
    let is_stride = |variable: Var| {
        let sources = symbolic.sources(&variable.into());
        // Half of the range is a stride too, as in `a[i + get_global_size(0) / 2]`.
        let is_range = |it: &Var| {
            let mut sizes = symbolic.sizes.global.iter().chain(&symbolic.sizes.groups);
            *it != variable && sizes.any(|size| size.has(*it))
        };
        let is_fixed =
            |it: &Var| matches!(symbolic.meaning(*it), Meaning::Input(_) | Meaning::Size);
        let is_large = |it: &Var| large.contains(it) || is_range(it);
        sources.iter().all(is_fixed) && symbolic.operands(&variable.into()).iter().any(is_large)
    };
    let mut parts = BTreeMap::<Monomial, Polynomial>::new();
    for &(monomial, coefficient) in &distance.terms {
        let stride = monomial.filtered(is_stride);
        let part = parts.entry(stride).or_default();
        *part =
            &*part + &Polynomial::term(monomial.divided(stride).unwrap_or(monomial), coefficient);
    }
    let mut columns = parts.remove(&Monomial::ONE).unwrap_or_default() + distance.constant;
    columns.has_overflowed |= distance.has_overflowed;
    (Formula::all(parts.values().map(|it| Formula::equal(it, &0.into()))), columns)
}

/// A constant stride bounds what is added to it, if only the host does otherwise: `channel` is below 3
/// in `3 * pixel + channel`. So does a plane, as `i` is below 512 if `a[i]` and `a[i + 512]` are written.
pub(super) fn row_benefits(
    symbolic: &Symbolic<'_>,
    offsets: [&Polynomial; 2],
    written: &[Polynomial],
) -> Vec<Benefit> {
    let mut benefits = Vec::new();
    let [first, second] = offsets.map(|it| columns(symbolic, it, written));
    for (variable, count) in first.iter().chain(&second) {
        benefits
            .push(Benefit::demand(symbolic.variables.less(&(*variable).into(), &(*count).into())));
    }
    // In `row * 16 + (l - 16)`, the guard keeps `l` from starting at zero.
    for (&(a, count), &(b, _)) in
        first.iter().zip(&second).filter(|(a, b)| a.1 == b.1 && first.len() == second.len())
    {
        let distance = &Polynomial::from(a) - &b.into();
        benefits.push(Benefit::demand(Formula::all(
            [&distance, &-&distance].map(|it| symbolic.variables.less(it, &count.into())),
        )));
    }
    benefits.retain(|it| !matches!(it.choices[0], Formula::Constant(_)));
    benefits
}

/// A size of one dimension may be the stride of another, where the author has a shape in mind:
/// `y * get_global_size(1) + x` is for a square, and `group * get_local_size(0) + 4 * l1` for flat groups.
pub(super) fn proportion_benefits(
    symbolic: &Symbolic<'_>,
    offset: &Polynomial,
    shape: &Shape,
) -> Vec<Benefit> {
    let (sizes, mut benefits) = (&symbolic.sizes, Vec::new());
    let variable = |it: &Polynomial| it.terms.first().and_then(|it| it.0.single());
    let open = Vec::from_iter(
        (0..3)
            .filter(|&it| shape.size[it] > 1 || shape.group_count[it] > 1)
            .map(|it| &sizes.global[it])
            .filter(|it| it.as_constant().is_none()),
    );
    if open.len() > 1
        && open
            .iter()
            .filter_map(|it| variable(it))
            .any(|it| offset.has(it) && symbolic.meaning(it) == Meaning::Size)
    {
        let is_square = Formula::all(open.windows(2).map(|it| Formula::equal(it[0], it[1])));
        benefits.push(Benefit::doubt(is_square, Condition::SquareRange, Formula::TRUE));
    }
    let ids = symbolic.ids(Who::First);
    let factor_of =
        |value: &Polynomial, by: &Polynomial| Some(value.split(Monomial::of(variable(by)?)).0);
    for (along, across) in [(0, 1), (1, 0)] {
        let by_size = factor_of(offset, &sizes.local[along]);
        let rows = ids
            .group
            .iter()
            .filter_map(|it| factor_of(by_size.as_ref()?, it))
            .find(|it| *it != 0.into());
        if let (Some(rows), Some(columns)) = (rows, factor_of(offset, &ids.local[across]))
            && let Some(step) = (2..=64).find(|&it| rows.scaled(it) == columns)
        {
            let fills = Formula::equal(&sizes.local[across].scaled(step), &sizes.local[along]);
            benefits.push(Benefit::demand(fills));
        }
    }
    benefits
}

/// The variables of an offset that have an open range, each with the room that the layout gives it.
fn columns(
    symbolic: &Symbolic<'_>,
    offset: &Polynomial,
    written: &[Polynomial],
) -> Vec<(Var, i128)> {
    let is_fixed = |it: Var| {
        symbolic
            .sources(&it.into())
            .iter()
            .all(|&it| matches!(symbolic.meaning(it), Meaning::Input(_) | Meaning::Size))
    };
    // Each with its symbolic stride, its constant one, and what it is computed from.
    let digits = Vec::from_iter(offset.terms.iter().filter_map(|&(monomial, coefficient)| {
        let stride = monomial.filtered(is_fixed);
        let variable = monomial.divided(stride)?.single()?;
        Some((variable, stride, coefficient.abs(), symbolic.sources(&variable.into())))
    }));
    let shape = |it: &Polynomial| Vec::from_iter(it.terms.iter().map(|term| term.1));
    let mut starts = Vec::from_iter(
        written.iter().filter(|it| shape(it) == shape(offset)).map(|it| it.constant),
    );
    starts.sort_unstable();
    let mut found = Vec::new();
    for (variable, stride, step, sources) in &digits {
        if !symbolic.operands(&(*variable).into()).iter().any(|&it| is_open(symbolic, it)) {
            continue;
        }
        let others = digits
            .iter()
            .filter(|it| it.1 == *stride && !it.3.iter().any(|it| sources.contains(it)));
        let rows = others.map(|it| it.2 / step).filter(|&it| it >= 2);
        let planes = starts
            .windows(2)
            .map(|it| (it[1] - it[0]) / step)
            .filter(|&it| it >= LEAST_PLANE && *stride == Monomial::ONE);
        found.extend(rows.chain(planes).min().map(|count| (*variable, count)));
    }
    found
}

/// Whether the host decides how far a variable goes.
fn is_open(symbolic: &Symbolic<'_>, variable: Var) -> bool {
    let trace = symbolic.trace;
    match symbolic.meaning(variable) {
        Meaning::Counter(of) => {
            let own = trace[of].only_test.unwrap_or(trace[of].running);
            trace.dependencies(own).intersects(Dependencies::INPUT | Dependencies::GROUP_COUNT)
        }
        Meaning::Id { is_open } => is_open,
        Meaning::Unknown(term) => {
            trace.terms[term] != Node::Element
                && trace.dependencies(term).intersects(Dependencies::DATA)
        }
        Meaning::Input(_) | Meaning::Size | Meaning::Derived => false,
    }
}

/// Whether two accesses collide for data of any meaning.
///
/// `out[place[i]] = x` is safe if `place` is a permutation, so it does not count. `bins[key[i]] += x`
/// only makes sense if keys repeat, so it does. So does a lookup in a table that is being filled.
pub(super) fn holds_for_any_data(
    symbolic: &Symbolic<'_>,
    pair: [&Use<'_>; 2],
    places: &[[Polynomial; 3]; 2],
) -> bool {
    let trace = symbolic.trace;
    let distances = places[0].iter().zip(&places[1]).map(|(a, b)| a - b);
    let varying = Vec::from_iter(distances.flat_map(|it| symbolic.operands(&it)));
    let data_in = |variable: Var| match symbolic.meaning(variable) {
        Meaning::Unknown(term) if trace.terms[term] != Node::Element => trace
            .dependencies(term)
            .intersection(Dependencies::DATA | Dependencies::ITEM_DATA | Dependencies::OPAQUE),
        _ => Dependencies::empty(),
    };
    let [first, second] = places.each_ref().map(|place| {
        let own =
            place.iter().flat_map(|it| symbolic.operands(it)).filter(|it| varying.contains(it));
        own.fold(Dependencies::empty(), |all, it| all | data_in(it))
    });
    let is_whatever_the_data = |used: &Use<'_>| {
        trace.fence_for(used.object) == fence::LOCAL
            || !trace.dependencies(trace.reached(used.event)).intersects(Dependencies::DATA)
                && used.access.kind == AccessKind::Write
    };
    match (first.is_empty(), second.is_empty()) {
        (true, true) => true,
        (true, false) => is_whatever_the_data(pair[0]) || pair[1].access.kind == AccessKind::Atomic,
        (false, true) => is_whatever_the_data(pair[1]) || pair[0].access.kind == AccessKind::Atomic,
        (false, false) => {
            let is_key = |&it: &Var| {
                !data_in(it).is_empty()
                    || matches!(symbolic.meaning(it), Meaning::Input(_) | Meaning::Size)
            };
            pair.iter().all(|it| it.access.idiom == Idiom::Accumulate)
                && (first & second).contains(Dependencies::ITEM_DATA)
                && varying.iter().all(is_key)
        }
    }
}

/// `force[order[i]] += f` may apply a permutation too. But keys do repeat if they are counted, are
/// narrow or rounded from floats, or pick from `local` memory.
pub(super) fn may_permute(trace: &Trace, pair: [&Use<'_>; 2]) -> bool {
    let terms = &trace.terms;
    let sum = |stored: Term| match terms[stored] {
        Node::Convert(_, sum) => terms[sum],
        sum => sum,
    };
    let is_count = |used: &&Use<'_>| match sum(used.access.value) {
        Node::Binary(_, _, _, amount) | Node::Opaque(_, amount) => {
            trace.dependencies(amount).is_empty()
        }
        _ => false,
    };
    let is_wide_key = |&(atom, _): &(Term, i64)| {
        trace.dependencies(atom).intersects(Dependencies::ITEM_DATA)
            && matches!(terms[atom], Node::Load(..) | Node::Binary(Op::Multiply, ..))
            && terms.type_of(atom).is_some_and(|it| it.size() >= 4)
    };
    let is_scattered = |used: &&Use<'_>| {
        used.access.idiom == Idiom::Accumulate
            && Linear::of(terms, used.access.address).atoms.iter().any(is_wide_key)
    };
    trace.fence_for(pair[0].object) == fence::GLOBAL
        && pair.iter().all(is_scattered)
        && !pair.iter().any(is_count)
}
