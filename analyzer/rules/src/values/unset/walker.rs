//! The state of the walk, and the places where a value counts as used.

use std::rc::Rc;

use cllint_base::symbol::Symbol;
use cllint_base::token::TokenRange;
use cllint_flow::facts::Definitions;
use cllint_front::sema::model::{Decl, DeclKind, LocalId};
use cllint_front::syntax::ast::ExprId;
use cllint_front::types::{Kind, Space};
use cllint_front::unit::Context;
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::{Condition, ConditionKind, Object, State, Taint, Unset};
use super::witness::can_reach;

/// The expressions of helpers that are walked for one function.
const HELPER_BUDGET: usize = 6_000;
/// The runs of bytes that are copied at branches, for one function.
const COPY_BUDGET: usize = 200_000;
/// The uses in one function whose conditions are looked into.
const WITNESS_BUDGET: usize = 256;

pub(super) fn starts_unset(decl: &Decl) -> bool {
    matches!(decl.kind, DeclKind::Variable)
        && decl.initializer.is_none()
        && decl.ty.space == Some(Space::Private)
        && !matches!(decl.ty.innermost_element().kind, Kind::Unknown | Kind::Opaque(_))
}

/// A tainted value that reaches an output, an address or a branch.
pub(super) struct Use {
    pub taint: Rc<Taint>,
    /// In the function that is being checked.
    pub read: ExprId,
    pub path: Vec<Condition>,
}

/// Where a pointer into a variable points, in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pointer {
    pub object: Object,
    pub offset: Option<u64>,
    pub object_size: u64,
}

#[derive(Default)]
pub(super) struct Value {
    pub unset: Unset,
    pub pointer: Option<Pointer>,
}

impl From<Unset> for Value {
    fn from(unset: Unset) -> Self {
        Self { unset, pointer: None }
    }
}

/// What the walks of a function and of its helpers have in common.
pub(super) struct Shared {
    /// `None` in code that is not reached.
    pub state: Option<State>,
    pub uses: Vec<Use>,
    /// The pointer variables that never change, and what each points to.
    pub pointers: FxHashMap<Object, Pointer>,
    /// The variables that a pointer which is not followed may write.
    pub escaped: FxHashSet<Object>,
    /// Each variable that is given a value, in order.
    pub writes: Vec<Object>,
    pub frames: u32,
    pub helper_budget: usize,
    copy_budget: usize,
    witness_budget: usize,
}

impl Shared {
    pub fn new(cx: &Context<'_>) -> Self {
        Self {
            state: Some(State::default()),
            uses: Vec::new(),
            pointers: FxHashMap::default(),
            escaped: FxHashSet::default(),
            writes: Vec::new(),
            frames: 0,
            helper_budget: HELPER_BUDGET,
            copy_budget: COPY_BUDGET + cx.ast.exprs.len(),
            witness_budget: WITNESS_BUDGET,
        }
    }

    /// A copy of the state, for another branch. Once the budget is spent, nothing is reached.
    pub fn fork(&mut self) -> Option<State> {
        let left = self.copy_budget.checked_sub(self.state.as_ref()?.weight());
        self.copy_budget = left.unwrap_or(0);
        self.state = self.state.take().filter(|_| left.is_some());
        self.state.clone()
    }

    pub fn path(&self) -> &[Condition] {
        self.state.as_ref().map_or(&[], |it| &it.path)
    }

    pub fn assume(&mut self, range: TokenRange, kind: ConditionKind) {
        self.state = self.state.take().map(|it| it.under(range, kind));
    }

    pub fn unset(&self, object: Object) -> Option<&Unset> {
        self.state.as_ref()?.unset.get(&object).filter(|_| !self.escaped.contains(&object))
    }

    /// From here on, anything may write through the pointer.
    pub fn escape(&mut self, pointer: Option<Pointer>) {
        self.escaped.extend(pointer.map(|it| it.object));
        self.set_all_of(pointer);
    }

    pub fn set_all_of(&mut self, pointer: Option<Pointer>) {
        if let (Some(Pointer { object, .. }), Some(state)) = (pointer, &mut self.state) {
            state.unset.remove(&object);
            self.writes.push(object);
        }
    }

    /// For code that may set any variable.
    pub fn set_everything(&mut self) {
        if let Some(state) = &mut self.state {
            self.writes.extend(std::mem::take(&mut state.unset).into_keys());
        }
    }
}

/// How a helper is reached from the function that is being checked.
#[derive(Clone, Copy)]
pub(super) struct Caller<'a> {
    pub values: &'a Definitions<'a>,
    pub call: ExprId,
    pub path_length: usize,
    pub depth: u8,
}

/// Walks one call of one function.
pub(super) struct Walker<'a> {
    pub cx: &'a Context<'a>,
    pub values: &'a Definitions<'a>,
    pub shared: &'a mut Shared,
    pub caller: Option<Caller<'a>>,
    pub frame: u32,
    /// The ways out of the innermost loop or `switch`, and to the next round.
    pub breaks: Vec<State>,
    pub continues: Vec<State>,
    pub gotos: FxHashMap<Symbol, Vec<State>>,
    pub returns: Vec<(State, Unset)>,
    /// The innermost `switch`: its value, and the state in which it jumps.
    pub switch: Option<(ExprId, Option<State>)>,
    /// How many `return`s, `goto`s and calls that never return were passed.
    pub exits: usize,
}

impl<'a> Walker<'a> {
    pub fn new(
        values: &'a Definitions<'a>,
        shared: &'a mut Shared,
        caller: Option<Caller<'a>>,
    ) -> Self {
        let frame = shared.frames;
        shared.frames += 1;
        Self {
            cx: values.cx,
            values,
            shared,
            caller,
            frame,
            breaks: Vec::new(),
            continues: Vec::new(),
            gotos: FxHashMap::default(),
            returns: Vec::new(),
            switch: None,
            exits: 0,
        }
    }

    pub fn object(&self, variable: LocalId) -> Object {
        Object { frame: self.frame, variable }
    }

    /// A helper's conditions are not followed, since they depend on what it is given.
    pub fn own(&self, kind: ConditionKind) -> ConditionKind {
        if self.caller.is_some() { ConditionKind::Unknown } else { kind }
    }

    /// The value of `expr` decides an output, an address or a branch.
    pub fn use_value(&mut self, value: &Unset, expr: ExprId) {
        let path = self.shared.path();
        let (values, expr) = match self.caller {
            Some(caller) if path.len() > caller.path_length => return,
            Some(caller) => (caller.values, caller.call),
            None => (self.values, expr),
        };
        // A helper's own check reports what it does with its own variables.
        let is_ours =
            |it: &Rc<Taint>| self.caller.is_none() || it.origin.frame == 0 || it.read.is_some();
        if let Some(taint) = value.any().filter(is_ours)
            && self.shared.state.is_some()
            && self.shared.witness_budget > 0
        {
            let used = can_reach(values, &taint, path).then(|| Use {
                read: taint.read.unwrap_or(expr),
                taint,
                path: path.to_vec(),
            });
            self.shared.uses.extend(used);
            self.shared.witness_budget -= 1;
        }
    }
}
