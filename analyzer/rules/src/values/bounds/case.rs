//! One access under one of its limits, and what the checks of guards ask about the two.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::OUT_OF_BOUNDS;
use cllint_flow::facts::{Atom, Definitions, Polynomial};

use super::access::{Access, Limit};
use super::counts::{Count, is_count};
use crate::queries::Queries;

pub(super) struct Case<'a> {
    pub values: &'a Definitions<'a>,
    pub access: &'a Access,
    pub limit: &'a Limit,
    pub all: &'a [Access],
}

impl Case<'_> {
    pub fn report(&self, fault: &str, of_test: impl Into<String>) -> Diagnostic {
        let (cx, expr) = (self.values.cx, self.access.expr);
        OUT_OF_BOUNDS
            .at(cx.range(expr), format!("`{}` {fault}", cx.quoted(expr)))
            .related(cx.range(self.limit.test), of_test)
    }

    /// The two sides of the limit, as written.
    pub fn sides(&self) -> [String; 2] {
        [self.limit.low_expr, self.limit.high_expr].map(|it| self.values.cx.quoted(it))
    }

    pub fn count(&self) -> Count {
        is_count(self.values, &self.limit.high)
    }

    /// Whether the value is an id, or a loop's counter that starts at one or at 0.
    pub fn runs_from_zero(&self, value: &Polynomial) -> bool {
        let is_id = |atom: Atom| atom.id().is_some_and(|it| it.varies());
        let first = |atom: Atom| {
            let in_index = self.access.index.atoms().find(|&it| it == atom)?;
            let first = self.values.stepped(in_index.expr).filter(|it| !it.is_down)?.first?;
            Some(self.values.polynomial(first))
        };
        let start = value.as_atom().and_then(first).unwrap_or_else(|| value.clone());
        start.offset() == 0
            && !start.subtracts()
            && start.terms().iter().all(|term| term.factors.iter().any(|&it| is_id(it)))
    }

    pub fn is_counter(&self, value: &Polynomial) -> bool {
        !value.atoms().any(|it| it.id().is_some())
    }

    /// Whether a guard other than the limit mentions the atom. A test for its sign does not count.
    pub fn is_guarded_otherwise(&self, atom: Atom) -> bool {
        let (values, cx) = (self.values, self.values.cx);
        let mut others = self.access.guards.iter().filter(|it| it.test != self.limit.test);
        others.any(|guard| {
            let is_sign =
                guard.ordering(cx).is_some_and(|it| !it.is_strict && cx.integer(it.low) == Some(0));
            !is_sign && values.depends_on(guard.test, |it| values.key(it) == atom.key)
        })
    }

    pub fn is_only_guard(&self) -> bool {
        !self.limit.low.atoms().any(|it| self.is_guarded_otherwise(it))
    }
}
