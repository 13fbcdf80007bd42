//! Expands the host's macros (C99 6.10.3), and keeps the place of each character that `#` quotes.

use std::rc::Rc;

use cllint_base::spelling::looks_like_macro;
use cllint_base::token::TokenKind;
use rustc_hash::FxHashMap;

use super::tokens::{Made, Token, group_length};
use crate::ir::{Module, Name, Span};
use crate::limits::{DEPTH, TOKENS};
use crate::recognize;
use crate::text::{Content, Quoting, Text};

pub struct Macro {
    parameters: Option<Vec<Name>>,
    is_variadic: bool,
    body: Vec<Token>,
}

impl Macro {
    /// `tokens` follow the macro's name.
    pub fn new(tokens: &[Token]) -> Self {
        let is_function = tokens.first().is_some_and(|it| !it.is_spaced);
        let length = group_length(tokens.iter()).filter(|_| is_function);
        let (head, body) = tokens.split_at(length.unwrap_or(0));
        let mut names = Vec::new();
        for pair in head.windows(2) {
            match (pair[0].kind, pair[1].kind) {
                (_, TokenKind::Identifier) => names.push(pair[1].text.clone()),
                (TokenKind::Identifier, _) => {}
                (_, TokenKind::Ellipsis) => names.push("__VA_ARGS__".into()),
                _ => {}
            }
        }
        let is_variadic = head.iter().any(|it| it.kind == TokenKind::Ellipsis);
        Self { parameters: length.map(|_| names), is_variadic, body: body.to_vec() }
    }

    pub fn is_function(&self) -> bool {
        self.parameters.is_some()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Token, &Token)| a.text == b.text && a.kind != TokenKind::String;
        self.body.len() == other.body.len() && self.body.iter().zip(&other.body).all(is_same)
    }
}

#[derive(Clone)]
pub struct Definition {
    /// `None` after `#undef`.
    pub body: Option<Rc<Macro>>,
    /// The innermost undecided branch that it stands in.
    pub branch: Option<usize>,
    /// Whether another undecided branch defines it otherwise.
    pub is_ambiguous: bool,
}

pub struct Expander<'a> {
    pub modules: &'a [Module],
    pub definitions: FxHashMap<Name, Definition>,
    /// The tokens that were made or searched.
    pub work: usize,
    active: Vec<Name>,
}

impl<'a> Expander<'a> {
    pub fn new(modules: &'a [Module]) -> Self {
        Self { modules, definitions: FxHashMap::default(), work: 0, active: Vec::new() }
    }

    pub fn expand(&mut self, mut input: Vec<Token>, depth: usize) -> Vec<Token> {
        input.reverse();
        let mut output: Vec<Token> = Vec::new();
        // For each macro that is being expanded, the length of the input that follows it.
        let mut ends = Vec::new();
        let outer = self.active.len();
        while let Some(token) = input.pop() {
            while ends.pop_if(|end| *end > input.len()).is_some() {
                self.active.pop();
            }
            let is_free = token.kind == TokenKind::Identifier
                && depth + ends.len() < DEPTH
                && self.work < TOKENS
                && !self.active.contains(&token.text);
            match is_free.then(|| self.replacement(&token, &mut input, depth)).flatten() {
                Some(mut tokens) => {
                    while ends.pop_if(|end| *end > input.len()).is_some() {
                        self.active.pop();
                    }
                    if let Some(first) = tokens.first_mut() {
                        first.is_spaced = token.is_spaced;
                    }
                    self.work += tokens.len() + 1;
                    self.active.push(token.text);
                    ends.push(input.len());
                    input.extend(tokens.into_iter().rev());
                }
                None => output.push(token),
            }
        }
        self.active.truncate(outer);
        output
    }

    /// Takes the arguments from the end of `input`, which is in reverse order.
    fn replacement(
        &mut self,
        name: &Token,
        input: &mut Vec<Token>,
        depth: usize,
    ) -> Option<Vec<Token>> {
        let definition = self.definitions.get(&name.text);
        // Of a checking macro's variants, any one will do. Of a constant's, none will.
        let usable = definition
            .and_then(|it| it.body.clone().filter(|body| !it.is_ambiguous || body.is_function()));
        let is_known = definition.is_some();
        if usable.is_none() && (is_known || !looks_like_macro(&name.text)) {
            return None;
        }
        let mut length = 0;
        if usable.as_ref().is_none_or(|it| it.is_function()) {
            input.last().filter(|it| it.kind == TokenKind::LeftParen)?;
            let found = group_length(input.iter().rev());
            self.work += found.unwrap_or(input.len()) / 16;
            length = found?;
        }
        let start = input.len() - length;
        if usable.is_none() && !self.is_quoting(name, &input[start..]) {
            return None;
        }
        let group = Vec::from_iter(input.drain(start..).rev());
        let mut span = name.span;
        if let Some(last) = group.last().filter(|it| it.span.file == span.file) {
            span.end = span.end.max(last.span.end);
        }
        let inside = group.get(1..length.saturating_sub(1)).unwrap_or_default();
        Some(match usable {
            Some(definition) => self.substitute(&definition, inside, span, depth),
            None => vec![self.quoted(inside, &Token { span, ..name.clone() })],
        })
    }

