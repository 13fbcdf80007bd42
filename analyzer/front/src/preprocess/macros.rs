//! Macro definitions, and which one each name has now.

use std::ops::Range;

use cllint_base::source::Span;
use cllint_base::symbol::{Symbol, Symbols};
use cllint_base::token::Token;

use super::dynamic::Dynamic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MacroId(u32);

/// One definition. It stays in the table after an `#undef`.
#[derive(Clone, Debug)]
pub struct Macro {
    pub name: Symbol,
    /// The name in the `#define`. Its file is `OPTIONS` or `PREDEFINED` if there is none.
    pub name_span: Span,
    /// The end of the `#define`'s last token.
    pub end: u32,
    pub is_function_like: bool,
    pub is_variadic: bool,
    /// Whether the body has no parameter and no operator, so that it is copied as it is.
    pub(super) is_verbatim: bool,
    /// Whether its expansion is being rescanned.
    pub(super) is_active: bool,
    pub(super) dynamic: Option<Dynamic>,
    /// The conditional group that holds the definition.
    pub(super) group: Option<u32>,
    /// The parameters, then the body, in `Macros::tokens`.
    pub(super) parameters: Range<u32>,
    pub(super) body: Range<u32>,
}

impl Macro {
    /// Whether a file holds the definition.
    pub fn is_written(&self) -> bool {
        self.name_span.file.is_file()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binding {
    /// The name has not been met, so the target may yet turn out to predefine it.
    Unasked,
    Plain,
    Macro(MacroId),
}

#[derive(Default)]
pub struct Macros {
    definitions: Vec<Macro>,
    pub(super) tokens: Vec<Token>,
    /// By `Symbol`.
    bindings: Vec<Binding>,
    /// What each change to `bindings` replaced.
    undo: Vec<(Symbol, Binding)>,
}

/// The size of the table at a checkpoint.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    definitions: usize,
    tokens: usize,
    undo: usize,
}

impl Macros {
    /// Every definition so far, in order. A predefined macro is here only if the program names it.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (MacroId, &Macro)> {
        self.definitions.iter().enumerate().map(|(index, it)| (MacroId(index as u32), it))
    }

    /// The definition that `name` has at the end of the output so far.
    pub fn current(&self, name: Symbol) -> Option<MacroId> {
        match self.get(name) {
            Binding::Macro(id) => Some(id),
            _ => None,
        }
    }

    pub fn parameters(&self, id: MacroId) -> &[Token] {
        self.slice(&self[id].parameters)
    }

    pub fn body(&self, id: MacroId) -> &[Token] {
        self.slice(&self[id].body)
    }

    /// The definition as a directive on one line.
    pub fn show(&self, id: MacroId, symbols: &Symbols) -> String {
        let definition = &self[id];
        let mut text = format!("#define {}", symbols.text(definition.name));
        if definition.is_function_like {
            let names =
                Vec::from_iter(self.parameters(id).iter().map(|it| symbols.text(it.symbol)));
            let list = names.join(", ");
            let dots = if definition.is_variadic { "..." } else { "" };
            text += &format!("({}{dots})", list.trim_end_matches("__VA_ARGS__"));
        }
        format!("{text} {}", super::output::spell(self.body(id), symbols)).trim_end().to_owned()
    }

    fn slice(&self, range: &Range<u32>) -> &[Token] {
        &self.tokens[range.start as usize..range.end as usize]
    }

    #[inline]
    pub(super) fn get(&self, name: Symbol) -> Binding {
        self.bindings.get(name.index()).copied().unwrap_or(Binding::Unasked)
    }

    pub(super) fn bind(&mut self, name: Symbol, binding: Binding) {
        self.undo.push((name, self.get(name)));
        self.set(name, binding);
    }

    /// Changes a binding for good: going back to a checkpoint does not undo it.
    pub(super) fn set(&mut self, name: Symbol, binding: Binding) {
        if name.index() >= self.bindings.len() {
            self.bindings.resize((name.index() + 1).next_multiple_of(256), Binding::Unasked);
        }
        self.bindings[name.index()] = binding;
    }

    pub(super) fn add(&mut self, definition: Macro) -> MacroId {
        let id = MacroId(self.definitions.len() as u32);
        self.bind(definition.name, Binding::Macro(id));
        self.definitions.push(definition);
        id
    }

    pub(super) fn store(&mut self, tokens: &[Token]) -> Range<u32> {
        let start = self.tokens.len() as u32;
        self.tokens.extend_from_slice(tokens);
        start..self.tokens.len() as u32
    }

    pub(super) fn set_active(&mut self, id: MacroId, is_active: bool) {
        self.definitions[id.0 as usize].is_active = is_active;
    }

    pub(super) fn mark(&self) -> Mark {
        Mark {
            definitions: self.definitions.len(),
            tokens: self.tokens.len(),
            undo: self.undo.len(),
        }
    }

    pub(super) fn rewind(&mut self, mark: Mark) {
        for (name, binding) in self.undo.drain(mark.undo..).rev() {
            self.bindings[name.index()] = binding;
        }
        self.definitions.truncate(mark.definitions);
        self.tokens.truncate(mark.tokens);
    }

    /// Also forgets which names the target does not predefine.
    pub(super) fn forget_bindings(&mut self) {
        self.bindings.clear();
    }
}

impl std::ops::Index<MacroId> for Macros {
    type Output = Macro;

    fn index(&self, id: MacroId) -> &Macro {
        &self.definitions[id.0 as usize]
    }
}
