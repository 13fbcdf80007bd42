//! A short run of tokens as the grammar reads it, and its tree.

use cllint_base::token::{TokenId, TokenRange};
use smallvec::SmallVec;

use super::tree_sitter::{Kind, Shape, ShapeNode};
use super::words::mark;

/// What a fragment is meant to be, which tells where it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Up to a `;`, or the end of a function's body.
    TopLevel,
    /// A declaration, or a statement that holds no other.
    Statement,
    /// `if (...)` and its kind. An empty statement is supplied as the body.
    Head,
    /// `case ...:`, likewise.
    Case,
    /// The attributes before a statement, which are parsed as a declaration of nothing.
    Attributes,
    Member,
    Enumerator,
    Initializer,
}

impl Purpose {
    pub fn opening_mark(self) -> Option<u8> {
        match self {
            Self::Member => Some(mark::MEMBER),
            Self::Enumerator => Some(mark::ENUMERATOR),
            Self::Initializer => Some(mark::INITIALIZER),
            _ => None,
        }
    }

    pub fn ends_at_comma(self) -> bool {
        matches!(self, Self::Enumerator | Self::Initializer)
    }

    pub fn ends_with_semicolon(self) -> bool {
        matches!(self, Self::TopLevel | Self::Statement | Self::Member)
    }
}

/// What one byte of a fragment stands for: a token, adjacent strings, or a pair of braces.
#[derive(Clone, Copy, Debug)]
pub(super) struct Atom {
    pub range: TokenRange,
    /// The parser made it up. Its range is a neighbour's.
    pub is_supplied: bool,
}

#[derive(Clone)]
pub(super) struct Fragment {
    pub purpose: Purpose,
    pub start: TokenId,
    /// The token after it.
    pub end: TokenId,
    pub marks: SmallVec<[u8; 64]>,
    pub atoms: SmallVec<[Atom; 64]>,
    /// Its last atom is a function's body.
    pub has_body: bool,
    /// Some braces in it are never closed.
    pub is_unbalanced: bool,
}

impl Fragment {
    pub fn new(purpose: Purpose, start: TokenId) -> Self {
        let (marks, atoms) = (SmallVec::new(), SmallVec::new());
        Self { purpose, start, end: start, marks, atoms, has_body: false, is_unbalanced: false }
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    pub fn push(&mut self, mark: u8, range: TokenRange) {
        self.marks.push(mark);
        self.atoms.push(Atom { range, is_supplied: false });
    }

    pub fn supply(&mut self, index: usize, mark: u8) {
        let neighbour = index.checked_sub(1).map_or(self.start, |it| self.atoms[it].range.last);
        self.marks.insert(index, mark);
        self.atoms.insert(index, Atom { range: neighbour.into(), is_supplied: true });
    }

    pub fn remove(&mut self, index: usize) {
        self.marks.remove(index);
        self.atoms.remove(index);
    }

    pub fn truncate(&mut self, len: usize) {
        self.marks.truncate(len);
        self.atoms.truncate(len);
    }

    /// In a parameter, `float (x)` declares `x`: it is no function that takes an unknown type.
    pub fn mark_parenthesized_names(&mut self) {
        for index in 1..self.len() {
            let (before, rest) = self.marks.split_at_mut(index);
            if let ([.., b'('], [name @ mark::UNDECLARED, b')', ..]) = (&*before, rest)
                && before.iter().rfind(|&&it| it != b'(') == Some(&mark::TYPE)
            {
                *name = mark::NAME;
            }
        }
    }

    /// Whether tokens after `end`, where the input stops for now, could be part of it.
    pub fn may_continue(&self, end: TokenId) -> bool {
        let is_ended = self.has_body || self.marks.last() == Some(&b';');
        self.is_unbalanced || (self.end == end && !is_ended)
    }

    /// Its tokens, but for a function's body.
    pub fn without_body(&self) -> TokenRange {
        let body = self.atoms.last().filter(|_| self.has_body).map(|body| body.range.first);
        TokenRange { first: self.start, last: body.unwrap_or(self.end).previous() }
    }

    /// The first written token at or after an atom.
    pub fn token_from(&self, index: usize) -> TokenId {
        let written = self.atoms.iter().skip(index).find(|atom| !atom.is_supplied);
        written.map_or(self.end, |atom| atom.range.first)
    }

    /// The one node below the root of `tree_sitter`, which is this fragment's.
    pub fn root<'f>(&'f self, shape: &'f Shape) -> Node<'f> {
        Node { atoms: &self.atoms, marks: &self.marks, nodes: shape, index: 1 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node<'f> {
    atoms: &'f [Atom],
    marks: &'f [u8],
    nodes: &'f [ShapeNode],
    index: u32,
}

impl<'f> Node<'f> {
    fn raw(self) -> &'f ShapeNode {
        &self.nodes[self.index as usize]
    }

    pub fn kind(self) -> Kind {
        self.raw().kind
    }

    pub fn first_token(self) -> TokenId {
        self.atoms[self.raw().first as usize].range.first
    }

    pub fn range(self) -> TokenRange {
        let last = self.atoms[self.raw().last as usize].range.last;
        TokenRange { first: self.first_token(), last }
    }

    pub fn is_supplied(self) -> bool {
        self.atoms[self.raw().first as usize].is_supplied
    }

    pub fn mark_before(self) -> Option<u8> {
        self.raw().first.checked_sub(1).map(|index| self.marks[index as usize])
    }

    pub fn mark_after(self) -> Option<u8> {
        self.marks.get(self.raw().last as usize + 1).copied()
    }

    /// The token after this node, such as the operator after an operand.
    pub fn token_after(self) -> TokenId {
        self.atoms[self.raw().last as usize + 1].range.first
    }

    pub fn marks(self) -> &'f [u8] {
        &self.marks[self.raw().first as usize..=self.raw().last as usize]
    }

    /// The first child, of a node whose rule always has one.
    pub fn first_child(self) -> Self {
        Self { index: self.index + 1, ..self }
    }

    /// The next sibling, of a node that always has one.
    pub fn sibling(self) -> Self {
        Self { index: self.raw().end, ..self }
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let end = self.raw().end;
        let within = move |node: Self| (node.index < end).then_some(node);
        std::iter::successors(within(self.first_child()), move |node| within(node.sibling()))
    }

    pub fn child(self, kind: Kind) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }
}
