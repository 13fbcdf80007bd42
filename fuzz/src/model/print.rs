//! Prints a model as C, which is OpenCL C and C++ too.

use std::fmt::{self, Display, Write};

use super::{Expression, Statement, VARIABLES};

/// The text of each kind of action. `@` stands for its operand, and `#` for its id.
pub type Dialect<'a> = &'a [&'a str];

/// Declares the variables that are no inputs.
pub fn print(body: &[Statement], actions: Dialect) -> String {
    let mut text = "int a = 0, b = 1;\n".to_owned();
    block(body, actions, &mut text).unwrap();
    text
}

fn block(body: &[Statement], actions: Dialect, text: &mut String) -> fmt::Result {
    for statement in body {
        match statement {
            Statement::Action { kind, operand, id } => {
                let action = actions[*kind].replace('#', &id.to_string());
                writeln!(text, "{}", action.replace('@', &operand.to_string()))?;
            }
            Statement::Assign(name, value) => writeln!(text, "{} = {value};", VARIABLES[*name])?,
            Statement::If(test, yes, no) => {
                writeln!(text, "if ({test}) {{")?;
                block(yes, actions, text)?;
                if !no.is_empty() {
                    writeln!(text, "}} else {{")?;
                    block(no, actions, text)?;
                }
                writeln!(text, "}}")?;
            }
            Statement::For { counter, from, test, next, body } => {
                let name = VARIABLES[*counter];
                writeln!(text, "for (int {name} = {from}; {test}; {name} = {next}) {{")?;
                block(body, actions, text)?;
                writeln!(text, "}}")?;
            }
            Statement::Break => writeln!(text, "break;")?,
            Statement::Continue => writeln!(text, "continue;")?,
            Statement::Return => writeln!(text, "return;")?,
        }
    }
    Ok(())
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Variable(index) => write!(f, "{}", VARIABLES[*index]),
            Self::Binary(operator, it) => write!(f, "({} {operator} {})", it[0], it[1]),
            Self::Below(it) => write!(f, "((unsigned){} < (unsigned){})", it[0], it[1]),
            Self::Choice(it) => write!(f, "({} ? {} : {})", it[0], it[1], it[2]),
        }
    }
}
