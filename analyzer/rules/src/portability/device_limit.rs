//! Kernels that ask for more than a profile's device has.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::DEVICE_LIMIT;
use cllint_base::target::DeviceLimits;
use cllint_front::sema::model::{Decl, DeclKind, Function};
use cllint_front::types::{Access, Kind, Opaque, Space, Type};
use cllint_front::unit::Context;
use rustc_hash::FxHashSet;

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&DEVICE_LIMIT, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let (Some(profile), Some((decl, kernel))) = (cx.target.profile(), cx.function()) else {
        return;
    };
    if !kernel.is_kernel {
        return;
    }
    let (limits, name) = (&profile.limits, cx.text(decl.name.symbol));
    let exceeded = |needed: u64, limit: Option<u64>, unit: &str| {
        let (limit, device) = (limit.filter(|&limit| needed > limit)?, &cx.target.name);
        Some(format!("`{name}` needs {needed} {unit}, and `{device}` allows {limit}"))
    };
    for (needed, limit, unit) in parameter_needs(cx, kernel, limits) {
        found.extend(exceeded(needed, limit, unit).map(|message| {
            DEVICE_LIMIT.at(decl.name.token, message).about(cx.text(decl.name.symbol))
        }));
    }
    if let Some((size, attribute)) = kernel.work_group_size {
        let total = size.iter().fold(1, |total: u64, &length| total.saturating_mul(length.into()));
        let along = |axis: usize| {
            let limit = limits.work_item_sizes.map(|sizes| sizes[axis]);
            exceeded(
                size[axis].into(),
                limit,
                &format!("work-items in dimension {axis} of a group"),
            )
        };
        let message = exceeded(total, limits.work_group_size, "work-items in a group");
        found.extend(
            message
                .or_else(|| (0..3).find_map(along))
                .map(|it| DEVICE_LIMIT.at(attribute, it).about(cx.text(decl.name.symbol))),
        );
    }
    let variables = variables_in_reach(cx);
    for (space, limit) in
        [(Space::Local, limits.local_memory), (Space::Constant, limits.constant_memory)]
    {
        let held = || variables.iter().filter(|(decl, _)| decl.ty.space == Some(space));
        let needed = held().fold(0, |total: u64, &(_, size)| total.saturating_add(size));
        let unit = format!("bytes of `{}` memory", space.name());
        if let Some(message) = exceeded(needed, limit, &unit)
            && let Some((largest, size)) =
                held().max_by_key(|(decl, size)| (*size, decl.name.token))
        {
            let label = format!("`{}` takes {size} bytes", cx.text(largest.name.symbol));
            found.push(
                DEVICE_LIMIT
                    .at(largest.name.token, message)
                    .about(cx.text(decl.name.symbol))
                    .label(label),
            );
        }
    }
}

fn parameter_needs(
    cx: &Context<'_>,
    kernel: &Function,
    limits: &DeviceLimits,
) -> [(u64, Option<u64>, &'static str); 7] {
    let types = || kernel.parameters.iter().map(|parameter| parameter.ty);
    let count =
        |is_counted: &dyn Fn(Type) -> bool| types().filter(|&ty| is_counted(ty)).count() as u64;
    let images =
        |wanted| count(&|ty| matches!(ty.kind, Kind::Image(_, access) if access == wanted));
    let samplers = count(&|ty| ty.kind == Kind::Opaque(Opaque::Sampler));
    let constants = count(&|ty| ty.pointee().is_some_and(|it| it.space == Some(Space::Constant)));
    let size = |ty: Type| cx.layout(ty).map_or(0, |layout| layout.size);
    // The API specification ties their number to `CL_DEVICE_MAX_PARAMETER_SIZE`.
    let most = limits.parameter_size.map(|bytes| if bytes == 1024 { 128 } else { 255 });
    let bytes = types().map(size).fold(0, u64::saturating_add);
    [
        (bytes, limits.parameter_size, "bytes of parameters"),
        (kernel.parameters.len() as u64, most, "parameters"),
        (constants, limits.constant_arguments, "`constant` parameters"),
        (images(Access::ReadOnly), limits.read_images, "`read_only` images"),
        (images(Access::WriteOnly), limits.write_images, "`write_only` images"),
        (images(Access::ReadWrite), limits.read_write_images, "`read_write` images"),
        (samplers, limits.samplers, "samplers"),
    ]
}

/// The `local` and `constant` variables that the kernel and its callees name, with their sizes.
fn variables_in_reach<'a>(kernel: &Context<'a>) -> Vec<(&'a Decl, u64)> {
    let (mut seen, mut variables) = (FxHashSet::default(), Vec::new());
    let mut entered = FxHashSet::from_iter([kernel.id]);
    let mut pending = vec![*kernel];
    while let Some(cx) = pending.pop() {
        let callees = cx.model.calls.iter().filter_map(|&(_, callee)| cx.definition(callee));
        pending.extend(callees.filter(|callee| entered.insert(callee.id)));
        let named = cx.ast.all_exprs().filter_map(|(id, _)| cx.named(id));
        for decl in named.map(|id| cx.decl(id)) {
            let takes_memory = matches!(decl.kind, DeclKind::Variable)
                && matches!(decl.ty.space, Some(Space::Local | Space::Constant))
                && decl.ty.kind != Kind::Opaque(Opaque::Sampler);
            if takes_memory && seen.insert(decl.name.token) {
                variables.extend(cx.layout(decl.ty).map(|layout| (decl, layout.size)));
            }
        }
    }
    variables
}

