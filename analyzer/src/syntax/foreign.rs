//! Tells C++ for OpenCL from OpenCL C that has a slip in it.
//!
//! A template, class, method or namespace makes a program C++: no small edit makes it C. A reference
//! or an `auto` may be a habit, and has a message of its own, so it takes two kinds of those.

use crate::diagnostic::{Diagnostic, Severity};
use crate::rules::parsing::syntax;
use crate::token::{TokenId, TokenKind, TokenRange};
use crate::unit::Unit;

const CASTS: [&str; 4] = ["static_cast", "addrspace_cast", "reinterpret_cast", "const_cast"];

/// With what it is, in the plural.
#[derive(Clone, Copy)]
struct Sign(TokenId, &'static str);

/// The one error for a program that is C++, as far as the tokens before `end` show.
pub(crate) fn cpp_error(unit: Unit<'_>, end: Option<TokenId>) -> Option<Diagnostic> {
    let mut diagnostics = unit.items.iter().flat_map(|item| &item.diagnostics);
    diagnostics.find(|it| it.severity == Severity::Error)?;
    let is_named_so = unit.preprocessed.files[0].path().extension().is_some_and(|it| it == "clcpp");
    let mut habit: Option<Sign> = None;
    for item in unit.items {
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
            return Some(syntax::cpp_for_opencl(sign.0, sign.1));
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

#[cfg(test)]
mod tests {
    use crate::testing::findings;

    const KERNEL: &str = "kernel void k(global int *a) { a[get_global_id(0)] = 1; }";

    #[test]
    fn cpp_gets_one_error_and_no_fix() {
        for source in [
            "template <typename T> T twice(T x) { return x + x; }",
            "int first(void) { return 1 }\ntemplate<int N> struct Tile { int a[N]; };",
            "struct Pair { int a, b; int sum() const { return a + b; } };",
            "struct Pair { Pair(int x) : a(x) {} int a; };",
            "struct Pair { int a; int get(); };\nint Pair::get() { return a; }",
            "class Pair { public: int a; };",
            "struct Base { int a; }; struct Pair : Base { int b; };",
            "enum class Side { Left, Right };",
            "namespace gpu { int one() { return 1; } }",
            "using real = float;",
            "typedef struct { int a; } P; P operator+(P x, P y) { return x; }",
            "void f(int &x) { auto y = x; x = y; }",
            "int f(float x) { return static_cast<int>(x); }",
            "int f(void) { auto g = [&](int x) { return x; }; return g(1); }",
        ] {
            let found = findings(&format!("{source}\n{KERNEL}"));
            assert_eq!(found.len(), 1, "{source}: {found:#?}");
            assert!(found[0].message.contains("C++ for OpenCL"), "{source}: {}", found[0].message);
            assert!(found[0].fix.is_none());
        }
    }

    #[test]
    fn one_slip_and_the_words_as_names_are_opencl_c() {
        for source in [
            "void f(int &x, int &y) { x = y; }",
            "int f(int x) { auto y = x; return y; }",
            "int f(int template, int class, int using) { return template < class ? using : nope; }",
            "struct a { int b;\nint f(void) { return 1; }",
            "struct a { struct __attribute__((packed)) { int b; } c; nope d; };",
            "[[clang::always_inline]] int f(void) { int operator = (nope); return operator; }",
        ] {
            let found = findings(&format!("{source}\n{KERNEL}"));
            assert!(!found.is_empty(), "{source}");
            assert!(found.iter().all(|it| !it.message.contains("C++ for OpenCL")), "{source}");
        }
    }
}
