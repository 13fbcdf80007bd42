//! An integer expression as a sum of products, through the variables that only have one value.
//!
//! It ignores wrapping. Rules use it to see what an index is made of, as `y * width + x` is.

use cllint_base::token::TokenId;
use cllint_front::sema::model::{DeclId, Meaning};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use smallvec::SmallVec;

use super::Definitions;
use super::ids::Id;

/// How many nodes of the tree one question visits. The rest are atoms.
const FUEL: u32 = 96;
const MOST_TERMS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Id(Id),
    Variable(DeclId),
    /// Anything else, by the hash of its tokens.
    Spelling(u64),
}

/// A value that is not taken apart, and one place where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Atom {
    pub key: Key,
    pub expr: ExprId,
}

impl PartialEq for Atom {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Atom {
    pub fn id(self) -> Option<Id> {
        match self.key {
            Key::Id(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub coefficient: i64,
    /// In the order of their keys.
    pub factors: SmallVec<[Atom; 2]>,
}

impl Term {
    fn times(&self, other: &Self) -> Self {
        let mut factors: SmallVec<_> = self.factors.iter().chain(&other.factors).copied().collect();
        factors.sort_by_key(|it: &Atom| it.key);
        Self { coefficient: self.coefficient.saturating_mul(other.coefficient), factors }
    }

    fn over(&self, other: &Self) -> Option<Self> {
        let mut factors = self.factors.clone();
        for factor in &other.factors {
            factors.remove(factors.iter().position(|it| it == factor)?);
        }
        let coefficient = self.coefficient.checked_div(other.coefficient)?;
        (self.coefficient % other.coefficient == 0).then_some(Self { coefficient, factors })
    }

    pub fn is_one(&self) -> bool {
        self.coefficient == 1 && self.factors.is_empty()
    }
}

/// Its terms are in order, and none is zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial(Vec<Term>);

impl FromIterator<Term> for Polynomial {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Self {
        let mut terms = Vec::from_iter(terms);
        terms.sort_by(|a, b| {
            a.factors.iter().map(|it| it.key).cmp(b.factors.iter().map(|it| it.key))
        });
        terms.dedup_by(|next, kept| {
            let is_like = next.factors == kept.factors;
            if is_like {
                kept.coefficient = kept.coefficient.saturating_add(next.coefficient);
            }
            is_like
        });
        terms.retain(|term| term.coefficient != 0);
        Self(terms)
    }
}

impl Polynomial {
    fn number(coefficient: i64) -> Self {
        Self::from_iter([Term { coefficient, factors: SmallVec::new() }])
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.iter().flat_map(|term| term.factors.iter().copied())
    }

    pub fn has(&self, key: Key) -> bool {
        self.atoms().any(|atom| atom.key == key)
    }

    /// The term that has no factors.
    pub fn offset(&self) -> i64 {
        self.0.first().filter(|term| term.factors.is_empty()).map_or(0, |term| term.coefficient)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.atoms().next().is_none().then(|| self.offset())
    }

    pub fn as_atom(&self) -> Option<Atom> {
        match &self.0[..] {
            [Term { coefficient: 1, factors }] if factors.len() == 1 => Some(factors[0]),
            _ => None,
        }
    }

    pub fn subtracts(&self) -> bool {
        self.0.iter().any(|term| term.coefficient < 0)
    }

    fn plus(&self, other: &Self) -> Self {
        self.0.iter().chain(&other.0).cloned().collect()
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(&Self::number(-1)))
    }

    fn times(&self, other: &Self) -> Self {
        self.0.iter().flat_map(|a| other.0.iter().map(|b| a.times(b))).collect()
    }

    /// Writes it as `stride * part + rest`, where the stride is positive and `rest` has nothing of
    /// `part` in it.
    pub fn split(&self, part: &Self) -> Option<(Term, Self)> {
        let last = part.0.last().filter(|term| !term.factors.is_empty())?;
        let mut strides = self.0.iter().filter_map(|term| term.over(last));
        strides.find_map(|stride| {
            let scaled = part.times(&Self::from_iter([stride.clone()]));
            let is_there = |term: &Term| term.factors.is_empty() || self.0.contains(term);
            (stride.coefficient > 0 && scaled.0.iter().all(is_there))
                .then(|| (stride, self.minus(&scaled)))
        })
    }
}

impl Definitions<'_> {
    pub fn polynomial(&self, expr: ExprId) -> Polynomial {
        self.expand(expr, self.cx.range(expr).first, &mut { FUEL })
    }

    /// The key under which the expression would be an atom.
    pub fn key(&self, expr: ExprId) -> Key {
        match (self.id(expr), self.cx.named(expr)) {
            (Some(id), _) => Key::Id(id),
            (_, Some(variable)) => Key::Variable(variable),
            _ => Key::Spelling(self.cx.spelling(expr)),
        }
    }

    fn expand(&self, expr: ExprId, used_at: TokenId, fuel: &mut u32) -> Polynomial {
        let expr = self.cx.ast.without_parens(expr);
        if let Some(value) = self.cx.integer(expr) {
            return Polynomial::number(value);
        }
        let parts = self.take_apart(expr, used_at, fuel).filter(|it| it.0.len() <= MOST_TERMS);
        parts.unwrap_or_else(|| {
            let factors = [Atom { key: self.key(expr), expr }].into_iter().collect();
            Polynomial(vec![Term { coefficient: 1, factors }])
        })
    }

    fn take_apart(&self, expr: ExprId, used_at: TokenId, fuel: &mut u32) -> Option<Polynomial> {
        let cx = self.cx;
        *fuel = fuel.checked_sub(1).filter(|_| cx.type_of(expr).is_integer())?;
        let mut of = |operand| self.expand(operand, used_at, fuel);
        Some(match cx.ast[expr].kind {
            ExprKind::Binary(BinaryOp::Add, a, b) => of(a).plus(&of(b)),
            ExprKind::Binary(BinaryOp::Subtract, a, b) => of(a).minus(&of(b)),
            ExprKind::Binary(BinaryOp::Multiply, a, b) => of(a).times(&of(b)),
            ExprKind::Binary(BinaryOp::ShiftLeft, a, b) => {
                let count = cx.integer(b).filter(|it| (0..32).contains(it))?;
                of(a).times(&Polynomial::number(1 << count))
            }
            ExprKind::Unary(UnaryOp::Minus, a) => Polynomial::default().minus(&of(a)),
            ExprKind::Cast(_, a) if cx.type_of(a).is_integer() => of(a),
            ExprKind::Name(_) | ExprKind::Member { .. } => {
                let value = self.initializer(expr).or_else(|| self.component(expr))?;
                let (sum, since) = (of(value), cx.range(value).last);
                let is_stale = |atom: Atom| match atom.key {
                    Key::Variable(it) => self.changes_between(it, since, used_at),
                    _ => false,
                };
                // The variable is a better key for a load than the load's spelling.
                let is_opaque = sum.as_atom().is_some_and(|it| matches!(it.key, Key::Spelling(_)));
                if is_opaque || sum.atoms().any(is_stale) {
                    return None;
                }
                sum
            }
            _ => match cx.builtin_call(expr).map(|call| (call.name, call.arguments))? {
                ("mul24", &[a, b]) => of(a).times(&of(b)),
                ("mad24", &[a, b, c]) => of(a).times(&of(b)).plus(&of(c)),
                _ => return None,
            },
        })
    }

    /// For `at.y`, the `b` of `int2 at = (int2)(a, b)`.
    fn component(&self, member: ExprId) -> Option<ExprId> {
        let cx = self.cx;
        let (ExprKind::Member { base, .. }, Meaning::Swizzle(lanes)) =
            (cx.ast[member].kind, cx.facts(member).meaning)
        else {
            return None;
        };
        self.components(base)?.get(lanes.trailing_zeros() as usize).copied()
    }

    /// The scalars that a vector is made of, if it has one for each lane.
    pub fn components(&self, vector: ExprId) -> Option<&[ExprId]> {
        let cx = self.cx;
        let (ExprKind::VectorLiteral(_, list) | ExprKind::InitList(list)) =
            cx.ast[self.source(vector)].kind
        else {
            return None;
        };
        Some(&cx.ast[list])
            .filter(|all| Some(all.len()) == cx.type_of(vector).lanes().map(|it| it.1.into()))
    }
}
