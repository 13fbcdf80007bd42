//! Tells what a file is from a glance at its text.

use crate::lexer::Lexer;
use crate::token::TokenKind;

/// Whether `text` is Common Lisp, which also uses the extension `.cl`.
pub fn is_lisp(text: &str) -> bool {
    let text = text.trim_start();
    let first_line = text.lines().next().unwrap_or_default();
    // No C file begins with a parenthesis, and a lone `;` is an empty declaration.
    ["(", ";;", "#|", "#+", "#-", "#!"].iter().any(|start| text.starts_with(start))
        || first_line.starts_with(';') && text.contains("\n(")
}

/// Whether a kernel stands in the text as code: not in a string, a directive or the arguments of
/// a macro, which might make a string of it.
pub fn has_kernel_as_code(text: &str) -> bool {
    if !text.contains("kernel") {
        return false;
    }
    let mut lexer = Lexer::new(text, 0);
    let (mut depth, mut follows_kernel) = (0usize, false);
    while let Some(lexeme) = lexer.next() {
        let word = lexer.spelling(lexeme);
        match lexeme.kind {
            TokenKind::Hash => lexer.skip_line(),
            TokenKind::LeftParen => depth += 1,
            TokenKind::RightParen => depth = depth.saturating_sub(1),
            // Such as the start of a raw string, after which code and text cannot be told apart.
            TokenKind::Invalid => return false,
            _ if word == "R" && text[lexer.position..].starts_with('"') => return false,
            _ if follows_kernel && matches!(&*word, "void" | "__attribute__") => return true,
            _ => {}
        }
        follows_kernel = depth == 0 && matches!(&*word, "kernel" | "__kernel");
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_lisp_from_c() {
        for text in ["(defun f ())", "\n;;; -*- lisp -*-", "; f\n(defun f ())", "#| f |#"] {
            assert!(is_lisp(text), "{text}");
        }
        for text in ["", ";\nkernel void f() {}", "// (defun", "#define A (1)", "R\"(\nint a;)\""] {
            assert!(!is_lisp(text), "{text}");
        }
    }

    #[test]
    fn tells_a_kernel_from_one_that_is_quoted() {
        for text in [
            "int f(int R);\n#if A\n__kernel\n#endif\n#line 2 \"a\"\nkernel /**/ void k(",
            "kernel __attribute__",
        ] {
            assert!(has_kernel_as_code(text), "{text}");
        }
        for text in [
            "s = \"\\\nkernel void k() {}\";",
            "s = STRING(f(); kernel void k() {});",
            "#define K \\\n kernel void k() {}",
            "s = R\"(// \"\nkernel void k() {})\";",
            "/* kernel void k() {} */ cl_kernel kernel; void f();",
        ] {
            assert!(!has_kernel_as_code(text), "{text}");
        }
    }
}
