//! The builtin macros and operators whose replacement is computed.

use cllint_base::lexer::flag;
use cllint_base::source::FileId;
use cllint_base::token::{ExpansionId, Token, TokenKind};

use super::Run;
use super::substitute::escape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dynamic {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasAttribute,
    /// A query such as `__has_feature`, whose answer depends on the driver's compiler.
    HasFeature,
}

/// The attributes that every driver's compiler knows.
const ATTRIBUTES: &[&str] = &[
    "aligned",
    "always_inline",
    "const",
    "endian",
    "ext_vector_type",
    "noinline",
    "nosvm",
    "opencl_unroll_hint",
    "overloadable",
    "packed",
    "pure",
    "reqd_work_group_size",
    "unused",
    "vec_type_hint",
    "work_group_size_hint",
];

impl Dynamic {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix('_')? {
            "_FILE__" => Self::File,
            "_FILE_NAME__" => Self::FileName,
            "_BASE_FILE__" => Self::BaseFile,
            "_LINE__" => Self::Line,
            "_COUNTER__" => Self::Counter,
            "_INCLUDE_LEVEL__" => Self::IncludeLevel,
            "_DATE__" => Self::Date,
            "_TIME__" => Self::Time,
            "_TIMESTAMP__" => Self::Timestamp,
            "Pragma" => Self::Pragma,
            "_has_include" => Self::HasInclude,
            "_has_include_next" => Self::HasIncludeNext,
            "_has_attribute" => Self::HasAttribute,
            "_has_builtin"
            | "_has_feature"
            | "_has_extension"
            | "_has_warning"
            | "_has_c_attribute"
            | "_has_declspec_attribute" => Self::HasFeature,
            _ => return None,
        })
    }
}

impl Run<'_> {
    pub(super) fn replace_dynamic(
        &mut self,
        dynamic: Dynamic,
        name: Token,
        expansion: ExpansionId,
    ) -> Option<Token> {
        let text = match dynamic {
            Dynamic::File => self.file_literal(),
            Dynamic::FileName => {
                let path = self.file_literal();
                format!("\"{}", path[1..].rsplit(['/', '\\']).next().unwrap_or_default())
            }
            Dynamic::BaseFile => self.path_literal(FileId::MAIN),
            Dynamic::Line => {
                let (file, end) = (&self.state.file, self.output.written_span(name).end);
                (i64::from(file.source.line(end)) + file.line_shift).max(0).to_string()
            }
            Dynamic::Counter => {
                self.state.counter += 1;
                (self.state.counter - 1).to_string()
            }
            Dynamic::IncludeLevel => self.state.includers.len().to_string(),
            // Only the length of these can matter, and findings must not change with the clock.
            Dynamic::Date => "\"Jan  1 1970\"".to_owned(),
            Dynamic::Time => "\"00:00:00\"".to_owned(),
            Dynamic::Timestamp => "\"Thu Jan  1 00:00:00 1970\"".to_owned(),
            Dynamic::Pragma => {
                let operand = self.operand(name, true)?;
                self.pragma_operator(Token { expansion, ..name }, &operand);
                return None;
            }
            question => u8::from(self.answer(question, name) == Some(true)).to_string(),
        };
        self.spend(text.len(), name);
        let kind = if text.starts_with('"') { TokenKind::String } else { TokenKind::Number };
        let (symbol, flags) = (self.symbols.intern(&text), name.flags & flag::AFTER_SPACE);
        Some(Token { kind, flags, symbol, expansion, file: FileId::PREDEFINED, offset: 0 })
    }

    fn answer(&mut self, question: Dynamic, name: Token) -> Option<bool> {
        let operand = self.operand(name, false)?;
        Some(match question {
            Dynamic::HasInclude | Dynamic::HasIncludeNext => {
                self.has_include(name, &operand, question == Dynamic::HasIncludeNext)
            }
            Dynamic::HasAttribute => {
                ATTRIBUTES.contains(&self.text(*operand.first()?).trim_matches('_'))
            }
            _ => false,
        })
    }

    /// The tokens in the parentheses after an operator.
    fn operand(&mut self, operator: Token, is_expanded: bool) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut depth = 0;
        while depth > 0 || self.is_paren_next() {
            let Some(token) = self.next_unexpanded() else { break };
            depth += i32::from(token.kind == TokenKind::LeftParen);
            depth -= i32::from(token.kind == TokenKind::RightParen);
            if depth == 0 {
                let inside = &tokens[1..];
                self.spend(inside.len(), operator);
                return Some(if is_expanded { self.expanded(inside) } else { inside.to_vec() });
            }
            tokens.push(token);
        }
        self.error(operator, format!("`{}` needs an operand in parentheses", self.text(operator)));
        None
    }

    fn file_literal(&mut self) -> String {
        match self.state.file.presumed_name {
            Some(name) => self.symbols.text(name).to_owned(),
            None => self.path_literal(self.state.file.id),
        }
    }

    fn path_literal(&mut self, file: FileId) -> String {
        self.state.uses_main_path |= file == FileId::MAIN;
        format!("\"{}\"", escape(&self.output.file(file).path().to_string_lossy()))
    }
}
