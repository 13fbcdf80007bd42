//! `kernel-argument`: the host's arguments do not fit the kernel's parameters.

use cllint_analyzer::{Finding, Related};
use cllint_base::launch::Number;
use cllint_base::rules::KERNEL_ARGUMENT;
use cllint_front::interface::{Data, Parameter, ParameterKind};
use cllint_front::types::Scalar;
use cllint_host_facts::facts::{Argument, ArgumentKind, ArgumentList, Element, Fact, Launch};
use rustc_hash::FxHashSet;

use super::candidate::Candidate;
use super::{Context, count, finding, related, struct_layout, wrong_for_all};

/// The size of a `cl_mem` or a `cl_sampler` on a 64-bit host.
const HANDLE_BYTES: u64 = 8;

struct Fault {
    message: String,
    kernel: Related,
}

pub(super) fn check(cx: &Context<'_>, found: &mut Vec<Finding>) {
    let mut report = |place, Fault { message, kernel }| {
        found.push(finding(&KERNEL_ARGUMENT, place, message, kernel));
    };
    // With one argument missing, those after it are all out of place.
    let mut miscounted = FxHashSet::default();
    for list in cx.calls.argument_lists.iter().map(|&id| &cx.facts.argument_lists[id]) {
        if let Some(fault) = wrong_for_all(cx.candidates(&list.kernel), |it| miscount(list, it)) {
            miscounted.extend(list.kernel.candidates().iter().copied());
            report(&list.place, fault);
        }
    }
    let is_counted_right =
        |handle: &Fact<_>| !handle.candidates().iter().any(|id| miscounted.contains(id));
    for launch in cx.calls.launches.iter().map(|&id| &cx.facts.launches[id]) {
        let fault = wrong_for_all(cx.candidates(&launch.kernel), |it| never_set(cx, launch, it));
        if let Some(fault) = fault.filter(|_| is_counted_right(&launch.kernel)) {
            report(&launch.place, fault);
        }
    }

    let arguments = cx.calls.arguments.iter().map(|&id| &cx.facts.arguments[id]);
    let arguments = arguments.filter(|argument| is_counted_right(&argument.kernel));
    let judged = Vec::from_iter(arguments.map(|argument| (argument, misfit(cx, argument))));
    // In `if (is_scaled(name)) set(kernel, 3, scale)`, the test may pick the kernels that it fits.
    let start = |argument: &Argument| argument.place.location().map(|at| at.range.start);
    let may_fit =
        FxHashSet::from_iter(judged.iter().filter(|it| it.1.is_none()).map(|it| start(it.0)));
    for (argument, fault) in judged {
        if let Some(fault) = fault {
            if !argument.is_conditional || !may_fit.contains(&start(argument)) {
                found.push(finding(&KERNEL_ARGUMENT, &argument.place, fault.message, fault.kernel));
            }
        } else {
            found.extend(overread(argument));
        }
    }
}

fn miscount(list: &ArgumentList, kernel: &Candidate) -> Option<Fault> {
    let arity = kernel.arity(list.is_conditional)?;
    let given = wrong_for_all(list.count.candidates(), |&given| {
        (given > arity || given < arity && !list.may_be_short).then_some(given)
    })?;
    let message = format!("`{}` takes {}, but gets {given}", kernel.name, count(arity, "argument"));
    Some(Fault { message, kernel: signature(kernel) })
}

fn never_set(cx: &Context<'_>, launch: &Launch, kernel: &Candidate) -> Option<Fault> {
    if !launch.is_closed {
        return None;
    }
    let settings = || launch.arguments.iter().map(|&id| &cx.facts.arguments[id]);
    let set = FxHashSet::from_iter(settings().flat_map(|it| it.index.candidates()));
    let parameters = (0..).zip(kernel.placed_parameters(false));
    let mut unset = parameters.filter(|(index, _)| !set.contains(index));
    let (index, parameter) = unset.next()?;
    let others = match unset.count() {
        0 => String::new(),
        1 => ", nor is one more".to_owned(),
        more => format!(", nor are {more} more"),
    };
    let message = format!("{} is never set before this launch{others}", naming(kernel, index));
    Some(Fault { message, kernel: declaration(parameter) })
}

