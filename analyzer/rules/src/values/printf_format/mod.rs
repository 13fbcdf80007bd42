//! Formats of `printf` that do not fit their arguments, or OpenCL C.

mod conversion;

use std::ops::Range;

use cllint_base::diagnostic::{Diagnostic, Place, Safety, Suggestion};
use cllint_base::rules::PRINTF_FORMAT;
use cllint_base::source::Span;
use cllint_base::token::TokenId;
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;
use conversion::{Conversion, conversions};

pub(super) const CHECKS: Checks = Checks::of(&PRINTF_FORMAT, &[Check::Item(check)]);

/// The text between the quotes of a run of string literals, with its escapes as they were written.
struct Format {
    text: String,
    /// Each literal, and where its text starts.
    pieces: Vec<(TokenId, usize)>,
}

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for call in cx.builtin_calls().filter(|call| call.name == "printf") {
        if let Some((&format, arguments)) = call.arguments.split_first()
            && let Some(format) = Format::of(cx, format)
        {
            let faults = check_call(cx, &format, arguments).into_iter();
            found.extend(faults.map(|it| cx.once_per_macro(it, format.pieces[0].0)));
        }
    }
}

fn check_call(cx: &Context<'_>, format: &Format, arguments: &[ExprId]) -> Vec<Diagnostic> {
    // An `external` name may stand for any number of arguments.
    let is_count_known = !arguments.iter().any(|&argument| cx.type_of(argument).is_unknown());
    let mut arguments = arguments.iter().copied();
    let mut found = Vec::new();
    for conversion in conversions(&format.text) {
        let argument = arguments.next();
        if argument.is_some_and(|argument| cx.type_of(argument).is_unknown()) {
            return found;
        }
        found.extend(check_conversion(cx, format, &conversion, argument));
        if argument.is_none() || !conversion.takes_one_argument() {
            return found;
        }
    }
    if let Some(surplus) = arguments.next().filter(|_| is_count_known) {
        let message = format!("the format has no conversion for `{}`", cx.quoted(surplus));
        found.push(PRINTF_FORMAT.at(cx.range(surplus), message).compiler_warning());
    }
    found
}

fn check_conversion(
    cx: &Context<'_>,
    format: &Format,
    conversion: &Conversion<'_>,
    argument: Option<ExprId>,
) -> Option<Diagnostic> {
    let written = &format.text[conversion.range.clone()];
    let place = format.place(cx, conversion.range.clone());
    let ty = argument.map(|argument| cx.type_of(argument).decayed());
    let diagnostic = match (conversion.fault(cx.target.version), argument.zip(ty)) {
        (Some(fault), _) => {
            let message = format!("`{written}` is invalid: {}", fault.reason);
            let diagnostic = PRINTF_FORMAT.at(place, message).once_per(written);
            if fault.may_pass { diagnostic } else { diagnostic.compiler_warning() }
        }
        (None, None) => {
            PRINTF_FORMAT.at(place, format!("`{written}` has no argument")).compiler_warning()
        }
        (None, Some((argument, ty))) if !conversion.accepts(ty) => {
            let (text, shown) = (cx.quoted(argument), cx.show(ty));
            let message = format!("`{written}` cannot print `{text}`, which has type `{shown}`");
            PRINTF_FORMAT
                .at(cx.range(argument), message)
                .related(place, "its conversion")
                .compiler_warning()
        }
        (None, Some((argument, _))) => {
            return (conversion.letter == Some('s') && !is_literal(cx, argument)).then(|| {
                let text = cx.quoted(argument);
                let message = format!("`%s` prints only string literals, and `{text}` is not one");
                PRINTF_FORMAT
                    .at(cx.range(argument), message)
                    .help("print the characters with `%c`")
                    .once_per("%s")
            });
        }
    };
    let suited = ty.and_then(|ty| conversion.suited_to(ty, cx.target.version));
    Some(diagnostic.fix(suited.map(|suited| {
        let fix = Suggestion::new(Safety::Unsafe, format!("write `{suited}`")).mending_repeats();
        if matches!(place, Place::Text(_)) { fix.replace(place, suited) } else { fix }
    })))
}

fn is_literal(cx: &Context<'_>, expr: ExprId) -> bool {
    let is_literal = |expr| match cx.shape(expr) {
        ExprKind::Name(name) => cx.named(expr).is_none() && cx.text(name).starts_with("__"),
        kind => matches!(kind, ExprKind::String),
    };
    match cx.shape(expr) {
        ExprKind::Conditional { then, otherwise, .. } => is_literal(then) && is_literal(otherwise),
        _ => is_literal(expr),
    }
}

