//! Ids and sizes that are combined with those of another dimension or kind.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::ID_ARITHMETIC;
use cllint_flow::facts::{Atom, Definitions, Id, IdKind, Stepped, Term, stepped_by};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&ID_ARITHMETIC, &[Check::Values(check)]);

struct Function<'a> {
    values: &'a Definitions<'a>,
    /// Each call of a work-item function.
    asked: Vec<Id>,
}

/// A size that stands where another is meant.
struct Mismatch {
    written: Atom,
    meant: Id,
    reason: String,
}

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    let asked = Vec::from_iter(cx.builtin_calls().filter_map(|call| values.id(call.expr)));
    if asked.len() < 2 {
        return;
    }
    let function = Function { values, asked };
    if function.asked.iter().any(|id| !id.varies()) {
        let sums = cx.ast.exprs.indices().filter(|&id| function.is_whole_sum(id));
        let in_sums = sums.filter_map(|sum| Some((sum, function.in_sum(sum)?)));
        let steps = cx.ast.stmts.indices().flat_map(|it| stepped_by(cx, it));
        let in_steps = steps.filter_map(|it| Some((it.step, function.in_step(&it)?)));
        let mut reported = Vec::new();
        for (expr, Mismatch { written, meant, reason }) in in_sums.chain(in_steps) {
            // Every index that is made from a faulty variable has the fault too.
            if !reported.contains(&(written.expr, meant))
                && !function.is_required_equal(written, meant)
            {
                reported.push((written.expr, meant));
                let diagnostic =
                    ID_ARITHMETIC.at(cx.range(expr), reason).help(format!("use `{meant}`"));
                found.push(cx.once_per_macro(diagnostic, cx.range(written.expr).first));
            }
        }
    }
    found.extend(function.coordinates_of_one_id());
}

/// The id that a term is by itself.
fn lone_id(term: &Term) -> Option<Id> {
    match term.factors[..] {
        [only] if term.coefficient == 1 => only.id(),
        _ => None,
    }
}

/// The two sides of a term such as `get_group_id(0) * get_local_size(0)`.
fn id_times_size(term: &Term) -> Option<(Id, Atom, Id)> {
    let [id, size] = term.factors[..] else { return None };
    let (first, second) = (id.id()?, size.id()?);
    (term.coefficient == 1 && first.varies() && !second.varies()).then_some((first, size, second))
}

