//! Macro replacement and rescanning (C99 6.10.3.4).
//!
//! A replacement goes on a stack of tokens that are read before the file. Its macro is active
//! until a read goes past its last token, and an active macro's name is marked as final.

use cllint_base::lexer::flag;
use cllint_base::limits;
use cllint_base::source::Span;
use cllint_base::token::{ExpansionId, Token, TokenKind};

use super::Run;
use super::arguments::Arguments;
use super::dynamic::Dynamic;
use super::macros::{Binding, MacroId};
use super::output::{Expansion, MacroUse};
use crate::limit::Limit;

/// From this many bytes on, each copy of a token is charged for the text that later phases read.
const LONG_TOKEN: usize = 64;

#[derive(Default)]
pub(super) struct Rescan {
    /// The tokens to read next, last first.
    pending: Vec<Token>,
    /// The active macros, each with the length of `pending` beneath its replacement.
    active: Vec<(MacroId, usize)>,
    /// While an argument or a directive is expanded by itself, the lengths of `pending` and
    /// `active` at which its tokens end.
    pub fence: Option<(usize, usize)>,
    depth: usize,
    /// The steps that had been taken when the outermost use began.
    steps_before_use: usize,
    /// The spacing of a macro that was replaced, which passes to the next token.
    carried_space: u8,
    /// Empty lists, kept for their memory.
    spare: Vec<Vec<Token>>,
    pub is_in_arguments: bool,
}

impl Rescan {
    pub fn list(&mut self) -> Vec<Token> {
        self.spare.pop().unwrap_or_default()
    }

    pub fn recycle(&mut self, mut list: Vec<Token>) {
        list.clear();
        self.spare.push(list);
    }
}

