//! The wording of syntax errors.

use cllint_base::diagnostic::{Diagnostic, Place, Safety, Suggestion};
use cllint_base::finding::FindingKind;
use cllint_base::limits;
use cllint_base::rules::{LIMIT, RESERVED_NAME, SYNTAX};
use cllint_base::source::{FileId, Span};
use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenKind, TokenRange};

use crate::syntax::Input;

/// A missing `Semicolon` or `Body` is reported on the line that it would end, as clang does. The
/// others are reported at the token that stands in their place.
#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Expected {
    Semicolon, Comma, Colon, Equal, LeftBracket, LeftParen, RightParen, RightBracket, LeftBrace, RightBrace, While,
    Expression, Name, Type, Statement, Declaration, Body, RestOfHeader, SemicolonOrBody, SemicolonOrValue,
}

impl Expected {
    fn kind(self) -> FindingKind {
        match self {
            Self::Semicolon => FindingKind::MissingSemicolon,
            _ => FindingKind::Other,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Semicolon => "`;`",
            Self::Comma => "`,`",
            Self::Colon => "`:`",
            Self::Equal => "`=`",
            Self::LeftBracket => "`[`",
            Self::LeftParen => "`(`",
            Self::RightParen => "`)`",
            Self::RightBracket => "`]`",
            Self::LeftBrace | Self::Body => "`{`",
            Self::RightBrace => "`}`",
            Self::RestOfHeader => "`) {`",
            Self::While => "`while`",
            Self::Expression => "an expression",
            Self::Name => "a name",
            Self::Type => "a type",
            Self::Statement => "a statement",
            Self::Declaration => "a declaration",
            Self::SemicolonOrBody => "`;` or a body",
            Self::SemicolonOrValue => "`;` or a value",
        }
    }

    /// The text that is likely to be all that is missing.
    fn punctuation(self) -> Option<&'static str> {
        let (text, _) = self.description().strip_prefix('`')?.split_once('`')?;
        match self {
            Self::While => None,
            Self::Equal => Some(" ="),
            _ => Some(text),
        }
    }
}

fn end_of_file(input: Input<'_>) -> Place {
    let text = input.output.files[0].text();
    let end = text.strip_suffix('\n').map_or(text, |rest| rest.trim_end_matches('\r')).len() as u32;
    Span { file: FileId::MAIN, start: end, end }.into()
}

/// A token as a message shows it, and where. Past the last one, that is the end of the file.
fn show(input: Input<'_>, token: TokenId) -> (String, Place) {
    const LONGEST: usize = 40;
    let Some(found) = input.tokens.get(token.index()) else {
        return ("the end of the file".to_owned(), end_of_file(input));
    };
    let shown = match (found.kind, input.symbols.text(found.symbol)) {
        (TokenKind::PragmaUnroll, _) => "`#pragma unroll`".to_owned(),
        (TokenKind::PragmaEnd, _) => "the end of the `#pragma`".to_owned(),
        (_, text) => match text.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("`{}...`", &text[..end]),
            None => format!("`{text}`"),
        },
    };
    (shown, token.into())
}

/// Something is missing before `found`.
pub fn expected(input: Input<'_>, expected: Expected, found: TokenId) -> Diagnostic {
    let (wanted, previous) = (expected.description(), found.previous());
    let trails = matches!(expected, Expected::Semicolon | Expected::Body);
    let ends_line = trails && input.starts_line(found);
    let diagnostic = if ends_line {
        let (shown, place) = show(input, previous);
        SYNTAX.at(place, format!("expected {wanted} after {shown}")).kind(expected.kind())
    } else {
        let (shown, place) = show(input, found);
        SYNTAX.at(place, format!("expected {wanted} before {shown}")).kind(expected.kind())
    };
    diagnostic.fix(expected.punctuation().map(|text| {
        Suggestion::new(Safety::Unsafe, format!("insert `{}`", text.trim()))
            .insert_after(previous, text)
    }))
}

/// `found` stands in the place of other punctuation.
pub(crate) fn mistyped(input: Input<'_>, expected: Expected, found: TokenId) -> Diagnostic {
    let (wanted, (shown, place)) = (expected.description(), show(input, found));
    let fix = expected.punctuation().map(|text| {
        Suggestion::new(Safety::Unsafe, format!("replace it with {wanted}")).replace(place, text)
    });
    SYNTAX.at(place, format!("expected {wanted}, found {shown}")).kind(expected.kind()).fix(fix)
}

