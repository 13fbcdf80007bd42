//! Terms as affine forms: a constant plus multiples of other terms. Wrapping is ignored.

use smallvec::SmallVec;

use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::term::{Node, Query, Term, Terms};

#[derive(Default)]
pub struct Linear {
    pub constant: i64,
    /// Terms that are not affine themselves, with their factors. One may recur.
    pub atoms: SmallVec<[(Term, i64); 4]>,
}

impl Linear {
    pub fn of(terms: &Terms, term: Term) -> Self {
        const MOST_STEPS: usize = 48;
        let mut form = Self::default();
        let mut pending = SmallVec::<[(Term, i64); 8]>::from_slice(&[(term, 1)]);
        for _ in 0..MOST_STEPS {
            let Some((term, factor)) = pending.pop() else { break };
            let times = |other: i64| factor.wrapping_mul(other);
            match terms[term] {
                Node::Constant(value) | Node::Address(_, value) => {
                    form.constant = form.constant.wrapping_add(times(value));
                }
                Node::Convert(ty, inner) if ty.size() >= 4 => pending.push((inner, factor)),
                Node::Within(inner, _) => pending.push((inner, factor)),
                Node::Binary(op, _, a, b) => match (op, terms[a], terms[b]) {
                    (Op::Add, ..) => pending.extend([(a, factor), (b, factor)]),
                    (Op::Subtract, ..) => pending.extend([(a, factor), (b, times(-1))]),
                    (Op::Multiply, _, Node::Constant(by)) => pending.push((a, times(by))),
                    (Op::Multiply, Node::Constant(by), _) => pending.push((b, times(by))),
                    (Op::ShiftLeft, _, Node::Constant(by @ 0..32)) => {
                        pending.push((a, times(1 << by)));
                    }
                    _ => form.atoms.push((term, factor)),
                },
                _ => form.atoms.push((term, factor)),
            }
        }
        form.atoms.extend(pending);
        form
    }

    /// What a `Carried` term gains in each iteration, if that does not change.
    pub fn step(terms: &Terms, carried: Term) -> Option<Self> {
        let Node::Carried { depth, next, .. } = terms[carried] else { return None };
        let mut step = Self::of(terms, next);
        let own = step.atoms.iter().position(|&atom| atom == (carried, 1))?;
        step.atoms.remove(own);
        let iteration = Dependencies::iteration(depth.into());
        step.atoms
            .iter()
            .all(|&(atom, _)| !terms.dependencies(atom).intersects(iteration))
            .then_some(step)
    }
}

/// The comparisons in a condition, each as the difference of its sides and with its dependencies.
pub fn comparisons(terms: &Terms, condition: Term) -> Vec<(Linear, Dependencies)> {
    const MOST_STEPS: usize = 16;
    let (mut found, mut pending) = (Vec::new(), vec![condition]);
    for _ in 0..MOST_STEPS {
        let Some(term) = pending.pop() else { break };
        match terms[term] {
            Node::Not(inner) | Node::Convert(_, inner) => pending.push(inner),
            Node::And(a, b) | Node::Or(a, b) => pending.extend([a, b]),
            Node::Binary(op, ty, a, b) if op.is_comparison() && ty.is_integer() => {
                let (mut difference, right) = (Linear::of(terms, a), Linear::of(terms, b));
                difference.constant = difference.constant.wrapping_sub(right.constant);
                difference
                    .atoms
                    .extend(right.atoms.iter().map(|&(it, by)| (it, by.wrapping_neg())));
                found.push((difference, terms.dependencies(term)));
            }
            _ => {}
        }
    }
    found
}

/// The dimension of the global id that an address grows with, if nothing in it can make up for that.
pub fn global_id_in(terms: &Terms, address: Term) -> Option<usize> {
    let dependencies = terms.dependencies(address);
    if !dependencies.intersects(Dependencies::GROUP_IDS)
        || dependencies.intersects(Dependencies::INPUT)
    {
        return None;
    }
    let form = Linear::of(terms, address);
    let mut grouped =
        form.atoms.iter().filter(|it| terms.dependencies(it.0).intersects(Dependencies::GROUP_IDS));
    let dimension = |&(atom, factor): &(Term, i64)| match terms[atom] {
        Node::Query(Query::GlobalId, dimension) if factor > 0 => Some(usize::from(dimension)),
        _ => None,
    };
    let first = dimension(grouped.next()?)?;
    grouped.all(|it| dimension(it).is_some()).then_some(first)
}

/// The constant that a comparison sets against a local id, with the id's dimension.
pub fn local_id_bound(terms: &Terms, difference: &Linear) -> Option<(usize, i64)> {
    let [(atom, 1 | -1)] = difference.atoms[..] else { return None };
    let Node::Query(Query::LocalId, dimension) = terms[atom] else { return None };
    Some((dimension.into(), difference.constant.saturating_abs()))
}
