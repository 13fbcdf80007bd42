use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::WORK_DIM;
use cllint_front::unit::{BuiltinCall, Context};

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&WORK_DIM, &[Check::BuiltinCall(check)]);

fn check(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let answer = match call.name.strip_prefix("get_")? {
        "global_id" | "local_id" | "group_id" | "global_offset" => 0,
        "global_size" | "local_size" | "enqueued_local_size" | "num_groups" => 1,
        _ => return None,
    };
    let &argument = call.arguments.first()?;
    let dimension = cx.integer(argument).filter(|dimension| !(0..3).contains(dimension))?;
    let message = format!("`{}({dimension})` is always {answer}", call.name);
    Some(WORK_DIM.at(cx.range(argument), message).label("the dimensions are 0, 1 and 2"))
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
