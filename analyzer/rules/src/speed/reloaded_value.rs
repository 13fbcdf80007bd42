//! `reloaded-value`: a loop keeps a running value in `global` memory, through a pointer that may alias.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::RELOADED_VALUE;
use cllint_base::token::{TokenId, TokenRange};
use cllint_flow::AccessKind;
use cllint_flow::facts::{Definitions, Node};
use cllint_flow::group_run::{AccessRun, LoopRun};
use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtId, StmtKind, UnaryOp};
use cllint_front::types::{Qualifiers, Space};
use cllint_front::unit::Context;

use super::wording::{advice, grouped, likewise, mended};
use crate::check::{Check, Checks};
use crate::cost::{Cost, Load, SEGMENT};
use crate::queries::Queries;
use crate::work_items::launch_wording::line_break_before;

pub(super) const CHECKS: Checks = Checks::of(&RELOADED_VALUE, &[Check::Speed(check)]);

const REMEDY: &str = "if the two never meet, keep the value private and store it after the loop";
/// What a store costs that the next pass waits for.
const ROUND_TRIP: f64 = 4.0 * SEGMENT;
/// Each costs a pass over the accesses.
const MOST_STORES: usize = 256;

fn check(cx: &Context<'_>, cost: &Cost<'_>, found: &mut Vec<Diagnostic>) {
    let accesses = &cost.run.accesses;
    let stores =
        accesses.iter().filter(|it| it.kind == AccessKind::Write && !it.samples.repeats.is_empty());
    let sums = stores.take(MOST_STORES).filter_map(|store| {
        let repeated = store.samples.repeats.iter().find(|it| !it.has_collective)?;
        let mut inside = accesses.iter().filter(|it| it.loops.contains(&repeated.keyword));
        let is_read_back = |it: &AccessRun| {
            it.kind == AccessKind::Read
                && it.object == store.object
                && cx.have_same_tokens(it.site.range, store.site.range)
        };
        if !may_alias(cx, store) || !inside.clone().any(is_read_back) {
            return None;
        }
        // A compiler can tell fixed places in one buffer apart, but not one that moves.
        let moves =
            |it: &AccessRun| it.samples.repeats.iter().all(|it| it.keyword != repeated.keyword);
        let other =
            inside.find(|it| may_alias(cx, it) && (it.object != store.object || moves(it)))?;
        Some((repeated.keyword, (store, repeated, other)))
    });
    for (_, sums) in grouped(sums) {
        let stores = sums.iter().map(|it| it.0.samples.times - it.0.distinct_times());
        let Some(gain) = cost.gain_without(Load::memory(ROUND_TRIP * stores.sum::<f64>())) else {
            continue;
        };
        let (store, repeated, other) = sums[0];
        let (own, is_same_buffer) = (cx.token_text(store.object), other.object == store.object);
        let other_name =
            cx.snippet(if is_same_buffer { other.site.range } else { other.object.into() });
        let passes = match repeated.is_counted {
            true => format!("each of {:.0} passes", store.samples.times / store.distinct_times()),
            false => "every pass".to_owned(),
        };
        let place = cx.snippet(store.site.range);
        let message = format!(
            "`{place}` goes to `global` memory in {passes}, as it may alias `{other_name}`"
        );
        let diagnostic = advice(cx, &RELOADED_VALUE, store.site, gain, message)
            .related(other.site.range, "for all that a compiler knows, this is the same word");
        let help = match is_same_buffer {
            true => REMEDY.to_owned(),
            false => format!("{REMEDY}, or declare `{own}` as `restrict`"),
        };
        let diagnostic = mended(diagnostic, keep_private(cx, store, repeated, accesses), help);
        found.push(likewise(diagnostic, sums.iter().map(|it| it.0.site)));
    }
}

