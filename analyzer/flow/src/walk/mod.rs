//! Turns a function into a [`Trace`], in one pass over its tree.
//!
//! The walk visits each statement once, under a guard: the condition on which a work-item gets
//! there. An assignment under a guard selects between the new value and the old, so branches need
//! no copies of the variables. A jump makes the guard false, and waits in a list for its target.

mod builtins;
mod calls;
mod coordinates;
mod copies;
mod expressions;
mod externals;
mod ids;
mod images;
mod loops;
mod places;
mod statements;
mod stores;
mod variables;

use cllint_base::id::{IndexVec, index_vec};
use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::sema::model::{Constant, Decl, DeclKind, GlobalId, ItemId};
use cllint_front::syntax::ast::ExprId;
use cllint_front::types::{Kind, Scalar, Space, Type};
use cllint_front::unit::Context;
use rustc_hash::FxHashMap;

use self::variables::Slot;
use crate::budgets::Allowance;
use crate::dependencies::Dependencies;
use crate::known_launch::KnownLaunch;
use crate::layout::size_of;
use crate::summary::{Effects, Summary, Variables, is_writable_image};
use crate::term::{Node, ObjectId, Term, Terms};
use crate::trace::{Action, Event, Guard, GuardId, LoopId, Object, Site, Trace, Unfollowed};

struct Walker<'a> {
    trace: Trace,
    /// The function being walked: the analysed one, or a helper expanded in it.
    cx: Context<'a>,
    summaries: &'a [Summary],
    frame: Frame<'a>,
    callers: Vec<ItemId>,
    guard: GuardId,
    /// `guard` and its ancestors, by depth.
    path: Vec<GuardId>,
    slots: Vec<Slot>,
    jumps: Vec<Jump>,
    /// The loops around this point.
    open_loops: Vec<LoopId>,
    /// The variables written through pointers in those loops.
    written_in_loops: Vec<usize>,
    globals: FxHashMap<GlobalId, ObjectId>,
    effects: FxHashMap<ItemId, Effects>,
    /// The lengths of arrays in structs, by a pointer to their start and the size of an element.
    member_arrays: FxHashMap<(Term, u64), u32>,
    /// The number of expressions in the helpers expanded so far.
    expanded: usize,
    /// The operand of the latest `&`, which may be one past the end of its array.
    addressed: Option<ExprId>,
    /// The number of terms at the latest store through a private pointer whose target is uncertain.
    clobbered_at: Term,
    /// The first read by code that is not followed, and the first through an unknown pointer.
    read_by_call: Option<Site>,
    read_anywhere: Option<Site>,
    /// Whether `external` names stand for numbers.
    has_external_numbers: bool,
}

#[derive(Clone, Copy)]
struct Frame<'a> {
    /// The slot of the first local.
    base: usize,
    variables: &'a Variables,
    call: Option<TokenRange>,
    /// The innermost one.
    switch: Option<Switch>,
}

#[derive(Clone, Copy)]
struct Switch {
    entry: GuardId,
    value: Term,
    written: TokenRange,
    matches_no_case: Term,
}

struct Jump {
    target: Target,
    taken: Term,
    /// What a `return` returns.
    value: Term,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Break,
    Continue,
    Return,
    Label(Symbol),
}

pub(crate) fn trace(cx: &Context<'_>, summaries: &[Summary], launch: KnownLaunch) -> Option<Trace> {
    trace_with(cx, summaries, launch, Allowance::Full, None)
}

