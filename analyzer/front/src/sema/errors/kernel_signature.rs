//! Kernels that the host could not call.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::KERNEL_SIGNATURE;
use cllint_base::token::{TokenId, TokenRange};

use super::advice::{did_you_mean, names_space, nearest};
use crate::sema::Checker;
use crate::sema::model::Parameter;
use crate::types::{Field, Scalar};

/// Why a type cannot be passed to a kernel.
#[derive(Clone, Copy)]
pub enum Unfit {
    PrivatePointer,
    PointerToPointer,
    UnknownSize,
    DeviceOnly,
}

fn subject(cx: &Checker<'_>, parameter: &Parameter) -> (TokenRange, String) {
    let place = parameter.name.map_or(parameter.range, |name| name.token.into());
    (place, format!("kernel parameter `{}`", cx.snippet(place)))
}

pub fn parameter(cx: &Checker<'_>, parameter: &Parameter, unfit: Unfit) -> Diagnostic {
    let ((place, subject), ty) = (subject(cx, parameter), cx.a_or_an(parameter.ty.unqualified()));
    match unfit {
        Unfit::PrivatePointer => {
            let is_bare = !names_space(cx, parameter.range);
            let fix = Suggestion::new(Safety::Unsafe, "declare it `global`")
                .insert_before(parameter.range.first, "global ");
            KERNEL_SIGNATURE
                .at(
                    place,
                    format!("{subject} must point to `global`, `constant` or `local` memory"),
                )
                .fix(is_bare.then_some(fix))
        }
        Unfit::PointerToPointer => KERNEL_SIGNATURE
            .at(place, format!("{subject} is a pointer to a pointer, which needs OpenCL C 2.0"))
            .help("pass one flat buffer, and index it"),
        Unfit::UnknownSize => {
            let fixed = parameter
                .ty
                .arithmetic()
                .filter(|&it| it != Scalar::Bool)
                .unwrap_or(Scalar::Int)
                .name();
            let fix = Suggestion::new(
                Safety::Unsafe,
                format!("use `{fixed}`, and `cl_{fixed}` on the host"),
            );
            KERNEL_SIGNATURE
                .at(place, format!("{subject} is {ty}, whose size the host cannot know"))
                .fix(fix.replace(parameter.type_token, fixed))
        }
        Unfit::DeviceOnly => {
            KERNEL_SIGNATURE.at(place, format!("{subject} is {ty}, which the host cannot pass"))
        }
    }
}

pub fn member(cx: &Checker<'_>, parameter: &Parameter, field: Field) -> Diagnostic {
    let ((place, subject), ty) = (subject(cx, parameter), cx.a_or_an(field.ty));
    let error = KERNEL_SIGNATURE
        .at(place, format!("{subject} holds {ty}, which the host cannot pass in a struct"));
    field.name.into_iter().fold(error, |error, name| error.related(name.token, "this member"))
}

/// A compiler ignores an attribute that it does not know, so a slip in a long name goes unseen.
pub(crate) fn misspelt_attribute(token: TokenId, name: &str) -> Option<Diagnostic> {
    let known = [
        "reqd_work_group_size",
        "work_group_size_hint",
        "intel_reqd_sub_group_size",
        "vec_type_hint",
    ];
    let meant = nearest(name, known.into_iter())?;
    let warning = KERNEL_SIGNATURE.at(token, format!("`{name}` is no attribute, so it is ignored"));
    Some(warning.compiler_warning().fix(did_you_mean(token, meant)))
}