pub fn unexpected(input: Input<'_>, found: TokenId) -> Diagnostic {
    let (shown, place) = show(input, found);
    SYNTAX.at(place, format!("did not expect {shown} here"))
}

pub(crate) fn unclosed_bracket(input: Input<'_>, closer: char, found: TokenId) -> Diagnostic {
    let (shown, place) = show(input, found);
    SYNTAX.at(place, format!("a `{closer}` is missing somewhere before {shown}"))
}

/// The statement is sound without `found`.
pub(crate) fn superfluous(input: Input<'_>, found: TokenId) -> Diagnostic {
    let diagnostic = unexpected(input, found);
    match input.tokens[found.index()].kind {
        // In `a b`, an operator is more likely missing than `b` is superfluous.
        TokenKind::Identifier | TokenKind::Number | TokenKind::Char | TokenKind::String => {
            diagnostic
        }
        _ => diagnostic.fix(Suggestion::new(Safety::Unsafe, "remove it").delete(found)),
    }
}

pub(crate) fn missing_return_type(input: Input<'_>, name: TokenId) -> Diagnostic {
    let (shown, place) = show(input, name);
    SYNTAX
        .at(place, format!("{shown} has no return type"))
        .help("write the type before the name, or define it if it is meant to be a macro")
}

pub(crate) fn outside_function(first: TokenId) -> Diagnostic {
    SYNTAX
        .at(first, "expected a declaration, found a statement")
        .help("a statement can stand only in a function's body")
}

pub(crate) fn body_without_parameters(brace: TokenId) -> Diagnostic {
    SYNTAX.at(brace, "expected `=` or a list of parameters before `{`")
}

pub(crate) fn nested_function(brace: TokenId) -> Diagnostic {
    SYNTAX.at(brace, "a function cannot be defined inside another")
}

pub(crate) fn stray_else(keyword: TokenId) -> Diagnostic {
    SYNTAX
        .at(keyword, "`else` has no `if`")
        .help("an `if` governs one statement: put several in braces, with no `;` after them")
}

pub(crate) fn unroll_without_loop(input: Input<'_>, pragma: TokenId, found: TokenId) -> Diagnostic {
    let (shown, place) = show(input, found);
    SYNTAX
        .at(place, format!("expected a loop after `#pragma unroll`, found {shown}"))
        .related(pragma, "the pragma is here")
}

pub(crate) fn unclosed_list(input: Input<'_>, list: TokenRange) -> Diagnostic {
    expected(input, Expected::RightBrace, list.last.next()).related(list.first, "to close this `{`")
}

/// A function's body is still open at `end`, where the next function starts or the file ends.
pub(crate) fn unclosed_body(input: Input<'_>, open: TokenId, end: TokenId) -> Diagnostic {
    let rest = &input.tokens[end.index()..];
    let diagnostic = match rest.first() {
        // Compilers take a header that starts with a type for a local declaration, up to its brace.
        Some(first) => {
            let is_kernel = input.symbols.text(first.symbol).trim_start_matches('_') == "kernel";
            let brace = rest.iter().position(|it| it.kind == TokenKind::LeftBrace);
            let distance = brace.filter(|_| !is_kernel).unwrap_or(0);
            SYNTAX.at(TokenId(end.0 + distance as u32), "expected `}` before this function")
        }
        None => SYNTAX.at(end_of_file(input), "expected `}` before the end of the file"),
    };
    diagnostic.related(open, "this `{`, or one inside it, is not closed")
}

/// A function's body ends at `close`, yet statements and another `}` follow.
pub(crate) fn closed_early(input: Input<'_>, close: TokenId) -> Diagnostic {
    let (shown, place) = show(input, close.next());
    SYNTAX
        .at(place, format!("{shown} stands outside any function"))
        .related(close, "the function ends here")
        .help("a `{` is missing above, or there is one `}` too many")
}

/// `word` is a keyword in GNU C, which OpenCL C knows only between underscores.
pub(crate) fn bare_gnu_keyword(token: TokenId, word: &str) -> Diagnostic {
    let spelling = format!("__{word}__");
    let fix =
        Suggestion::new(Safety::Unsafe, format!("write `{spelling}`")).replace(token, spelling);
    SYNTAX.at(token, format!("`{word}` is not a keyword in OpenCL C")).fix(fix)
}

/// Each of `types` is called like a function.
pub(crate) fn call_of_type(input: Input<'_>, types: &[TokenId]) -> Diagnostic {
    let (shown, place) = show(input, types[0]);
    let title = format!("put it in parentheses: `({})(...)`", shown.trim_matches('`'));
    let wrap = |fix: Suggestion, &ty: &TokenId| fix.insert_before(ty, "(").insert_after(ty, ")");
    SYNTAX
        .at(place, format!("{shown} is a type, so it cannot be called"))
        .fix(types.iter().fold(Suggestion::new(Safety::Unsafe, title), wrap))
}

