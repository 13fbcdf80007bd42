//! The strings that the host's preprocessor makes, which a C grammar cannot see.
//!
//! The grammar gets a copy of the same length in which `STRINGIFY(...)` is a literal,
//! `#define NAME "..."` is a declaration, an `#include` within an expression is a name, and no `#if`
//! parts adjacent literals. Their text is then read from the real source.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::recognize::{self, blank};

/// The comments, literals, names and punctuators of C or C++ text.
///
/// A comment or string that is not closed is one token too, or each later opener would search again.
pub fn tokens(source: &str) -> impl Iterator<Item = Range<usize>> {
    let token = regex!(
        r#"//[^\n]*|(?s:/\*.*?(\*/|$))|R"[^\s()\\]{0,16}\(|"(?s:[^"\\\n]|\\\r\n|\\.)*"?|'([^'\\\n]|\\.){1,10}'|\w+|[[:punct:]]"#
    );
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut range = token.find_at(source.as_bytes(), at)?.range();
        if let Some(delimiter) = source[range.clone()].strip_prefix("R\"") {
            let closer = format!("){}\"", &delimiter[..delimiter.len() - 1]);
            let rest = &source[range.end..];
            range.end += rest.find(&closer).map_or(rest.len(), |close| close + closer.len());
        }
        at = range.end;
        Some(range)
    })
}

pub fn as_plain_c(source: &str) -> Vec<u8> {
    let mut plain = source.as_bytes().to_vec();
    hide_directives(source, &mut plain);
    let macros = stringifying_macros(source);
    // The open parentheses, each with the name before it.
    let mut open = Vec::new();
    let mut previous = 0..0;
    let mut uses: Vec<Range<usize>> = Vec::new();
    let mut last_kernel = 0;
    for token in tokens(source) {
        match &source[token.clone()] {
            "(" => open.push((previous, token.end)),
            "kernel" | "__kernel" => last_kernel = token.start,
            ")" => {
                let Some((name, start)) = open.pop() else { continue };
                let (name_text, inside) =
                    (&source[name.clone()], &source.as_bytes()[start..token.start]);
                let is_defined_here = source[..name.start].trim_end().ends_with("define");
                let is_quoting = macros.contains(name_text.as_bytes())
                    || regex!(r"(?i)stringi[fz]").is_match(name_text.as_bytes())
                        && is_capitals(name_text)
                    || last_kernel >= start
                        && is_capitals(name_text)
                        && open.is_empty()
                        && recognize::is_code(inside);
                if is_quoting && !is_defined_here {
                    uses.truncate(uses.partition_point(|inner| inner.start < name.start));
                    uses.push(name.start..token.end);
                }
            }
            _ => {}
        }
        previous = token;
    }
    for range in uses {
        plain[range.clone()].fill(b' ');
        (plain[range.start], plain[range.end - 1]) = (b'"', b'"');
    }
    declare_string_macros(&mut plain);
    choose_among_literals(&mut plain);
    plain
}

/// The grammar knows no directive within an expression, and would take the path in
/// `text = #include "body.cl" ;` for the text. As a name, the directive becomes a hole.
fn hide_directives(source: &str, plain: &mut [u8]) {
    let directive = regex!(r"^#[ \t]*(\w*)(?:\\\r?\n|/\*(?s:.*?)\*/|[^\r\n])*");
    // The last two tokens of code, and whether an `#include` has followed them.
    let (mut previous, mut follows_include) = (["", ""], false);
    let mut end = 0;
    for token in tokens(source) {
        let text = &source[token.clone()];
        if token.start < end || text.starts_with("//") || text.starts_with("/*") {
            continue;
        }
        let rest = &source.as_bytes()[token.start..];
        let Some(found) = (if text == "#" { directive.captures(rest) } else { None }) else {
            (previous, follows_include) = ([previous[1], text], false);
            continue;
        };
        end = token.start + found[0].len();
        let is_in_expression = previous[1].ends_with('"')
            || matches!(previous, [_, "=" | "(" | "," | "+" | "<" | "return"] | ["=", "{"]);
        let line = &mut plain[token.start..end];
        match &found[1] {
            b"include" | b"embed" if is_in_expression => {
                line.fill(if follows_include { b' ' } else { b'_' });
                follows_include = true;
            }
            b"include" | b"line" | b"pragma" | b"error" | b"warning" => blank(line),
            _ => {}
        }
    }
}

fn is_capitals(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_uppercase() || it == '_')
        && !name.contains(char::is_lowercase)
}

/// The macros that the file defines as `#x`, or as a use of such a macro.
fn stringifying_macros(source: &str) -> FxHashSet<&[u8]> {
    let definition = regex!(
        r"#[ \t]*define[ \t]+(\w+)\([\w. ]+\)[\s\\]*(?:(#)\s*\w+|(\w+)\(\w+\))[ \t\r]*(?:\n|/)"
    );
    let definitions = Vec::from_iter(definition.captures_iter(source.as_bytes()));
    let name = |index: usize, captures: &regex::bytes::Captures<'_>| {
        captures.get(index).map(|found| &source.as_bytes()[found.range()])
    };
    let direct = definitions.iter().filter(|it| it.get(2).is_some());
    let mut macros = FxHashSet::from_iter(direct.filter_map(|it| name(1, it)));
    for captures in &definitions {
        if name(3, captures).is_some_and(|inner| macros.contains(inner)) {
            macros.extend(name(1, captures));
        }
    }
    macros
}

/// Where a conditional holds nothing but literals, keeps those for which its macro is defined.
fn choose_among_literals(plain: &mut [u8]) {
    let conditional = regex!(
        r#"(?mx) ^[\ \t]*\#[\ \t]*if(ndef|\s*!|\s+0\b)?.*\n ((?:[\ \t]*".*\n)*)
           (?: [\ \t]*\#[\ \t]*else.*\n ((?:[\ \t]*".*\n)*) )? [\ \t]*\#[\ \t]*endif.*"#
    );
    let choice = |found: regex::bytes::Captures<'_>| {
        let kept = found.get(if found.get(1).is_some() { 3 } else { 2 });
        let whole = found.get_match().range();
        (kept.map_or(whole.end..whole.end, |kept| kept.range()), whole)
    };
    for (kept, whole) in Vec::from_iter(conditional.captures_iter(plain).map(choice)) {
        blank(&mut plain[whole.start..kept.start]);
        blank(&mut plain[kept.end..whole.end]);
    }
}

/// Turns `#define NAME "a" "b"` into `int NAME="a" "b";`.
fn declare_string_macros(plain: &mut [u8]) {
    let definition = regex!(
        r#"(#[ \t]*define)[ \t]+\w+([ \t])(?:(?:[ \t]|\\\r?\n)*"(?s:[^"\\\n]|\\\r\n|\\.)*")+[ \t]*(\r|\n)"#
    );
    let found = definition
        .captures_iter(plain)
        .filter_map(|it| Some([it.get(1)?, it.get(2)?, it.get(3)?].map(|part| part.range())));
    for [keyword, space, end] in Vec::from_iter(found) {
        blank(&mut plain[keyword.clone()]);
        plain[keyword.start..keyword.start + 3].copy_from_slice(b"int");
        (plain[space.start], plain[end.start]) = (b'=', b';');
    }
}
