//! Names from C and CUDA, and what OpenCL C has in their place.
//!
//! No such fix is safe. The host may define the name, as in `-D sqrtf=native_sqrt`, and some
//! replacements have another type: `labs` is signed and `abs` is not.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::token::{TokenId, TokenRange};

use super::Use;
use crate::builtins;
use crate::sema::Checker;
use crate::syntax::ast::Name;

/// Names that another word replaces.
#[rustfmt::skip]
const RENAMED: &[(&str, &str)] = &[
    ("__global__", "kernel"), ("__shared__", "local"), ("__constant__", "constant"),
    ("__forceinline__", "inline"),
    ("atomicAdd", "atomic_add"), ("atomicSub", "atomic_sub"), ("atomicExch", "atomic_xchg"),
    ("atomicMin", "atomic_min"), ("atomicMax", "atomic_max"), ("atomicCAS", "atomic_cmpxchg"),
    ("atomicAnd", "atomic_and"), ("atomicOr", "atomic_or"), ("atomicXor", "atomic_xor"),
    ("__expf", "native_exp"), ("__logf", "native_log"), ("__sinf", "native_sin"),
    ("__cosf", "native_cos"), ("__powf", "native_powr"), ("__fdividef", "native_divide"),
    ("__popc", "popcount"), ("__clz", "clz"), ("__mul24", "mul24"), ("__umul24", "mul24"),
    ("__float_as_int", "as_int"), ("__float_as_uint", "as_uint"), ("__int_as_float", "as_float"),
    ("__uint_as_float", "as_float"), ("labs", "abs"), ("lerp", "mix"), ("nullptr", "NULL"),
    ("int8_t", "char"), ("int16_t", "short"), ("int32_t", "int"), ("int64_t", "long"),
    ("uint8_t", "uchar"), ("uint16_t", "ushort"), ("uint32_t", "uint"), ("uint64_t", "ulong"),
    ("asm", "__asm__"), ("typeof", "__typeof__"),
];

/// Calls with no arguments, and the call that replaces each.
const CALLS: &[(&str, &str)] = &[
    ("__syncthreads", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"),
    ("__threadfence", "mem_fence(CLK_GLOBAL_MEM_FENCE)"),
];

/// CUDA's structs with members `x`, `y` and `z`, and the function that replaces each.
const INDICES: &[(&str, &str)] = &[
    ("threadIdx", "get_local_id"),
    ("blockIdx", "get_group_id"),
    ("blockDim", "get_local_size"),
    ("gridDim", "get_num_groups"),
];

const ABSENT: &[(&[&str], &str)] = &[
    (&["malloc", "calloc", "free"], "a kernel cannot allocate memory; the host passes it buffers"),
    (&["memcpy", "memset", "memmove"], "OpenCL C has no C library; write a loop"),
    (
        &["rand", "srand"],
        "OpenCL C has no C library; seed a generator of your own for each work-item",
    ),
    (
        &["assert", "exit", "abort"],
        "a kernel cannot stop the program; write a flag for the host to read",
    ),
    (&["__device__", "__host__"], "remove it: in OpenCL C every function runs on the device"),
];

pub(super) enum Habit {
    Replaced(Suggestion),
    Absent(&'static str),
}

impl Habit {
    pub fn add_to(self, error: Diagnostic) -> Diagnostic {
        match self {
            Self::Replaced(fix) => {
                Diagnostic { message: format!("{}; {}", error.message, fix.title), ..error }
                    .fix(fix)
            }
            Self::Absent(help) => error.help(help),
        }
    }
}

pub(super) fn recognize(cx: &Checker<'_>, name: Name, usage: Use) -> Option<Habit> {
    let text = cx.text(name.symbol);
    let find = |table: &[(&str, &'static str)]| table.iter().find(|it| it.0 == text).map(|it| it.1);
    let after = |count: u32| cx.token_text(TokenId(name.token.0 + count));
    let replace = |count: u32, new: &str| {
        let range = TokenRange { first: name.token, last: TokenId(name.token.0 + count - 1) };
        Some(Habit::Replaced(
            Suggestion::new(Safety::Unsafe, format!("use `{new}`")).replace(range, new),
        ))
    };
    let is_type = |name: &&str| {
        builtins::type_named(name, cx.target).is_some() || ["int", "float"].contains(name)
    };
    if let Some(new) = find(RENAMED) {
        replace(1, new)
    } else if let Some(call) = find(CALLS).filter(|_| (after(1), after(2)) == ("(", ")")) {
        replace(3, call)
    } else if let Some(function) = find(INDICES).filter(|_| after(1) == ".") {
        let dimension = ["x", "y", "z"].iter().position(|&member| member == after(2))?;
        replace(3, &format!("{function}({dimension})"))
    } else if let Some(vector) = text.strip_prefix("make_").filter(is_type) {
        replace(1, &format!("({vector})"))
    } else if let Some(ty) = text.strip_prefix("cl_").filter(|ty| usage == Use::Type && is_type(ty))
    {
        replace(1, ty)
    } else if let Some(function) =
        text.strip_suffix('f').filter(|it| usage == Use::Call && takes_floats(cx, it))
    {
        replace(1, function)
    } else if ["convert_float", "convert_double", "convert_half"]
        .iter()
        .any(|it| text.starts_with(it))
        && text.contains("_sat")
    {
        Some(Habit::Absent("only a conversion to integers can saturate; remove `_sat`"))
    } else {
        ABSENT.iter().find(|(names, _)| names.contains(&text)).map(|it| Habit::Absent(it.1))
    }
}

fn takes_floats(cx: &Checker<'_>, function: &str) -> bool {
    let overloads = builtins::overloads(function, cx.target);
    overloads.iter().any(|overload| overload.parameters.first().is_some_and(|ty| ty.is_floating()))
}
