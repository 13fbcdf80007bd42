//! Tells from a file's text alone whether a search has to check it.

use cllint_base::source::SourceFile;
use cllint_base::token::TokenKind;

use crate::groups::holds_word;
use crate::match_rank;
use crate::text::Text;

/// Whether a word that matches `query` stands outside the bodies of functions.
pub fn may_declare(file: &SourceFile, query: &str) -> bool {
    let text = Text::new(file.code());
    let mut depth = 0;
    (0..text.lexemes.len()).any(|index| {
        let start = text.range(index).start;
        let directive = text.directive_at(start);
        match (text.lexemes[index].kind, directive) {
            (TokenKind::Identifier, _) => {
                return directive.map_or(depth == 0, |it| text.directive_name(it) == "define")
                    && match_rank(query, text.spelling(index)).is_some();
            }
            (TokenKind::LeftBrace, None) if depth > 0 || follows_head(&text, index) => depth += 1,
            // Each branch of an `#if` may open a brace, so one in the first column ends the body.
            (TokenKind::RightBrace, None) if text.slice(0..start).ends_with('\n') => depth = 0,
            (TokenKind::RightBrace, None) if depth > 0 => depth -= 1,
            _ => {}
        }
        false
    })
}

/// `f(int a) {` begins a body, and `struct __attribute__((packed)) {` does not.
fn follows_head(text: &Text<'_>, brace: usize) -> bool {
    let is_close = |back| text.kind(brace.wrapping_sub(back)) == Some(TokenKind::RightParen);
    is_close(1) && !is_close(2)
}

/// Whether a macro's definition holds the name, so that a file may use it without spelling it.
pub fn is_in_a_macro(file: &SourceFile, name: &str) -> bool {
    holds_word(file, name) && {
        let text = Text::new(file.code());
        let defines = text.directives.iter().filter(|it| text.directive_name(it) == "define");
        defines.flat_map(|it| it.lexemes.clone()).any(|word| text.spelling(word) == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_outside_bodies_may_be_declared() {
        let text = "#include <named.h>\nvoid one(void) {\n#if A\n if (a) {\n#else\n if (b) {\n\
            #endif\n#define INNER wrapped()\n used(); }\n}\n\
            struct __attribute__((packed)) { int member; } s;";
        let file = SourceFile::new("k.cl", text);
        let found = ["one", "inner", "member", "used", "named"].map(|it| may_declare(&file, it));
        assert_eq!(found, [true, true, true, false, false]);
        assert!(is_in_a_macro(&file, "wrapped") && !is_in_a_macro(&file, "used"));
    }
}