impl Format {
    fn of(cx: &Context<'_>, expr: ExprId) -> Option<Self> {
        let ExprKind::String = cx.shape(expr) else { return None };
        let mut format = Self { text: String::new(), pieces: Vec::new() };
        for token in cx.range(cx.ast.without_parens(expr)).iter() {
            format.pieces.push((token, format.text.len()));
            format.text += cx.token_text(token).strip_prefix('"')?.strip_suffix('"')?;
        }
        Some(format)
    }

    /// Those very characters where the user wrote them in one piece, and otherwise their literal.
    fn place(&self, cx: &Context<'_>, range: Range<usize>) -> Place {
        let index = self.pieces.partition_point(|&(_, start)| start <= range.start) - 1;
        let (token, start) = self.pieces[index];
        let span = cx.preprocessed.spelled_span(cx.preprocessed.tokens[token.index()]);
        let length = cx.token_text(token).len();
        let (first, end) = (range.start - start + 1, range.end - start + 1);
        let is_verbatim = (span.end - span.start) as usize == length
            && !cx.preprocessed.is_from_macro_body(token);
        if is_verbatim && end < length {
            Span { start: span.start + first as u32, end: span.start + end as u32, ..span }.into()
        } else {
            token.into()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::PRINTF_FORMAT;
    use crate::testing::{check_rule, findings, fixed};

    fn call(arguments: &str) -> String {
        let parameters = "int i, ulong l, char c, float x, float4 v, uchar2 b, global char *p";
        format!("void f({parameters}) {{ printf({arguments}); }}")
    }

    #[test]
    fn accepts_what_the_specification_defines() {
        for arguments in [
            r#""100%% %d %u %#08x %hhd %hx %c\n", i, i, i, c, i, c"#,
            r#""%lu %ld %-+8.3f %e %p", l, get_global_id(0), x, 1.0, p"#,
            r#""%2.2v4hlf %#v2hhx" " %.3s %s", v, b, "text", i ? "yes" : "no""#,
        ] {
            assert_eq!(findings(&call(arguments)).len(), 0, "{arguments}");
        }
        check_rule(
            &PRINTF_FORMAT,
            &format!("// options: -cl-std=CL3.1\n{}", call(r#""%zu", sizeof i"#)),
        );
    }

    #[test]
    fn names_each_fault() {
        for (arguments, expected) in [
            (r#""%d", x"#, "`%d` cannot print `x`, which has type `float`"),
            (r#""%u", l"#, "type `ulong`"),
            (r#""%f", v"#, "type `float4`"),
            (r#""%v2hlf", v"#, "type `float4`"),
            (r#""%v2hx", b"#, "type `uchar2`"),
            (r#""%s", &x"#, "cannot print `&x`"),
            (r#""%p", i"#, "type `int`"),
            (r#""%v4f", v"#, "needs the length"),
            (r#""%v5hlf", v"#, "2, 3, 4, 8 or 16"),
            (r#""%hlf", x"#, "only for vectors"),
            (r#""%lf", x"#, "the length `l` is undefined with `f`"),
            (r#""%llu", l"#, "reserved"),
            (r#""%zu", l"#, "3.1"),
            (r#""%*d", i, i"#, "no `*` width"),
            (r#""%n", p"#, "no conversion `n`"),
            (r#""%é", i"#, "no conversion `é`"),
            (r#""%#d", i"#, "the flag `#`"),
            (r#""%.2c", c"#, "a precision"),
            (r#""100%""#, "write `%%`"),
            (r#""%s", p"#, "only string literals"),
            (r#""%d %d %d", i"#, "has no argument"),
            (r#""%d", i, c"#, "no conversion for `c`"),
        ] {
            let found = findings(&call(arguments));
            assert!(
                found.len() == 1 && found[0].message.contains(expected),
                "{arguments}: {found:?}"
            );
        }
    }

    #[test]
    fn the_fix_suits_the_conversion_to_its_argument() {
        assert_eq!(
            fixed(&call(r#""%.2v4f" "%llx %5d", v, l, x"#)),
            call(r#""%.2v4hlf" "%lx %5f", v, l, x"#)
        );
    }

    #[test]
    fn werror_fails_only_what_clang_warns_of() {
        check_rule(
            &PRINTF_FORMAT,
            r#"// options: -Werror
void f(int4 v, int i) {
    printf("%v4d", v);
    // expect: warning: printf-format
    printf("%lc", i);
    // expect: warning: printf-format
    printf("%1$d", i);
    // expect: warning: printf-format
    printf("%hld", i);
    // expect: error: printf-format
}"#,
        );
    }

    #[test]
    fn a_format_in_a_macro_is_not_edited() {
        let source = r#"
#define SHOW(x) printf("%d", x)
void f(float x, int i) {
    SHOW(i);
    SHOW(x);
    //   ^ warning: printf-format
}"#;
        check_rule(&PRINTF_FORMAT, source);
        assert_eq!(fixed(source), source);
    }
}