impl Run<'_> {
    /// Emits a token of the file, or all that it expands to.
    pub(super) fn emit_expanded(&mut self, first: Token) {
        let start = self.output.next_token();
        let expansion = ExpansionId(self.output.expansions.len() as u32 + 1);
        self.rescan.steps_before_use = self.state.expansion_steps;
        self.rescan.carried_space = 0;
        self.rescan.pending.push(first);
        while let Some(token) = self.next_pending() {
            if let Some(token) = self.replace(token) {
                self.emit(token);
            }
        }
        if self.state.is_halted {
            self.output.discard_from(start);
        } else if self.output.expansions.len() >= expansion.0 as usize {
            let end = self.state.file.position as u32;
            let span = Span { file: first.file, start: first.offset, end };
            self.output.uses.push(MacroUse { span, tokens: start.0..self.output.next_token().0 });
        }
    }

    /// Lets `work` read `tokens`, and nothing beyond them.
    pub(super) fn fenced<T>(&mut self, tokens: &[Token], work: impl FnOnce(&mut Self) -> T) -> T {
        let fence = (self.rescan.pending.len(), self.rescan.active.len());
        let outer = self.rescan.fence.replace(fence);
        let space = std::mem::take(&mut self.rescan.carried_space);
        if self.rescan.depth == 0 && fence == (0, 0) && !self.rescan.is_in_arguments {
            self.rescan.steps_before_use = self.state.expansion_steps;
        }
        self.rescan.pending.extend(tokens.iter().rev());
        self.rescan.depth += 1;
        let result = limits::with_stack(|| work(self));
        while self.next_pending().is_some() {}
        self.rescan.depth -= 1;
        (self.rescan.fence, self.rescan.carried_space) = (outer, space);
        result
    }

    /// Appends what `tokens` expand to by themselves.
    pub(super) fn expand_into(&mut self, tokens: &[Token], out: &mut Vec<Token>) {
        let mut names = tokens.iter().filter(|token| token.kind == TokenKind::Identifier);
        if names.all(|name| self.macro_named(name.symbol).is_none()) {
            out.extend_from_slice(tokens);
        } else {
            self.fenced(tokens, |run| {
                while let Some(token) = run.next_expanded() {
                    out.push(token);
                    run.move_plain_pending(out, |_| true);
                }
            });
        }
    }

    /// Moves pending tokens to `out` while they need no work and their kind is `wanted`. Nested uses
    /// read the same tokens at each level.
    #[inline]
    pub(super) fn move_plain_pending(
        &mut self,
        out: &mut Vec<Token>,
        mut wanted: impl FnMut(TokenKind) -> bool,
    ) {
        let Rescan { pending, active, fence, carried_space: 0, .. } = &mut self.rescan else {
            return;
        };
        let floor = fence.unwrap_or_default().0.max(active.last().map_or(0, |it| it.1));
        let above = pending.get(floor..).unwrap_or_default();
        let is_plain = |token: &&Token| {
            let is_name = token.kind == TokenKind::Identifier;
            (!is_name || self.output.macros.get(token.symbol) == Binding::Plain)
                && self.symbols.length(token.symbol) < LONG_TOKEN
                && wanted(token.kind)
        };
        let rest = pending.len() - above.iter().rev().take_while(is_plain).count();
        out.extend(pending.drain(rest..).rev());
    }

    pub(super) fn expanded(&mut self, tokens: &[Token]) -> Vec<Token> {
        let mut out = Vec::new();
        self.expand_into(tokens, &mut out);
        out
    }

    pub(super) fn next_expanded(&mut self) -> Option<Token> {
        loop {
            let token = self.next_unexpanded()?;
            if let Some(token) = self.replace(token) {
                return Some(token);
            }
        }
    }

    #[inline]
    pub(super) fn next_unexpanded(&mut self) -> Option<Token> {
        match self.next_pending() {
            None if self.rescan.fence.is_none() => self.next_in_file(),
            token => token,
        }
    }

    #[inline]
    fn next_pending(&mut self) -> Option<Token> {
        let Rescan { pending, active, fence, carried_space, .. } = &mut self.rescan;
        let (pending_floor, active_floor) = fence.unwrap_or_default();
        if self.state.is_halted {
            pending.truncate(pending_floor);
        }
        while let Some(&(id, _)) = active[active_floor..].last().filter(|it| it.1 >= pending.len())
        {
            self.output.macros.set_active(id, false);
            active.pop();
        }
        let mut token = if pending.len() > pending_floor { pending.pop()? } else { return None };
        token.flags |= std::mem::take(carried_space);
        Some(token)
    }

    pub(super) fn is_paren_next(&self) -> bool {
        let floor = self.rescan.fence.unwrap_or_default().0;
        match self.rescan.pending[floor..].last() {
            Some(next) => next.kind == TokenKind::LeftParen,
            None => self.rescan.fence.is_none() && self.is_paren_next_in_file(),
        }
    }

    /// The macro that may replace `token`. If it is active, the token is marked instead.
    #[inline]
    pub(super) fn replacer(&mut self, token: &mut Token) -> Option<MacroId> {
        if token.kind != TokenKind::Identifier || token.flags & flag::NO_EXPAND != 0 {
            return None;
        }
        let id = self.macro_named(token.symbol)?;
        if self.output.macros[id].is_active {
            token.flags |= flag::NO_EXPAND;
            return None;
        }
        Some(id)
    }

    /// Gives back a token that is final. Otherwise its replacement is read next.
    #[inline]
    fn replace(&mut self, mut token: Token) -> Option<Token> {
        match self.replacer(&mut token) {
            Some(id) => self.replace_macro(token, id),
            None => {
                let length = self.symbols.length(token.symbol);
                (length < LONG_TOKEN || self.spend(length / 8, token)).then_some(token)
            }
        }
    }

    fn replace_macro(&mut self, name: Token, id: MacroId) -> Option<Token> {
        let definition = &self.output.macros[id];
        match definition.dynamic {
            // Within a macro's argument it is left as it is, and acts where that is substituted.
            Some(Dynamic::Pragma) if self.rescan.fence.is_some() => return Some(name),
            Some(dynamic) => {
                let expansion = self.begin_expansion(id, name, name);
                return self.replace_dynamic(dynamic, name, expansion);
            }
            None if !definition.is_function_like => {
                self.push_replacement(id, name, name, &Arguments::default());
            }
            None if !self.is_paren_next() => return Some(name),
            None => {
                let mut arguments = Arguments { tokens: self.rescan.list(), ..Default::default() };
                let Some(close) = self.read_arguments(id, name, &mut arguments) else {
                    return Some(Token { kind: TokenKind::Invalid, flags: flag::REPORTED, ..name });
                };
                self.push_replacement(id, name, close, &arguments);
                self.rescan.recycle(arguments.tokens);
            }
        }
        None
    }

    fn begin_expansion(&mut self, definition: MacroId, name: Token, last: Token) -> ExpansionId {
        let is_together = name.expansion == last.expansion && name.offset <= last.offset;
        let id = ExpansionId(self.output.expansions.len() as u32 + 1);
        let root = self.output.expansion(name.expansion).map_or(id, |parent| parent.root);
        self.output.expansions.push(Expansion {
            definition,
            parent: name.expansion,
            root,
            file: name.file,
            name_offset: name.offset,
            last_offset: if is_together && name.file == last.file { last } else { name }.offset,
        });
        id
    }

    fn push_replacement(&mut self, id: MacroId, name: Token, last: Token, arguments: &Arguments) {
        /// What the record of an expansion costs, beside its tokens.
        const RECORD_STEPS: usize = 4;
        if self.rescan.depth > limits::ARGUMENT_DEPTH {
            return self.exceed(Limit::ArgumentDepth, self.output.written_span(name));
        }
        if !self
            .spend(RECORD_STEPS + arguments.tokens.len() + self.output.macros[id].body.len(), name)
        {
            return;
        }
        let expansion = self.begin_expansion(id, name, last);
        let floor = self.rescan.pending.len();
        if self.output.macros[id].is_verbatim {
            let body = self.output.macros.body(id).iter().rev();
            self.rescan.pending.extend(body.map(|&token| Token { expansion, ..token }));
        } else {
            let replacement = self.substitute(id, name, expansion, arguments);
            self.rescan.pending.extend(replacement.iter().rev());
            self.rescan.recycle(replacement);
        }
        if let Some(first) = self.rescan.pending[floor..].last_mut() {
            first.flags &= !flag::AFTER_SPACE;
        }
        self.rescan.carried_space = name.flags & flag::AFTER_SPACE;
        self.rescan.active.push((id, floor));
        self.output.macros.set_active(id, true);
    }

    /// Charges the budgets for making `steps` tokens or bytes. Returns whether they allow it.
    pub(super) fn spend(&mut self, steps: usize, at: Token) -> bool {
        self.state.expansion_steps += steps;
        if self.state.expansion_steps - self.rescan.steps_before_use > limits::STEPS_PER_MACRO_USE {
            self.exceed(Limit::MacroUse, self.output.written_span(at));
        } else if self.state.expansion_steps > limits::EXPANSION_STEPS {
            self.exceed(Limit::Expansion, self.output.written_span(at));
        }
        !self.state.is_halted
    }
}
