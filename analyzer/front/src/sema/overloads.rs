//! Overload resolution. clang applies the ranking of C++, with ranks of its own for OpenCL C.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::conversions::{space_fits, takes_zero};
use super::model::Constancy;
use super::{Checker, Mismatch};
use crate::syntax::ast::ExprId;
use crate::types::{Kind, Opaque, Scalar, Type};

/// How well an argument fits a parameter, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Identical,
    /// A pointer gains qualifiers or becomes generic.
    Qualified,
    Promoted,
    Converted,
    /// A scalar fills a vector.
    Widened,
    /// C allows the assignment and C++ does not.
    OnlyInC,
    /// Chosen if nothing else fits, and then reported.
    IncompatiblePointer,
}

pub enum Resolution {
    Best(usize),
    /// The candidates that nothing beats.
    Ambiguous(Vec<usize>),
    NoneFits,
}

struct Viable<'a> {
    index: usize,
    parameters: &'a [Type],
    ranks: SmallVec<[Rank; 8]>,
}

impl Checker<'_> {
    /// Picks among `candidates`, each given by its parameters. The arguments have been checked.
    pub fn resolve<'c>(
        &self,
        candidates: impl Iterator<Item = &'c [Type]> + Clone,
        arguments: &[ExprId],
    ) -> Resolution {
        let types: SmallVec<[Type; 8]> = arguments.iter().map(|&it| self.value_type(it)).collect();
        let mut candidates = candidates.enumerate().filter(|(_, it)| it.len() == arguments.len());
        let is_identical = |(_, parameters): &(usize, &[Type])| {
            parameters.iter().zip(&types).all(|(wanted, given)| wanted.kind == given.kind)
        };
        if let Some((index, _)) = candidates.clone().find(is_identical) {
            return Resolution::Best(index);
        }
        let viable: Vec<_> = std::iter::from_fn(|| {
            candidates.find_map(|(index, parameters)| {
                let all = arguments.iter().zip(&types).zip(parameters);
                let ranks = all.map(|((&value, &from), &to)| self.rank(value, from, to));
                Some(Viable { index, parameters, ranks: ranks.collect::<Option<_>>()? })
            })
        })
        .collect();
        let Some(best) =
            viable.iter().reduce(|best, next| if next.beats(best) { next } else { best })
        else {
            return Resolution::NoneFits;
        };
        if viable.iter().all(|other| other.index == best.index || best.beats(other)) {
            return Resolution::Best(best.index);
        }
        if best.ranks.contains(&Rank::IncompatiblePointer) {
            // clang calls this ambiguous, but the cause is a pointer that fits none of them.
            return Resolution::NoneFits;
        }
        let unbeaten = viable.iter().filter(|one| !viable.iter().any(|other| other.beats(one)));
        Resolution::Ambiguous(unbeaten.map(|one| one.index).collect())
    }

    pub fn rank(&self, value: ExprId, from: Type, to: Type) -> Option<Rank> {
        if from.kind == to.kind {
            return Some(Rank::Identical);
        }
        if let Kind::Atomic(inner) = from.kind {
            return self.rank(value, *inner, to);
        }
        if let Some(number) = from.arithmetic() {
            return match to.kind {
                _ if from.matches(to) && !matches!(from.kind, Kind::Scalar(_)) => {
                    Some(Rank::Promoted)
                }
                Kind::Scalar(wanted) if promotion(number) == Some(wanted) => Some(Rank::Promoted),
                Kind::Scalar(_) | Kind::Enum(..) | Kind::BuiltinEnum(_) => Some(Rank::Converted),
                Kind::Vector(..) => Some(Rank::Widened),
                Kind::Pointer(_) | Kind::Block(_) => self.is_zero(value).then_some(Rank::Converted),
                Kind::Opaque(Opaque::Sampler) if number.is_integer() => {
                    let is_constant = self.constancy(value) == Constancy::Integer;
                    Some(if is_constant { Rank::Converted } else { Rank::OnlyInC })
                }
                Kind::Unknown => Some(Rank::Converted),
                _ => (takes_zero(to) && self.is_zero(value)).then_some(Rank::Qualified),
            };
        }
        if let (Kind::Pointer(given), Kind::Pointer(wanted)) = (from.kind, to.kind)
            && space_fits(*given, *wanted)
            && wanted.qualifiers.contains(given.qualifiers)
        {
            if given.matches(*wanted) {
                let is_same = given.is_compatible(*wanted);
                return Some(if is_same { Rank::Identical } else { Rank::Qualified });
            } else if wanted.is_void() {
                return Some(Rank::Converted);
            }
        }
        match self.mismatch(value, from, to) {
            None if to.kind == Kind::Scalar(Scalar::Bool) => Some(Rank::Converted),
            None => Some(Rank::OnlyInC),
            Some(Mismatch::DropsQualifiers | Mismatch::PointerSign | Mismatch::Pointee) => {
                Some(Rank::IncompatiblePointer)
            }
            Some(_) => None,
        }
    }
}

fn promotion(scalar: Scalar) -> Option<Scalar> {
    match scalar {
        Scalar::Float => Some(Scalar::Double),
        _ => (scalar < Scalar::Int).then_some(Scalar::Int),
    }
}

impl Viable<'_> {
    /// No argument fits worse, and one fits better. Incompatible pointers count before all else.
    fn beats(&self, other: &Self) -> bool {
        let is_sound = |rank: &Rank| *rank != Rank::IncompatiblePointer;
        let pairs = self.ranks.iter().map(is_sound).zip(other.ranks.iter().map(is_sound));
        if pairs.clone().any(|(own, others)| own != others) {
            return pairs.clone().all(|(own, others)| own >= others);
        }
        let orders = (0..self.ranks.len()).map(|at| {
            let rank = self.ranks[at];
            rank.cmp(&other.ranks[at]).then_with(|| match rank {
                Rank::Qualified | Rank::Converted => {
                    narrower(self.parameters[at], other.parameters[at])
                }
                _ => Ordering::Equal,
            })
        });
        orders.clone().all(Ordering::is_le) && orders.clone().any(Ordering::is_lt)
    }
}

/// Of two pointers to one type, the one that adds less is the better.
fn narrower(a: Type, b: Type) -> Ordering {
    let (Some(a), Some(b)) = (a.pointee(), b.pointee()) else { return Ordering::Equal };
    let within =
        |a: Type, b: Type| a.matches(b) && space_fits(a, b) && b.qualifiers.contains(a.qualifiers);
    within(b, a).cmp(&within(a, b))
}
