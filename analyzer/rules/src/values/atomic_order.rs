//! Memory orders, scopes and address spaces that an atomic operation or a fence cannot have.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::ATOMIC_ORDER;
use cllint_flow::facts::Definitions;
use cllint_front::syntax::ast::ExprId;
use cllint_front::types::{BuiltinEnum, Kind, Space};
use cllint_front::unit::{BuiltinCall, Context};

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(
    &ATOMIC_ORDER,
    &[
        Check::BuiltinCall(check_order),
        Check::BuiltinCall(check_scope),
        Check::BuiltinCall(check_space),
    ],
);

const RELAXED: i64 = 0;
const ACQUIRE: i64 = 2;
const RELEASE: i64 = 3;
const ACQ_REL: i64 = 4;
const SEQ_CST: i64 = 5;

const WORK_ITEM: i64 = 0;
const DEVICE: i64 = 2;
const ALL_DEVICES: i64 = 3;

const IMAGE_FENCE: i64 = 4;
const FENCE: &str = "atomic_work_item_fence";

/// The arguments of one of the builtin enumerations, with their values.
fn arguments(
    cx: &Context<'_>,
    call: &BuiltinCall<'_>,
    ty: BuiltinEnum,
) -> Vec<(ExprId, Option<i64>)> {
    let pairs = call.arguments.iter().zip(&call.overload.parameters);
    let wanted = pairs.filter(|(_, parameter)| parameter.kind == Kind::BuiltinEnum(ty));
    wanted.map(|(&it, _)| (it, cx.integer(Definitions::new(cx).source(it)))).collect()
}

fn check_order(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    const FOR_LOADS: &str = "use `memory_order_acquire` or `memory_order_relaxed`";
    let (order, fault, help) = match (call.name, &arguments(cx, call, BuiltinEnum::MemoryOrder)[..])
    {
        ("atomic_load_explicit", &[(order, Some(RELEASE | ACQ_REL))]) => {
            (order, "a load cannot release", FOR_LOADS)
        }
        (
            "atomic_store_explicit" | "atomic_flag_clear_explicit",
            &[(order, Some(ACQUIRE | ACQ_REL))],
        ) => (
            order,
            "a store cannot acquire",
            "use `memory_order_release` or `memory_order_relaxed`",
        ),
        (_, &[_, (failure, Some(RELEASE | ACQ_REL))]) => {
            (failure, "an exchange that fails only loads, and cannot release", FOR_LOADS)
        }
        (
            _,
            &[(_, Some(RELAXED)), (failure, Some(ACQUIRE))]
            | &[(_, Some(RELAXED..SEQ_CST)), (failure, Some(SEQ_CST))],
        ) => (
            failure,
            "the order on failure is stronger than that on success",
            "weaken it, or strengthen the other",
        ),
        (FENCE, &[(order, Some(RELAXED))]) => {
            (order, "a relaxed fence does nothing", "say whether it acquires, releases or both")
        }
        _ => return None,
    };
    Some(wrong_argument(cx, call, order, fault).help(help))
}

fn check_scope(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let &[(scope, Some(value))] = &arguments(cx, call, BuiltinEnum::MemoryScope)[..] else {
        return None;
    };
    let flags = cx.integer(call.arguments[0]);
    let fault = match (call.name, value) {
        (FENCE, WORK_ITEM) if flags.is_none_or(|it| it == IMAGE_FENCE) => return None,
        (_, WORK_ITEM) => "that scope is only for a fence on images",
        ("work_group_barrier", DEVICE | ALL_DEVICES) if flags? & IMAGE_FENCE != 0 => {
            "a barrier orders images only within the work-group"
        }
        _ => return None,
    };
    Some(wrong_argument(cx, call, scope, fault).help("use `memory_scope_work_group`"))
}

fn wrong_argument(
    cx: &Context<'_>,
    call: &BuiltinCall<'_>,
    argument: ExprId,
    fault: &str,
) -> Diagnostic {
    let message = format!("`{}` does not fit `{}`: {fault}", cx.quoted(argument), call.name);
    cx.once_per_macro(ATOMIC_ORDER.at(cx.range(argument), message), cx.range(argument).first)
}

fn check_space(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let &object = call.arguments.first().filter(|_| call.name.starts_with("atomic_"))?;
    let pointee = cx.type_of(Definitions::new(cx).source(object)).pointee()?;
    if pointee.space != Some(Space::Private) {
        return None;
    }
    let text = cx.quoted(object);
    let message = format!("`{}` is undefined on `{text}`, which is in `private` memory", call.name);
    let diagnostic = ATOMIC_ORDER
        .at(cx.range(object), message)
        .label("each work-item has its own")
        .help("put the object in `local` or `global` memory");
    Some(diagnostic.once_per(format!("private {} {text}", cx.item.range.first.0)))
}

#[test]
fn each_operation_takes_only_some_orders_and_scopes() {
    crate::testing::check_rule(
        &ATOMIC_ORDER,
        r"
// options: -cl-std=CL2.0
#define SWAP(success, failure) atomic_compare_exchange_weak_explicit(a, &old, 1, success, failure)
kernel void f(global atomic_int *a, global atomic_flag *flag, int old) {
    atomic_load_explicit(a, memory_order_acq_rel);
    //                      ^^^^^^^^^^^^^^^^^^^^ warning: atomic-order
    atomic_flag_clear_explicit(flag, memory_order_acquire);
    // expect: warning: atomic-order
    SWAP(memory_order_seq_cst, memory_order_release);
    // expect: warning: atomic-order
    SWAP(memory_order_relaxed, memory_order_acquire);
    // expect: warning: atomic-order
    atomic_load_explicit(a, memory_order_relaxed, memory_scope_work_item);
    // expect: warning: atomic-order
    work_group_barrier(CLK_IMAGE_MEM_FENCE, memory_scope_device);
    // expect: warning: atomic-order
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_relaxed, memory_scope_device);
    // expect: warning: atomic-order
    atomic_int mine;
    atomic_store(&mine, 0);
    // expect: warning: atomic-order
    SWAP(memory_order_acq_rel, memory_order_acquire);
    atomic_fetch_add_explicit(a, 1, memory_order_acq_rel, memory_scope_device);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
}",
    );
}
