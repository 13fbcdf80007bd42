//! A name that nothing declares, and what its author probably meant.

mod habits;
mod vendors;

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::UNDECLARED;
use cllint_base::spelling::looks_like_macro;
use cllint_base::target::Version;

use super::advice::{did_you_mean, nearest};
use super::missing_define;
use crate::builtins::{self, Missing, NameKind};
use crate::sema::model::{Decl, DeclKind};
use crate::sema::{Checker, errors};
use crate::syntax::ast::Name;

/// A slip in one of these is read as the name of a type.
#[rustfmt::skip]
const WORDS_BEFORE_A_NAME: &[&str] = &[
    "int", "float", "double", "char", "short", "long", "void", "bool", "unsigned", "const", "struct",
    "return", "kernel", "__kernel", "global", "__global", "local", "__local", "constant",
    "__constant", "private", "__private", "read_only", "write_only",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Value,
    Call,
    Type,
}

pub fn explain(cx: &Checker<'_>, name: Name, usage: Use) -> Diagnostic {
    likeliest_cause(cx, name, usage).about(cx.text(name.symbol))
}

fn likeliest_cause(cx: &Checker<'_>, name: Name, usage: Use) -> Diagnostic {
    let text = cx.text(name.symbol);
    if let Some(missing) = builtins::why_missing(text, cx.target) {
        return unavailable(cx, name, missing).once_per(text);
    }
    if text == "pipe" && usage == Use::Type {
        return errors::version_gated::needs(cx, name.token, "`pipe`", Version::V2_0);
    }
    let noun = match usage {
        Use::Value => "",
        Use::Call => "function ",
        Use::Type => "type ",
    };
    let error = UNDECLARED.at(name.token, format!("{noun}`{text}` is not declared"));
    // One declaration would mend every use of a function or type, but not of a variable.
    let error = if usage == Use::Value { error } else { error.once_per(text) };
    if let Some(later) = cx.globals_named(name.symbol).last() {
        let error = error.related(cx.decl(later).name.token, "it is declared later, here");
        return error.help("move the declaration up, or add a prototype before the first use");
    }
    if let Some(ended) = cx.locals().iter().rfind(|decl| decl.name.symbol == name.symbol) {
        return error.related(ended.name.token, "the scope of this declaration has ended");
    }
    if let Some(keyword) = cx.tag_keyword(name.symbol).filter(|_| usage == Use::Type) {
        return error.fix(did_you_mean(name.token, &format!("{keyword} {text}")));
    }
    if let Some(habit) = habits::recognize(cx, name, usage) {
        return habit.add_to(error);
    }
    let meant = nearest(text, candidates(cx, usage));
    match meant {
        _ if looks_like_macro(text) => missing_define::at(name, text, meant),
        Some(meant) => {
            let message = format!("{}; did you mean `{meant}`?", error.message);
            let fix = Suggestion::new(Safety::Unsafe, format!("write `{meant}`"));
            Diagnostic { message, ..error }.fix(fix.replace(name.token, meant))
        }
        None if usage == Use::Value => error,
        None => vendors::adjust(cx.target, text, error),
    }
}

fn unavailable(cx: &Checker<'_>, name: Name, missing: Missing) -> Diagnostic {
    let what = format!("`{}`", cx.text(name.symbol));
    errors::unavailable(cx, name.token, &what, missing)
}

fn candidates<'a>(cx: &'a Checker<'_>, usage: Use) -> impl Iterator<Item = &'a str> {
    let use_of = |decl: &Decl| match decl.kind {
        DeclKind::Function(_) => Use::Call,
        DeclKind::Typedef => Use::Type,
        _ => Use::Value,
    };
    let declared = cx.visible_decls().filter(move |decl| use_of(decl) == usage);
    let builtins = cx.dialect.builtin_names().iter().filter(move |(_, kind)| match kind {
        NameKind::Function => usage == Use::Call,
        NameKind::Type => usage == Use::Type,
        NameKind::Constant | NameKind::Macro => usage == Use::Value,
    });
    let keywords: &[&str] = match usage {
        Use::Value => &[],
        Use::Call => &["sizeof", "while", "switch", "return"],
        Use::Type => WORDS_BEFORE_A_NAME,
    };
    let macros = cx.preprocessed.macros.all().rev().map(|(_, it)| cx.text(it.name));
    declared
        .map(|decl| cx.text(decl.name.symbol))
        .chain(keywords.iter().copied())
        .chain(builtins.map(|(name, _)| name.as_str()))
        .chain(macros)
}
