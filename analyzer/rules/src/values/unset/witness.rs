//! Whether the way that leaves a value unset can go on to its use.
//!
//! Conditions may hang together in ways that the code does not show, as a flag and the value that
//! it vouches for do. So a use counts only if the same values, or an id, decide on the way to it.

use cllint_base::token::TokenRange;
use cllint_flow::facts::{Definitions, Guard};
use cllint_front::sema::model::DeclId;
use cllint_front::syntax::ast::{ExprId, ExprKind};

use super::memory::{Condition, ConditionKind, Taint};
use super::model::{Formula, Freedom, Leaf, can_all_hold};
use crate::queries::Queries;

/// How many of the conditions before a use are looked at.
const MOST_CONDITIONS: usize = 64;

pub(super) fn can_reach(values: &Definitions<'_>, taint: &Taint, path: &[Condition]) -> bool {
    let formula = |it: &Condition| Formula::of(values, it.kind);
    let path = &path[path.len().saturating_sub(MOST_CONDITIONS)..];
    let others = taint.onward.iter().chain(path).filter(|it| !taint.gap.contains(it));
    let Some(start) = taint.gap.first().map(|it| it.range.first) else {
        // `if (hit.is_valid) ... hit.distance`
        let whole = taint.read.and_then(|it| match values.cx.shape(it) {
            ExprKind::Member { base, .. } if !values.cx.type_of(base).is_vector() => {
                values.cx.named(base)
            }
            _ => None,
        });
        if whole.is_some_and(|it| others.clone().any(|other| mentions(values, other.range, &[it])))
        {
            return false;
        }
        // No way sets it, so only a way that plainly is none excuses the read.
        let mut formulas = Vec::from_iter(taint.onward.iter().filter_map(formula));
        let leaves = Vec::from_iter(formulas.iter().flat_map(Formula::leaves));
        formulas.extend(path.iter().filter_map(formula).filter(|it| shares_a_leaf(it, &leaves)));
        return leaves.len() > 4 || can_all_hold(values, &formulas);
    };
    let Some(mut formulas) = taint.gap.iter().map(formula).collect::<Option<Vec<_>>>() else {
        return false;
    };
    if !is_open(values, taint, &formulas) {
        return false;
    }
    let leaves = Vec::from_iter(formulas.iter().flat_map(Formula::leaves));
    let variables = variables(values, &taint.gap);
    let is_after_read =
        |it: &Condition| taint.read.is_some_and(|read| values.cx.range(read).last < it.range.first);
    for other in others {
        let is_earlier = other.range.first < start;
        match (formula(other), other.kind) {
            (Some(it), _) if is_earlier => {
                formulas.extend(Some(it).filter(|it| shares_a_leaf(it, &leaves)))
            }
            (Some(it), _) if is_independent_or_same(&it, &leaves) => formulas.push(it),
            (Some(it), _) if is_after_read(other) && is_unrelated(values, &it, &leaves) => {}
            // The gap itself says which way it takes through that statement.
            (None, ConditionKind::Unknown) if other.range.contains(start) => {}
            (None, kind)
                if (is_earlier || kind != ConditionKind::Unknown)
                    && !mentions(values, other.range, &variables) => {}
            _ => return false,
        }
    }
    can_all_hold(values, &formulas)
}

fn shares_a_leaf(formula: &Formula, leaves: &[Leaf]) -> bool {
    formula.leaves().iter().any(|own| leaves.iter().any(|it| it.key == own.key))
}

/// Which work-item runs has nothing to do with what an argument or the data says.
fn is_independent_or_same(formula: &Formula, leaves: &[Leaf]) -> bool {
    let own = formula.leaves();
    own.iter().all(|own| leaves.iter().any(|it| it.key == own.key))
        || own.iter().any(|it| it.freedom == Freedom::Id)
            && leaves.iter().all(|it| it.freedom == Freedom::Free)
}