/// Also keeps the values that a private variable has where the `watched` token names it.
pub(crate) fn trace_with(
    cx: &Context<'_>,
    summaries: &[Summary],
    launch: KnownLaunch,
    allowance: Allowance,
    watched: Option<TokenId>,
) -> Option<Trace> {
    let (_, function) = cx.function()?;
    let root = |holds| Guard {
        parent: GuardId::ALWAYS,
        depth: 0,
        condition: holds,
        holds,
        written: None,
        within: None,
    };
    let trace = Trace {
        launch,
        terms: Terms::with_capacity(cx.ast.exprs.len()),
        guards: index_vec![root(Term::ONE), root(Term::ZERO)],
        events: Vec::new(),
        loops: IndexVec::new(),
        objects: IndexVec::new(),
        points: Vec::new(),
        origins: Vec::new(),
        watched: watched.map(|token| (token, Vec::new())),
        is_kernel: function.is_kernel,
        asks_about_groups: false,
        has_memory_fence: false,
        dimensions: 0,
        asks_about_sub_groups: false,
        has_groups: false,
        unfollowed: None,
        is_complete: true,
        allowance,
        work: 0.into(),
    };
    let mut walker = Walker {
        trace,
        cx: *cx,
        summaries,
        frame: Frame { base: 0, variables: Variables::of(cx, summaries), call: None, switch: None },
        callers: Vec::new(),
        guard: GuardId::ALWAYS,
        path: vec![GuardId::ALWAYS],
        slots: Vec::new(),
        jumps: Vec::new(),
        open_loops: Vec::new(),
        written_in_loops: Vec::new(),
        globals: FxHashMap::default(),
        effects: FxHashMap::default(),
        member_arrays: FxHashMap::default(),
        expanded: 0,
        addressed: None,
        clobbered_at: Term::ZERO,
        read_by_call: None,
        read_anywhere: None,
        // A kernel that asks for no id itself may get its ids from the host's macros, as in `a[GLOBAL_ID]`.
        has_external_numbers: Effects::of(cx, summaries).asks_id,
    };
    let parameters = cx.model.locals.iter().take(function.parameters.len());
    let arguments: Vec<_> = parameters.map(|parameter| walker.argument(parameter)).collect();
    walker.function_body(&arguments);
    walker.finish();
    walker.trace.work.set(walker.trace.terms.count() + walker.expanded);
    Some(walker.trace)
}

