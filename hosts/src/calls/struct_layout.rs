//! `struct-layout`: the host and the kernel lay out a struct of one name in different ways.

use std::path::Path;

use cllint_analyzer::project::link::has_word;
use cllint_analyzer::{Finding, Location, SourceFile};
use cllint_base::rules::STRUCT_LAYOUT;
use cllint_front::interface::{self, Data, Parameter, ParameterKind, Record};
use cllint_host_facts::facts::{Argument, ArgumentKind, Member, Place, Struct};

use super::{Context, finding, related, wrong_for_all};

/// Structs within structs are compared down to this depth.
const DEEPEST: usize = 4;

pub(super) fn check(cx: &Context<'_>, found: &mut Vec<Finding>) {
    if cx.facts.structs.is_empty() {
        return;
    }
    // A buffer's argument does not tell what fills it, so the kernel's parameters lead the way.
    for &id in &cx.calls.kernels {
        let Some(host) = cx.facts.kernels[id].place.location() else { continue };
        let candidates = cx.kernels[&id].candidates();
        for index in 0..candidates.first().map_or(0, |kernel| kernel.parameters.len()) {
            found.extend(wrong_for_all(candidates, |kernel| {
                let parameter = kernel.parameters.get(index)?;
                let data =
                    parameter.data.as_ref().filter(|_| kernel.trusts(parameter.certainty, false));
                mismatch(cx, &host.file, parameter, data?)
            }));
        }
    }
}

/// Whether this rule reports the struct that the argument passes by value.
pub(super) fn reports(
    cx: &Context<'_>,
    argument: &Argument,
    parameter: &Parameter,
    data: &Data,
) -> bool {
    let made = argument.kernel.known().and_then(|&id| cx.facts.kernels[id].place.location());
    parameter.kind == ParameterKind::Value
        && made.is_some_and(|at| mismatch(cx, &at.file, parameter, data).is_some())
}

fn mismatch(
    cx: &Context<'_>,
    host: &SourceFile,
    parameter: &Parameter,
    data: &Data,
) -> Option<Finding> {
    let Data::Record(record) = data else { return None };
    let size_matters = match parameter.kind {
        ParameterKind::Value => true,
        ParameterKind::Buffer(_) => !parameter.is_single,
        _ => return None,
    };
    Comparison { cx, host, shown_at: None }.of_record(record, size_matters, DEEPEST)
}

#[derive(Clone, Copy)]
struct Comparison<'a> {
    cx: &'a Context<'a>,
    host: &'a SourceFile,
    /// For an inner struct, the member of the outermost that leads to it.
    shown_at: Option<&'a Location>,
}

impl<'a> Comparison<'a> {
    fn of_record(self, record: &'a Record, size_matters: bool, depth: usize) -> Option<Finding> {
        let namesakes = self.cx.facts.structs.iter().filter(|twin| {
            twin.names.iter().any(|name| record.names.contains(name)) && self.sees(twin)
        });
        let own = wrong_for_all(namesakes, |twin| self.of_twin(record, twin, size_matters));
        let inner = record.members.iter().filter(|_| depth > 0).find_map(|member| {
            let Some(Data::Record(inner)) = &member.data else { return None };
            let shown_at = self.shown_at.or(Some(&member.location));
            Self { shown_at, ..self }.of_record(inner, member.size > inner.size, depth - 1)
        });
        // The outer struct is out of step because the inner one is.
        inner.or(own)
    }

    /// Whether the host file defines the struct, or names the file that does.
    fn sees(self, twin: &Struct) -> bool {
        twin.place.location().is_some_and(|at| {
            let name = at.file.path().file_name().map(Path::new).unwrap_or(at.file.path());
            at.file.path() == self.host.path()
                || has_word(self.host.text(), &name.to_string_lossy())
                    && self.is_nearest_namesake(at.file.path())
        })
    }

    /// In a collection of examples, each has its own `types.h`.
    fn is_nearest_namesake(self, header: &Path) -> bool {
        let beside = self.host.path().with_file_name(header.file_name().unwrap_or_default());
        cllint_base::paths::is_same_file(&beside, header) || !beside.is_file()
    }

    fn of_twin(self, record: &Record, twin: &Struct, size_matters: bool) -> Option<Finding> {
        let name = record.names.iter().find(|name| twin.names.contains(name))?;
        let pairs = Vec::from_iter(twin.members.iter().filter_map(|ours| {
            Some((ours, record.members.iter().find(|theirs| theirs.name == ours.name)?))
        }));
        // Two structs may share no more than a common name, such as `Params`.
        if pairs.is_empty() && twin.members.len() != record.members.len() {
            return None;
        }
        let report = |place: &Place, message, there: &Location, what: &str| {
            let there = related(self.shown_at.unwrap_or(there), what);
            Some(finding(&STRUCT_LAYOUT, place, message, there))
        };
        for (ours, theirs) in pairs {
            if let Some(difference) = difference(ours, theirs) {
                let message = format!("`{name}.{}` {difference}", ours.name);
                return report(&ours.place, message, &theirs.location, "the kernel's member");
            }
        }
        if twin.size == record.size || !size_matters {
            return None;
        }
        let (ours, theirs) = (twin.size, record.size);
        let message = format!("`{name}` has {ours} bytes on the host, but {theirs} in the kernel");
        report(&twin.place, message, &record.location, "the kernel's struct")
    }
}

fn difference(ours: &Member, theirs: &interface::Member) -> Option<String> {
    if ours.offset != theirs.offset {
        let (host, kernel) = (ours.offset, theirs.offset);
        return Some(format!("is at byte {host} on the host, but at byte {kernel} in the kernel"));
    }
    let Some(Data::Number(scalar, lanes)) = theirs.data else { return None };
    let element = u64::from(scalar.size());
    // `float place[3]` and a member for padding serve for a `float3`, and any bytes for padding.
    let is_unpadded = lanes == 3 && ours.size == 3 * element && theirs.size == 4 * element;
    let is_other_kind = ours.kind != ArgumentKind::Struct
        && element > 2
        && scalar.is_float() != (ours.kind == ArgumentKind::Float);
    let is_padding = ["pad", "reserved", "unused"].iter().any(|it| ours.name.contains(it));
    if is_padding || !is_other_kind && (ours.size == theirs.size || is_unpadded) {
        return None;
    }
    let (host, kernel) = (&ours.type_name, &theirs.type_name);
    Some(format!(
        "is `{host}` of {} bytes on the host, but `{kernel}` of {} in the kernel",
        ours.size, theirs.size
    ))
}