    /// Whether a macro from out of sight quotes its argument, by its name or by what it is given.
    fn is_quoting(&self, name: &Token, reversed: &[Token]) -> bool {
        let ([close, .., open], true) = (reversed, name.span == name.spelled) else { return false };
        let source = self.modules[open.spelled.file as usize].file.text().as_bytes();
        let inside = source.get(open.spelled.end as usize..close.spelled.start as usize);
        regex!(r"STRINGI[FZ]").is_match(name.text.as_bytes())
            || reversed.iter().any(|it| it.is("kernel") || it.is("__kernel"))
                && reversed.iter().any(|it| it.is("void"))
                && inside.is_some_and(recognize::is_code)
    }

    fn substitute(&mut self, of: &Macro, inside: &[Token], span: Span, depth: usize) -> Vec<Token> {
        let parameters = of.parameters.as_deref().unwrap_or_default();
        let mut nesting = 0;
        let is_separator = |token: &Token| {
            nesting += i32::from(token.kind == TokenKind::LeftParen);
            nesting -= i32::from(token.kind == TokenKind::RightParen);
            nesting == 0 && token.kind == TokenKind::Comma
        };
        // Some compilers give a last parameter the surplus arguments even with no `...`.
        let most = if of.is_variadic || parameters.len() == 1 { parameters.len() } else { DEPTH };
        let arguments = Vec::from_iter(inside.splitn(most, is_separator));
        let argument = |token: &Token| {
            let index = parameters.iter().position(|name| *name == token.text)?;
            Some(arguments.get(index).copied().unwrap_or_default())
        };
        let mut output: Vec<Token> = Vec::new();
        let (mut index, mut is_pasted, mut was_empty) = (0, false, false);
        while let Some(token) = of.body.get(index).filter(|_| self.work + output.len() < TOKENS) {
            index += 1;
            let (own, next) = (Token { span, ..token.clone() }, of.body.get(index));
            let pastes_next = next.is_some_and(|it| it.kind == TokenKind::HashHash);
            let mut tokens = match (token.kind, argument(token), next.and_then(argument)) {
                (TokenKind::HashHash, ..) => {
                    is_pasted = true;
                    continue;
                }
                (TokenKind::Hash, _, Some(quoted)) => {
                    index += 1;
                    vec![self.quoted(quoted, &own)]
                }
                (_, Some(given), _) if is_pasted || pastes_next => given.to_vec(),
                (_, Some(given), _) => self.expand(given.to_vec(), depth + 1),
                _ => vec![own],
            };
            if let Some(first) = tokens.first_mut() {
                first.is_spaced = token.is_spaced;
            }
            let is_empty = tokens.is_empty();
            if std::mem::take(&mut is_pasted) && !was_empty {
                paste(&mut output, &mut tokens, span);
            }
            was_empty = is_empty;
            output.append(&mut tokens);
        }
        output
    }

    /// The string that `#` makes. Line ends stay, since findings on layout depend on them.
    fn quoted(&mut self, tokens: &[Token], like: &Token) -> Token {
        let mut text = Text::default();
        let editable = Quoting { quote: b'#', ..Quoting::default() };
        let mut previous: Option<&Token> = None;
        for token in tokens {
            let source = self.modules[token.spelled.file as usize].file.text();
            let is_written = token.span == token.spelled;
            let gap = previous
                .filter(|it| is_written && it.span == it.spelled && it.span.file == token.span.file)
                .map(|it| Span { start: it.span.end, end: token.span.start, ..it.span })
                .filter(|gap| source.get(gap.range()).is_some_and(is_blank));
            match gap {
                Some(gap) => {
                    for (offset, character) in source[gap.range()].char_indices() {
                        let start = gap.start + offset as u32;
                        let place = Span { start, end: start + character.len_utf8() as u32, ..gap };
                        let blank = if matches!(character, '\n' | '\t') { character } else { ' ' };
                        text.push(Content::Char(blank), place, editable);
                    }
                }
                None if previous.is_some() && token.is_spaced => text.push_glue(" "),
                None => {}
            }
            let spelled = match token.kind == TokenKind::String || is_written {
                true => &source[token.spelled.range()],
                false => &token.text,
            };
            // `\n#define`, which is how such a string gets a directive.
            let ends_line = spelled.starts_with('n')
                && !token.is_spaced
                && previous.is_some_and(|it| it.is("\\"))
                && text.units.pop().is_some();
            for (offset, mut character) in spelled.char_indices() {
                let (mut place, mut quoting) = (token.span, Quoting::default());
                if is_written {
                    place.start += offset as u32;
                    (place.end, quoting) = (place.start + character.len_utf8() as u32, editable);
                }
                if ends_line && offset == 0 {
                    (character, quoting) = ('\n', Quoting::default());
                }
                text.push(Content::Char(character), place, quoting);
            }
            previous = Some(token);
        }
        self.work += text.units.len() / 4;
        like.like(TokenKind::String, "\"\"", Some(Made::Text(text)))
    }
}

/// Whether it holds nothing but blanks and comments.
fn is_blank(text: &str) -> bool {
    text.trim().is_empty() || regex!(r"^(\s|//[^\n]*|(?s:/\*.*?\*/))*$").is_match(text.as_bytes())
}

fn paste(left: &mut Vec<Token>, right: &mut Vec<Token>, span: Span) {
    let Some(last) = left.last_mut() else { return };
    let is_word = |it: &Token| matches!(it.kind, TokenKind::Identifier | TokenKind::Number);
    if last.kind == TokenKind::Comma && right.is_empty() {
        // `, ##__VA_ARGS__`
        left.pop();
    } else if is_word(last) && right.first().is_some_and(is_word) {
        last.text = format!("{}{}", last.text, right.remove(0).text).into();
        last.span = span;
    }
}
