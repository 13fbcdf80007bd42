//! Statements. One that holds another is cut up: the grammar reads `if (...)`, and what follows is
//! the next fragment.

use cllint_base::limits;
use cllint_base::token::{TokenId, TokenKind, TokenRange};

use crate::syntax::ast::{ExprId, ExprKind, ExprList, StmtId, StmtKind};
use crate::syntax::errors::{self, Expected};
use crate::syntax::fragment::{Fragment, Node, Purpose};
use crate::syntax::parser::Parser;
use crate::syntax::tree_sitter::{self, Kind};
use crate::syntax::words::Word;

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> StmtId {
        let open = self.at;
        self.at = open.next();
        let mut items = Vec::new();
        self.depth += 1;
        self.in_scope(|parser| parser.block_items(&mut items));
        self.depth -= 1;
        // If there is none, the function's body lacks one too, and reports it.
        self.eat(TokenKind::RightBrace);
        let items = self.add_stmts(&items);
        self.add_stmt(StmtKind::Compound(items), self.since(open))
    }

    pub(super) fn block_items(&mut self, items: &mut Vec<StmtId>) {
        while !self.is_done() {
            items.push(self.statement());
        }
    }

    fn statement(&mut self) -> StmtId {
        while let Some(next) = self.kind(self.at).and_then(|it| self.after_ignored(self.at, it)) {
            self.at = next;
        }
        self.skip_stray_closers();
        let first = self.at;
        let kind = match self.kind(first) {
            _ if self.is_done() => StmtKind::Empty,
            Some(TokenKind::LeftBrace) => return limits::with_stack(|| self.compound()),
            Some(TokenKind::PragmaUnroll) => self.unrolled(),
            _ => self.statement_at_word(),
        };
        self.add_stmt(kind, self.since(first))
    }

    /// `if (a)) ...`
    fn skip_stray_closers(&mut self) {
        let (first, follows_fault) = (self.at, self.follows_fault());
        while self.eat(TokenKind::RightParen) || self.eat(TokenKind::RightBracket) {}
        if self.at > first && !follows_fault {
            self.report(errors::superfluous(self.input, first));
        }
    }

    /// The statement that a head or a label governs.
    fn governed(&mut self) -> StmtId {
        self.chain += 1;
        if self.chain > limits::NESTED_STATEMENTS {
            self.give_up(errors::too_many_branches(self.at.previous()));
        }
        let statement = limits::with_stack(|| self.statement());
        self.chain -= 1;
        statement
    }

    /// The body of a branch or a loop, which can be neither missing nor a declaration.
    fn body(&mut self) -> StmtId {
        let first = self.at;
        if self.starts_declaration(first) && self.has_surplus_brace() {
            self.report(self.expected(Expected::LeftBrace, first));
            self.at = first.previous();
            return limits::with_stack(|| self.compound());
        }
        let follows_fault = self.follows_fault();
        let is_missing = self.is_done();
        let body = self.in_scope(Self::governed);
        let is_declaration = matches!(self.ast[body].kind, StmtKind::Declaration(_));
        if (is_missing || is_declaration) && !follows_fault {
            self.report_in(self.ast[body].range, self.expected(Expected::Statement, first));
        }
        body
    }

    fn statement_at_word(&mut self) -> StmtKind {
        let first = self.at;
        match self.word(first) {
            Some(Word::If) => self.in_scope(Self::branch),
            Some(Word::Switch) => self
                .in_scope(|this| StmtKind::Switch { value: this.condition(), body: this.body() }),
            Some(Word::While) => self.in_scope(|this| StmtKind::While {
                condition: this.condition(),
                body: this.body(),
            }),
            Some(Word::Do) => self.in_scope(Self::do_loop),
            Some(Word::For) => self.in_scope(Self::for_loop),
            Some(Word::Case) => self.case(),
            Some(Word::Default) => self.default_case(),
            Some(Word::Else) => self.stray_else(),
            Some(Word::LocalLabel) => self.local_labels(),
            Some(Word::Attribute) if self.attributes_precede_statement() => self.attributed(),
            Some(Word::Name(_)) if self.is(first.next(), TokenKind::Colon) => {
                self.at = first.next().next();
                StmtKind::Labeled(self.name(first), self.governed())
            }
            _ => self.parse(Purpose::Statement, Self::simple_statement).unwrap_or(StmtKind::Error),
        }
    }

    pub(super) fn simple_statement(&mut self, node: Node<'_>) -> StmtKind {
        let operand = node.children().next();
        match (node.kind(), operand) {
            (Kind::Declaration, _) => StmtKind::Declaration(self.declaration(node)),
            (Kind::ExpressionStatement, None) => StmtKind::Empty,
            (Kind::ExpressionStatement, Some(asm)) if asm.kind() == Kind::Asm => StmtKind::Asm {
                outputs: self.asm_operands(asm.child(Kind::AsmOutputs)),
                inputs: self.asm_operands(asm.child(Kind::AsmInputs)),
            },
            (Kind::ExpressionStatement, Some(value)) => StmtKind::Expr(self.expression(value)),
            (Kind::Return, value) => StmtKind::Return(value.map(|value| self.expression(value))),
            (Kind::Break, _) => StmtKind::Break,
            (Kind::Continue, _) => StmtKind::Continue,
            (Kind::Goto, Some(address)) if address.mark_before() == Some(b'*') => {
                StmtKind::ComputedGoto(self.expression(address))
            }
            (Kind::Goto, Some(label)) => {
                self.written_name(label).map_or(StmtKind::Error, StmtKind::Goto)
            }
            (Kind::StaticAssert, _) => self.static_assertion(node),
            (Kind::Function, _) => {
                let braces = node.child(Kind::Compound).unwrap_or(node);
                self.report_in(node.range(), errors::nested_function(braces.first_token()));
                StmtKind::Declaration(self.declaration(node))
            }
            _ => {
                self.report(errors::unexpected(self.input, node.first_token()));
                StmtKind::Error
            }
        }
    }

    pub(super) fn static_assertion(&mut self, node: Node<'_>) -> StmtKind {
        let condition = self.expression(node.first_child());
        let message = node.children().nth(1).map(|message| self.expression(message));
        StmtKind::StaticAssert { condition, message }
    }

    fn asm_operands(&mut self, list: Option<Node<'_>>) -> ExprList {
        let operands = list.into_iter().flat_map(Node::children);
        self.expressions(operands.filter_map(|operand| operand.children().last()))
    }

    /// Consumes a keyword and the parenthesised expression after it.
    fn condition(&mut self) -> ExprId {
        let keyword = self.at;
        let condition = self.parse(Purpose::Head, |parser, head| {
            parser.expression(head.first_child().first_child())
        });
        condition.unwrap_or_else(|| self.add_expr(ExprKind::Error, self.since(keyword)))
    }

    fn branch(&mut self) -> StmtKind {
        let (condition, then) = (self.condition(), self.body());
        let otherwise = (self.word(self.at) == Some(Word::Else)).then(|| {
            self.at = self.at.next();
            self.body()
        });
        StmtKind::If { condition, then, otherwise }
    }

    fn stray_else(&mut self) -> StmtKind {
        // After an earlier fault, a stray `else` is usually only its consequence.
        if self.diagnostics.is_empty() {
            self.report(errors::stray_else(self.at));
        }
        self.at = self.at.next();
        let condition = self.add_expr(ExprKind::Error, self.since(self.at));
        StmtKind::If { condition, then: self.body(), otherwise: None }
    }

    fn do_loop(&mut self) -> StmtKind {
        self.at = self.at.next();
        let body = self.body();
        if self.word(self.at) != Some(Word::While) {
            self.report(self.expected(Expected::While, self.at));
            let condition = self.add_expr(ExprKind::Error, self.since(self.at));
            return StmtKind::DoWhile { body, condition };
        }
        let reported = self.diagnostics.len();
        let condition = self.condition();
        if !self.eat(TokenKind::Semicolon) && self.diagnostics.len() == reported {
            self.report(self.expected(Expected::Semicolon, self.at));
        }
        StmtKind::DoWhile { body, condition }
    }

    fn for_loop(&mut self) -> StmtKind {
        let keyword = self.at;
        let head = self.parse(Purpose::Head, |parser, head| {
            let init = parser.simple_statement(head.first_child());
            let init = parser.add_stmt(init, head.first_child().range());
            let mut clause = |end| {
                let mut clauses = head.children().skip(1);
                clauses.find(|it| it.mark_after() == Some(end)).map(|it| parser.expression(it))
            };
            (init, clause(b';'), clause(b')'))
        });
        let (init, condition, step) = head.unwrap_or_else(|| {
            let range = self.since(keyword);
            (
                self.add_stmt(StmtKind::Error, range),
                Some(self.add_expr(ExprKind::Error, range)),
                None,
            )
        });
        StmtKind::For { init, condition, step, body: self.body() }
    }

    fn case(&mut self) -> StmtKind {
        let keyword = self.at;
        let bounds = self.parse(Purpose::Case, Self::bounds);
        let (low, high) =
            bounds.unwrap_or_else(|| (self.add_expr(ExprKind::Error, self.since(keyword)), None));
        StmtKind::Case { low, high, body: self.governed() }
    }

    fn default_case(&mut self) -> StmtKind {
        self.at = self.at.next();
        if !self.eat(TokenKind::Colon) {
            self.report(self.expected(Expected::Colon, self.at));
        }
        StmtKind::Default(self.governed())
    }

    /// GNU's `__label__ a, b;`.
    fn local_labels(&mut self) -> StmtKind {
        self.at = self.at.next();
        while self.eat(TokenKind::Identifier) && self.eat(TokenKind::Comma) {}
        if !self.eat(TokenKind::Semicolon) {
            self.report(self.expected(Expected::Semicolon, self.at));
        }
        StmtKind::LocalLabels
    }

    fn attributes_precede_statement(&self) -> bool {
        let mut at = self.at;
        while self.word(at) == Some(Word::Attribute) {
            let Some(next) = self.after_group(at.next()) else { return false };
            at = next;
        }
        !self.starts_declaration(at)
    }

    fn attributed(&mut self) -> StmtKind {
        match self.parse(Purpose::Attributes, Self::declaration) {
            Some(attributes) => StmtKind::Attributed(attributes, self.governed()),
            None => StmtKind::Error,
        }
    }

    fn unrolled(&mut self) -> StmtKind {
        let pragma = self.at;
        let mut ahead = (pragma.0..self.end.0).map(TokenId);
        let end = ahead.find(|&at| self.is(at, TokenKind::PragmaEnd)).unwrap_or(pragma);
        let argument = TokenRange { first: pragma.next(), last: end.previous() };
        let count = (pragma.next() < end).then(|| self.within(argument, Self::unroll_count));
        self.at = end.next();
        let body = self.governed();
        let mut inner = body;
        while let StmtKind::Attributed(_, next) = self.ast[inner].kind {
            inner = next;
        }
        let inner = self.ast[inner].kind;
        if inner.is_loop() || matches!(inner, StmtKind::Error) {
            return StmtKind::Unroll { count, body };
        }
        self.report(errors::unroll_without_loop(self.input, pragma, end.next()));
        StmtKind::Compound(self.add_stmts(&[body]))
    }

    /// Compilers ignore what follows the count.
    fn unroll_count(&mut self) -> ExprId {
        let mut fragment = Fragment::new(Purpose::Initializer, self.at);
        self.scan(&mut fragment);
        if tree_sitter::parse(&fragment.marks).is_none() {
            fragment.truncate(tree_sitter::first_fault(&fragment.marks).max(1));
        }
        let count = self.parse_scanned(&mut fragment, Self::expression);
        count.unwrap_or_else(|| self.add_expr(ExprKind::Error, fragment.start.into()))
    }
}
