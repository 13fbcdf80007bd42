//! What a function that is out of sight does, where its name and its operands leave little doubt.

use super::super::strings::file_in;
use super::super::{Call, Machine, Operand};
use super::launches::Grid;
use crate::values::rope::{Piece, Rope};
use crate::values::types::Ty;
use crate::values::value::{UNKNOWN, Value};

pub(super) fn makes_kernel(name: &str) -> bool {
    regex!(r"(?i)(get|create|load|make|build|new)_?(cached_)?kernel$").is_match(name.as_bytes())
}

fn kernel_file(operand: &Operand) -> Option<Rope> {
    let Value::Text(rope) = &operand.value else { return None };
    let is_kernel = |it: &Piece| matches!(it, Piece::File(path, _) if regex!(r"\.(cl|clh|ocl|opencl)$").is_match(path.as_bytes()));
    let (variants, is_all) = rope.variants();
    let files = variants.iter().map(|it| file_in(it).filter(is_kernel).map(Rope::from));
    files
        .collect::<Option<Vec<_>>>()
        .filter(|_| is_all)?
        .into_iter()
        .reduce(|all, it| all.join(&it))
}

impl Machine<'_> {
    pub(in super::super) fn by_convention(&mut self, call: &Call) -> Option<Value> {
        if regex!(r"(?i)print|log|err|warn|exist|stat$|cmp|write|save")
            .is_match(call.name().as_bytes())
        {
            return None;
        }
        let files = Vec::from_iter(call.operands.iter().filter_map(kernel_file));
        let is_name = |it: &&Operand| {
            it.value.as_string().is_some_and(|it| regex!(r"^[A-Za-z_]\w*$").is_match(it.as_bytes()))
        };
        let names = Vec::from_iter(call.operands.iter().filter(is_name));
        match (&files[..], &names[..]) {
            // As in `get_kernel(resources, "blur.cl", "blur")`.
            ([] | [_], [name]) if makes_kernel(call.name()) => {
                let program = files
                    .first()
                    .map_or(UNKNOWN, |file| self.new_program(file.altered(call.span), call.span));
                let kernel = self.new_kernel(&program, name, call.span);
                if files.is_empty() {
                    self.escape(&kernel);
                }
                Some(kernel)
            }
            // As in `read_file("blur.cl")`. Other strings may be a preamble or options.
            ([file], _) => {
                let texts = call
                    .operands
                    .iter()
                    .filter(|it| matches!(&it.value, Value::Text(rope) if rope.has_words()));
                let only_reads =
                    regex!(r"(?i)read|load|file|source|path").is_match(call.name().as_bytes());
                self.query(call);
                Some(Value::Text(if only_reads && texts.count() == 1 {
                    file.clone()
                } else {
                    file.altered(call.span)
                }))
            }
            _ => self.launch_by_convention(call),
        }
    }

    /// A queue, a kernel, a number of dimensions and two sizes are what `clEnqueueNDRangeKernel` gets.
    fn launch_by_convention(&mut self, call: &Call) -> Option<Value> {
        let is_kernel =
            |it: &Value| it.alternatives().iter().any(|it| matches!(it, Value::Kernel(_)));
        let first = call.operands.iter().position(|it| is_kernel(&it.value))?;
        let [kernel, dimensions, global, local] = &call.operands[first..] else { return None };
        let is_sizes = |it: &Value| match it {
            Value::Pointer(_) | Value::Null => true,
            _ => matches!(it.ty(), Ty::Pointer(_) | Ty::Array(..) | Ty::Unknown),
        };
        let count = dimensions.value.as_size().filter(|it| (1..=3).contains(it));
        count.filter(|_| first > 0 && is_sizes(&global.value) && is_sizes(&local.value))?;
        let kernels = self.kernels(&kernel.value);
        Some(self.launch(&kernels, Grid::default(), call.span))
    }
}
