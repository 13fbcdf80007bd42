//! What a phase or rule reports, in terms of tokens. `finding` places it in the user's files.

use crate::finding::FindingKind;
use crate::rules::Rule;
pub use crate::severity::{Safety, Severity};
use crate::source::Span;
use crate::token::{TokenId, TokenRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Tokens(TokenRange),
    /// The empty range in front of a token.
    Before(TokenId),
    /// The empty range behind a token.
    After(TokenId),
    /// Text that yields no token, such as a directive.
    Text(Span),
}

impl Place {
    pub fn is_within(self, ranges: &[TokenRange]) -> bool {
        self.first_token().is_some_and(|token| ranges.iter().any(|range| range.contains(token)))
    }

    pub fn first_token(self) -> Option<TokenId> {
        match self {
            Self::Tokens(range) => Some(range.first),
            Self::Before(token) | Self::After(token) => Some(token),
            Self::Text(_) => None,
        }
    }
}

impl From<TokenRange> for Place {
    fn from(range: TokenRange) -> Self {
        Self::Tokens(range)
    }
}

impl From<TokenId> for Place {
    fn from(token: TokenId) -> Self {
        Self::Tokens(token.into())
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self::Text(span)
    }
}

/// A fix before it is placed. If an edit would land in a macro's body, which other expansions
/// share, the edits are dropped and the title stays as advice.
#[derive(Clone, Debug)]
pub struct Suggestion {
    pub title: String,
    pub safety: Safety,
    pub edits: Vec<(Place, String)>,
    /// Where repeats are reported once, that finding's fix makes the edits of them all.
    pub mends_repeats: bool,
    /// Whether the edited text alone shows that the fix is safe, with no help from a declaration.
    pub is_lexical: bool,
}

impl Suggestion {
    pub fn new(safety: Safety, title: impl Into<String>) -> Self {
        let title = title.into();
        Self { title, safety, edits: Vec::new(), mends_repeats: false, is_lexical: false }
    }

    /// A safe fix that stays so if other options give the program other types.
    pub fn lexical(title: impl Into<String>) -> Self {
        Self { is_lexical: true, ..Self::new(Safety::Safe, title) }
    }

    pub fn mending_repeats(self) -> Self {
        Self { mends_repeats: true, ..self }
    }

    pub fn replace(mut self, place: impl Into<Place>, text: impl Into<String>) -> Self {
        self.edits.push((place.into(), text.into()));
        self
    }

    pub fn insert_before(self, token: TokenId, text: impl Into<String>) -> Self {
        self.replace(Place::Before(token), text)
    }

    pub fn insert_after(self, token: TokenId, text: impl Into<String>) -> Self {
        self.replace(Place::After(token), text)
    }

    /// Removes the text and the blanks that follow it, and its line if nothing else is left there.
    pub fn delete(self, place: impl Into<Place>) -> Self {
        self.replace(place, "")
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    pub kind: FindingKind,
    pub subject: Option<String>,
    pub place: Place,
    pub label: Option<String>,
    pub related: Vec<(Place, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<Suggestion>,
    /// clang warns of this too by default, so `-w` hides it and `-Werror` makes it an error.
    pub compiler_warning: bool,
    /// Diagnostics of one rule and file that share this key are reported once, with a count.
    pub repeat_key: Option<String>,
    /// See [`Finding::gain`](crate::finding::Finding::gain).
    pub gain: Option<u32>,
}

impl Rule {
    /// A diagnostic of this rule, at its usual severity.
    #[doc(hidden)]
    pub fn at(&'static self, place: impl Into<Place>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self, place, message)
    }
}

impl Diagnostic {
    /// `message` stands alone in an editor's problem list, so it names what it is about.
    pub fn new(rule: &'static Rule, place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity,
            message: message.into(),
            kind: FindingKind::Other,
            subject: None,
            place: place.into(),
            label: None,
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            fix: None,
            compiler_warning: false,
            repeat_key: None,
            gain: None,
        }
    }

    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    pub fn kind(mut self, kind: FindingKind) -> Self {
        self.kind = kind;
        self
    }

    pub fn about(mut self, subject: impl Into<String>) -> Self {
        self.subject = Some(subject.into());
        self
    }

    /// Makes this a warning that clang does not give.
    pub fn warning(self) -> Self {
        self.severity(Severity::Warning)
    }

    /// Makes this a warning that clang gives too.
    pub fn compiler_warning(mut self) -> Self {
        self.compiler_warning = true;
        self.warning()
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    pub fn related(mut self, place: impl Into<Place>, message: impl Into<String>) -> Self {
        self.related.push((place.into(), message.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// The remedy in words, where no edit is certain.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn fix(mut self, fix: impl Into<Option<Suggestion>>) -> Self {
        self.fix = fix.into();
        self
    }

    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let edits = self.fix.iter_mut().flat_map(|fix| &mut fix.edits);
        self.related.iter_mut().chain(edits).map(|(place, _)| place).chain([&mut self.place])
    }

    pub fn once_per(mut self, key: impl Into<String>) -> Self {
        self.repeat_key = Some(key.into());
        self
    }
}
