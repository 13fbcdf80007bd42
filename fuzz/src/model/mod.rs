//! Small integer programs that can be both printed and run. What a run does is the oracle for an
//! analysis of the text.

mod print;
mod run;

pub use print::{Dialect, print};
pub use run::{Event, run};

use crate::Choices;

/// The caller gives the first five their values: ids and arguments. The program assigns `a` and
/// `b`, and the last two count its loops.
pub const VARIABLES: [&str; 9] = ["l", "i", "y", "n", "m", "a", "b", "j", "k"];
pub const INPUTS: usize = 5;
const COUNTERS: usize = 7;
const DEPTH: usize = 4;

pub enum Expression {
    Number(i32),
    Variable(usize),
    Binary(&'static str, Box<[Expression; 2]>),
    /// The first is below the second, both as `unsigned`.
    Below(Box<[Expression; 2]>),
    Choice(Box<[Expression; 3]>),
}

pub enum Statement {
    /// A statement whose text the caller supplies, by its kind. It has one operand.
    Action {
        kind: usize,
        operand: Expression,
        id: usize,
    },
    Assign(usize, Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// It sets the counter to `from`, and to `next` after each round.
    For {
        counter: usize,
        from: Expression,
        test: Expression,
        next: Expression,
        body: Vec<Self>,
    },
    Break,
    Continue,
    Return,
}

/// Its actions are of `kinds` kinds, and have the ids from 0 up.
pub fn generate(choices: &mut Choices, kinds: usize) -> Vec<Statement> {
    let mut generator = Generator { choices, kinds, actions: 0, loops: 0 };
    let mut body = Vec::new();
    while !generator.choices.0.is_empty() {
        body.push(generator.statement(0));
    }
    body
}

struct Generator<'a, 'b> {
    choices: &'a mut Choices<'b>,
    kinds: usize,
    actions: usize,
    loops: usize,
}

impl Generator<'_, '_> {
    fn statement(&mut self, depth: usize) -> Statement {
        match self.choices.below(if depth < DEPTH { 16 } else { 9 }) {
            7 | 8 => Statement::Assign(INPUTS + self.choices.below(2), self.expression(0)),
            9 | 10 => Statement::If(self.test(0), self.block(depth), Vec::new()),
            11 => Statement::If(self.test(0), self.block(depth), self.block(depth)),
            12 => {
                let jump = match self.choices.below(if self.loops > 0 { 3 } else { 1 }) {
                    0 => Statement::Return,
                    1 => Statement::Break,
                    _ => Statement::Continue,
                };
                Statement::If(self.test(0), vec![jump], Vec::new())
            }
            13.. if COUNTERS + self.loops < VARIABLES.len() => self.counted_loop(depth),
            _ => {
                self.actions += 1;
                let (kind, id) = (self.choices.below(self.kinds), self.actions - 1);
                Statement::Action { kind, id, operand: self.expression(0) }
            }
        }
    }

    fn counted_loop(&mut self, depth: usize) -> Statement {
        let counter = COUNTERS + self.loops;
        let (comparison, step) = self.choices.one_of(&[
            ("<", "+"),
            ("<=", "+"),
            ("!=", "+"),
            ("<", "*"),
            (">", "-"),
            (">=", "-"),
            (">", "/"),
            (">", ">>"),
        ]);
        let from = self.expression(1);
        let test = binary(comparison, Expression::Variable(counter), self.expression(1));
        let next = binary(step, Expression::Variable(counter), self.expression(DEPTH));
        self.loops += 1;
        let body = self.block(depth);
        self.loops -= 1;
        Statement::For { counter, from, test, next, body }
    }

    fn block(&mut self, depth: usize) -> Vec<Statement> {
        (0..=self.choices.below(4)).map(|_| self.statement(depth + 1)).collect()
    }

    fn test(&mut self, depth: usize) -> Expression {
        match self.choices.one_of(&["<", "==", ">=", "!=", ">", "<=", "&&", "||", "unsigned"]) {
            "unsigned" => Expression::Below([(); 2].map(|()| self.expression(depth + 1)).into()),
            "&&" | "||" if depth >= DEPTH => self.expression(depth),
            both @ ("&&" | "||") => binary(both, self.test(depth + 1), self.test(depth + 1)),
            other => binary(other, self.expression(depth + 1), self.expression(depth + 1)),
        }
    }

    fn expression(&mut self, depth: usize) -> Expression {
        const NUMBERS: [i32; 12] = [1, 2, 0, 3, 4, 5, 7, 8, 16, 31, -1, i32::MAX];
        const OPERATORS: [&str; 12] =
            ["+", "+", "-", "*", "*", "/", "%", "&", "^", "|", "<<", ">>"];
        match self.choices.below(if depth < DEPTH { 12 } else { 7 }) {
            0..4 => Expression::Variable(self.choices.below(COUNTERS + self.loops)),
            4..7 => Expression::Number(self.choices.one_of(&NUMBERS)),
            7..11 => {
                let operator = self.choices.one_of(&OPERATORS);
                binary(operator, self.expression(depth + 1), self.expression(depth + 1))
            }
            _ => {
                let test = self.test(depth + 1);
                let [yes, no] = [(); 2].map(|()| self.expression(depth + 1));
                Expression::Choice([test, yes, no].into())
            }
        }
    }
}

fn binary(operator: &'static str, left: Expression, right: Expression) -> Expression {
    Expression::Binary(operator, [left, right].into())
}
