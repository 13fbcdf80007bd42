//! A string as the pieces that it is joined from.

use std::ops::Range;
use std::rc::Rc;

use crate::ir::{Literal, Name, Span};
use crate::limits::{CHARACTERS, PIECES, VARIANTS};
use crate::text::{Content, Text};

#[derive(Clone)]
pub enum Piece {
    Text(Rc<Literal>),
    /// The expression whose text is not known.
    Hole(Span),
    /// The text of a file, and where the host names it.
    File(Name, Span),
    /// Any one of these. None of them holds a choice.
    Choice(Rc<[Rope]>),
    /// More text than the limit.
    Excess(Span),
}

#[derive(Clone, Default)]
pub struct Rope {
    pub pieces: Rc<Vec<Piece>>,
    /// How many operations lie between it and its literals.
    pub generation: u32,
}

impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Rc::ptr_eq(a, b) || a.text == b.text,
            (Self::Hole(a), Self::Hole(b)) | (Self::Excess(a), Self::Excess(b)) => a == b,
            (Self::File(a, _), Self::File(b, _)) => a == b,
            (Self::Choice(a), Self::Choice(b)) => a == b,
            _ => false,
        }
    }
}

impl PartialEq for Rope {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.pieces, &other.pieces) || self.pieces == other.pieces
    }
}

impl From<Piece> for Rope {
    fn from(piece: Piece) -> Self {
        Self::from_iter([piece])
    }
}

impl FromIterator<Piece> for Rope {
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> Self {
        Self { pieces: Rc::new(pieces.into_iter().collect()), generation: 0 }
    }
}

impl Piece {
    pub fn span(&self) -> Span {
        match self {
            Self::Text(literal) => literal.span,
            Self::Hole(span) | Self::File(_, span) | Self::Excess(span) => *span,
            Self::Choice(ropes) => ropes.iter().find_map(Rope::span).unwrap_or_default(),
        }
    }

    /// A part of a literal, which keeps its marker.
    pub fn derived(from: &Literal, text: Text) -> Self {
        let literal = Literal::new(text, from.span);
        from.marker.get().map(|options| literal.marker.set(options.clone()));
        Self::Text(literal)
    }

    /// Whether it may hold a kernel.
    pub fn is_code(&self) -> bool {
        match self {
            Self::Text(literal) => literal.may_be_kernel(),
            Self::File(..) | Self::Excess(_) => true,
            Self::Choice(ropes) => ropes.iter().any(|it| it.pieces.iter().any(Self::is_code)),
            Self::Hole(_) => false,
        }
    }

    fn length(&self) -> usize {
        match self {
            Self::Text(literal) => literal.text.units.len(),
            Self::Choice(ropes) => ropes.iter().map(Rope::length).max().unwrap_or(0),
            Self::Excess(_) => CHARACTERS + 1,
            _ => 1,
        }
    }
}

impl Rope {
    pub fn hole(span: Span) -> Self {
        Piece::Hole(span).into()
    }

    pub fn computed(text: &str, span: Span) -> Self {
        Piece::Text(Literal::new(Text::computed(text, span), span)).into()
    }

    pub fn span(&self) -> Option<Span> {
        self.pieces.first().map(Piece::span)
    }

