//! Finds where a fragment ends, and prints it for the grammar: one mark a token.

use cllint_base::limits;
use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenKind, TokenRange};
use smallvec::SmallVec;

use super::fragment::{Fragment, Purpose};
use super::parser::Parser;
use super::reclassify::is_long_macro;
use super::words::{Word, WordKind, mark, punctuation_mark};
use crate::builtins;
use crate::syntax::errors;

/// What the marks so far say about the next one.
#[derive(Default)]
struct Context {
    previous: u8,
    /// Open parentheses and square brackets.
    depth: usize,
    /// `?` that await their `:`.
    conditionals: usize,
    semicolons: usize,
    /// A type is complete, so a type's name would be declared anew: `float point`.
    expects_declarator: bool,
    /// The depth of a `struct`, `union` or `enum` that may still get a body.
    open_tag: Option<usize>,
    has_initializer: bool,
    /// The depth of an attribute or a `typeof` whose operand is being read, and what
    /// `expects_declarator` is after it.
    open_specifier: Option<(usize, bool)>,
    /// The types whose names this fragment has declared anew, and at what depth.
    hidden: SmallVec<[(Symbol, usize); 2]>,
}

impl Context {
    fn advance(&mut self, mark: u8) {
        let is_tag_name = self.open_tag == Some(self.depth) && mark == mark::NAME;
        match mark {
            b'(' | b'[' | mark::VECTOR => {
                if self.open_tag == Some(self.depth) && self.previous != mark::ATTRIBUTE {
                    self.open_tag = None;
                }
                self.depth += 1;
            }
            b')' | b']' => {
                self.depth = self.depth.saturating_sub(1);
                self.hidden.retain(|it| it.1 <= self.depth);
            }
            mark::ATTRIBUTE | mark::ALIGNAS | mark::TYPEOF => {
                let ends_type = self.expects_declarator || mark == mark::TYPEOF;
                self.open_specifier.get_or_insert((self.depth, ends_type));
            }
            b'?' => self.conditionals += 1,
            b':' => self.conditionals = self.conditionals.saturating_sub(1),
            b';' => self.semicolons += 1,
            b'=' => self.has_initializer |= self.depth == 0,
            mark::STRUCT | mark::UNION | mark::ENUM => self.open_tag = Some(self.depth),
            _ => {}
        }
        if let Some(depth) = self.open_tag
            && (self.depth < depth || (self.depth == depth && ends_tag(self.previous, mark)))
        {
            self.open_tag = None;
        }
        self.expects_declarator = match mark {
            mark::TYPE | mark::BRACES => true,
            mark::QUALIFIER | mark::STORAGE | b'*' => self.expects_declarator,
            b',' => self.depth == 0,
            b')' => self.open_specifier.take_if(|it| it.0 == self.depth).is_some_and(|it| it.1),
            _ => is_tag_name,
        };
        self.previous = mark;
    }

    /// Whether a name here is in a name space of its own: a member, a tag or a label.
    fn expects_other_name(&self) -> bool {
        match self.previous {
            b'.' | mark::ARROW | mark::GOTO | mark::ENUMERATOR => true,
            mark::STRUCT | mark::UNION | mark::ENUM => true,
            b')' => self.open_tag == Some(self.depth),
            _ => false,
        }
    }
}

fn ends_tag(previous: u8, mark: u8) -> bool {
    matches!(mark, mark::BRACES | b'*' | b',' | b'=')
        || (previous, mark) == (mark::NAME, mark::NAME)
}