pub fn reference(ampersand: TokenId, name: &str) -> Diagnostic {
    SYNTAX.at(ampersand, format!("`{name}` is declared as a reference, which only C++ has")).help(
        format!("make it a pointer: give it an address, and write `*{name}` where it is used"),
    )
}

/// `feature` is what only C++ has, such as "templates".
pub(crate) fn cpp_for_opencl(at: TokenId, feature: &str) -> Diagnostic {
    SYNTAX
        .at(at, "this is C++ for OpenCL, and cllint checks only OpenCL C")
        .label(format!("OpenCL C has no {feature}"))
        .note("nothing else in this program is checked")
        .help("if it is built with `-cl-std=CLC++`, list the file under `exclude`")
}

/// `value` starts with its `=`.
fn default_value(value: TokenRange, subject: &str, remedy: &str) -> Diagnostic {
    let fix = Suggestion::new(Safety::Unsafe, format!("remove the value, and {remedy}"));
    SYNTAX
        .at(value, format!("{subject} has a default value, which only C++ allows"))
        .fix(fix.delete(value))
}

pub(crate) fn member_with_value(value: TokenRange, name: &str) -> Diagnostic {
    default_value(value, &format!("member `{name}`"), "give it where a variable is initialized")
}

pub(crate) fn parameter_with_value(value: TokenRange, name: &str) -> Diagnostic {
    default_value(value, &format!("parameter `{name}`"), "pass it in each call")
}

pub(crate) fn macro_with_semicolon(input: Input<'_>, at: TokenId, name: Symbol) -> Diagnostic {
    let name = input.symbols.text(name);
    SYNTAX
        .at(at, format!("macro `{name}` ends with a `;`, which cannot stand here"))
        .help(format!("remove the `;` from the definition of `{name}`"))
}

/// `first` starts the expansion of a macro whose name a declaration uses.
pub(crate) fn macro_as_name(input: Input<'_>, first: TokenId) -> Diagnostic {
    let name = input.output.location(input.output.span(first.into()));
    SYNTAX
        .at(first, format!("`{}` is a macro, so it cannot be declared", name.text()))
        .help("choose another name, or remove the declaration and use the macro")
}

pub(crate) fn old_style_definition(first: TokenId) -> Diagnostic {
    SYNTAX
        .at(first, "parameters are declared after their list, which is obsolete")
        .compiler_warning()
        .help("give each its type in the list")
}

pub(crate) fn label_without_statement(colon: TokenId, found: &str) -> Diagnostic {
    let fix = Suggestion::lexical("add an empty statement").insert_after(colon, ";");
    SYNTAX
        .at(colon, format!("a label stands before {found}, which older drivers refuse"))
        .compiler_warning()
        .fix(fix)
}

pub(crate) fn unnamed_parameter(parameter: TokenRange, function: &str) -> Diagnostic {
    SYNTAX
        .at(
            parameter,
            format!("a parameter of `{function}` has no name, which older drivers refuse"),
        )
        .compiler_warning()
}

fn past_limit(place: Place, fault: String) -> Diagnostic {
    LIMIT.at(place, fault).note("what follows is not checked")
}

pub(crate) fn too_many_errors(place: Place) -> Diagnostic {
    past_limit(place, format!("more than {} syntax errors", limits::SYNTAX_ERRORS))
}

pub(crate) fn too_deep(bracket: TokenId) -> Diagnostic {
    past_limit(bracket.into(), format!("brackets nest more than {} deep", limits::BRACKET_DEPTH))
}

pub(crate) fn too_long(first: TokenId) -> Diagnostic {
    past_limit(
        first.into(),
        format!("a statement has more than {} tokens", limits::STATEMENT_TOKENS),
    )
}

pub(crate) fn too_many_branches(at: TokenId) -> Diagnostic {
    past_limit(at.into(), format!("statements nest more than {} deep", limits::NESTED_STATEMENTS))
}

/// `purpose` is what the keyword is in OpenCL C, such as "an address space".
pub(crate) fn keyword_as_name(token: TokenId, keyword: &str, purpose: &str) -> Diagnostic {
    RESERVED_NAME
        .at(token, format!("`{keyword}` is a keyword, and cannot be a name"))
        .label(format!("in OpenCL C, `{keyword}` is {purpose}"))
        .help("choose another name")
}
