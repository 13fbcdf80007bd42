use crate::diagnostic::Diagnostic;
use crate::flow::{Flow, UnsetLocal, UnsetPrivate};
use crate::rules::work_items::wording;
use crate::unit::Context;

declare_rule! {
    /// Finds a private or `local` value that is read before anything is written to it. It holds what
    /// an earlier kernel left there, which is often zero on the author's device and not on others.
    /// ```opencl,bad
    /// kernel void add_rows(global const float *rows, global float *out) {
    ///     float sum;
    ///     for (int i = 0; i < 4; i++) sum += rows[4 * get_global_id(0) + i];
    ///     out[get_global_id(0)] = sum;
    /// }
    /// ```
    /// Give it a value first. For a `local` one, any work-item may do so before a barrier.
    /// ```opencl,good
    /// kernel void add_rows(global const float *rows, global float *out) {
    ///     float sum = 0.0f;
    ///     for (int i = 0; i < 4; i++) sum += rows[4 * get_global_id(0) + i];
    ///     out[get_global_id(0)] = sum;
    /// }
    /// ```
    /// The rule also reports a variable that only one side of an `if` sets, when the read follows both
    /// sides. It assumes that a private variable is written once a pointer to it exists, and skips
    /// private variables in functions with `goto`. It tells the elements of a `local` array apart only
    /// under `reqd_work_group_size`.
    name: "uninitialized", severity: Warning, spec: "local-or-local", checks: [Flow(check)]
}

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(flow.unset_privates.iter().map(|unset| report_private(cx, unset)));
    found.extend(flow.unset_locals.iter().map(|unset| report_local(cx, unset)));
}

fn report_private(cx: &Context<'_>, unset: &UnsetPrivate) -> Diagnostic {
    let declared = cx.model.locals[unset.variable.0 as usize].name;
    let (read, name) = (cx.range(unset.read), cx.text(declared.symbol));
    let value = if cx.preprocessed.is_from_macro_body(read.first) {
        name.to_owned()
    } else {
        cx.snippet(read)
    };
    let diagnostic = match unset.only_if {
        None => {
            Diagnostic::new(&RULE, read, format!("`{value}` is read before it is given a value"))
        }
        Some((condition, truth)) => Diagnostic::new(
            &RULE,
            read,
            format!("`{value}` may be read before it is given a value"),
        )
        .related(cx.range(condition), format!("it gets one only if this is {truth}")),
    };
    diagnostic.related(declared.token, format!("`{name}` is declared here without one"))
}

fn report_local(cx: &Context<'_>, unset: &UnsetLocal) -> Diagnostic {
    let name = cx.token_text(unset.object);
    let message = match unset.by {
        None => format!("`{name}` is read before any work-item has written to it"),
        Some(item) => format!(
            "{} reads a part of `{name}` that nothing has written",
            wording::work_item(item)
        ),
    };
    wording::at(&RULE, unset.site, message)
        .related(unset.object, "`local` memory starts with arbitrary contents")
}