impl Walker<'_> {
    /// What the analysed function gets for a parameter. A kernel's buffers are distinct.
    fn argument(&mut self, parameter: &Decl) -> Term {
        let DeclKind::Parameter(position) = parameter.kind else { return Term::UNKNOWN };
        let (known, ty) = (&self.trace.launch, parameter.ty);
        let (size, value) = (known.buffer(position), known.argument(position));
        if let Some(space @ (Space::Global | Space::Local | Space::Constant)) =
            ty.pointee().and_then(|pointee| pointee.space)
        {
            let object = self.new_object(parameter, space, size);
            self.trace.objects[object].parameter = Some(position);
            return self.terms().add(Node::Address(object, 0));
        }
        if !self.trace.is_kernel || ty.is_pointer() {
            return Term::UNKNOWN;
        }
        if is_writable_image(ty) {
            let object = self.new_object(parameter, Space::Global, None);
            self.trace.objects[object].parameter = Some(position);
        }
        match value {
            Some(Constant::Int(value)) => self.terms().constant(value),
            Some(Constant::Float(value)) => self.terms().add(Node::Float(value.to_bits())),
            _ => {
                let argument = self.terms().add(Node::Argument { parameter: position, offset: 0 });
                self.typed(argument, ty)
            }
        }
    }

    /// Notes the type of a value, if it is an integer.
    fn typed(&mut self, value: Term, ty: Type) -> Term {
        if let Some(scalar) = ty.arithmetic().filter(|it| it.is_integer()) {
            self.terms().note_type(value, scalar);
        } else if ty.is_pointer() && matches!(self.trace.terms[value], Node::Carried { .. }) {
            self.terms().note_type(value, Scalar::Long);
        }
        value
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.trace.terms
    }

    fn size_of(&self, ty: Type) -> Option<u64> {
        size_of(&self.cx, ty)
    }

    fn new_object(&mut self, decl: &Decl, space: Space, size: Option<u64>) -> ObjectId {
        self.trace.objects.push(Object {
            declared: decl.name.token,
            space,
            is_image: matches!(decl.ty.kind, Kind::Image(..)),
            parameter: None,
            size,
            slot: None,
            is_aliased: false,
            has_escaped: false,
            contents: Dependencies::empty(),
        })
    }

    fn object_of(&mut self, pointer: Term) -> Option<&mut Object> {
        let object = self.trace.terms.object(pointer)?;
        self.trace.objects.get_mut(object)
    }

    fn emit(&mut self, action: Action, range: TokenRange) {
        if self.is_live() {
            let (site, within) = (self.site(range), self.open_loops.last().copied());
            self.trace.events.push(Event { action, guard: self.guard, site, within });
        }
    }

    fn site(&self, range: TokenRange) -> Site {
        Site { range, call: self.frame.call }
    }

    /// Notes that something happens here which the trace does not show.
    fn miss(&mut self, what: Unfollowed, range: TokenRange) {
        let site = self.site(range);
        self.trace.unfollowed.get_or_insert((what, site));
    }

    fn is_live(&self) -> bool {
        self.guard != GuardId::NEVER && self.trace.is_complete
    }

    fn give_up(&mut self, why: Unfollowed, range: TokenRange) {
        self.miss(why, range);
        self.trace.is_complete = false;
    }

    fn reached(&self) -> Term {
        self.trace[self.guard].holds
    }

    /// Whether a work-item that satisfies `outer` gets here. That depends on less than `reached` does.
    fn reached_from(&mut self, outer: GuardId) -> Term {
        const MOST_CONDITIONS: usize = 8;
        let own = self
            .path
            .get(self.trace[outer].depth as usize + 1..)
            .filter(|_| self.is_live() && self.holds(outer));
        let Some(own) = own.filter(|it| it.len() <= MOST_CONDITIONS && outer != GuardId::ALWAYS)
        else {
            return self.reached();
        };
        let Trace { guards, terms, .. } = &mut self.trace;
        own.iter()
            .map(|&it| guards[it].condition)
            .reduce(|a, b| terms.and(a, b))
            .unwrap_or(Term::ONE)
    }

    fn set_guard(&mut self, guard: GuardId) {
        self.guard = guard;
        if guard == GuardId::NEVER {
            return;
        }
        self.path.resize(self.trace[guard].depth as usize + 1, GuardId::NEVER);
        let mut ancestor = guard;
        while !self.holds(ancestor) {
            self.path[self.trace[ancestor].depth as usize] = ancestor;
            ancestor = self.trace[ancestor].parent;
        }
    }

    /// Whether the current guard implies `guard`.
    fn holds(&self, guard: GuardId) -> bool {
        self.path.get(self.trace[guard].depth as usize) == Some(&guard)
    }

    /// Goes on with the work-items that satisfy both `parent` and `condition`.
    fn narrow(&mut self, parent: GuardId, condition: Term, written: Option<TokenRange>) {
        let guard = match self.trace.terms.as_constant(condition) {
            _ if parent == GuardId::NEVER => parent,
            Some(0) => GuardId::NEVER,
            Some(_) => parent,
            None => {
                let Guard { depth, holds, .. } = self.trace[parent];
                let holds = self.terms().and(holds, condition);
                let depth = depth + 1;
                self.trace.guards.push(Guard {
                    parent,
                    depth,
                    condition,
                    holds,
                    written,
                    within: self.open_loops.last().copied(),
                })
            }
        };
        self.set_guard(guard);
    }

    fn jump(&mut self, target: Target, value: Term) {
        if self.is_live() {
            self.jumps.push(Jump { target, taken: self.reached(), value });
        }
        self.set_guard(GuardId::NEVER);
    }

    /// Removes the jumps to `target` that were made since there were `mark` of them.
    fn land(&mut self, mark: usize, target: Target) -> Vec<Jump> {
        self.jumps.extract_if(mark.., |jump| jump.target == target).collect()
    }

    /// Goes on with the work-items that entered under `entry` and have not jumped away since.
    fn rejoin(&mut self, entry: GuardId, mark: usize) {
        let mut has_left = Term::ZERO;
        for jump in &self.jumps[mark..] {
            has_left = self.trace.terms.or(has_left, jump.taken);
        }
        let remains = self.terms().not(has_left);
        self.narrow(entry, remains, None);
    }

    /// Notes that one pointer may hold either value.
    fn alias(&mut self, a: Term, b: Term) {
        let (first, second) = (self.trace.terms.object(a), self.trace.terms.object(b));
        if first != second {
            let is_private = |it: ObjectId| self.trace[it].space == Space::Private;
            if first.zip(second).is_some_and(|(a, b)| is_private(a) != is_private(b)) {
                self.miss(Unfollowed::Pointer, self.cx.item.range.first.into());
            }
            for object in [first, second].into_iter().flatten() {
                self.trace.objects[object].is_aliased = true;
            }
        }
    }

    fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.alias(then, otherwise);
        self.terms().select(condition, then, otherwise)
    }
}
