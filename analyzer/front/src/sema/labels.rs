//! Labels and the jumps to them (C99 6.8.1, 6.8.6.1), with GNU's local labels and addresses.

use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenRange};
use rustc_hash::FxHashMap;

use super::Checker;
use super::errors::*;
use super::model::{Entity, ExprFacts, Role};
use crate::syntax::ast::{ExprId, Name};
use crate::types::Type;

/// A label's name, and where `__label__` declares it if it is local to a block.
type Label = (Symbol, Option<TokenId>);

/// The labels of one function or block literal.
#[derive(Default)]
pub(super) struct Labels {
    defined: FxHashMap<Label, TokenId>,
    used: Vec<(Label, TokenId)>,
    /// What `__label__` has declared in the open blocks.
    pub locals: Vec<Name>,
}

impl Labels {
    fn meant_by(&self, name: Name) -> Label {
        let local = self.locals.iter().rfind(|it| it.symbol == name.symbol);
        (name.symbol, local.map(|it| it.token))
    }

    pub fn add_use(&mut self, name: Name) {
        self.used.push((self.meant_by(name), name.token));
    }
}

impl Checker<'_> {
    pub(super) fn declare_local_labels(&mut self, statement: TokenRange) {
        for token in statement.iter().skip(1).step_by(2) {
            let symbol = self.preprocessed.tokens[token.index()].symbol;
            self.body.labels.locals.push(Name { symbol, token });
        }
    }

    pub(super) fn define_label(&mut self, name: Name) {
        self.mention(name.token, Entity::Label(name.token), Role::Definition);
        let labels = &mut self.body.labels;
        if let Some(earlier) = labels.defined.insert(labels.meant_by(name), name.token) {
            let what = format!("label `{}`", self.text(name.symbol));
            self.report(redefinition::repeated(&what, name.token, earlier));
        }
    }

    /// Called at the end of a body, since a jump may go forward.
    pub(super) fn resolve_labels(&mut self, labels: &Labels) {
        for &(label, token) in &labels.used {
            if let Some(&definition) = labels.defined.get(&label) {
                self.mention(token, Entity::Label(definition), Role::Use);
            } else {
                let message = format!("this function has no label `{}`", self.text(label.0));
                self.report(UNDECLARED.at(token, message));
            }
        }
    }

    /// `&&label` points into no address space, so nothing but a jump can use it.
    pub(super) fn label_address(&mut self, name: Name) -> ExprFacts {
        if self.at_program_scope() {
            return self.reject(SYNTAX.at(name.token, "a label must be inside a function"));
        }
        self.body.labels.add_use(name);
        ExprFacts::value(Type::pointer_to(Type::VOID))
    }

    pub(super) fn computed_goto(&mut self, keyword: TokenId, address: ExprId) {
        self.value(address);
        self.model.has_errors = true;
        let message = "a computed `goto` is GNU C, which drivers may refuse";
        self.report(UNSUPPORTED_C.at(keyword, message).warning().help("use a `switch`"));
    }
}
