//! Counts the instructions that a sub-group runs for a piece of code.

use cllint_base::limits::with_stack;
use cllint_base::token::{TokenId, TokenRange};
use cllint_flow::facts::stepped_by;
use cllint_flow::group_run::{GroupRun, USUAL_PASSES};
use cllint_front::sema::model::{DeclId, ItemId, Meaning};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, Stmt, StmtId, StmtKind, UnaryOp};
use cllint_front::types::Space;
use cllint_front::unit::Context;
use rustc_hash::FxHashMap;

use crate::queries::{Queries, operands};

/// A division of integers by a variable, or a function such as `sin`.
pub(crate) const ROUTINE: f64 = 20.0;
const ROUTINES: [&str; 16] = [
    "acos",
    "asin",
    "atan",
    "cbrt",
    "cos",
    "erf",
    "exp",
    "fmod",
    "hypot",
    "lgamma",
    "log",
    "pow",
    "remainder",
    "sin",
    "tan",
    "tgamma",
];
const ROOTS: [&str; 5] = ["distance", "length", "normalize", "rsqrt", "sqrt"];

pub(crate) struct Work {
    /// By a loop's keyword.
    passes: FxHashMap<TokenId, f64>,
    /// By a condition and the position of a path: how often a sub-group takes it.
    taken: FxHashMap<(TokenRange, usize), f64>,
    functions: FxHashMap<ItemId, f64>,
}

impl Work {
    pub fn new(run: &GroupRun) -> Self {
        Self {
            passes: run.loops.iter().rev().map(|it| (it.keyword, it.passes)).collect(),
            taken: run.paths.iter().map(|it| ((it.condition, it.position), it.taken)).collect(),
            functions: FxHashMap::default(),
        }
    }

    /// How often the loops of its own function repeat a token.
    pub fn repeats(&self, cx: &Context<'_>, token: TokenId) -> f64 {
        let statements = cx.ast.stmts.iter_enumerated();
        let loops = statements.filter(|(_, it)| it.kind.is_loop() && it.range.contains(token));
        loops.map(|(id, _)| self.passes_of(cx, id)).product()
    }

    fn passes_of(&self, cx: &Context<'_>, repeated: StmtId) -> f64 {
        let seen = self.passes.get(&cx.ast[repeated].range.first).copied();
        seen.or_else(|| constant_passes(cx, repeated)).unwrap_or(USUAL_PASSES)
    }

    pub fn of_statement(&mut self, cx: &Context<'_>, id: StmtId) -> f64 {
        with_stack(|| match cx.ast[id].kind {
            StmtKind::Expr(it) | StmtKind::Return(Some(it)) => self.of_expression(cx, it),
            StmtKind::Declaration(it) => {
                let values = cx.ast[it].declarators.iter().filter_map(|it| it.initializer);
                values.map(|it| self.of_expression(cx, it)).sum()
            }
            StmtKind::Compound(list) => {
                cx.ast[list].iter().map(|&it| self.of_statement(cx, it)).sum()
            }
            StmtKind::If { condition, then, otherwise } => {
                let paths = [Some(then), otherwise];
                let paths = paths.map(|it| it.map_or(0.0, |it| self.of_statement(cx, it)));
                self.of_branch(cx, condition, &paths)
            }
            StmtKind::Switch { value, body } => {
                let paths = self.of_cases(cx, body);
                self.of_branch(cx, value, &paths)
            }
            StmtKind::DoWhile { condition, body } if cx.integer(condition) == Some(0) => {
                self.of_statement(cx, body)
            }
            StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::DoWhile { .. } => {
                self.passes_of(cx, id) * self.of_pass(cx, id)
            }
            StmtKind::Case { body, .. }
            | StmtKind::Default(body)
            | StmtKind::Labeled(_, body)
            | StmtKind::Unroll { body, .. }
            | StmtKind::Attributed(_, body) => self.of_statement(cx, body),
            _ => 0.0,
        })
    }

    /// A loop with constant bounds is unrolled, so its head is free.
    pub fn of_pass(&mut self, cx: &Context<'_>, repeated: StmtId) -> f64 {
        let (head, body) = match cx.ast[repeated].kind {
            StmtKind::For { body, .. } if constant_passes(cx, repeated).is_some() => (None, body),
            StmtKind::For { body, .. } => (Some(2.0), body),
            StmtKind::While { condition, body } | StmtKind::DoWhile { body, condition } => {
                (Some(1.0 + self.of_expression(cx, condition)), body)
            }
            _ => return 0.0,
        };
        head.unwrap_or(0.0) + self.of_statement(cx, body)
    }

    /// For each label of a `switch`, the statements up to the next.
    pub fn of_cases(&mut self, cx: &Context<'_>, body: StmtId) -> Vec<f64> {
        let StmtKind::Compound(list) = cx.ast[body].kind else {
            return vec![self.of_statement(cx, body)];
        };
        let mut paths = Vec::new();
        for &statement in &cx.ast[list] {
            let mut inner = statement;
            while let StmtKind::Case { body, .. } | StmtKind::Default(body) = cx.ast[inner].kind {
                paths.push(0.0);
                inner = body;
            }
            let work = self.of_statement(cx, inner);
            paths.last_mut().into_iter().for_each(|last| *last += work);
        }
        paths
    }