/// Whether it goes through a plain `global` parameter. With `volatile`, each store is meant.
fn may_alias(cx: &Context<'_>, access: &AccessRun) -> bool {
    let is_plain = |id| {
        let ty = cx.decl(id).ty;
        !ty.qualifiers.contains(Qualifiers::RESTRICT)
            && ty.pointee().is_some_and(|it| !it.is_volatile())
    };
    access.space == Space::Global && cx.declared_at(access.object).is_some_and(is_plain)
}

/// Loads the value in front of the loop and stores it behind.
fn keep_private(
    cx: &Context<'_>,
    store: &AccessRun,
    run: &LoopRun,
    accesses: &[AccessRun],
) -> Option<Suggestion> {
    let definitions = Definitions::new(cx);
    let (repeated, statement) = cx
        .ast
        .stmts
        .iter_enumerated()
        .find(|it| it.1.kind.is_loop() && it.1.range.first == run.keyword)?;
    let whole = statement.range;
    let sum = cx.expression_at(store.site.range)?;
    let is_sum = |range: TokenRange| {
        whole.contains(range.first) && cx.have_same_tokens(range, cx.range(sum))
    };
    let uses = Vec::from_iter(cx.ast.exprs.indices().filter(|&it| is_sum(cx.range(it))));
    let mut others =
        accesses.iter().filter(|it| it.object == store.object && it.loops.contains(&run.keyword));
    let buffer = cx.declared_at(store.object)?;
    let is_in_use = |token: TokenId| {
        !whole.contains(token) || uses.iter().any(|&it| cx.range(it).contains(token))
    };
    let is_alone = others.all(|it| is_sum(it.site.range))
        && cx.mentions(buffer).all(|it| is_in_use(cx.range(it).first))
        && uses.iter().all(|&it| cx.is_written(it) && !is_lent(&definitions, it));
    let is_in_block = matches!(definitions.parent(Node::Stmt(repeated)), Some(Node::Stmt(it)) if matches!(cx.ast[it].kind, StmtKind::Compound(_)));
    let is_plain = !cx.has_directive(whole)
        && !cx.ast.all_exprs().any(|it| whole.contains(it.1.range.first) && calls_helper(cx, it.0));
    // A work-item that would have skipped the update must not touch the word either.
    let is_for_all = store.samples.repeats.iter().all(|it| it.is_uniform)
        && runs_in_every_pass(cx, &definitions, sum, repeated);
    if !(is_alone
        && is_in_block
        && is_plain
        && is_for_all
        && is_fixed(cx, &definitions, sum, whole))
    {
        return None;
    }
    let ty = Some(cx.type_of(sum).unqualified()).filter(|it| it.lanes().is_some())?;
    let name = ["sum", "total", "running"]
        .into_iter()
        .find(|name| cx.item.range.iter().all(|it| cx.token_text(it) != *name))?;
    let gap = line_break_before(cx, cx.preprocessed.span(whole)).unwrap_or(" ".to_owned());
    let (place, ty) = (cx.written_text(cx.range(sum)), cx.show(ty));
    let fix =
        Suggestion::new(Safety::Unsafe, format!("keep the value in a private variable, `{name}`"))
            .insert_before(whole.first, format!("{ty} {name} = {place};{gap}"))
            .insert_after(whole.last, format!("{gap}{place} = {name};"));
    Some(uses.iter().fold(fix, |fix, &it| fix.replace(cx.range(it), name)))
}

fn calls_helper(cx: &Context<'_>, expr: ExprId) -> bool {
    matches!(cx.ast[expr].kind, ExprKind::Call(..)) && cx.builtin_call(expr).is_none()
}

fn is_lent(definitions: &Definitions<'_>, expr: ExprId) -> bool {
    matches!(
        definitions.holder_kind(expr),
        Some(ExprKind::Unary(UnaryOp::AddressOf, _) | ExprKind::Paren(_))
    )
}

