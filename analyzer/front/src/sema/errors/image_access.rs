//! Images used against their access qualifier.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::IMAGE_ACCESS;
use cllint_base::token::TokenId;

use crate::builtins::Overload;
use crate::sema::model::{Decl, Parameter};
use crate::sema::{Call, Checker, Conversion, Destination};
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{Access, Kind, Opaque, Type};

pub(crate) fn not_an_image(cx: &Checker<'_>, qualifier: TokenId, ty: Type) -> Diagnostic {
    let word = cx.token_text(qualifier);
    IMAGE_ACCESS.at(
        qualifier,
        format!("`{word}` applies to images and pipes, not to `{}`", cx.show(ty.unqualified())),
    )
    .note(
        "a buffer that is only read is `const`; the host sets the rest when it creates the buffer",
    )
    .fix(Suggestion::new(Safety::Safe, format!("remove `{word}`")).delete(qualifier))
}

pub(crate) fn two_qualifiers(cx: &Checker<'_>, second: TokenId, first: TokenId) -> Diagnostic {
    let message = format!("`{}` contradicts `{}`", cx.token_text(second), cx.token_text(first));
    IMAGE_ACCESS.at(second, message).related(first, "the first access qualifier")
}

pub(crate) fn fixed_by_typedef(
    cx: &Checker<'_>,
    qualifier: TokenId,
    typedef: TokenId,
) -> Diagnostic {
    let (word, name) = (cx.token_text(qualifier), cx.token_text(typedef));
    IMAGE_ACCESS
        .at(
            qualifier,
            format!("`{word}` contradicts `{name}`, which its typedef makes `read_only`"),
        )
        .help(format!("write `{word}` in a typedef, or name the image type here"))
}

/// Explains a call that fits no overload, if an image's access is the cause.
pub(crate) fn of_builtin_call(
    cx: &Checker<'_>,
    call: Call<'_>,
    name: &str,
    overloads: &[Overload],
) -> Option<Diagnostic> {
    let &image = call.arguments.first()?;
    let given = cx.value_type(image).kind;
    let Kind::Image(shape, access) = given else { return None };
    let is_sampler = |ty: Type| ty.kind == Kind::Opaque(Opaque::Sampler);
    let has_sampler = call.arguments.get(1).is_some_and(|&second| {
        is_sampler(cx.value_type(second)) || call.arguments.len() > 2 && name.starts_with("read_")
    });
    let mut alike = overloads
        .iter()
        .filter(|it| it.parameters.get(1).is_some_and(|&ty| is_sampler(ty)) == has_sampler);
    if alike.clone().any(|overload| overload.parameters[0].kind == given) {
        return None;
    }
    let needed = alike.find_map(|overload| match overload.parameters[0].kind {
        Kind::Image(other, needed) if other == shape && needed != Access::ReadWrite => Some(needed),
        _ => None,
    })?;
    let text = cx.quote(image);
    let (message, label) = match (access, needed) {
        (Access::ReadOnly, _) => {
            (format!("cannot write to read-only image `{text}`"), "a writable")
        }
        (Access::WriteOnly, _) => {
            (format!("cannot read from write-only image `{text}`"), "a readable")
        }
        (Access::ReadWrite, _) if has_sampler => {
            let error = IMAGE_ACCESS.at(
                cx.range(image),
                format!("cannot read `read_write` image `{text}` through a sampler"),
            );
            return Some(error.help(
                "read it with integer coordinates and no sampler, or declare it `read_only`",
            ));
        }
        _ => return None,
    };
    let error =
        IMAGE_ACCESS.at(cx.range(image), message).label(format!("`{name}` needs {label} image"));
    Some(with_remedy(cx, error, image, needed))
}

pub(crate) fn passed_to_helper(cx: &Checker<'_>, conversion: Conversion) -> Diagnostic {
    let Conversion { value, from, to, destination } = conversion;
    let (
        Kind::Image(_, given),
        Kind::Image(_, needed),
        Destination::Argument(callee, _, parameter),
    ) = (from.kind, to.kind, destination)
    else {
        return crate::sema::errors::type_mismatch::describe(cx, &IMAGE_ACCESS, conversion);
    };
    let message = format!(
        "image `{}` is `{}`, but `{}` takes a `{}` one",
        cx.quote(value),
        given.name(),
        cx.quote(callee),
        needed.name()
    );
    let error = IMAGE_ACCESS.at(cx.range(value), message);
    let error = parameter
        .into_iter()
        .fold(error, |error, it| error.related(it, format!("this is `{}`", needed.name())));
    with_remedy(cx, error, value, needed)
}

/// Points at the parameter that `image` names, and offers to give it the `needed` access.
fn with_remedy(cx: &Checker<'_>, error: Diagnostic, image: ExprId, needed: Access) -> Diagnostic {
    let Some((decl, parameter)) =
        cx.named(image).and_then(|decl| Some((decl, cx.parameter(decl)?)))
    else {
        return error;
    };
    let name = cx.text(decl.name.symbol);
    let error = error.related(
        parameter.range,
        match parameter.written_access {
            Some((access, _)) => format!("`{name}` is declared `{}` here", access.name()),
            None => format!("`{name}` has no access qualifier, so it is `read_only`"),
        },
    );
    let opposite = if needed == Access::WriteOnly { "read_image" } else { "write_image" };
    if is_passed_to(cx, decl, opposite) {
        let can_do_both = cx.target.has("__opencl_c_read_write_images");
        let other_way = if can_do_both {
            ", or declare it `read_write` and read it without a sampler"
        } else {
            ""
        };
        return error.help(format!("`{name}` is both read and written: use two images{other_way}"));
    }
    let names_image_type = cx.token_text(parameter.type_token).starts_with("image");
    error.fix(qualifier_fix(name, parameter, needed).filter(|_| names_image_type))
}

fn qualifier_fix(name: &str, parameter: &Parameter, needed: Access) -> Option<Suggestion> {
    // A spelled-out qualifier is the author's choice.
    let fix = Suggestion::new(Safety::Unsafe, format!("declare `{name}` as `{}`", needed.name()));
    parameter
        .written_access
        .is_none()
        .then(|| fix.insert_before(parameter.type_token, format!("{} ", needed.name())))
}

/// Whether the function passes the image to a builtin whose name starts with `prefix`. The rest of
/// the function has no types yet, so this goes by names.
fn is_passed_to(cx: &Checker<'_>, image: &Decl, prefix: &str) -> bool {
    let name_of = |expr: ExprId| match cx.ast[cx.ast.without_parens(expr)].kind {
        ExprKind::Name(symbol) => Some(symbol),
        _ => None,
    };
    cx.ast.all_exprs().any(|(_, expr)| match expr.kind {
        ExprKind::Call(callee, arguments) => {
            cx.ast[arguments].first().and_then(|&first| name_of(first)) == Some(image.name.symbol)
                && name_of(callee).is_some_and(|callee| cx.text(callee).starts_with(prefix))
        }
        _ => false,
    })
}