    /// Where the run does not say which paths are taken, the longest is.
    fn of_branch(&mut self, cx: &Context<'_>, condition: ExprId, paths: &[f64]) -> f64 {
        if let (Some(value), &[then, otherwise]) = (cx.integer(condition), paths) {
            return if value != 0 { then } else { otherwise };
        }
        let taken =
            |(at, work): (usize, &f64)| Some(self.taken.get(&(cx.range(condition), at))? * work);
        let seen: Option<f64> = paths.iter().enumerate().map(taken).sum();
        seen.unwrap_or(paths.iter().copied().fold(0.0, f64::max))
            + self.of_expression(cx, condition)
    }

    pub fn of_expression(&mut self, cx: &Context<'_>, expr: ExprId) -> f64 {
        if cx.facts(expr).constant.is_some() {
            return 0.0;
        }
        let lanes = cx.type_of(expr).lanes().map_or(1.0, |it| it.1.into());
        let is_stored = |it| matches!(cx.type_of(it).space, Some(Space::Global | Space::Local));
        let own = match cx.ast[expr].kind {
            ExprKind::Conditional { condition, then, otherwise } if condition != then => {
                let paths = [then, otherwise].map(|it| with_stack(|| self.of_expression(cx, it)));
                return lanes + with_stack(|| self.of_branch(cx, condition, &paths));
            }
            ExprKind::Statements(body) => self.of_statement(cx, body),
            ExprKind::Binary(operator, left, right) => {
                lanes * of_operator(cx, operator, left, right)
            }
            ExprKind::Assign(Some(operator), left, right) => {
                lanes * of_operator(cx, operator, left, right) + 2.0 * f64::from(is_stored(left))
            }
            ExprKind::Index(..) | ExprKind::Unary(UnaryOp::Deref, _) => {
                2.0 * f64::from(is_stored(expr) && !cx.type_of(expr).is_array())
            }
            ExprKind::Unary(operator, _) => f64::from(operator.is_step()),
            ExprKind::Call(..) => self.of_call(cx, expr, lanes),
            _ => 0.0,
        };
        let parts = operands(cx.ast, expr).into_iter();
        own + parts.map(|it| with_stack(|| self.of_expression(cx, it))).sum::<f64>()
    }

    fn of_call(&mut self, cx: &Context<'_>, call: ExprId, lanes: f64) -> f64 {
        if let Some(call) = cx.builtin_call(call) {
            let starts = |names: &[&str]| names.iter().any(|it| call.name.starts_with(it));
            return match call.name {
                "fabs" => 0.0,
                _ if starts(&["get_", "as_"]) => 0.0,
                _ if starts(&["read_image", "write_image"]) => 2.0 * ROUTINE,
                _ if starts(&ROUTINES) => lanes * ROUTINE,
                _ if starts(&ROOTS) => lanes * 8.0,
                _ if starts(&["native_", "half_", "barrier", "work_group_"]) => lanes * 4.0,
                _ => lanes,
            };
        }
        let Meaning::Decl(DeclId::Global(id)) = cx.facts(call).meaning else { return ROUTINE };
        let Some((callee, body)) = cx.definition(id).and_then(|it| Some((it, it.body()?))) else {
            return ROUTINE;
        };
        if let Some(&known) = self.functions.get(&callee.id) {
            return known;
        }
        // Ends a recursion.
        self.functions.insert(callee.id, ROUTINE);
        let work = self.of_statement(&callee, body);
        self.functions.insert(callee.id, work);
        work
    }
}

fn of_operator(cx: &Context<'_>, operator: BinaryOp, left: ExprId, right: ExprId) -> f64 {
    let is_product = |it| matches!(cx.shape(it), ExprKind::Binary(BinaryOp::Multiply, ..));
    match operator {
        // One instruction multiplies and adds.
        BinaryOp::Add | BinaryOp::Subtract if is_product(left) || is_product(right) => 0.0,
        BinaryOp::Divide | BinaryOp::Remainder if is_constant_when_unrolled(cx, right) => 2.0,
        BinaryOp::Divide if cx.is_float(left) || cx.is_float(right) => 8.0,
        BinaryOp::Divide | BinaryOp::Remainder => ROUTINE,
        _ => 1.0,
    }
}

/// Whether it is made of constants, and of the counters of loops with constant bounds.
fn is_constant_when_unrolled(cx: &Context<'_>, expr: ExprId) -> bool {
    let is_counter = |variable: DeclId| {
        let decl = cx.decl(variable);
        let declares_and_ends = |statement: &Stmt| match statement.kind {
            StmtKind::For { init, condition: Some(test), .. } => {
                cx.ast[init].range.contains(decl.name.token)
                    && matches!(cx.shape(test), ExprKind::Binary(_, _, end) if cx.integer(end).is_some())
            }
            _ => false,
        };
        decl.initializer.is_some_and(|it| cx.integer(it).is_some())
            && cx.ast.stmts.iter().any(declares_and_ends)
    };
    cx.parts_of(expr).all(|part| {
        cx.facts(part).constant.is_some()
            || cx.named(part).is_none_or(|it| matches!(it, DeclId::Local(_)) && is_counter(it))
                && !matches!(cx.ast[part].kind, ExprKind::Call(..))
    })
}

/// Of a `for` whose head counts from one constant to another.
fn constant_passes(cx: &Context<'_>, repeated: StmtId) -> Option<f64> {
    stepped_by(cx, repeated).into_iter().find_map(|stepped| {
        let ExprKind::Binary(_, counter, end) = cx.shape(stepped.condition?) else { return None };
        let end = cx.integer(end).filter(|_| cx.named(counter) == Some(stepped.variable))?;
        let step = stepped.constant_step(cx)?.unsigned_abs().max(1);
        Some(end.abs_diff(cx.integer(stepped.first?)?).div_ceil(step) as f64)
    })
}
