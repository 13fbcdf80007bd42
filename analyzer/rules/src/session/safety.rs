//! Tells whether a fix that is safe in the program as checked is safe however the host builds it.
//!
//! `v[2]` is `v.z` if `v` is a vector, but under `#ifndef T` the host may make it a pointer. `1f` is
//! no number, but an unknown `HEX(1f)` may paste it into one. The host is trusted not to redefine
//! the language's own keywords and builtins.

use std::ops::Range;
use std::path::Path;

use cllint_base::finding::{Edit, Fix};
use cllint_base::source::{FileId, Span};
use cllint_base::token::{TokenId, TokenKind, TokenRange};
use cllint_front::builtins;
use cllint_front::unit::{Item, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Unseen<'a> {
    /// Whether a name could have another type in another build.
    types_may_vary: bool,
    /// By file, the uses of macros and of what may be macros. They are sorted and disjoint.
    macro_uses: FxHashMap<&'a Path, Vec<Range<u32>>>,
    macro_names: FxHashSet<&'a str>,
}

impl<'a> Unseen<'a> {
    pub fn of(unit: Unit<'a>) -> Self {
        let output = unit.preprocessed;
        let is_incomplete =
            |item: &&Item| !item.model.unresolved.is_empty() || !item.repaired.is_empty();
        let incomplete = Vec::from_iter(unit.items.iter().filter(is_incomplete));
        let mut spans = Vec::from_iter(output.uses.iter().map(|it| it.span));
        spans.extend(incomplete.iter().flat_map(|item| unknown_calls(unit, item)));
        spans.sort_unstable();
        let mut macro_uses = FxHashMap::<_, Vec<Range<u32>>>::default();
        for in_file in spans.chunk_by(|a, b| a.file == b.file).filter(|it| it[0].file.is_file()) {
            let ranges = macro_uses.entry(output.file(in_file[0].file).path()).or_default();
            for span in in_file {
                match ranges.last_mut() {
                    Some(last) if span.start < last.end => last.end = last.end.max(span.end),
                    _ => ranges.push(span.start..span.end),
                }
            }
        }
        let own = output.macros.all().filter(|(_, it)| it.name_span.file != FileId::PREDEFINED);
        Self {
            types_may_vary: !incomplete.is_empty()
                || output.reliable_until.is_some()
                || output.depends_on_options(),
            macro_uses,
            macro_names: own.map(|(_, it)| unit.text(it.name)).collect(),
        }
    }

    pub fn may_affect(&self, fix: &Fix, is_lexical: bool) -> bool {
        self.types_may_vary && !is_lexical
            || fix.edits.iter().any(|edit| self.is_in_macro_use(edit) || self.names_macro(edit))
    }

    /// A macro may quote or paste its argument, or use it twice with two types.
    fn is_in_macro_use(&self, edit: &Edit) -> bool {
        let Some(uses) = self.macro_uses.get(edit.location.file.path()) else { return false };
        let Range { start, end } = edit.location.range;
        // Text that is inserted at the edge of a use continues what the macro yields.
        let reach = u32::from(start == end);
        let next = uses.partition_point(|it| it.end + reach <= start);
        uses.get(next).is_some_and(|it| it.start < end + reach)
    }

    /// `v.w` is no component after `#define w 640`.
    fn names_macro(&self, edit: &Edit) -> bool {
        let mut words = edit.text.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.any(|word| self.macro_names.contains(word))
    }
}

/// Each outermost `name(...)` whose name is not known to be a function's.
fn unknown_calls(unit: Unit<'_>, item: &Item) -> Vec<Span> {
    let token = |id: TokenId| unit.preprocessed.tokens.get(id.index());
    let unresolved = FxHashSet::from_iter(item.model.unresolved.iter().map(|it| it.0.symbol));
    let is_unknown = |id: TokenId| {
        token(id).filter(|it| it.kind == TokenKind::Identifier).is_some_and(|name| {
            // The names in code that does not parse may never have been looked up.
            unresolved.contains(&name.symbol)
                || item.repaired.iter().any(|range| range.contains(id))
                    && !builtins::is_value(unit.text(name.symbol))
        })
    };
    let (mut calls, mut depth) = (Vec::<TokenRange>::new(), 0);
    for id in item.range.iter() {
        let kind = token(id).map(|it| it.kind);
        if depth > 0 {
            depth += i32::from(kind == Some(TokenKind::LeftParen));
            depth -= i32::from(kind == Some(TokenKind::RightParen));
            if let Some(call) = calls.last_mut() {
                call.last = id;
            }
        } else if kind == Some(TokenKind::LeftParen) && is_unknown(id.previous()) {
            calls.push(id.into());
            depth = 1;
        }
    }
    calls.into_iter().map(|call| unit.preprocessed.span(call)).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::findings;
    use cllint_base::severity::Safety::{self, Safe, Unsafe};

    #[track_caller]
    fn assert_safety(source: &str, title: &str, expected: Safety) {
        let mut fixes = findings(source).into_iter().filter_map(|finding| finding.fix);
        let fix = fixes.find(|fix| fix.title.contains(title));
        assert_eq!(fix.map(|fix| fix.safety), Some(expected), "{source}");
    }

    #[test]
    fn a_fix_that_rests_on_a_type_is_safe_only_if_the_type_is_certain() {
        for (start, expected) in [
            ("#define T float4", Safe),
            ("#if 1\ntypedef float4 T;\n#endif", Safe),
            ("#ifndef T\n#define T float4\n#endif", Unsafe),
            ("// options: -D T=float4", Unsafe),
            ("typedef float4 T; constant int n = FROM_HOST;", Unsafe),
            ("typedef float4 T;\n#define z 3", Unsafe),
        ] {
            assert_safety(&format!("{start}\nfloat f(T v) {{ return v[2]; }}"), ".z", expected);
        }
    }

    #[test]
    fn a_lexical_fix_is_safe_unless_a_macro_may_see_the_text() {
        for (value, expected) in
            [("N + 1f", Safe), ("sqrt(1f)", Safe), ("HEX(1f)", Unsafe), ("SAME(1f)", Unsafe)]
        {
            let source = format!("#define SAME(x) x\nfloat f(void) {{ return {value}; }}");
            assert_safety(&source, "1.0f", expected);
        }
    }

    #[test]
    fn an_image_may_get_its_qualifier_from_the_host() {
        for (parameter, expected) in [("image2d_t a", Safe), ("ACCESS image2d_t a", Unsafe)] {
            let source =
                format!("#ifndef ACCESS\n#define ACCESS\n#endif\nvoid f({parameter}) {{}}");
            assert_safety(&source, "read_only", expected);
        }
    }

    #[test]
    fn guesses_and_changes_of_value_are_unsafe() {
        for (body, title, expected) in [
            ("x = max(x, -0.5);", "0.5f", Safe),
            ("x = max(x, 0.1);", "0.1f", Unsafe),
            ("x = 1\nx++;", "`;`", Unsafe),
            ("*p = labs(*p);", "abs", Unsafe),
            ("*(char *)p = 1;", "global", Unsafe),
        ] {
            assert_safety(
                &format!("void f(float x, global long *p) {{ {body} }}"),
                title,
                expected,
            );
        }
    }
}
