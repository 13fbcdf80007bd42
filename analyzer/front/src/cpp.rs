//! Tells C++ for OpenCL from OpenCL C that has a slip in it.
//!
//! A template, class, method or namespace makes a program C++: no small edit makes it C. A reference
//! or an `auto` may be a habit, and has a message of its own, so it takes two kinds of those.

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::token::{TokenId, TokenKind, TokenRange};

use crate::syntax::errors;
use crate::unit::{Item, Unit};

const CASTS: [&str; 4] = ["static_cast", "addrspace_cast", "reinterpret_cast", "const_cast"];

/// With what it is, in the plural.
#[derive(Clone, Copy)]
struct Sign(TokenId, &'static str);

/// The one error for a program that is C++, as far as the tokens before `end` show.
pub fn cpp_error(unit: Unit<'_>, end: Option<TokenId>) -> Option<Diagnostic> {
    let is_named_so = unit.preprocessed.files[0].path().extension().is_some_and(|it| it == "clcpp");
    let mut habit: Option<Sign> = None;
    // No sign is valid C. Reading the other items too would slow down each edit that has an error.
    let has_error = |item: &&Item| item.diagnostics.iter().any(|it| it.severity == Severity::Error);
    for item in unit.items.iter().filter(has_error) {
        let tokens = Tokens { unit, range: item.range };
        let mut depth = 0_isize;
        for at in item.range.iter().take_while(|&at| end.is_none_or(|end| at < end)) {
            let text = tokens.text(at, 0);
            depth += isize::from(matches!(text, "(" | "[" | "{"));
            depth -= isize::from(matches!(text, ")" | "]" | "}"));
            if !tokens.is_name(at, 0) {
                continue;
            }
            let sign = match (tokens.construct(at, depth), tokens.habit(at)) {
                (Some(sign), _) => sign,
                (None, Some(sign)) if is_named_so => sign,
                (None, Some(sign)) if habit.get_or_insert(sign).1 != sign.1 => habit?,
                _ => continue,
            };
            return Some(errors::cpp_for_opencl(sign.0, sign.1));
        }
    }
    None
}

/// The tokens of one declaration at program scope.
struct Tokens<'a> {
    unit: Unit<'a>,
    range: TokenRange,
}

impl Tokens<'_> {
    fn get(&self, at: TokenId, distance: i32) -> Option<TokenId> {
        at.0.checked_add_signed(distance).map(TokenId).filter(|&it| self.range.contains(it))
    }

    /// Empty outside the declaration.
    fn text(&self, at: TokenId, distance: i32) -> &str {
        self.get(at, distance).map_or("", |it| self.unit.token_text(it))
    }

    fn is_name(&self, at: TokenId, distance: i32) -> bool {
        let kind = |it: TokenId| self.unit.preprocessed.tokens[it.index()].kind;
        self.get(at, distance).map(kind) == Some(TokenKind::Identifier)
    }

    /// The words are ordinary names in C, so each needs the tokens around it: `class Tile {`.
    fn construct(&self, at: TokenId, depth: isize) -> Option<Sign> {
        let text = |distance| self.text(at, distance);
        let starts_declaration = matches!(text(-1), "" | ";" | "{" | "}" | ":");
        let has_name = self.is_name(at, 1);
        let what = match (text(0), text(1), text(2)) {
            ("template", "<", _) if starts_declaration => "templates",
            ("namespace", "{", _) | ("using", "namespace", _) => "namespaces",
            ("namespace", _, "{" | ":") if has_name => "namespaces",
            ("using", _, "=" | ":") if has_name && starts_declaration => "`using` declarations",
            ("class", _, "{" | ":") if has_name => "classes",
            ("struct", _, ":") if has_name && starts_declaration => "base classes",
            ("struct" | "union", "{", _) => return self.method_in(at.next()),
            ("struct" | "union", _, "{") => return self.method_in(at.next().next()),
            (cast, "<", _) if CASTS.contains(&cast) => "named casts",
            ("constexpr", _, _) if has_name => "`constexpr`",
            ("std", ":", ":") => "namespaces",
            (_, "=", "[") if matches!(text(3), "&" | "=" | "]") => "lambdas",
            ("operator", _, _) if depth == 0 && self.declares_operator(at) => {
                "overloaded operators"
            }
            _ if depth == 0 && self.is_qualified(at) && text(4) == "(" && text(-1) != "=" => {
                "member functions"
            }
            _ => return None,
        };
        Some(Sign(at, what))
    }

    fn habit(&self, at: TokenId) -> Option<Sign> {
        let text = |distance| self.text(at, distance);
        let what = match (text(0), text(1), text(2)) {
            ("auto", "&", _) | ("auto", _, "=" | ":") => "deduced types",
            (_, "&", _) if self.is_type(at) && self.is_name(at, 2) => "references",
            // `[[clang::always_inline]]` is C23.
            _ if self.is_qualified(at) && !matches!(text(-1), "[" | ",") => "qualified names",
            _ => return None,
        };
        Some(Sign(at, what))
    }

    /// `a::b`
    fn is_qualified(&self, at: TokenId) -> bool {
        self.text(at, 1) == ":" && self.text(at, 2) == ":" && self.is_name(at, 3)
    }

    fn is_type(&self, at: TokenId) -> bool {
        crate::builtins::type_named(self.text(at, 0), self.unit.target).is_some()
    }

    /// `Pair operator+(Pair a`
    fn declares_operator(&self, at: TokenId) -> bool {
        self.text(at, 2) == "(" && !self.is_name(at, 1) && !matches!(self.text(at, 1), "=" | "(")
    }

    /// A function's body among the members that `open` starts. If their braces are not closed, it
    /// is only the next function.
    fn method_in(&self, open: TokenId) -> Option<Sign> {
        let (mut depth, mut member, mut method) = (0, open.next(), None);
        for at in (TokenRange { first: open, last: self.range.last }).iter() {
            match self.text(at, 0) {
                // An inner struct gets a call of its own.
                "struct" | "union" if self.opens_tag(at) => return None,
                "{" => {
                    let has_parameters =
                        matches!((self.text(at, -2), self.text(at, -1)), (_, ")") | (")", "const"));
                    if depth == 1 && has_parameters {
                        method = method.or(Some(Sign(member, "member functions")));
                    }
                    depth += 1;
                }
                "}" if depth == 1 => return method.filter(|_| self.get(at, 1).is_some()),
                "}" => depth -= 1,
                ";" if depth == 1 => member = at.next(),
                _ => {}
            }
        }
        None
    }

    /// `struct {`, `struct a {` or `struct __attribute__((packed)) {`
    fn opens_tag(&self, at: TokenId) -> bool {
        self.text(at, 1) == "{" || matches!(self.text(at, 2), "{" | "(")
    }
}
