//! Runs a model.

use super::{Expression, INPUTS, Statement, VARIABLES};

const MOST_ROUNDS: usize = 200;

/// An action that was reached.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub kind: usize,
    pub id: usize,
    pub operand: i32,
    /// The rounds of the loops around it.
    pub rounds: [usize; 2],
}

/// `None` if the run is long, or does what C leaves undefined.
pub fn run(body: &[Statement], inputs: [i32; INPUTS]) -> Option<Vec<Event>> {
    let mut machine = Machine::default();
    machine.values[..INPUTS].copy_from_slice(&inputs);
    machine.values[INPUTS + 1] = 1;
    machine.block(body)?;
    Some(machine.events)
}

#[derive(Default)]
struct Machine {
    values: [i32; VARIABLES.len()],
    rounds: [usize; 2],
    all_rounds: usize,
    events: Vec<Event>,
}

#[derive(PartialEq)]
enum Exit {
    End,
    Break,
    Continue,
    Return,
}

impl Machine {
    fn block(&mut self, body: &[Statement]) -> Option<Exit> {
        for statement in body {
            let exit = self.statement(statement)?;
            if exit != Exit::End {
                return Some(exit);
            }
        }
        Some(Exit::End)
    }

    fn statement(&mut self, statement: &Statement) -> Option<Exit> {
        match *statement {
            Statement::Action { kind, id, ref operand } => {
                let operand = self.value(operand)?;
                self.events.push(Event { kind, id, operand, rounds: self.rounds });
            }
            Statement::Assign(variable, ref value) => self.values[variable] = self.value(value)?,
            Statement::If(ref test, ref yes, ref no) => {
                return self.block(if self.value(test)? != 0 { yes } else { no });
            }
            Statement::For { counter, ref from, ref test, ref next, ref body } => {
                let level = counter - super::COUNTERS;
                self.values[counter] = self.value(from)?;
                while self.value(test)? != 0 {
                    self.rounds[level] += 1;
                    self.all_rounds = Some(self.all_rounds + 1).filter(|it| *it < MOST_ROUNDS)?;
                    match self.block(body)? {
                        Exit::Break => break,
                        Exit::Return => return Some(Exit::Return),
                        Exit::End | Exit::Continue => self.values[counter] = self.value(next)?,
                    }
                }
                self.rounds[level] = 0;
            }
            Statement::Break => return Some(Exit::Break),
            Statement::Continue => return Some(Exit::Continue),
            Statement::Return => return Some(Exit::Return),
        }
        Some(Exit::End)
    }

    fn value(&self, expression: &Expression) -> Option<i32> {
        match expression {
            Expression::Number(number) => Some(*number),
            Expression::Variable(index) => Some(self.values[*index]),
            Expression::Binary(operator, it) => {
                binary(operator, self.value(&it[0])?, self.value(&it[1])?)
            }
            Expression::Below(it) => {
                Some(((self.value(&it[0])? as u32) < self.value(&it[1])? as u32).into())
            }
            Expression::Choice(it) => self.value(&it[if self.value(&it[0])? != 0 { 1 } else { 2 }]),
        }
    }
}

fn binary(operator: &str, a: i32, b: i32) -> Option<i32> {
    let may_shift = a >= 0 && (0..31).contains(&b);
    Some(match operator {
        "+" => a.checked_add(b)?,
        "-" => a.checked_sub(b)?,
        "*" => a.checked_mul(b)?,
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "&" => a & b,
        "^" => a ^ b,
        "|" => a | b,
        "<<" if may_shift => a.checked_mul(1 << b)?,
        ">>" if may_shift => a >> b,
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "&&" => (a != 0 && b != 0).into(),
        "||" => (a != 0 || b != 0).into(),
        _ => return None,
    })
}
