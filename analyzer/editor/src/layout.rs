//! Tells whether a formatter has changed only the layout of a text.

use std::borrow::Cow;

use cllint_base::lexer::{Lexer, flag};
use cllint_base::token::TokenKind;

/// The offset in `old` of the first token that `new` does not have in the same role.
pub fn first_changed_token(old: &str, new: &str) -> Option<u32> {
    let (before, after) = (tokens(old), tokens(new));
    let same = before.iter().zip(&after).take_while(|(one, other)| one.1 == other.1).count();
    if same == before.len() && same == after.len() {
        return None;
    }
    Some(before.get(same).map_or(old.len(), |token| token.0) as u32)
}

/// Each with its offset. White space counts as a token where it has a meaning: at the end of a
/// directive, and in `#define F (x)`.
fn tokens(text: &str) -> Vec<(usize, Cow<'_, str>)> {
    let (mut lexer, mut tokens) = (Lexer::new(text, 0), Vec::<(usize, Cow<'_, str>)>::new());
    while let Some(first) = lexer.next() {
        let (start, is_directive) = (tokens.len(), first.kind == TokenKind::Hash);
        let mut next = Some(first);
        while let Some(lexeme) = next {
            let follows_macro_name =
                is_directive && tokens.len() == start + 3 && tokens[start + 1].1 == "define";
            if follows_macro_name
                && lexeme.kind == TokenKind::LeftParen
                && lexeme.flags & flag::AFTER_SPACE != 0
            {
                tokens.push((lexeme.start, " ".into()));
            }
            tokens.push((lexeme.start, lexer.spelling(lexeme)));
            next = lexer.next_in_line();
        }
        if is_directive {
            tokens.push((first.start, "\n".into()));
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blanks_and_comments_may_change_but_nothing_that_a_compiler_reads() {
        let old = "#define F(x) x+1\n#define G (2)\nint a= b- -c; // d\nchar *s = \"ab\";";
        let laid_out =
            "# define F(x) \\\n x + 1\n#define G  (2)\nint a = b - -c;\nchar* s=\"ab\";\n";
        assert_eq!(first_changed_token(old, laid_out), None);
        for (from, to) in [
            ("F(x)", "F (x)"),
            ("G (2)", "G(2)"),
            ("x+1", "x\n+1"),
            ("- -", "--"),
            ("\"ab\"", "\"a\" \"b\""),
            ("d\n", "d "),
        ] {
            assert!(first_changed_token(old, &old.replace(from, to)).is_some(), "{to}");
        }
    }
}