fn misfit(cx: &Context<'_>, argument: &Argument) -> Option<Fault> {
    wrong_for_all(cx.candidates(&argument.kernel), |kernel| {
        wrong_for_all(argument.index.candidates(), |&index| {
            let placed = kernel.placed_parameters(argument.is_conditional);
            let Some(parameter) = placed.get(index as usize) else {
                let takes = count(kernel.arity(argument.is_conditional)?, "argument");
                let message = format!(
                    "`{}` has no argument {index}: it takes {takes}, counted from 0",
                    kernel.name
                );
                return Some(Fault { message, kernel: signature(kernel) });
            };
            let is_trusted = kernel.trusts(parameter.certainty, argument.is_conditional);
            let data = parameter.data.as_ref().filter(|_| is_trusted);
            // One cause, one finding: that rule says which member is out of place.
            if data.is_some_and(|data| struct_layout::reports(cx, argument, parameter, data)) {
                return None;
            }
            let complaint = wrong_for_all(or_unknown(&argument.kind), |kind| {
                wrong_for_all(or_unknown(&argument.size), |size| {
                    complaint(Passed { argument, kind, size }, parameter, data)
                })
            })?;
            let message = format!("{} {complaint}", naming(kernel, index));
            Some(Fault { message, kernel: declaration(parameter) })
        })
    })
}

fn or_unknown<T: Copy>(fact: &Fact<T>) -> Vec<Option<T>> {
    match fact.candidates() {
        [] => vec![None],
        values => values.iter().copied().map(Some).collect(),
    }
}

/// One of the things that an argument may be.
#[derive(Clone, Copy)]
struct Passed<'a> {
    argument: &'a Argument,
    kind: Option<ArgumentKind>,
    size: Option<u64>,
}

/// Completes "argument 1 of `k` ...". `data` is the parameter's, if it can be trusted.
fn complaint(passed: Passed<'_>, parameter: &Parameter, data: Option<&Data>) -> Option<String> {
    use ArgumentKind as A;
    let Passed { argument, kind, size } = passed;
    let is_handle_sized = size.is_none_or(|size| size == HANDLE_BYTES);
    let (wanted, fits) = match (parameter.kind, kind) {
        (ParameterKind::Unknown, _) => return None,
        (ParameterKind::Value, _) => return value_complaint(passed, parameter, data),
        (ParameterKind::Local, Some(A::Null | A::Local)) if size == Some(0) => {
            return Some("is `local` memory, but gets a size of 0".to_owned());
        }
        (ParameterKind::Local, _) => (
            "`local` memory, which takes a size and no value",
            matches!(kind, None | Some(A::Null | A::Local)),
        ),
        // Some drivers take a null buffer with a size of 0.
        (ParameterKind::Buffer(_), Some(A::Null)) => ("a buffer", size <= Some(HANDLE_BYTES)),
        (ParameterKind::Buffer(_), Some(A::Shared)) => return None,
        (ParameterKind::Buffer(_), _) => ("a buffer", is_handle(kind, A::Buffer)),
        (ParameterKind::Image, _) => {
            ("an image", is_handle(kind, A::Image) || kind == Some(A::Null))
        }
        (ParameterKind::Pipe, _) => ("a pipe", is_handle(kind, A::Buffer)),
        (ParameterKind::Sampler, _) => {
            ("a sampler", matches!(kind, None | Some(A::Sampler | A::Integer | A::Struct)))
        }
    };
    let is_number = matches!(kind, Some(A::Integer | A::Struct));
    if !fits || is_number && !is_handle_sized {
        return Some(format!("is {wanted}, but gets {}", described(passed)));
    }
    if parameter.kind != ParameterKind::Local && kind != Some(A::Null) && !is_handle_sized {
        let size = count(size?, "byte");
        return Some(format!(
            "is {wanted}, whose handle has {HANDLE_BYTES} bytes, but gets {size}"
        ));
    }
    let element = wrong_for_all(argument.element.candidates(), |it| {
        is_other(it, parameter, data?).then_some(it)
    })?;
    Some(format!("is `{}`, but gets an array of NumPy's `{}`", parameter.type_name, element.name))
}

/// A host may keep a handle in an integer, or in a struct that wraps it.
fn is_handle(kind: Option<ArgumentKind>, own: ArgumentKind) -> bool {
    use ArgumentKind as A;
    kind.is_none_or(|kind| kind == own || matches!(kind, A::Memory | A::Integer | A::Struct))
}

