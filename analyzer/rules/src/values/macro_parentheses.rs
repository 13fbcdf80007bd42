//! Macros whose body or argument does not stay in one piece where it is expanded.
//!
//! The definition alone says little, since most uses of a bare body are harmless. So this looks at
//! the tree: an operator inside the macro whose neighbour was taken by an operator outside it.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::MACRO_PARENTHESES;
use cllint_base::token::{ExpansionId, Token, TokenId};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind, UnaryOp};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks =
    Checks::of(&MACRO_PARENTHESES, &[Check::Item(check_operators), Check::Item(check_statements)]);

/// One side of an operator, which binds more loosely than all that is on that side.
#[derive(Clone, Copy)]
struct Side {
    expr: ExprId,
    operator: TokenId,
    operand: ExprId,
    is_left: bool,
}

fn check_operators(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for (expr, node) in cx.ast.all_exprs() {
        let (left, right) = match node.kind {
            ExprKind::Binary(_, left, right) => (left, right),
            ExprKind::Conditional { condition, otherwise, .. } => (condition, otherwise),
            _ => continue,
        };
        let sides = [
            Side { expr, operator: cx.operator_after(left), operand: left, is_left: true },
            Side {
                expr,
                operator: cx.range(right).first.previous(),
                operand: right,
                is_left: false,
            },
        ];
        found.extend(sides.into_iter().find_map(|side| split(cx, side)));
    }
}

/// Goes down the operators of one side, towards where the macro's body or argument would end.
fn split(cx: &Context<'_>, side: Side) -> Option<Diagnostic> {
    const DEEPEST: usize = 8;
    let mut inner = side.operand;
    for _ in 0..DEEPEST {
        let (operator, near, far) = match (cx.ast[inner].kind, side.is_left) {
            (ExprKind::Binary(_, left, right), true) => (cx.operator_after(left), right, left),
            (ExprKind::Binary(_, left, right), false) => (cx.operator_after(left), left, right),
            (ExprKind::Unary(_, operand) | ExprKind::Cast(_, operand), true)
                if cx.range(inner).first != cx.range(operand).first =>
            {
                (cx.range(inner).first, operand, operand)
            }
            (ExprKind::Member { base, .. } | ExprKind::Index(base, _), false) => {
                (cx.operator_after(base), base, base)
            }
            _ => break,
        };
        inner = match broken_piece(cx, side.operator, operator) {
            Some(_) if is_harmless(cx, side, inner) => near,
            Some(piece) => return report(cx, side, operator, piece),
            None if is_in_piece(cx, side.operator, operator) => far,
            None => near,
        };
    }
    None
}

/// Whether one body holds both operators. What lies between them is then in it too.
fn is_in_piece(cx: &Context<'_>, loose: TokenId, tight: TokenId) -> bool {
    token(cx, loose).expansion == token(cx, tight).expansion
}

#[derive(Clone, Copy)]
enum Piece {
    Body(ExpansionId),
    Argument(ExpansionId),
}

fn token(cx: &Context<'_>, id: TokenId) -> Token {
    cx.preprocessed.tokens[id.index()]
}

/// The body or argument that holds the loose operator and its operands, but not the tight one.
fn broken_piece(cx: &Context<'_>, loose: TokenId, tight: TokenId) -> Option<Piece> {
    let output = cx.preprocessed;
    let (own, other) = (token(cx, loose), token(cx, tight));
    if own.expansion == other.expansion {
        return None;
    }
    let neighbours = [loose.previous(), loose.next()].map(|it| token(cx, it));
    let is_inside = |it: Token| {
        output.bodies_around(it).any(|body| body == own.expansion)
            || output.bodies_around(own).any(|call| output.is_in_arguments(it, call))
    };
    if !own.is_written() && !is_inside(other) && neighbours.into_iter().all(is_inside) {
        return Some(Piece::Body(own.expansion));
    }
    // In `APPLY(a, +, b)` the operator is an argument by itself.
    let span = output.spelled_span(own);
    let is_alone = || {
        span.file.is_file()
            && output.file(span.file).text()[span.end as usize..]
                .trim_start()
                .starts_with([',', ')'])
    };
    let call = output.bodies_around(other).find(|&call| output.is_in_arguments(own, call));
    call.filter(|_| !is_alone()).map(Piece::Argument)
}

/// Whether parentheses would give the same value, as in `1 + (a - b)`.
fn is_harmless(cx: &Context<'_>, side: Side, inner: ExprId) -> bool {
    use BinaryOp::*;
    let ExprKind::Binary(loose, _, last) = cx.ast[side.expr].kind else { return false };
    match (cx.ast[inner].kind, loose) {
        (ExprKind::Binary(Add, ..), Add | Subtract) => true,
        (ExprKind::Binary(tight, ..), Multiply | BitAnd | BitOr | BitXor | And | Or)
            if tight == loose =>
        {
            true
        }
        // `a * b / c` is `a * (b / c)` but for rounding, and often the better of the two.
        (ExprKind::Binary(Multiply, ..), Divide) => true,
        (ExprKind::Binary(Multiply, ..), ShiftLeft) => side.is_left,
        (ExprKind::Unary(UnaryOp::Minus, _), Multiply | Divide | Remainder) => true,
        (ExprKind::Unary(UnaryOp::Plus, _), _) => true,
        // A cast of the first operand carries over to the result, unless it cuts something off.
        (ExprKind::Cast(..), _) => !(cx.type_of(inner).is_integer() && cx.is_float(last)),
        _ => false,
    }
}