#[cfg(test)]
mod tests {
    use super::DEVICE_LIMIT;
    use crate::session::Session;
    use crate::testing::{NoFiles, program};
    use cllint_base::target::Target;

    fn messages(limits: &str, source: &str) -> Vec<String> {
        let profile = "format = 1\nversion = '1.2'\nfeatures = ['__opencl_c_images']\n[limits]";
        let target = Target::from_profile("small", &format!("{profile}\n{limits}")).unwrap();
        let mut program = program(source);
        program.target = target.into();
        let found = Session::default().check(&program, &NoFiles).findings.into_iter();
        found.filter(|it| *it.rule == DEVICE_LIMIT).map(|it| it.message).collect()
    }

    #[test]
    fn each_limit_may_be_reached_but_not_passed() {
        let source = r"
#define TILE 16
constant int table[4] = { 1 }, spare[100] = { 2 };
int look_up(int i) { return table[i]; }
kernel __attribute__((reqd_work_group_size(TILE, 2, 1)))
void k(constant int *c, read_only image2d_t in, write_only image2d_t out, sampler_t s, int4 v) {
    local int tile[TILE], flag;
    tile[get_local_id(0)] = flag = look_up(*c) + table[0];
}";
        for (key, needed, unit) in [
            ("local-memory", 68, "bytes of `local` memory"),
            ("constant-memory", 16, "bytes of `constant` memory"),
            ("work-group-size", 32, "work-items in a group"),
            ("parameter-size", 48, "bytes of parameters"),
            ("constant-arguments", 1, "`constant` parameters"),
            ("read-images", 1, "`read_only` images"),
            ("write-images", 1, "`write_only` images"),
            ("samplers", 1, "samplers"),
        ] {
            assert_eq!(messages(&format!("{key} = {needed}"), source), [""; 0]);
            let less = needed - 1;
            let expected = format!("`k` needs {needed} {unit}, and `small` allows {less}");
            assert_eq!(messages(&format!("{key} = {less}"), source), [expected]);
        }
        assert!(messages("work-item-sizes = [16, 1, 1]", source)[0].contains("dimension 1"));
        assert_eq!(messages("address-bits = 32\nparameter-size = 32", source), [""; 0]);
    }

    #[test]
    fn the_number_of_parameters_follows_from_their_size() {
        let kernel = |count: usize| {
            let parameters = Vec::from_iter((0..count).map(|index| format!("char p{index}")));
            format!("kernel void k({}) {{}}", parameters.join(", "))
        };
        for (limits, most) in [("parameter-size = 1024", 128), ("parameter-size = 4096", 255)] {
            assert_eq!(messages(limits, &kernel(most)), [""; 0]);
            let expected = format!("`k` needs {} parameters, and `small` allows {most}", most + 1);
            assert_eq!(messages(limits, &kernel(most + 1)), [expected]);
        }
        assert_eq!(messages("", &kernel(300)), [""; 0]);
    }
}
