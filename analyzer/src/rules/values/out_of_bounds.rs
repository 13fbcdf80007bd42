use crate::diagnostic::Diagnostic;
use crate::flow::{Flow, Overrun};
use crate::rules::work_items::wording;
use crate::unit::Context;

declare_rule! {
    /// Finds an index that is outside its array whatever the host does. The proof uses constants,
    /// loop bounds, ids and `reqd_work_group_size`, and follows pointers into helpers.
    /// ```opencl,bad
    /// kernel void total(global int *out) {
    ///     int weights[3] = {1, 2, 1};
    ///     for (int i = 0; i <= 3; i++) out[get_global_id(0)] += weights[i];
    /// }
    /// ```
    /// Stop before the length:
    /// ```opencl,good
    /// kernel void total(global int *out) {
    ///     int weights[3] = {1, 2, 1};
    ///     for (int i = 0; i < 3; i++) out[get_global_id(0)] += weights[i];
    /// }
    /// ```
    /// Without a required size only work-item 0 is certain to exist, and the launch is assumed to have
    /// no global offset. Of a buffer only the start is known. The rule is silent where an argument or
    /// data decides.
    name: "out-of-bounds", severity: Warning, spec: "", checks: [Flow(check)]
}

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(flow.overruns.iter().filter(|it| !it.wraps()).map(|it| report(cx, it)));
}

fn report(cx: &Context<'_>, overrun: &Overrun) -> Diagnostic {
    let Overrun { site, index, length, by, .. } = *overrun;
    let bound = match length {
        Some(1) => "there is only one".to_owned(),
        Some(length) if index >= 0 => format!("there are only {length}"),
        _ => "the first is 0".to_owned(),
    };
    let who = by.map(|item| format!(" in {}", wording::work_item(item))).unwrap_or_default();
    let message = format!("`{}` reaches element {index}{who}, but {bound}", cx.snippet(site.range));
    let diagnostic = wording::at(&RULE, site, message);
    if overrun.is_constant { diagnostic.compiler_warning() } else { diagnostic }
}