    pub fn length(&self) -> usize {
        self.pieces.iter().map(Piece::length).sum()
    }

    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut pieces, mut generation, mut length) = (Vec::new(), 0, 0);
        for part in parts {
            generation = generation.max(part.generation + 1);
            length += part.length();
            pieces.extend(part.pieces.iter().cloned());
            if length > CHARACTERS || pieces.len() > PIECES {
                return Piece::Excess(pieces[0].span()).into();
            }
        }
        Self { pieces: Rc::new(pieces), generation }
    }

    /// The text with something unknown done to it.
    pub fn altered(&self, span: Span) -> Self {
        match self.pieces.last() {
            Some(Piece::Hole(_)) => self.clone(),
            _ => Self::concat([self.clone(), Self::hole(span)]),
        }
    }

    /// The text, if all of it is known.
    pub fn known(&self) -> Option<String> {
        let text = |it: &Piece| if let Piece::Text(it) = it { it.text.known() } else { None };
        self.pieces.iter().map(text).collect()
    }

    /// Whether the two have the same text, if both are known.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        let is_known = |rope: &Self| rope.contents().all(|it| matches!(it, Some(Content::Char(_))));
        (is_known(self) && is_known(other)).then(|| self.contents().eq(other.contents()))
    }

    /// `None` stands for a piece that is no literal.
    fn contents(&self) -> impl Iterator<Item = Option<Content>> {
        self.pieces.iter().flat_map(|piece| {
            let units = if let Piece::Text(it) = piece { Some(&it.text.units) } else { None };
            let known = units.into_iter().flatten().map(|it| Some(it.content));
            known.chain(units.is_none().then_some(None))
        })
    }

    /// Whether a piece, or one of a choice's, passes the test.
    pub fn has(&self, test: &dyn Fn(&Piece) -> bool) -> bool {
        self.pieces.iter().any(|piece| match piece {
            Piece::Choice(ropes) => ropes.iter().any(|it| it.has(test)),
            _ => test(piece),
        })
    }

    pub fn has_file(&self) -> bool {
        self.has(&|it| matches!(it, Piece::File(..)))
    }

    pub fn has_words(&self) -> bool {
        self.has(&|it| matches!(it, Piece::Text(literal) if literal.text.has_words()))
    }

    /// The ropes with no choice that it may be, and whether those are all. Past the limit, each
    /// alternative of each choice is still in one of them.
    pub fn variants(&self) -> (Vec<Self>, bool) {
        let width = |it: &Piece| if let Piece::Choice(ropes) = it { ropes.len() } else { 1 };
        let product = self.pieces.iter().map(width).fold(1, usize::saturating_mul);
        let is_all = product <= VARIANTS;
        let count = if is_all { product } else { self.pieces.iter().map(width).max().unwrap_or(1) };
        let variant = |mut number: usize| {
            let mut pieces = Vec::new();
            for piece in self.pieces.iter() {
                let Piece::Choice(ropes) = piece else {
                    pieces.push(piece.clone());
                    continue;
                };
                pieces.extend_from_slice(&ropes[number % ropes.len()].pieces);
                number /= if is_all { ropes.len() } else { 1 };
            }
            Self { pieces: Rc::new(pieces), generation: self.generation }
        };
        ((0..count).map(variant).collect(), is_all || count == product)
    }

    /// Either of the two.
    pub fn join(&self, other: &Self) -> Self {
        self.with_middle(other, |a, b| {
            let (mut ropes, mut is_all) = (Vec::new(), true);
            for (variants, are_all) in [a.variants(), b.variants()] {
                is_all &= are_all;
                for variant in variants {
                    if !ropes.contains(&variant) {
                        ropes.push(variant);
                    }
                }
            }
            let hole = Piece::Hole(a.span().or(b.span()).unwrap_or_default());
            if ropes.len() > 2 * VARIANTS {
                return vec![hole];
            }
            let choice = Piece::Choice(ropes.into());
            if is_all { vec![choice] } else { vec![choice, hole] }
        })
    }

    /// What a loop may make of `self` in any number of rounds, if one round makes `next` of it.
    pub fn widen(&self, next: &Self, span: Span) -> Self {
        let is_same =
            |piece: &Piece| self.pieces.contains(piece) && matches!(piece, Piece::File(..));
        let hole = Piece::Hole(span);
        if self.pieces.contains(&hole) || next.pieces.iter().any(is_same) && !next.has_words() {
            return self.clone();
        }
        self.with_middle(next, |old, new| {
            let file = new.pieces.iter().find(|it| matches!(it, Piece::File(..)));
            match file.filter(|_| !new.has_words() && !old.has_words()) {
                // The loop reads the file line by line.
                Some(file) => vec![file.clone()],
                None => vec![hole],
            }
        })
    }

    /// Keeps what the two share at their start and end.
    fn with_middle(&self, other: &Self, middle: impl FnOnce(Self, Self) -> Vec<Piece>) -> Self {
        if self == other {
            return self.clone();
        }
        let (a, b) = (&self.pieces[..], &other.pieces[..]);
        let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let ends = a[start..].iter().rev().zip(b[start..].iter().rev());
        let end = ends.take_while(|(a, b)| a == b).count();
        let inner = |all: &[Piece]| Self::from_iter(all[start..all.len() - end].iter().cloned());
        let pieces = [&a[..start], &middle(inner(a), inner(b)), &a[a.len() - end..]].concat();
        Self { pieces: Rc::new(pieces), generation: self.generation.max(other.generation) }
    }

    /// Rewrites each literal. What is done to the text of a file is not followed.
    pub fn rewritten(&self, span: Span, rewrite: &mut dyn FnMut(&Rc<Literal>) -> Self) -> Self {
        let parts = self.pieces.iter().map(|piece| match piece {
            Piece::Text(literal) => rewrite(literal),
            Piece::Choice(ropes) => {
                let each = ropes.iter().map(|it| it.rewritten(span, rewrite));
                each.reduce(|all, it| all.join(&it)).unwrap_or_default()
            }
            Piece::File(..) => Self::from(piece.clone()).altered(span),
            _ => piece.clone().into(),
        });
        Self { generation: self.generation + 1, ..Self::concat(Vec::from_iter(parts)) }
    }
}

/// The literal, whose text is now `text`, with each run of units replaced by a rope or by one unit.
pub fn spliced(
    literal: &Literal,
    text: &Text,
    runs: impl IntoIterator<Item = (Range<usize>, Result<Rope, Content>)>,
) -> Rope {
    let slice = |range: Range<usize>| Text { units: text.units[range].to_vec() };
    let (mut parts, mut current, mut copied) = (Vec::new(), Text::default(), 0);
    for (run, replacement) in runs {
        current.append(slice(copied..run.start));
        copied = run.end;
        match replacement {
            Ok(rope) => {
                parts.extend([Piece::derived(literal, std::mem::take(&mut current)).into(), rope]);
            }
            Err(content) => {
                let mut unit = slice(run.clone());
                unit.collapse([(0..run.len(), content)]);
                current.append(unit);
            }
        }
    }
    current.append(slice(copied..text.units.len()));
    parts.push(Piece::derived(literal, current).into());
    Rope::concat(parts)
}
