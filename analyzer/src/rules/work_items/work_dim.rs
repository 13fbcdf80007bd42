use crate::diagnostic::Diagnostic;
use crate::unit::{BuiltinCall, Context};

declare_rule! {
    /// Finds a work-item function that is asked about a dimension above 2. Dimensions count from 0,
    /// so the answer is the same for every work-item: 0 for an id, 1 for a size.
    /// ```opencl,bad
    /// kernel void clear(global int *planes) { planes[get_global_id(3)] = 0; }
    /// ```
    /// The third dimension is 2:
    /// ```opencl,good
    /// kernel void clear(global int *planes) { planes[get_global_id(2)] = 0; }
    /// ```
    /// The rule sees constant dimensions only, and assumes that the device has three.
    name: "work-dim", severity: Warning, spec: "work-item-functions", checks: [BuiltinCall(check)]
}

fn check(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let answer = match call.name.strip_prefix("get_")? {
        "global_id" | "local_id" | "group_id" | "global_offset" => 0,
        "global_size" | "local_size" | "enqueued_local_size" | "num_groups" => 1,
        _ => return None,
    };
    let &argument = call.arguments.first()?;
    let dimension = cx.integer(argument).filter(|dimension| !(0..3).contains(dimension))?;
    let message = format!("`{}({dimension})` is always {answer}", call.name);
    Some(RULE.at(cx.range(argument), message).label("the dimensions are 0, 1 and 2"))
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn accepts_only_three_dimensions() {
        check(
            r"
size_t sizes(uint any) {
    return get_local_size(0) + get_num_groups(2) + get_group_id(any)
        + get_local_size(1 + 2)
        //               ^^^^^ warning: work-dim
        + get_local_id(-1);
        //             ^^ warning: work-dim
}",
        );
    }
}