impl Function<'_> {
    fn is_whole_sum(&self, expr: ExprId) -> bool {
        let cx = self.values.cx;
        let is_sum = |it: ExprId| {
            matches!(cx.ast[it].kind, ExprKind::Binary(BinaryOp::Add, ..))
                || cx.builtin_call(it).is_some_and(|call| call.name == "mad24")
        };
        is_sum(expr)
            && cx.type_of(expr).is_integer()
            && !self.values.holder(expr).is_some_and(is_sum)
    }

    fn is_required_equal(&self, written: Atom, meant: Id) -> bool {
        let size = |id: Id| {
            self.values.required_size(id.dimension).filter(|_| id.kind == IdKind::LocalSize)
        };
        size(meant).is_some() && written.id().and_then(size) == size(meant)
    }

    /// In `outer * size + inner`, the size must be the number of values that `inner` takes, and
    /// `outer` must count such runs.
    fn in_sum(&self, sum: ExprId) -> Option<Mismatch> {
        let sum = self.values.polynomial(sum);
        let inners =
            Vec::from_iter(sum.terms().iter().filter_map(lone_id).filter(|it| it.varies()));
        let &[inner] = &inners[..] else { return None };
        let extent = inner.kind.extent()?.of(inner.dimension);
        let products = Vec::from_iter(sum.terms().iter().filter_map(id_times_size));
        let has_extent = products.iter().any(|it| it.2 == extent);
        products.into_iter().find_map(|(outer, written, size)| {
            let meant = match size == extent {
                true => self.wrong_outer(outer, inner)?,
                false => Some(extent)
                    .filter(|_| !has_extent && self.is_wrong_size(outer, size, inner))?,
            };
            let reason = format!("`{outer}` is scaled by `{size}`, but `{inner}` is added to it");
            Some(Mismatch { written, meant, reason })
        })
    }

    fn is_wrong_size(&self, outer: Id, size: Id, inner: Id) -> bool {
        let is_one_dimension = outer.dimension == inner.dimension;
        match (outer.kind, inner.kind) {
            (IdKind::GroupId, IdKind::LocalId) | (IdKind::LocalId, IdKind::GroupId)
                if is_one_dimension =>
            {
                true
            }
            // A transposed tile is placed by one dimension and filled along the other.
            (IdKind::GroupId, IdKind::LocalId) => {
                size == IdKind::LocalSize.of(outer.dimension)
                    && !self.asked.contains(&IdKind::LocalId.of(outer.dimension))
            }
            // `y * height + x`. With three dimensions, a plane's size has two factors.
            (a, b) => a == b && !is_one_dimension && Some(size.kind) == a.extent(),
        }
    }

    /// The id that is meant in the place of `outer`, if that is no number of a group.
    fn wrong_outer(&self, outer: Id, inner: Id) -> Option<Id> {
        let meant = IdKind::GroupId.of(inner.dimension);
        let is_wrong = match outer.kind {
            IdKind::GlobalId => outer.dimension == inner.dimension,
            // One group id for both `x` and `y`.
            IdKind::GroupId => {
                outer != meant
                    && !self.asked.contains(&meant)
                    && self.asked.contains(&IdKind::LocalSize.of(outer.dimension))
                    && self.asked.iter().filter(|&&it| it == outer).count() > 1
            }
            _ => false,
        };
        (is_wrong && inner.kind == IdKind::LocalId).then_some(meant)
    }

    /// A loop that starts at an id shares out its work only if it steps by that id's extent.
    fn in_step(&self, stepped: &Stepped) -> Option<Mismatch> {
        let start = self.values.polynomial(stepped.first?).as_atom()?.id()?;
        let written = self.values.polynomial(stepped.amount?).as_atom()?;
        let (size, meant) =
            (written.id().filter(|it| !it.varies())?, start.kind.extent()?.of(start.dimension));
        // With one group, the local and global functions agree.
        let has_groups = self.asked.contains(&IdKind::GroupId.of(start.dimension));
        let is_wrong = size.dimension != start.dimension || size != meant && has_groups;
        let reason = format!("this loop starts at `{start}`, but steps by `{size}`");
        is_wrong.then_some(Mismatch { written, meant, reason })
    }

    /// `x` and `y` that both ask for dimension 0, and then place data as two coordinates.
    fn coordinates_of_one_id(&self) -> Option<Diagnostic> {
        let (values, cx) = (&self.values, self.values.cx);
        let is_repeated = |(at, id): (usize, &Id)| id.varies() && self.asked[..at].contains(id);
        if !self.asked.iter().enumerate().take(64).any(is_repeated) {
            return None;
        }
        let variable_id = |expr| Some((cx.named(expr)?, values.polynomial(expr).as_atom()?));
        cx.ast.all_exprs().find_map(|(_, expr)| {
            let pairs = match expr.kind {
                ExprKind::VectorLiteral(_, list) if list.len == 2 => {
                    vec![(cx.ast[list][0], cx.ast[list][1])]
                }
                ExprKind::Binary(BinaryOp::Add, a, b) => match (cx.shape(a), cx.shape(b)) {
                    (ExprKind::Binary(BinaryOp::Multiply, p, q), _) => vec![(b, p), (b, q)],
                    (_, ExprKind::Binary(BinaryOp::Multiply, p, q)) => vec![(a, p), (a, q)],
                    _ => return None,
                },
                _ => return None,
            };
            pairs.into_iter().find_map(|(a, b)| {
                let ((first, one), (second, other)) = (variable_id(a)?, variable_id(b)?);
                let id =
                    one.id().filter(|it| it.varies() && one == other && one.expr != other.expr)?;
                let [first, second] = [first, second].map(|it| cx.text(cx.decl(it).name.symbol));
                let message = format!(
                    "`{first}` and `{second}` are both `{id}`, but serve as two coordinates"
                );
                let diagnostic = ID_ARITHMETIC.at(cx.range(one.expr.max(other.expr)), message);
                Some(diagnostic.related(expr.range, "this only reaches the diagonal"))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::ID_ARITHMETIC;
    use crate::testing::check_rule;

    fn kernel(body: &str, marker: &str) {
        let macros = "#define GROUP(d) get_group_id(d)\n#define SIZE(d) get_local_size(d)\n#define LOCAL(d) get_local_id(d)";
        check_rule(
            &ID_ARITHMETIC,
            &format!("{macros}\nkernel void k(global int *a, int n) {{ {body} }}\n{marker}"),
        );
    }

    #[test]
    fn finds_a_size_that_does_not_fit_its_id() {
        for body in [
            "int y = GROUP(1) * SIZE(0) + LOCAL(1); a[y + 1] = a[y + n];",
            "int groups = get_num_groups(0); a[mad24((int)GROUP(0), groups, (int)LOCAL(0))] = 0;",
            "a[GROUP(1) * SIZE(1) + LOCAL(0)] = 0;",
            "a[get_global_id(1) * get_global_size(1) + get_global_id(0)] = 0;",
            "a[LOCAL(0) + SIZE(1) * LOCAL(1)] = 0;",
            "a[LOCAL(0) * SIZE(0) + GROUP(0)] = 0;",
            "a[get_global_id(0) * SIZE(0) + LOCAL(0)] = 0;",
            "int x = GROUP(0) * SIZE(0) + LOCAL(0), y = GROUP(0) * SIZE(1) + LOCAL(1); a[y * n + x] = 0;",
            "for (int i = get_global_id(1); i < n; i += get_global_size(0)) a[i] = 0;",
            "for (int i = get_global_id(0); i < n; i += SIZE(0)) a[GROUP(0)] += i;",
            "int x = get_global_id(0), y = get_global_id(0); a[y * n + x] = 0;",
        ] {
            kernel(body, "// expect: warning: id-arithmetic");
        }
    }

    #[test]
    fn accepts_other_layouts() {
        for body in [
            "a[GROUP(1) * SIZE(0) + LOCAL(0)] = a[LOCAL(0) * get_num_groups(0) + GROUP(0)];",
            "a[GROUP(1) * SIZE(1) + LOCAL(0)] = a[GROUP(0) * SIZE(0) + LOCAL(1)];",
            "a[get_global_id(0) * get_global_size(1) + get_global_id(1)] = 0;",
            "a[(LOCAL(2) * SIZE(1) + LOCAL(1)) * SIZE(0) + LOCAL(0)] = 0;",
            "a[GROUP(0) * SIZE(0) * 2 + LOCAL(0)] = 0;",
            "for (int i = get_global_id(0); i < n; i += SIZE(0)) a[i] = 0;",
            "int x = get_global_id(0); a[x * n + x] = get_global_id(0);",
        ] {
            kernel(body, "");
        }
        check_rule(
            &ID_ARITHMETIC,
            "__attribute__((reqd_work_group_size(8, 8, 1))) kernel void k(global int *a) {
                a[get_group_id(1) * get_local_size(0) + get_local_id(1)] = 0;
            }",
        );
    }
}
