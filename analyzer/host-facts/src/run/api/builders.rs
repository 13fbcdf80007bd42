//! Rust's builders, which gather calls and act on them at the last.

use std::rc::Rc;

use super::super::strings::glue;
use super::super::{Call, Machine, Operand};
use super::arguments::{of_kind, sizes};
use super::launches::Grid;
use crate::facts::{Argument, ArgumentKind, Fact, Sizes};
use crate::ir::Span;
use crate::values::rope::Rope;
use crate::values::value::{Id, Step, UNKNOWN, Value};

fn step(call: &Call) -> Step {
    let operands = call.operands.iter().map(|it| (it.value.clone(), it.span)).collect();
    Step { name: call.name().into(), operands, span: call.span }
}

impl Machine<'_> {
    pub(super) fn new_builder(&mut self, name: &str, call: &Call) -> Value {
        let mut steps = vec![step(call)];
        if let Some(receiver) = &call.receiver {
            let operands = vec![(receiver.value.clone(), receiver.span)];
            steps.push(Step { name: "program".into(), operands, span: call.span });
        }
        Value::Pointer(self.allocate(Value::Builder(name.into(), Rc::new(steps)), call.span))
    }

    pub(super) fn call_builder(&mut self, call: &Call) -> Option<Value> {
        let receiver = call.receiver.as_ref()?;
        let place = self.target_of(receiver)?;
        let Value::Builder(kind, mut steps) = self.stored(&place) else { return None };
        self.run.steps += steps.len() / 8;
        Some(match (call.name(), &*kind) {
            ("build", "Program::builder" | "ProQue::builder") => {
                self.built_program(&steps, call.span)
            }
            ("build", _) => self.built_kernel(&steps, call.span),
            ("enqueue_nd_range", _) => {
                let kernels = self.kernels(&steps[0].operands.first()?.0);
                let grid = self.apply(&kernels, &steps, call.span);
                // It starts anew after a launch.
                self.write(&place, Value::Builder(kind, Rc::new(steps[..1].to_vec())));
                self.launch(&kernels, grid, call.span)
            }
            _ => {
                Rc::make_mut(&mut steps).push(step(call));
                self.write(&place, Value::Builder(kind, steps));
                receiver.value.clone()
            }
        })
    }

    fn built_program(&mut self, steps: &[Step], span: Span) -> Value {
        let (mut texts, mut options) = (Vec::new(), Vec::new());
        let mut pending = Vec::from_iter(steps.iter().rev().cloned());
        while let Some(Step { name, operands, span }) = pending.pop() {
            let mut ropes =
                Vec::from_iter(operands.iter().map(|(value, span)| self.rope(value, *span)));
            match (&*name, &operands[..]) {
                ("src" | "source", [_]) => texts.append(&mut ropes),
                ("src_file" | "source_file", [(path, span)]) => {
                    let file = self.file_named(path, *span);
                    texts.push(self.rope(&file, *span));
                }
                ("cmplr_opt", [_]) => options.extend([ropes.remove(0), glue(" ", span)]),
                ("cmplr_def", [_, _]) => {
                    options.extend([
                        glue("-D", span),
                        ropes.remove(0),
                        glue("=", span),
                        ropes.remove(0),
                        glue(" ", span),
                    ]);
                }
                ("prog_bldr" | "bo" | "binaries" | "il", [(inner, _)]) => {
                    match self.contents(inner) {
                        Value::Builder(_, inner)
                            if texts.is_empty() && inner.iter().all(|it| it.name != name) =>
                        {
                            pending.extend(inner.iter().rev().cloned())
                        }
                        _ => {
                            texts.push(Rope::hole(span));
                            options.extend([Rope::hole(span), glue(" ", span)]);
                        }
                    }
                }
                _ => {}
            }
        }
        let program = self.new_program(Rope::concat(texts), span);
        self.build(&program, Rope::concat(options), false, span);
        program
    }

    fn built_kernel(&mut self, steps: &[Step], span: Span) -> Value {
        let find = |names: [&str; 2]| {
            steps.iter().rfind(|it| names.contains(&&*it.name))?.operands.first().cloned()
        };
        let program = find(["program"; 2]).map_or(UNKNOWN, |it| it.0);
        let Some((name, place)) = find(["name", "kernel_builder"]) else { return UNKNOWN };
        let kernel = self.new_kernel(&program, &Operand::new(name, place), span);
        let kernels = self.kernels(&kernel);
        self.apply(&kernels, steps, span);
        kernel
    }

    /// ocl's `kernel.enq()`. Its sizes may have been set anywhere.
    pub(super) fn enqueue_built(&mut self, kernel: &Value, span: Span) -> Value {
        let kernels = self.kernels(kernel);
        self.launch(&kernels, Grid::default(), span)
    }

    /// Sets the arguments that the builder was given, and gives its sizes.
    fn apply(&mut self, kernels: &(Vec<Id>, bool), steps: &[Step], span: Span) -> Grid {
        let (mut grid, mut count) = ([Sizes::Null, Sizes::Null, Sizes::Null], 0);
        for Step { name, operands, .. } in steps {
            let Some((value, place)) = operands.last() else { continue };
            let roles = ["set_global_work_size", "set_local_work_size", "set_global_work_offset"];
            if let Some(role) = roles.iter().position(|it| name.starts_with(it)) {
                grid[role] = match (&grid[role], name.ends_with('s')) {
                    (_, true) => self.sizes(value, None),
                    // Each call adds a dimension.
                    (Sizes::Given(earlier), _) => {
                        Sizes::Given([&earlier[..], &[sizes(value)]].concat())
                    }
                    (Sizes::Null, _) => Sizes::Given(vec![sizes(value)]),
                    _ => Sizes::Unknown,
                };
                continue;
            }
            let fact = match &**name {
                "set_arg" | "arg" | "arg_named" => {
                    self.passed(&Operand::new(value.clone(), *place))
                }
                "set_arg_svm" => of_kind(ArgumentKind::Shared),
                "set_arg_local_buffer" => {
                    Argument { size: sizes(value), ..of_kind(ArgumentKind::Local) }
                }
                "arg_local" | "arg_loc" => {
                    Argument { size: Fact::Unknown, ..of_kind(ArgumentKind::Local) }
                }
                _ if name.starts_with("arg_") => Argument::default(),
                _ => continue,
            };
            self.set(kernels, &Value::integer(count.into()), fact, (*place, count + 1));
            count += 1;
        }
        self.count(kernels, count as usize, span);
        grid
    }
}
