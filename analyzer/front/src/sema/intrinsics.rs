//! A compiler's own functions, such as `__builtin_expect`. Each vendor has a different set, so any
//! such name is accepted; only the few whose result matters to the language get a type.

use super::Checker;
use super::calls::Call;
use super::model::{Constant, ExprFacts};
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{Scalar, Type};

const PREFIXES: &[&str] = &[
    "__builtin_",
    "__sync_",
    "__atomic_",
    "__c11_atomic_",
    "__opencl_atomic_",
    "__scoped_atomic_",
    "__hip_atomic_",
];

impl Checker<'_> {
    pub(super) fn is_intrinsic(&self, callee: ExprId) -> bool {
        let ExprKind::Name(name) = self.ast[callee].kind else { return false };
        PREFIXES.iter().any(|prefix| self.text(name).starts_with(prefix))
    }

    pub(super) fn call_intrinsic(&mut self, call: Call<'_>) -> ExprFacts {
        let name = self.token_text(self.range(call.callee).first);
        if let ("__builtin_offsetof", &[record, member]) = (name, call.arguments) {
            return self.offset_of(record, member);
        }
        self.expressions(call.arguments);
        let float = |ty, value| ExprFacts::folded(Type::scalar(ty), Some(Constant::Float(value)));
        match (name.trim_start_matches("__builtin_"), call.arguments) {
            ("inff" | "huge_valf", []) => float(Scalar::Float, f64::INFINITY),
            ("inf" | "huge_val", []) => float(Scalar::Double, f64::INFINITY),
            ("nanf", [_]) => float(Scalar::Float, f64::NAN),
            ("nan", [_]) => float(Scalar::Double, f64::NAN),
            ("expect", [_, _]) => ExprFacts::value(Type::scalar(Scalar::Long)),
            ("convertvector", &[_, ty]) => ExprFacts::value(self.value_type(ty)),
            ("astype", &[value, ty]) => match self.reinterpret(call, value, self.value_type(ty)) {
                Ok(ty) => ExprFacts::value(ty),
                Err(error) => self.reject(*error),
            },
            _ => ExprFacts::UNKNOWN,
        }
    }
}
