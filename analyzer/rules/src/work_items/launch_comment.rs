use cllint_base::diagnostic::Diagnostic;
use cllint_base::launch::{Launch, Number, Parameter};
use cllint_base::rules::LAUNCH_COMMENT;
use cllint_base::spelling::did_you_mean;
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::launches::{comments, parameter_names};

pub(super) const CHECKS: Checks = Checks::of(&LAUNCH_COMMENT, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for comment in comments(cx) {
        let fault = match comment.launch {
            Ok(launch) => misfit(cx, &launch),
            Err(fault) => Some(format!("this launch cannot be read: {fault}")),
        };
        found.extend(fault.map(|it| LAUNCH_COMMENT.at(comment.span, it)));
    }
}

fn misfit(cx: &Context<'_>, launch: &Launch) -> Option<String> {
    let (decl, function) = cx.function()?;
    let (kernel, names) = (cx.text(decl.name.symbol), parameter_names(cx));
    if !function.is_kernel {
        return Some(format!("`{kernel}` is not a kernel, so it has no launch"));
    }
    let arguments = launch.arguments.iter().map(|(parameter, value)| (parameter, Some(*value)));
    for (parameter, value) in arguments.chain(launch.buffers.iter().map(|it| (&it.0, None))) {
        let Parameter::Named(name) = parameter else { continue };
        let Some(position) = names.iter().position(|it| it == name) else {
            return Some(format!(
                "`{kernel}` has no parameter `{name}`{}",
                did_you_mean(name, &names)
            ));
        };
        let ty = cx.model.locals.raw[position].ty;
        match value {
            _ if ty.is_unknown() => {}
            None if !ty.is_pointer() => {
                return Some(format!("`{name}` is not a pointer, so it has no buffer"));
            }
            Some(_) if ty.arithmetic().is_none() => {
                return Some(format!("`{name}` is not a scalar, so it takes no number"));
            }
            Some(Number::Float(_)) if ty.is_integer() => {
                return Some(format!("`{name}` takes a whole number"));
            }
            _ => {}
        }
    }
    let (required, _) = function.work_group_size?;
    let stated = launch.local.as_ref()?;
    let differs = |it: usize| {
        stated.get(it).map_or(Some(1), |it| *it).is_some_and(|size| size != required[it].into())
    };
    (0..3).any(differs).then(|| format!("`{kernel}` requires groups of {required:?}"))
}

#[cfg(test)]
mod tests {
    use crate::testing::findings;

    fn messages(comment: &str, head: &str) -> Vec<String> {
        let source = format!(
            "{comment}\n\n// Fills.\n{head} fill(global int *out, int count) {{ out[get_global_id(0)] = count; }}"
        );
        findings(&source).into_iter().map(|it| it.message).collect()
    }

    #[test]
    fn says_what_is_wrong_with_a_launch() {
        for (launch, fault) in [
            ("arguments = { cuont = 1 }", "`fill` has no parameter `cuont`; did you mean `count`?"),
            ("locl = [1]", "unknown key `locl`; did you mean `local`?"),
            ("local = [0]", "is a positive whole number or \"any\", not 0"),
            ("local = [1], global = [1, 1]", "different numbers of dimensions"),
            ("local = [1", "cannot be read"),
            ("buffers = { count = 4 }", "`count` is not a pointer"),
            ("arguments = { out = 4 }", "`out` is not a scalar"),
            ("arguments = { count = 0.5 }", "takes a whole number"),
        ] {
            let found = messages(&format!("// cllint: launch {launch}"), "kernel void");
            assert!(matches!(&found[..], [only] if only.contains(fault)), "{launch}: {found:?}");
        }
        let comment = "/* cllint: launch local = [8], global = [\"any\"] */";
        assert_eq!(messages(comment, "kernel void"), [""; 0]);
        assert_eq!(messages(comment, "void"), ["`fill` is not a kernel, so it has no launch"]);
        let required = "__attribute__((reqd_work_group_size(8, 2, 1))) kernel void";
        assert_eq!(messages(comment, required), ["`fill` requires groups of [8, 2, 1]"]);
    }
}
