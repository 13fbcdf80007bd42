//! Function definitions from before prototypes, which C99 still has: `int f(a, b) int a, b; {}`.

use cllint_base::token::{TokenKind, TokenRange};

use crate::syntax::ast::{Declaration, DeclarationId, DerivedKind, Root};
use crate::syntax::errors;
use crate::syntax::fragment::{Fragment, Node, Purpose};
use crate::syntax::parser::Parser;
use crate::syntax::tree_sitter::{self, Kind};
use crate::syntax::words::mark;

impl Parser<'_> {
    /// Lowers it as a prototype. The header has been refused at `fault`, right after its `)`.
    pub(super) fn old_style_definition(
        &mut self,
        refused: &Fragment,
        fault: usize,
    ) -> Option<Root> {
        let open = refused.marks[..fault].iter().rposition(|&it| it == b'(')?;
        let list = &refused.marks[open + 1..fault - 1];
        let is_name_list = list.iter().all(|it| matches!(*it, mark::UNDECLARED | b','));
        if !is_name_list || list.is_empty() {
            return None;
        }
        let (mut declarations, braces) = self.parameter_declarations(refused, fault)?;
        let mut fragment = refused.clone();
        fragment.truncate(fault);
        fragment.supply(fault, b';');
        let shape =
            tree_sitter::parse(&fragment.marks).filter(|it| it[1].kind == Kind::Declaration)?;

        self.report(errors::old_style_definition(refused.token_from(fault)));
        let mut header = self.unlisted_declaration(fragment.root(&shape));
        let declared: Vec<_> = self.in_scope(|parser| {
            let lowered =
                declarations.iter_mut().map(|it| parser.parse_scanned(it, Self::one_by_one));
            lowered.flatten().flatten().collect()
        });
        self.give_types(&mut header, &declared);
        self.at = braces.last.next();
        Some(Root::Function { header: self.add_declaration(header), braces, body: None })
    }

    /// The declarations between the header and the body, and that body.
    fn parameter_declarations(
        &mut self,
        header: &Fragment,
        fault: usize,
    ) -> Option<(Vec<Fragment>, TokenRange)> {
        let mut declarations = Vec::new();
        let mut at = header.token_from(fault);
        while self.starts_declaration(at) && declarations.len() < fault {
            let mut fragment = Fragment::new(Purpose::Statement, at);
            self.scan(&mut fragment);
            at = fragment.end;
            tree_sitter::parse(&fragment.marks).filter(|it| it[1].kind == Kind::Declaration)?;
            declarations.push(fragment);
        }
        if !self.is(at, TokenKind::LeftBrace) || declarations.is_empty() {
            return None;
        }
        let last = self.closing_brace(at, false).unwrap_or_else(|guess| guess);
        Some((declarations, TokenRange { first: at, last }))
    }

    /// `int a, b;` as two parameters.
    fn one_by_one(&mut self, node: Node<'_>) -> Vec<DeclarationId> {
        let count = self.unlisted_declaration(node).declarators.len();
        Vec::from_iter((0..count).map(|index| {
            let mut parameter = self.unlisted_declaration(node);
            parameter.declarators = vec![parameter.declarators.swap_remove(index)];
            self.add_declaration(parameter)
        }))
    }

    /// Each listed name has been lowered as an unknown type, and stays so if it is not declared.
    fn give_types(&self, header: &mut Declaration, declared: &[DeclarationId]) {
        let outermost = header.declarators.first_mut().and_then(|it| it.derived.last_mut());
        let Some(DerivedKind::Function { parameters, .. }) = outermost.map(|it| &mut it.kind)
        else {
            return;
        };
        for parameter in parameters {
            let listed = self.symbol(self.ast[*parameter].range.first);
            let is_it = |&&id: &&DeclarationId| {
                self.ast[id].declarators[0].name.is_some_and(|name| name.symbol == listed)
            };
            *parameter = *declared.iter().find(is_it).unwrap_or(parameter);
        }
    }
}
