//! Calls of builtins, and of helpers, which are walked in place.

use std::mem::take;

use cllint_flow::cfg::is_halt;
use cllint_flow::facts::Definitions;
use cllint_front::sema::model::{DeclId, GlobalId, LocalId, Meaning};
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::types::{Kind, Type};
use cllint_front::unit::{BuiltinCall, Context};

use super::memory::{ConditionKind, State, Taint, Unset};
use super::walker::{Caller, Value, Walker, starts_unset};

const DEEPEST_HELPER: u8 = 6;

/// Whether a helper returns a struct or a vector, and declares one of that type with no value.
pub(super) fn may_return_unset(cx: &Context<'_>, callee: GlobalId) -> bool {
    let result = cx.global(callee).ty.signature().map(|it| it.result.kind);
    matches!(result, Some(Kind::Record(_) | Kind::Vector(..)))
        && cx.definition(callee).is_some_and(|it| {
            it.model.locals.iter().any(|it| Some(it.ty.kind) == result && starts_unset(it))
        })
}

impl Walker<'_> {
    pub fn call(&mut self, expr: ExprId) -> Unset {
        let cx = self.cx;
        let ExprKind::Call(_, arguments) = cx.ast[expr].kind else { return Unset::default() };
        let result = match (cx.builtin_call(expr), cx.facts(expr).meaning) {
            (Some(call), _) => self.builtin(&call),
            (_, Meaning::Decl(DeclId::Global(callee))) => {
                self.helper(expr, callee, &cx.ast[arguments])
            }
            // An unknown macro may assign to its arguments.
            _ => {
                cx.ast[arguments].iter().for_each(|&it| self.lend(it));
                Unset::default()
            }
        };
        if is_halt(cx, expr) {
            self.exits += 1;
            self.shared.state = None;
        }
        result
    }

    fn builtin(&mut self, call: &BuiltinCall<'_>) -> Unset {
        let (cx, name, ty) = (self.cx, call.name, self.cx.type_of(call.expr));
        let is_any_of = |words: &[&str]| words.iter().any(|it| name.contains(it));
        match call.arguments {
            &[data, offset, pointer] if name.starts_with("vstore") => {
                let value = self.number(data);
                self.use_operand(offset, u8::MAX);
                self.use_operand(pointer, u8::MAX);
                let space = cx.type_of(pointer).pointee().and_then(|it| it.space);
                self.output(&value, data, Type { space, ..cx.type_of(data) });
            }
            &[offset, pointer] if name.starts_with("vload") && !name.contains("half") => {
                self.use_operand(offset, u8::MAX);
                let lanes = ty.lanes().map_or(1, |it| i64::from(it.1));
                let first =
                    self.pointee(pointer, cx.integer(offset).and_then(|it| it.checked_mul(lanes)));
                return first
                    .map(|it| self.load(&it.times(lanes.unsigned_abs()), call.expr))
                    .unwrap_or_default();
            }
            // Of a coordinate and a colour, the image decides how many lanes count.
            all if is_any_of(&["read_image", "write_image"]) => {
                all.iter().for_each(|&it| self.use_operand(it, 1))
            }
            all if is_any_of(&["atom", "printf", "vload"]) => {
                all.iter().for_each(|&it| self.use_operand(it, u8::MAX))
            }
            // These take only some lanes, some bits or some work-items' values.
            all if is_any_of(&["select", "shuffle", "swizzle", "cross", "align", "perm"]) => {
                all.iter().for_each(|&it| drop(self.number(it)))
            }
            all if is_any_of(&["group", "as_"]) || ty.lanes().is_none() => {
                all.iter().for_each(|&it| self.lose_track(it))
            }
            all => {
                let result = self.lane_by_lane(all, ty);
                return self.mark_read(result, call.expr);
            }
        }
        Unset::default()
    }

    fn use_operand(&mut self, operand: ExprId, lanes: u8) {
        let value = self.number(operand);
        let size = self.cx.type_of(operand).lanes().map_or(8, |it| it.0.size());
        self.use_value(&value.slice(&(0..u64::from(size) * u64::from(lanes))), operand);
    }

    fn helper(&mut self, call: ExprId, callee: GlobalId, arguments: &[ExprId]) -> Unset {
        let cx = self.cx;
        let Some(inner) =
            cx.definition(callee).filter(|it| !it.model.has_errors && it.body().is_some())
        else {
            arguments.iter().for_each(|&it| self.lose_track(it));
            return Unset::default();
        };
        let types = cx.global(callee).ty.signature().map_or(&[][..], |it| &it.parameters);
        let values = arguments.iter().zip(types).map(|(&argument, &ty)| {
            let value = self.value(argument);
            self.converted(value, cx.type_of(argument), ty)
        });
        let values = Vec::from_iter(values);
        let matters = |it: &Value| {
            !it.unset.is_empty()
                || it.pointer.is_some_and(|it| self.shared.unset(it.object).is_some())
        };
        let depth = self.caller.map_or(0, |it| it.depth) + 1;
        let budget = self.shared.helper_budget.checked_sub(inner.ast.exprs.len());
        match budget.filter(|_| depth <= DEEPEST_HELPER && values.len() <= inner.model.locals.len())
        {
            _ if !values.iter().any(matters) && !may_return_unset(cx, callee) => {
                self.shared.writes.extend(values.iter().filter_map(|it| Some(it.pointer?.object)));
                Unset::default()
            }
            Some(budget) => {
                self.shared.helper_budget = budget;
                self.walk_helper(&inner, call, values, depth)
            }
            None => {
                for (value, &argument) in values.into_iter().zip(arguments) {
                    self.shared.set_all_of(value.pointer);
                    self.use_if_certain(value.unset, argument);
                }
                Unset::default()
            }
        }
    }

    fn walk_helper(
        &mut self,
        cx: &Context<'_>,
        call: ExprId,
        arguments: Vec<Value>,
        depth: u8,
    ) -> Unset {
        let (values, path) = (Definitions::new(cx), self.shared.path().to_vec());
        // A pointer is taken not to outlive the helper that loses track of it.
        let escaped = self.shared.escaped.clone();
        let caller = self.caller.unwrap_or(Caller {
            values: self.values,
            call,
            path_length: path.len(),
            depth,
        });
        let mut walker = Walker::new(&values, self.shared, Some(Caller { depth, ..caller }));
        for (position, value) in arguments.into_iter().enumerate() {
            walker.initialize(LocalId::new(position), value);
        }
        if let Some(body) = cx.body() {
            walker.statement(body);
        }
        let (frame, (mut ends, mut results)): (_, (Vec<_>, Vec<_>)) =
            (walker.frame, take(&mut walker.returns).into_iter().unzip());
        results
            .resize_with(results.len() + usize::from(self.shared.state.is_some()), Unset::default);
        ends.extend(self.shared.state.take());
        let mut result = Unset::join(&Vec::from_iter(
            results.iter().zip(ends.iter().map(|it| it.path.get(path.len()..).unwrap_or_default())),
        ));
        self.shared.escaped = escaped;
        // What a helper sets only at times counts as set.
        let is_certain = |it: &Taint| {
            it.gap.iter().chain(&it.onward).all(|it| it.kind != ConditionKind::Unknown)
        };
        result.retain(is_certain);
        self.shared.state = State::join(ends).map(|mut state| {
            state.retain(|holder, taint| holder.frame < frame && is_certain(taint));
            State { path, ..state }
        });
        result
    }
}