/// Code seldom computes with what it knows may be unset. Once it has, only a variable that may be a
/// flag for that value is reason to doubt.
fn is_unrelated(values: &Definitions<'_>, formula: &Formula, leaves: &[Leaf]) -> bool {
    let may_be_flag =
        |leaf: &Leaf| values.cx.named(leaf.expr).is_some_and(|it| !values.changes(it).is_empty());
    leaves.iter().all(|it| it.freedom == Freedom::Free)
        && !shares_a_leaf(formula, leaves)
        && !formula.leaves().iter().any(may_be_flag)
}

/// A branch that the author wrote is taken to run. But tests with no last `else` may cover every
/// case between them, unless they are all on one value that may be anything.
fn is_open(values: &Definitions<'_>, taint: &Taint, formulas: &[Formula]) -> bool {
    let failed = Vec::from_iter(taint.gap.iter().zip(formulas).filter(|(it, _)| {
        taint.is_spread
            || matches!(
                it.kind,
                ConditionKind::Test { holds: false, .. } | ConditionKind::NoCase { .. }
            )
    }));
    let may_cover = match taint.gap.last().map(|it| it.kind) {
        Some(ConditionKind::NoCase { .. }) => true,
        Some(ConditionKind::Test { is_implicit: true, .. }) => failed.len() > 1,
        _ => taint.is_spread,
    };
    let leaves = Vec::from_iter(failed.iter().flat_map(|it| it.1.leaves()));
    let tests = Vec::from_iter(failed.iter().map(|it| it.0.kind));
    !may_cover
        || leaves.iter().all(|it| it.key == leaves[0].key && it.freedom == Freedom::Free)
        || leaves_out_equality(values, &tests)
}

/// `if (a < b) ... else if (a > b) ...`
fn leaves_out_equality(values: &Definitions<'_>, tests: &[ConditionKind]) -> bool {
    let cx = values.cx;
    let ordering = |kind: &ConditionKind| match *kind {
        ConditionKind::Test { test, holds: false, .. } => {
            Guard { test: cx.ast.without_parens(test), holds: true }.ordering(cx)
        }
        _ => None,
    };
    let [Some(a), Some(b)] = Vec::from_iter(tests.iter().map(ordering))[..] else { return false };
    cx.are_alike(a.low, b.high) && cx.are_alike(a.high, b.low)
}

/// The variables that some conditions are made from.
fn variables(values: &Definitions<'_>, conditions: &[Condition]) -> Vec<DeclId> {
    let mut variables = Vec::new();
    for condition in conditions {
        if let ConditionKind::Test { test: it, .. }
        | ConditionKind::Case { value: it, .. }
        | ConditionKind::NoCase { value: it, .. } = condition.kind
        {
            values.depends_on(it, |part| {
                variables.extend(values.cx.named(part));
                false
            });
        }
    }
    variables
}

fn mentions(values: &Definitions<'_>, range: TokenRange, variables: &[DeclId]) -> bool {
    let cx = values.cx;
    range.iter().any(|token| {
        variables
            .iter()
            .any(|&it| cx.decl(it).name.symbol == cx.preprocessed.tokens[token.index()].symbol)
    })
}

/// Whether a comparison after `expr` has the limit of the gap's conditions in it.
pub(super) fn is_tested_again(values: &Definitions<'_>, taint: &Taint, expr: ExprId) -> bool {
    let (cx, mut variables) = (values.cx, variables(values, &taint.gap));
    if variables.iter().any(|&it| values.is_argument(it)) {
        variables.retain(|&it| values.is_argument(it));
    }
    let is_limit = |part| cx.named(part).is_some_and(|it| variables.contains(&it));
    let mut later = cx.ast.all_exprs().skip(expr.index());
    !variables.is_empty()
        && later.any(|(id, it)| {
            matches!(it.kind, ExprKind::Binary(operator, ..) if operator.is_comparison())
                && values.depends_on(id, is_limit)
        })
}