impl Parser<'_> {
    /// Fills an empty fragment. It takes at least one token, unless it is an entry that is missing.
    pub fn scan(&mut self, fragment: &mut Fragment) {
        let mut context = Context::default();
        if let Some(opening) = fragment.purpose.opening_mark() {
            fragment.supply(0, opening);
            context.advance(opening);
        }
        let mut at = fragment.start;
        while let Some(kind) = self.kind(at) {
            if let Some(next) = self.after_ignored(at, kind) {
                at = next;
                continue;
            }
            if self.ends_before(at, kind, fragment, &context) {
                break;
            }
            let (mark, last) = self.atom(at, kind, fragment, &mut context);
            let is_last = self.ends_after(last, mark, fragment, &context);
            fragment.push(mark, TokenRange { first: at, last });
            context.advance(mark);
            at = last.next();
            if is_last || self.exceeds_limit(last, fragment, &context) {
                break;
            }
        }
        fragment.end = at;
        if matches!(fragment.purpose, Purpose::Head | Purpose::Case | Purpose::Attributes) {
            fragment.supply(fragment.len(), b';');
        }
    }

    /// Steps over what affects no check: `__extension__`, and C23's `[[attribute]]`.
    pub fn after_ignored(&self, at: TokenId, kind: TokenKind) -> Option<TokenId> {
        match kind {
            TokenKind::Identifier => (self.word(at) == Some(Word::Ignored)).then(|| at.next()),
            TokenKind::LeftBracket if self.is(at.next(), kind) => self.after_group(at),
            _ => None,
        }
    }

    fn ends_before(
        &self,
        at: TokenId,
        kind: TokenKind,
        fragment: &Fragment,
        context: &Context,
    ) -> bool {
        let purpose = fragment.purpose;
        if purpose == Purpose::Attributes && context.depth == 0 && context.previous == b')' {
            return self.word(at) != Some(Word::Attribute);
        }
        let is_first = at == fragment.start;
        match kind {
            TokenKind::Comma => {
                purpose.ends_at_comma() && context.depth + context.conditionals == 0
            }
            TokenKind::Semicolon => purpose.ends_at_comma(),
            TokenKind::RightBrace | TokenKind::PragmaUnroll => !is_first,
            TokenKind::Identifier if !is_first => match self.word(at) {
                // `_Generic` has a `default`, and `asm` a `goto`.
                Some(Word::Default) => context.depth == 0,
                Some(Word::Goto) => fragment.marks.first() != Some(&mark::ASM),
                word => word.is_some_and(Word::starts_statement) && context.previous != 0,
            },
            _ => false,
        }
    }

    fn ends_after(&self, at: TokenId, mark: u8, fragment: &Fragment, context: &Context) -> bool {
        match mark {
            b';' => {
                let is_in_for =
                    fragment.marks.first() == Some(&mark::FOR) && context.semicolons < 2;
                let is_slip = context.depth > 0 && self.is(at.next(), TokenKind::RightParen);
                !is_in_for && !is_slip
            }
            b')' => fragment.purpose == Purpose::Head && context.depth <= 1,
            b':' => fragment.purpose == Purpose::Case && context.depth + context.conditionals == 0,
            mark::BRACES => {
                fragment.has_body
                    || (fragment.is_unbalanced && !self.is(at.next(), TokenKind::Semicolon))
            }
            _ => false,
        }
    }

    fn exceeds_limit(&mut self, at: TokenId, fragment: &Fragment, context: &Context) -> bool {
        if context.depth > limits::BRACKET_DEPTH {
            self.give_up(errors::too_deep(at));
        } else if fragment.len() > limits::STATEMENT_TOKENS {
            self.give_up(errors::too_long(fragment.start));
        }
        self.has_given_up
    }

    /// The mark for what starts at `at`, and its last token.
    fn atom(
        &mut self,
        at: TokenId,
        kind: TokenKind,
        fragment: &mut Fragment,
        context: &mut Context,
    ) -> (u8, TokenId) {
        match kind {
            TokenKind::Identifier => match self.names.word(self.symbol(at)) {
                Word::Name(_) => (self.name_mark(at, context), at),
                keyword => (keyword.mark(), at),
            },
            TokenKind::LeftParen if self.opens_vector_literal(at, context) => (mark::VECTOR, at),
            TokenKind::LeftBrace => {
                fragment.has_body = is_function_body(fragment, context);
                let is_literal = fragment.marks.ends_with(b"(t)")
                    && !fragment.has_body
                    && !fragment.marks.contains(&b'^');
                let closing = self.closing_brace(at, is_literal || context.previous == b'=');
                fragment.is_unbalanced = closing.is_err();
                (mark::BRACES, closing.unwrap_or_else(|guess| guess))
            }
            TokenKind::String => {
                let mut last = at;
                while self.is(last.next(), kind) {
                    last = last.next();
                }
                (mark::STRING, last)
            }
            _ => (punctuation_mark(kind), at),
        }
    }

    fn name_mark(&self, at: TokenId, context: &mut Context) -> u8 {
        if context.expects_other_name() {
            return mark::NAME;
        }
        match self.meaning(at) {
            Some(WordKind::Value) => mark::NAME,
            None => self.undeclared_mark(at, context),
            Some(_) if context.hidden.iter().any(|it| it.0 == self.symbol(at)) => mark::NAME,
            Some(_) if self.is_declared_anew(at, context) => {
                context.hidden.push((self.symbol(at), context.depth));
                mark::NAME
            }
            Some(_) => mark::TYPE,
        }
    }

    /// Whether a type's name is a declarator here: `float point`, `int a, point = 1`.
    fn is_declared_anew(&self, at: TokenId, context: &Context) -> bool {
        let next = at.next();
        match self.kind(next) {
            Some(TokenKind::Equal) => true,
            Some(TokenKind::Star) => false,
            Some(TokenKind::Identifier) => {
                context.expects_declarator
                    && matches!(self.word(next), Some(Word::Attribute | Word::Asm))
            }
            _ => context.expects_declarator,
        }
    }

    /// The grammar is told that a name may be a type only where the next token allows it, as it
    /// then has to follow both readings.
    fn undeclared_mark(&self, at: TokenId, context: &Context) -> u8 {
        use TokenKind::*;
        let spelling = || self.spelling(at);
        let may_be_type = match self.kind(at.next()) {
            // `float *RESTRICT p` lacks a macro, but `float x y` a token.
            Some(Identifier | Star) if context.expects_declarator => {
                self.input.output.is_external(spelling())
                    || (looks_like_qualifier(spelling()) && !self.input.starts_line(at.next()))
            }
            _ if context.expects_declarator => false,
            Some(Identifier | Star | RightParen) => true,
            Some(Comma) => matches!(context.previous, b'(' | b','),
            Some(LeftParen) if self.declares_array_pointer(at) => return mark::TYPE,
            _ => false,
        };
        if may_be_type && !builtins::is_value(spelling()) { mark::UNDECLARED } else { mark::NAME }
    }

    /// `T (*p)[` with a new `p`, which as a call would use two undeclared names.
    fn declares_array_pointer(&self, at: TokenId) -> bool {
        use TokenKind::*;
        let ahead = |distance| TokenId(at.0 + distance);
        (2..)
            .zip([Star, Identifier, RightParen, LeftBracket])
            .all(|(n, kind)| self.is(ahead(n), kind))
            && self.meaning(ahead(3)).is_none()
    }

    /// `(float4)(`, unless a cast or a statement expression follows: `(float4)(float)1`.
    fn opens_vector_literal(&self, open: TokenId, context: &Context) -> bool {
        let after_qualifiers = |mut at: TokenId| {
            while matches!(self.word(at), Some(Word::Qualifier(_) | Word::Space(_))) {
                at = at.next();
            }
            at
        };
        let name = after_qualifiers(open.next());
        let close = after_qualifiers(name.next());
        self.is(close, TokenKind::RightParen)
            && self.is(close.next(), TokenKind::LeftParen)
            && self.is(name, TokenKind::Identifier)
            && self.meaning(name) == Some(WordKind::VectorType)
            && !matches!(context.previous, mark::TYPEOF | mark::ALIGNAS | mark::NAME)
            && !self.opens_cast_or_statements(close.next())
    }

    fn opens_cast_or_statements(&self, open: TokenId) -> bool {
        let inner = open.next();
        match self.word(inner) {
            Some(Word::Name(_)) => match self.meaning(inner) {
                Some(meaning) => meaning != WordKind::Value,
                None => {
                    let operand = self.kind(TokenId(inner.0 + 2));
                    self.is(inner.next(), TokenKind::RightParen)
                        && matches!(
                            operand,
                            Some(TokenKind::Identifier | TokenKind::Number | TokenKind::LeftParen)
                        )
                }
            },
            Some(keyword) => mark::is_specifier(keyword.mark()),
            None => self.is(inner, TokenKind::LeftBrace),
        }
    }
}

fn looks_like_qualifier(name: &str) -> bool {
    is_long_macro(name) || name.starts_with('_') || name.contains("restrict")
}

/// Whether braces that follow these marks are a function's.
fn is_function_body(fragment: &Fragment, context: &Context) -> bool {
    if context.has_initializer || context.open_tag == Some(context.depth) {
        return false;
    }
    match fragment.purpose {
        // With a parenthesis open, the header is faulty, or this is in an array's size.
        Purpose::TopLevel => context.depth == 0 || !matches!(context.previous, b'(' | b')' | b'='),
        Purpose::Statement => {
            let declares = fragment.marks.first().is_some_and(|&first| mark::is_specifier(first));
            declares && context.depth == 0
        }
        _ => false,
    }
}