/// Whether the expression means the same in front of the loop, in it and behind it.
fn is_fixed(
    cx: &Context<'_>,
    definitions: &Definitions<'_>,
    expr: ExprId,
    whole: TokenRange,
) -> bool {
    let is_steady = |variable: DeclId| {
        let decl = cx.decl(variable);
        matches!(decl.kind, DeclKind::Function(_))
            || !whole.contains(decl.name.token)
                && !definitions.changes_between(variable, whole.first, whole.last.next())
    };
    !cx.has_effects(expr) && cx.parts_of(expr).filter_map(|it| cx.named(it)).all(is_steady)
}

/// Whether only the loop's own test stands between its start and the expression, and nothing
/// jumps past its end.
fn runs_in_every_pass(
    cx: &Context<'_>,
    definitions: &Definitions<'_>,
    expr: ExprId,
    repeated: StmtId,
) -> bool {
    let whole = cx.ast[repeated].range;
    let mut around = definitions
        .ancestors(Node::Expr(expr))
        .map(|it| it.1)
        .take_while(|&it| it != Node::Stmt(repeated));
    let mut inside = cx.ast.stmts.iter().filter(|it| whole.contains(it.range.first));
    around.all(|node| match node {
        Node::Expr(it) => matches!(cx.ast[it].kind, ExprKind::Assign(..)),
        Node::Stmt(it) => matches!(
            cx.ast[it].kind,
            StmtKind::Expr(_) | StmtKind::Compound(_) | StmtKind::For { .. }
        ),
    }) && !inside.any(|it| {
        use StmtKind::{Break, Continue, Goto, Labeled, Return};
        matches!(it.kind, Break | Continue | Goto(_) | Labeled(..) | Return(_))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{check_advice, fixed};

    #[test]
    fn a_sum_that_may_alias_is_found() {
        check_advice(
            &RELOADED_VALUE,
            r"
kernel void largest(global const float *in, global float *out, int n) {
    global float *own = out + get_global_id(0);
    for (int i = 0; i < n; i++) *own = fmax(*own, in[i]);
    //                          ^^^^ info: reloaded-value
}
kernel void one_buffer(global float *a, int n) {
    for (int i = 1; i < 64; i++) a[get_global_id(0)] += a[i * n + get_global_id(0)];
    // expect: info: reloaded-value
}
kernel void apart(global const float *restrict in, global float *out, constant float *weights) {
    for (int i = 0; i < 64; i++) out[get_global_id(0)] += in[i] * weights[i];
}
kernel void meant(global const float *in, volatile global float *flag, global float *out) {
    for (int i = 0; i < 64; i++) flag[get_global_id(0)] += in[i];
    for (int i = 0; i < 2; i++) out[get_global_id(0)] += in[i];
    for (int i = 0; i < 64; i++) { out[get_global_id(0)] += in[i]; barrier(CLK_GLOBAL_MEM_FENCE); }
}",
        );
    }

    #[test]
    fn the_fix_is_offered_only_if_it_touches_the_same_words() {
        let source = |body: &str| {
            format!(
                "// advice\nkernel void k(global const float *in, global float *out, int n) {{\n  int id = get_global_id(0);\n  {body}\n}}"
            )
        };
        assert_eq!(
            fixed(&source("for (int i = 0; i < n; i++) out[id] += in[i];")),
            source(
                "float sum = out[id];\n  for (int i = 0; i < n; i++) sum += in[i];\n  out[id] = sum;"
            )
        );
        for body in [
            "for (int i = 0; i < n; i++) if (id < n) out[id] += in[i];",
            "for (int i = id; i < n; i++) out[id] += in[i];",
            "for (int i = 0; i < n; i++) { out[id] += in[i]; if (i == 99) return; }",
            "for (int i = 0; i < n; i++) { int at = id; out[at] += in[i]; }",
            "for (int i = 0; i < n; i++) out[id] += in[i] * out[n + i];",
            "if (id < n) for (int i = 0; i < n; i++) out[id] += in[i];",
            "#pragma unroll\n for (int i = 0; i < 64; i++) out[id] += in[i];",
        ] {
            let source = source(body);
            assert!(crate::testing::advice(&source).contains("may alias"), "{body}");
            assert_eq!(fixed(&source), source);
        }
    }
}