fn value_complaint(
    passed: Passed<'_>,
    parameter: &Parameter,
    data: Option<&Data>,
) -> Option<String> {
    use ArgumentKind as A;
    let Passed { argument, kind, size } = passed;
    let mismatch = || Some(format!("is `{}`, but gets {}", parameter.type_name, described(passed)));
    let scalar = match data {
        Some(Data::Number(scalar, _)) => Some(*scalar),
        _ => None,
    };
    match kind {
        // An address may be passed as a `ulong`.
        Some(A::Memory | A::Shared) if data.is_none_or(|_| scalar == Some(Scalar::ULong)) => {
            return None;
        }
        Some(A::Integer | A::Float | A::Struct) | None => {}
        Some(_) => return mismatch(),
    }
    let wanted = data?.size();
    if argument.may_repeat && !matches!(data, Some(Data::Number(_, 1))) && wanted % size? == 0 {
        return None;
    }
    if let Some(size) = size.filter(|&size| size != wanted) {
        let (name, bytes) = (&parameter.type_name, count(wanted, "byte"));
        return Some(format!("is `{name}`, which has {bytes}, but gets {size}"));
    }
    // Hosts keep a `half` in a 16-bit integer, and zero has the same bits in every type.
    let is_zero = |it: &Number| matches!(it, Number::Integer(0)) || *it == Number::Float(0.0);
    if scalar == Some(Scalar::Half) || argument.value.known().is_some_and(is_zero) {
        return None;
    }
    // The low half of a wider integer is its value, but that of a `double` is no `float`.
    let is_cut = argument.variable_size.known().is_some_and(|&own| own > wanted && own == 8);
    match kind? {
        A::Integer if scalar?.is_float() => mismatch(),
        A::Float if scalar?.is_integer() => mismatch(),
        A::Float if is_cut && argument.type_name.as_ref()?.ends_with("double") => mismatch(),
        _ => None,
    }
}

/// Whether a kernel that reads the array through this pointer sees other numbers than it holds.
fn is_other(element: &Element, parameter: &Parameter, data: &Data) -> bool {
    let Data::Number(scalar, _) = *data else { return false };
    let is_bytes = scalar.size() == 1 || element.size == 1;
    // Such as `uint64` read as `uint2`, and `uint16` as `half`.
    let is_packed = !element.is_float
        && (scalar.is_integer() || scalar == Scalar::Half)
        && u64::from(element.size * element.lanes) == data.size();
    // Atomics on floats go through integers.
    let is_atomic = parameter.is_volatile && element.size == scalar.size();
    let is_same = element.size == scalar.size() && element.is_float == scalar.is_float();
    !(is_same || is_bytes || is_packed || is_atomic)
}

/// The driver reads past the variable, whatever the kernel is.
fn overread(argument: &Argument) -> Option<Finding> {
    let (size, own) =
        (*argument.size.candidates().iter().min()?, argument.variable_size.candidates());
    let own = *own.iter().max().filter(|&&own| own < size)?;
    let name = argument.type_name.as_ref().map(|it| format!(" of type `{it}`")).unwrap_or_default();
    let message = format!("{size} bytes are passed from a variable{name}, which has only {own}");
    let mut finding = Finding::new(&KERNEL_ARGUMENT, argument.place.location()?.clone(), message);
    finding.help = Some("give the variable the parameter's type".to_owned());
    Some(finding)
}

fn described(Passed { argument, kind, size }: Passed<'_>) -> String {
    use ArgumentKind as A;
    match (kind, &argument.type_name) {
        (Some(A::Buffer), _) => "a buffer".to_owned(),
        (Some(A::Image), _) => "an image".to_owned(),
        (Some(A::Memory), _) => "a memory object".to_owned(),
        (Some(A::Sampler), _) => "a sampler".to_owned(),
        (Some(A::Null), _) => "a null value".to_owned(),
        (Some(A::Local), _) => "`local` memory".to_owned(),
        (Some(A::Shared), _) => "a pointer to shared memory".to_owned(),
        (Some(A::Unsized), _) => "a Python number, which has no size".to_owned(),
        (_, Some(name)) => format!("`{name}`"),
        (Some(A::Integer), _) => "an integer".to_owned(),
        (Some(A::Float), _) => "a floating-point number".to_owned(),
        (Some(A::Struct), _) => "a struct".to_owned(),
        (None, _) => count(size.unwrap_or_default(), "byte"),
    }
}

fn naming(kernel: &Candidate, index: u32) -> String {
    let name = kernel.parameters[index as usize].name.as_ref();
    let name = name.map(|name| format!(" (`{name}`)")).unwrap_or_default();
    format!("argument {index}{name} of `{}`", kernel.name)
}

fn signature(kernel: &Candidate) -> Related {
    related(&kernel.location, format!("`{}` is defined here", kernel.name))
}

fn declaration(parameter: &Parameter) -> Related {
    related(&parameter.location, "the parameter is declared here")
}