fn report(cx: &Context<'_>, side: Side, tight: TokenId, piece: Piece) -> Option<Diagnostic> {
    let output = cx.preprocessed;
    let (Piece::Body(call) | Piece::Argument(call)) = piece;
    let definition = output.expanded_macro(call)?;
    let name = cx.text(definition.name);
    let operator = match cx.token_text(tight) {
        "(" => "cast".to_owned(),
        text => format!("`{text}`"),
    };
    let (message, help, key) = match piece {
        Piece::Body(_) => (
            format!("the {operator} beside `{name}` applies to only a part of it"),
            format!("put the body of `{name}` in parentheses"),
            side.operator,
        ),
        Piece::Argument(_) => (
            format!("the {operator} in `{name}` applies to only a part of its argument"),
            format!("put the parameter in parentheses in the body of `{name}`"),
            tight,
        ),
    };
    let expanded =
        &output.tokens[cx.range(side.expr).first.index()..=cx.range(side.expr).last.index()];
    let mut diagnostic = MACRO_PARENTHESES.at(key, message).help(help);
    if expanded.len() <= 24 {
        let text = cllint_front::preprocess::spell(expanded, cx.symbols);
        diagnostic = diagnostic.note(format!("it expands to `{text}`"));
    }
    Some(diagnostic)
}

/// `if (c) TWO_STATEMENTS;`
fn check_statements(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for statement in &cx.ast.stmts {
        let body = match statement.kind {
            StmtKind::If { then, otherwise, .. } => otherwise.unwrap_or(then),
            StmtKind::For { body, .. } | StmtKind::While { body, .. } => body,
            _ => continue,
        };
        found.extend(spill(cx, statement.range.first, body));
    }
}

fn spill(cx: &Context<'_>, keyword: TokenId, body: StmtId) -> Option<Diagnostic> {
    let (output, range) = (cx.preprocessed, cx.ast[body].range);
    let outer = output.use_holding(range.first).filter(|it| it.tokens.start == range.first.0)?;
    let mut rest = (range.last.next().0..outer.tokens.end).map(TokenId);
    if rest.all(|it| cx.token_text(it) == ";") {
        return None;
    }
    let name =
        cx.text(output.expanded_macro(output.bodies_around(token(cx, range.last)).last()?)?.name);
    let message =
        format!("only the first statement of `{name}` is under the `{}`", cx.token_text(keyword));
    let help = "put braces around the use, or `do { ... } while (0)` around the macro's body";
    Some(MACRO_PARENTHESES.at(range, message).help(help))
}

#[cfg(test)]
mod tests {
    use super::MACRO_PARENTHESES;
    use crate::testing::check_rule;

    const MACROS: &str = r"
#define PADDED 30 + 2
#define AREA 4 * 8
#define BIT 1 << 4
#define SQUARE(x) (x * x)
#define LARGER(a, b) (a) > (b) ? (a) : (b)
#define TWICE(x) SQUARE(x) * 2
#define ROW(y) (y) * PADDED
#define CELL(y, x) (y) * 16 + (x)
#define APPLY(a, op, b) (a op b * 2)
#define CLEAR(a, b) a = 0; b = 0
#define BOTH(a, b) do { a = 0; b = 0; } while (0);
";

    #[test]
    fn finds_a_body_or_an_argument_that_is_split() {
        for faulty in [
            "n = n * PADDED",
            "n = PADDED * n",
            "n = n - PADDED",
            "n = 1 + n * PADDED",
            "n = -PADDED",
            "n = n / AREA",
            "n = n % AREA",
            "n = BIT - 1",
            "n = ~BIT",
            "n = LARGER(n, m) + 1",
            "n = 1 + LARGER(n, m)",
            "n = SQUARE(n + 1)",
            "n = TWICE(n - m)",
            "n = ROW(n)",
            "n = 2 * CELL(n, m)",
            "if (n) CLEAR(n, m)",
        ] {
            let marker = "// expect: warning: macro-parentheses";
            check_rule(
                &MACRO_PARENTHESES,
                &format!("{MACROS}void f(int n, int m) {{ {faulty}; }}\n{marker}"),
            );
        }
    }

    #[test]
    fn is_silent_where_the_value_is_the_same() {
        check_rule(
            &MACRO_PARENTHESES,
            &format!(
                "{MACROS}void f(int n, int m, float x) {{
                    n = 1 + PADDED - m + (n < PADDED) + n * AREA / 2 + -AREA + (m & BIT);
                    n = LARGER(n + 1, m * 2);
                    n = SQUARE(n * m) + SQUARE((n + 1)) + n + TWICE(m) + APPLY(n, +, m);
                    x = (float)AREA + n * m + CELL(n, m) + n * m;
                    if (n) BOTH(n, m);
                    if (n) {{ CLEAR(n, m); }}
                }}"
            ),
        );
    }
}
