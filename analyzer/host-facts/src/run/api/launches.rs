//! The launching of a kernel.

use super::super::{Call, Machine};
use super::Roles;
use super::arguments::sizes;
use super::table::Action;
use crate::facts::{Fact, Sizes};
use crate::ir::Span;
use crate::languages::Family;
use crate::seen;
use crate::values::value::{Id, UNKNOWN, Value};

/// The global size, the local size and the offset.
pub(super) type Grid = [Sizes; 3];

impl Machine<'_> {
    pub(super) fn launch_from(&mut self, roles: &Roles<'_>) -> Value {
        let kernels = self.kernels(&roles.value("kernel"));
        let one = || Sizes::Given(vec![Fact::Known(1)]);
        let mut grid = [one(), one(), Sizes::Null];
        if roles.entry.action == Action::Launch {
            let dimensions = roles.get("dimensions").map(|it| it.value.as_size());
            grid = ["global", "local", "offset"]
                .map(|role| self.sizes(&roles.value(role), dimensions));
        }
        if roles.entry.name.contains("1d") && grid[1] == Sizes::Given(vec![Fact::Known(0)]) {
            grid[1] = Sizes::Null;
        }
        if roles.get("groups").is_some_and(|it| it.value.truth() != Some(false)) {
            grid[0] = Sizes::Unknown;
        }
        self.launch(&kernels, grid, roles.call.span)
    }

    /// `dimensions` is the C API's count, if the call has one.
    pub(super) fn sizes(&mut self, value: &Value, dimensions: Option<Option<u64>>) -> Sizes {
        let is_pointer = matches!(value, Value::Pointer(_));
        match (self.contents(value), dimensions) {
            (Value::Null, _) => Sizes::Null,
            (Value::Path(name), _) if name.ends_with("NullRange") => Sizes::Null,
            (zero, Some(_)) if !is_pointer && zero.as_integer() == Some(0) => Sizes::Null,
            (Value::Items(items), Some(Some(count @ 1..=3))) => Sizes::Given(
                (0..count as i64).map(|it| sizes(&items.get(&Value::integer(it)))).collect(),
            ),
            (Value::Items(items), None) => match items.closed() {
                Some(all) if all.is_empty() => Sizes::Null,
                Some(all) if all.len() <= 3 => Sizes::Given(all.iter().map(sizes).collect()),
                _ => Sizes::Unknown,
            },
            (one, Some(Some(1)) | None)
                if one.as_integer().is_some() || one.ty().scalar().is_some() =>
            {
                Sizes::Given(vec![sizes(&one)])
            }
            // It may be null, unless it is the global size.
            (_, Some(Some(count @ 1..=3))) if is_pointer => {
                Sizes::Given(vec![Fact::Unknown; count as usize])
            }
            _ => Sizes::Unknown,
        }
    }

    pub(super) fn launch(
        &mut self,
        (ids, is_all): &(Vec<Id>, bool),
        grid: Grid,
        span: Span,
    ) -> Value {
        let settings = if let [only] = ids[..] { self.settings(only) } else { None };
        let [global, local, offset] = if *is_all { grid } else { Grid::default() };
        let (id, span) = (self.id(span, 0), self.outermost(span));
        if !is_all {
            self.run.seen.escaped.extend(ids);
        }
        self.run.launches += 1;
        self.run.seen.launches.insert(
            id,
            seen::Launch { kernels: ids.clone(), global, local, offset, settings, span },
        );
        UNKNOWN
    }

    /// A kernel that is called as a function. `None` if the value is no handle.
    pub(in super::super) fn call_handle(&mut self, callee: &Value, call: &Call) -> Option<Value> {
        let is_handle = |it: &Value| {
            matches!(
                it,
                Value::Kernel(_) | Value::Program(_) | Value::Memory(_) | Value::Attribute(..)
            )
        };
        if call.operands.is_empty() && self.family() == Family::Cpp && !call.has_more {
            // `opencl.hpp` gives the plain handle so.
            return Some(callee.clone()).filter(|it| it.alternatives().iter().any(is_handle));
        }
        callee.alternatives().iter().find(|it| is_handle(it))?;
        let operands = Vec::from_iter(call.positional().cloned());
        let (grid, first) = if self.family() == Family::Python {
            operands.get(2).or(operands.first().filter(|_| call.has_more))?;
            let value = |position| {
                operands.get(position).map_or(UNKNOWN, |it: &super::Operand| it.value.clone())
            };
            let offset = call.keyword("global_offset").map_or(Value::Null, |it| it.value.clone());
            let mut grid = [value(1), value(2), offset].map(|it| self.sizes(&it, None));
            if call.has_more_keywords || call.keyword("g_times_l").is_some() {
                (grid[0], grid[2]) = Default::default();
            }
            (grid, 3)
        } else {
            // `cl::EnqueueArgs([offset,] global [, local])`
            let ranges = self.items(&operands.first()?.value).unwrap_or_default();
            let ranges = Vec::from_iter(ranges.iter().map(|it| self.sizes(it, None)));
            let grid = match &ranges[..] {
                _ if ranges.first() == Some(&Sizes::Unknown) => Grid::default(),
                [global] => [global.clone(), Sizes::Null, Sizes::Null],
                [global, local] => [global.clone(), local.clone(), Sizes::Null],
                [offset, global, local] => [global.clone(), local.clone(), offset.clone()],
                _ => Grid::default(),
            };
            (grid, 1)
        };
        let kernels = self.kernels(callee);
        // The first bindings' functor was given its sizes when it was made.
        let is_old = self.family() == Family::Cpp
            && kernels.0.iter().any(|it| self.conversions.get(it).is_none_or(|it| it.is_empty()));
        if is_old {
            self.run.seen.escaped.extend(&kernels.0);
            return Some(self.launch(&kernels, Grid::default(), call.span));
        }
        self.set_each(&kernels, operands.get(first..).unwrap_or_default(), call);
        Some(self.launch(&kernels, grid, call.span))
    }
}
