//! The builtin functions that no list of signatures describes: `as_type`, `printf`, pipes, enqueuing.

use cllint_base::diagnostic::Diagnostic;

use super::Checker;
use super::calls::Call;
use super::errors::*;
use super::model::ExprFacts;
use crate::builtins::{FamilyId, Overload, Special};
use crate::syntax::ast::ExprId;
use crate::types::{Access, Kind, Opaque, Qualifiers, Scalar, Space, Type};

const UINT: Type = Type::scalar(Scalar::UInt);

type Checked<T = ()> = Result<T, Box<Diagnostic>>;

impl Checker<'_> {
    pub(super) fn call_special(
        &mut self,
        call: Call<'_>,
        special: Special,
        family: FamilyId,
    ) -> ExprFacts {
        let parameters = call.arguments.iter().map(|&argument| self.read(argument)).collect();
        let result = match special {
            Special::AsType(ty) if self.has_unknown_argument(call) => Ok(ty),
            Special::Printf if self.has_unknown_argument(call) => Ok(Type::INT),
            _ if self.has_unknown_argument(call) => return ExprFacts::UNKNOWN,
            _ => self.special_result(call, special),
        };
        match result {
            Ok(result) => self.record_builtin(call, Overload { result, parameters, family }),
            Err(error) => {
                let signature = family.signature(&self.quote(call.callee));
                self.reject(error.note(format!("the signature is `{signature}`")))
            }
        }
    }

    fn special_result(&mut self, call: Call<'_>, special: Special) -> Checked<Type> {
        match (special, call.arguments) {
            (Special::AsType(ty), &[value]) => self.reinterpret(call, value, ty),
            (Special::Printf, [_, ..]) => {
                let text =
                    Type::scalar(Scalar::Char).qualified(Qualifiers::CONST, Some(Space::Constant));
                self.pass_to_builtin(call, &[Type::pointer_to(text)]);
                Ok(Type::INT)
            }
            (Special::ToSpace(space), &[pointer]) => {
                let pointee = self.value_type(pointer).pointee();
                match pointee.filter(|it| it.space != Some(Space::Constant)) {
                    Some(pointee) => Ok(Type::pointer_to(pointee.in_space(space))),
                    None => Err(self.wrong_argument(call, pointer, "a generic pointer")),
                }
            }
            (Special::ReadPipe, _) => self.pipe_transfer(call, Access::ReadOnly),
            (Special::WritePipe, _) => self.pipe_transfer(call, Access::WriteOnly),
            (Special::ReservePipe(access), &[pipe, count]) => {
                self.packet_of(call, pipe, Some(access))?;
                self.expect_integer(call, count)?;
                Ok(Type::of(Kind::Opaque(Opaque::ReserveId)))
            }
            (Special::CommitPipe(access), &[pipe, reservation]) => {
                self.packet_of(call, pipe, Some(access))?;
                self.expect_opaque(call, reservation, Opaque::ReserveId).map(|()| Type::VOID)
            }
            (Special::PipeQuery, &[pipe]) => self.packet_of(call, pipe, None).map(|_| UINT),
            (Special::EnqueueKernel, _) => self.enqueue(call).map(|()| Type::INT),
            (Special::KernelQuery, &[block]) => self.enqueued_block(call, block).map(|_| UINT),
            (Special::KernelNdRangeQuery, &[range, block]) => {
                self.expect_opaque(call, range, Opaque::NdRange)?;
                self.enqueued_block(call, block).map(|_| UINT)
            }
            _ => Err(self.wrong_count(call)),
        }
    }

    /// OpenCL C 6.4.4.2: the sizes must agree, and a 3-vector has the size of a 4-vector.
    pub(super) fn reinterpret(&self, call: Call<'_>, value: ExprId, to: Type) -> Checked<Type> {
        let from = self.facts(value).ty;
        let size = |ty: Type| ty.layout(self).map(|layout| layout.size);
        match (size(from), size(to)) {
            (Some(given), Some(wanted)) if given != wanted => {
                Err(Box::new(type_mismatch::reinterpreted_size(self, call, (given, wanted), to)))
            }
            _ if from.is_void() => Err(self.wrong_argument(call, value, "a value")),
            _ => Ok(to),
        }
    }

    fn pipe_transfer(&self, call: Call<'_>, access: Access) -> Checked<Type> {
        let (pipe, pointer) = match *call.arguments {
            [pipe, pointer] => (pipe, pointer),
            [pipe, reservation, index, pointer] => {
                self.expect_opaque(call, reservation, Opaque::ReserveId)?;
                self.expect_integer(call, index)?;
                (pipe, pointer)
            }
            _ => return Err(self.wrong_count(call)),
        };
        let packet = self.packet_of(call, pipe, Some(access))?;
        if self.value_type(pointer).pointee().is_some_and(|pointee| pointee.matches(packet)) {
            return Ok(Type::INT);
        }
        Err(self.wrong_argument(call, pointer, &format!("a pointer to `{}`", self.show(packet))))
    }

    fn packet_of(&self, call: Call<'_>, pipe: ExprId, needed: Option<Access>) -> Checked<Type> {
        match (self.value_type(pipe).kind, needed) {
            (Kind::Pipe(access, _), Some(needed)) if access != needed => {
                Err(self.wrong_argument(call, pipe, &format!("a `{}` pipe", needed.name())))
            }
            (Kind::Pipe(_, packet), _) => Ok(*packet),
            _ => Err(self.wrong_argument(call, pipe, "a pipe")),
        }
    }

    fn enqueue(&self, call: Call<'_>) -> Checked {
        let &[queue, flags, range, ref rest @ ..] = call.arguments else {
            return Err(self.wrong_count(call));
        };
        self.expect_opaque(call, queue, Opaque::Queue)?;
        self.expect_integer(call, flags)?;
        self.expect_opaque(call, range, Opaque::NdRange)?;
        let is_block = |expr: ExprId| matches!(self.facts(expr).ty.kind, Kind::Block(_));
        let (block, sizes) = match *rest {
            [count, waited, event, block, ref sizes @ ..] if !is_block(count) => {
                self.expect_integer(call, count)?;
                if self.value_type(waited).kind != Kind::Opaque(Opaque::ClkEvent) {
                    self.expect_events(call, waited)?;
                }
                self.expect_events(call, event)?;
                if sizes.is_empty() {
                    // clang does not count the block's parameters in this form.
                    return self.enqueued_block(call, block).map(drop);
                }
                (block, sizes)
            }
            [block, ref sizes @ ..] => (block, sizes),
            [] => return Err(self.wrong_count(call)),
        };
        let parameters = self.enqueued_block(call, block)?;
        if parameters != sizes.len() {
            let message = format!(
                "the block has {parameters} `local` parameters, but `enqueue_kernel` gets {} sizes",
                sizes.len()
            );
            return Err(Box::new(NO_OVERLOAD.at(self.range(call.callee), message)));
        }
        sizes.iter().try_for_each(|&size| self.expect_integer(call, size))
    }

    /// The number of the block's parameters.
    fn enqueued_block(&self, call: Call<'_>, block: ExprId) -> Checked<usize> {
        let is_local_memory = |ty: &Type| {
            ty.pointee().is_some_and(|it| it.is_void() && it.space == Some(Space::Local))
        };
        match self.value_type(block).kind {
            Kind::Block(it) if it.parameters.iter().all(is_local_memory) => Ok(it.parameters.len()),
            _ => {
                Err(self.wrong_argument(call, block, "a block whose parameters are `local void *`"))
            }
        }
    }

    fn expect_events(&self, call: Call<'_>, events: ExprId) -> Checked {
        let pointee = self.value_type(events).pointee().map(|pointee| pointee.kind);
        let fits = pointee == Some(Kind::Opaque(Opaque::ClkEvent)) || self.is_null_pointer(events);
        if fits { Ok(()) } else { Err(self.wrong_argument(call, events, "a `clk_event_t *`")) }
    }

    fn expect_integer(&self, call: Call<'_>, argument: ExprId) -> Checked {
        let fits = self.value_type(argument).is_integer();
        if fits { Ok(()) } else { Err(self.wrong_argument(call, argument, "an integer")) }
    }

    fn expect_opaque(&self, call: Call<'_>, argument: ExprId, wanted: Opaque) -> Checked {
        let given = self.value_type(argument);
        // clang knows `ndrange_t` only by its name, so a program's own type of that name will do.
        let is_own_ndrange = || {
            let own = self.visible_decls().find(|decl| self.text(decl.name.symbol) == "ndrange_t");
            own.is_some_and(|decl| decl.ty.kind == given.kind)
        };
        if given.kind == Kind::Opaque(wanted) || wanted == Opaque::NdRange && is_own_ndrange() {
            return Ok(());
        }
        Err(self.wrong_argument(call, argument, &self.a_or_an(Type::of(Kind::Opaque(wanted)))))
    }

    fn wrong_argument(&self, call: Call<'_>, argument: ExprId, wanted: &str) -> Box<Diagnostic> {
        let (name, text) = (self.quote(call.callee), self.quote(argument));
        let given = self.show(self.value_type(argument));
        let message = format!("`{name}` needs {wanted}, but `{text}` has type `{given}`");
        Box::new(NO_OVERLOAD.at(self.range(argument), message))
    }

    fn wrong_count(&self, call: Call<'_>) -> Box<Diagnostic> {
        let (name, count) = (self.quote(call.callee), no_overload::arguments(call.arguments.len()));
        Box::new(NO_OVERLOAD.at(self.range(call.callee), format!("`{name}` does not take {count}")))
    }
}
