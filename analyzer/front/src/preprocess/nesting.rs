//! Whether a token stands in a macro's body or in its arguments.

use cllint_base::token::{ExpansionId, Token};

use super::Output;
use super::macros::Macro;

impl Output {
    /// The expansions whose bodies hold the token or the name of a macro that yields it, from the
    /// innermost outwards.
    pub fn bodies_around(&self, token: Token) -> impl Iterator<Item = ExpansionId> {
        let parent = |&id: &ExpansionId| Some(self.expansion(id)?.parent);
        std::iter::successors(Some(token.expansion), parent).filter(|&id| id != ExpansionId::NONE)
    }

    /// Whether the token, or the name of a macro that yields it, is written among the arguments.
    pub fn is_in_arguments(&self, token: Token, of: ExpansionId) -> bool {
        let Some(call) = self.expansion(of) else { return false };
        let names = self.expansions_of(token).map(|it| (it.parent, it.file, it.name_offset));
        let mut places = [(token.expansion, token.file, token.offset)].into_iter().chain(names);
        places.any(|(holder, file, offset)| {
            (holder, file) == (call.parent, call.file)
                && call.name_offset < offset
                && offset < call.last_offset
        })
    }

    pub fn expanded_macro(&self, id: ExpansionId) -> Option<&Macro> {
        Some(&self.macros[self.expansion(id)?.definition])
    }
}
