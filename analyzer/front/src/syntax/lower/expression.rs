//! Expressions.

use cllint_base::limits;
use cllint_base::token::{TokenId, TokenKind};

use super::Exprs;
use crate::syntax::ast::{BinaryOp, ExprId, ExprKind, Query, UnaryOp};
use crate::syntax::fragment::Node;
use crate::syntax::parser::Parser;
use crate::syntax::tree_sitter::Kind;
use crate::syntax::words::{Word, mark};

impl Parser<'_> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        let kind = match node.kind() {
            Kind::Identifier | Kind::Literal if node.is_supplied() => ExprKind::Error,
            Kind::Identifier => self.identifier(node.first_token()),
            Kind::Literal => self.literal(node.first_token()),
            Kind::String => ExprKind::String,
            _ => limits::with_stack(|| self.operation(node)),
        };
        self.add_expr(kind, node.range())
    }

    fn identifier(&self, token: TokenId) -> ExprKind {
        let symbol = self.symbol(token);
        let is_misused = self.misused.contains(&symbol) && self.meaning(token).is_none();
        if is_misused { ExprKind::Error } else { ExprKind::Name(symbol) }
    }

    pub(super) fn literal(&self, token: TokenId) -> ExprKind {
        let token = self.input.tokens[token.index()];
        match token.kind {
            TokenKind::Number => ExprKind::Number(token.symbol),
            TokenKind::Char => ExprKind::Char(token.symbol),
            _ => ExprKind::Name(token.symbol),
        }
    }

    fn operation(&mut self, node: Node<'_>) -> ExprKind {
        let first = node.first_child();
        match node.kind() {
            Kind::Binary | Kind::Assign | Kind::Comma | Kind::Index => self.infix(node),
            Kind::Paren if first.kind() == Kind::Compound => {
                ExprKind::Statements(self.within(first.range(), Self::compound))
            }
            Kind::Paren => ExprKind::Paren(self.expression(first)),
            Kind::Unary => self.unary(node),
            Kind::LabelAddress if !first.is_supplied() => {
                ExprKind::LabelAddress(self.symbol(first.first_token()))
            }
            Kind::Conditional => self.conditional(node),
            Kind::Call => {
                ExprKind::Call(self.expression(first), self.expressions(first.sibling().children()))
            }
            Kind::Member => self.member(first),
            Kind::Cast => self.cast(first, first.sibling()),
            Kind::VectorLiteral => ExprKind::VectorLiteral(
                self.declaration(first),
                self.expressions(node.children().skip(1)),
            ),
            Kind::CompoundLiteral => {
                ExprKind::CompoundLiteral(self.declaration(first), self.expression(first.sibling()))
            }
            Kind::Entries => ExprKind::InitList(self.initializers(node.range())),
            Kind::Designated => self.designated(node),
            Kind::FieldDesignator => ExprKind::FieldDesignator(self.symbol(node.range().last)),
            Kind::IndexDesignator => {
                let (low, high) = self.bounds(node);
                ExprKind::IndexDesignator(low, high.unwrap_or(low))
            }
            Kind::Query => {
                let query = match self.word(node.first_token()) {
                    Some(Word::Query(query)) => query,
                    _ => Query::Sizeof,
                };
                ExprKind::Query(query, self.expression(first))
            }
            Kind::TypeName => ExprKind::Type(self.declaration(node)),
            Kind::Generic => self.generic_selection(node),
            Kind::Block => self.in_scope(|parser| parser.block_literal(node)),
            _ => ExprKind::Error,
        }
    }

    fn cast(&mut self, to: Node<'_>, operand: Node<'_>) -> ExprKind {
        let is_list = operand.kind() == Kind::Paren && operand.first_child().kind() == Kind::Comma;
        if !is_list || to.children().last().is_none_or(|last| last.kind() != Kind::Typeof) {
            return ExprKind::Cast(self.declaration(to), self.expression(operand));
        }
        // `(__typeof__(v))(a, b)`: the type is not known yet, but a list means a vector.
        let (mut rest, mut parts) = (operand.first_child(), Vec::new());
        while rest.kind() == Kind::Comma {
            rest = rest.first_child();
            parts.push(rest.sibling());
        }
        parts.push(rest);
        ExprKind::VectorLiteral(self.declaration(to), self.expressions(parts.into_iter().rev()))
    }

    fn infix(&mut self, node: Node<'_>) -> ExprKind {
        let first = node.first_child();
        let (left, right) = (self.expression(first), self.expression(first.sibling()));
        let operator = self.kind(first.token_after()).and_then(binary_operator);
        match (node.kind(), operator) {
            (Kind::Binary, Some(operator)) => ExprKind::Binary(operator, left, right),
            (Kind::Assign, _) => ExprKind::Assign(operator, left, right),
            (Kind::Index, _) => ExprKind::Index(left, right),
            _ => ExprKind::Comma(left, right),
        }
    }

    fn unary(&mut self, node: Node<'_>) -> ExprKind {
        let operand = node.first_child();
        let is_postfix = operand.range().last < node.range().last;
        let token = if is_postfix { node.range().last } else { node.first_token() };
        let operator = match self.kind(token) {
            Some(TokenKind::PlusPlus) if is_postfix => UnaryOp::PostIncrement,
            Some(TokenKind::MinusMinus) if is_postfix => UnaryOp::PostDecrement,
            Some(TokenKind::PlusPlus) => UnaryOp::PreIncrement,
            Some(TokenKind::MinusMinus) => UnaryOp::PreDecrement,
            Some(TokenKind::Minus) => UnaryOp::Minus,
            Some(TokenKind::Bang) => UnaryOp::Not,
            Some(TokenKind::Tilde) => UnaryOp::Complement,
            Some(TokenKind::Star) => UnaryOp::Deref,
            Some(TokenKind::Amp) => UnaryOp::AddressOf,
            _ => UnaryOp::Plus,
        };
        ExprKind::Unary(operator, self.expression(operand))
    }

    fn conditional(&mut self, node: Node<'_>) -> ExprKind {
        let operands: Exprs = node.children().map(|child| self.expression(child)).collect();
        let last = operands.len() - 1;
        let (condition, then, otherwise) = (operands[0], operands[last - 1], operands[last]);
        ExprKind::Conditional { condition, then, otherwise }
    }

    fn member(&mut self, object: Node<'_>) -> ExprKind {
        let (base, field) = (self.expression(object), object.sibling());
        if field.is_supplied() {
            // A half-typed `v.` has no type, but completion needs that of `v`.
            return ExprKind::Comma(base, self.add_expr(ExprKind::Error, field.range()));
        }
        let arrow = object.mark_after() == Some(mark::ARROW);
        ExprKind::Member { base, name: self.symbol(field.first_token()), arrow }
    }

    fn designated(&mut self, node: Node<'_>) -> ExprKind {
        let parts: Exprs = node.children().map(|child| self.expression(child)).collect();
        let last = parts.len() - 1;
        ExprKind::Designated(self.add_exprs(&parts[..last]), parts[last])
    }

    /// The `low` or `low ... high` of a designator or a `case`.
    pub(super) fn bounds(&mut self, node: Node<'_>) -> (ExprId, Option<ExprId>) {
        let low = node.first_child();
        let high = (low.mark_after() == Some(b'_')).then(|| low.sibling());
        (self.expression(low), high.map(|high| self.expression(high)))
    }

    fn generic_selection(&mut self, node: Node<'_>) -> ExprKind {
        let subject = self.expression(node.first_child());
        let mut associations = Exprs::new();
        for child in node.children().skip(1) {
            if child.kind() != Kind::TypeName && associations.len().is_multiple_of(2) {
                let keyword = child.first_token().previous().previous();
                associations.push(self.add_expr(ExprKind::Default, keyword.into()));
            }
            associations.push(self.expression(child));
        }
        ExprKind::Generic(subject, self.add_exprs(&associations))
    }

    fn block_literal(&mut self, node: Node<'_>) -> ExprKind {
        let signature = self.block_signature(node);
        self.declare_parameters(signature);
        let braces = node.child(Kind::Compound).unwrap_or(node).range();
        ExprKind::Block(signature, self.within(braces, Self::compound))
    }
}

/// The operation of a binary operator or a compound assignment.
fn binary_operator(kind: TokenKind) -> Option<BinaryOp> {
    use TokenKind::*;
    Some(match kind {
        Plus | PlusEqual => BinaryOp::Add,
        Minus | MinusEqual => BinaryOp::Subtract,
        Star | StarEqual => BinaryOp::Multiply,
        Slash | SlashEqual => BinaryOp::Divide,
        Percent | PercentEqual => BinaryOp::Remainder,
        ShiftLeft | ShiftLeftEqual => BinaryOp::ShiftLeft,
        ShiftRight | ShiftRightEqual => BinaryOp::ShiftRight,
        Amp | AmpEqual => BinaryOp::BitAnd,
        Pipe | PipeEqual => BinaryOp::BitOr,
        Caret | CaretEqual => BinaryOp::BitXor,
        AmpAmp => BinaryOp::And,
        PipePipe => BinaryOp::Or,
        Less => BinaryOp::Less,
        Greater => BinaryOp::Greater,
        LessEqual => BinaryOp::LessEqual,
        GreaterEqual => BinaryOp::GreaterEqual,
        EqualEqual => BinaryOp::Equal,
        BangEqual => BinaryOp::NotEqual,
        _ => return None,
    })
}
