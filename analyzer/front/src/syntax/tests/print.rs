//! Prints trees, with every operation in angle brackets and declarators read left to right.

use cllint_base::token::TokenId;

use crate::syntax::ast::*;
use crate::syntax::{Input, Parsed};

pub(super) fn declaration(input: Input<'_>, parsed: &Parsed) -> String {
    let printer = Printer { input, ast: &parsed.ast };
    match parsed.root {
        Root::Statement(statement) => printer.stmt(statement),
        Root::Function { header, body, .. } => {
            format!("{} {}", printer.declaration(header), printer.stmt(body.unwrap()))
        }
    }
}

struct Printer<'a> {
    input: Input<'a>,
    ast: &'a Ast,
}

fn join(separator: &str, parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

impl Printer<'_> {
    fn text(&self, token: TokenId) -> String {
        self.input.symbols.text(self.input.tokens[token.index()].symbol).to_owned()
    }

    fn exprs(&self, list: ExprList) -> String {
        join(", ", self.ast[list].iter().map(|&expr| self.expr(expr)))
    }

    fn optional(&self, prefix: &str, expr: Option<ExprId>) -> String {
        expr.map_or_else(String::new, |expr| format!("{prefix}{}", self.expr(expr)))
    }

    fn expr(&self, id: ExprId) -> String {
        use ExprKind::*;
        let (x, ty) = (|id| self.expr(id), |id| self.declaration(id));
        let range = self.ast[id].range;
        match self.ast[id].kind {
            Error => "?".to_owned(),
            Name(_) | Number(_) | Char(_) | String | Default => {
                join(" ", range.iter().map(|token| self.text(token)))
            }
            Paren(inner) => format!("({})", x(inner)),
            Unary(op, operand) => format!("<{op:?} {}>", x(operand)),
            Binary(op, left, right) => format!("<{} {op:?} {}>", x(left), x(right)),
            Assign(None, left, right) => format!("<{} = {}>", x(left), x(right)),
            Assign(Some(op), left, right) => format!("<{} {op:?}= {}>", x(left), x(right)),
            Comma(left, right) => format!("<{}, {}>", x(left), x(right)),
            Conditional { condition, then, otherwise } => {
                format!("<{} ? {} : {}>", x(condition), x(then), x(otherwise))
            }
            Call(callee, arguments) => format!("{}({})", x(callee), self.exprs(arguments)),
            Index(base, index) => format!("{}[{}]", x(base), x(index)),
            Member { base, arrow, .. } => {
                format!("{}{}{}", x(base), if arrow { "->" } else { "." }, self.text(range.last))
            }
            Cast(to, operand) => format!("<{} as {}>", x(operand), ty(to)),
            VectorLiteral(of, parts) => format!("<{} of {}>", ty(of), self.exprs(parts)),
            CompoundLiteral(of, list) => format!("<{} {}>", ty(of), x(list)),
            InitList(elements) => format!("{{{}}}", self.exprs(elements)),
            Designated(path, value) => format!("{} = {}", self.exprs(path), x(value)),
            FieldDesignator(name) => format!(".{}", self.input.symbols.text(name)),
            IndexDesignator(low, high) => format!("[{}..{}]", x(low), x(high)),
            Query(query, operand) => format!("<{query:?} {}>", x(operand)),
            Type(name) => format!("type {}", ty(name)),
            Generic(subject, list) => format!("<{} selects {}>", x(subject), self.exprs(list)),
            LabelAddress(_) => format!("&&{}", self.text(range.last)),
            Statements(body) => self.stmt(body),
            Block(header, body) => format!("^{} {}", ty(header), self.stmt(body)),
        }
    }

    fn stmts(&self, list: StmtList) -> String {
        format!("{{{}}}", join(" ", self.ast[list].iter().map(|&stmt| self.stmt(stmt))))
    }

    fn stmt(&self, id: StmtId) -> String {
        use StmtKind::*;
        let (x, s) = (|id| self.expr(id), |id| self.stmt(id));
        match self.ast[id].kind {
            Error => "?;".to_owned(),
            Empty => ";".to_owned(),
            Break => "break;".to_owned(),
            Continue => "continue;".to_owned(),
            Expr(value) => format!("{};", x(value)),
            Declaration(id) => format!("{};", self.declaration(id)),
            Compound(items) => self.stmts(items),
            If { condition, then, otherwise } => {
                let otherwise = otherwise.map(|it| format!(" else {}", s(it))).unwrap_or_default();
                format!("<if {} {}{otherwise}>", x(condition), s(then))
            }
            Switch { value, body } => format!("switch {} {}", x(value), s(body)),
            While { condition, body } => format!("while {} {}", x(condition), s(body)),
            DoWhile { body, condition } => format!("do {} while {};", s(body), x(condition)),
            For { init, condition, step, body } => {
                let (condition, step) = (self.optional(" ", condition), self.optional(" ", step));
                format!("for {}{condition};{step} {}", s(init), s(body))
            }
            Case { low, high, body } => {
                format!("case {}{}: {}", x(low), self.optional("..", high), s(body))
            }
            Default(body) => format!("default: {}", s(body)),
            Labeled(name, body) => format!("{}: {}", self.text(name.token), s(body)),
            Goto(name) => format!("goto {};", self.text(name.token)),
            ComputedGoto(address) => format!("goto *{};", x(address)),
            LocalLabels => "labels;".to_owned(),
            Return(value) => format!("return{};", self.optional(" ", value)),
            Asm { outputs, inputs } => {
                format!("asm {} : {};", self.exprs(outputs), self.exprs(inputs))
            }
            Unroll { count, body } => format!("unroll{} {}", self.optional(" ", count), s(body)),
            Attributed(attributes, body) => format!("{} {}", self.declaration(attributes), s(body)),
            StaticAssert { condition, message } => {
                format!("assert {}{};", x(condition), self.optional(" ", message))
            }
        }
    }

    fn declaration(&self, id: DeclarationId) -> String {
        let Declaration { specifiers, declarators, .. } = &self.ast[id];
        let declarators = join(",", declarators.iter().map(|it| self.declarator(it)));
        format!("{}{declarators}", self.specifiers(specifiers).trim_start())
    }

    fn specifiers(&self, specifiers: &[Specifier]) -> String {
        join("", specifiers.iter().map(|it| format!(" {}", self.specifier(it))))
    }

    fn specifier(&self, specifier: &Specifier) -> String {
        let tag = |name: Option<Name>, body: Option<String>, attributes: &[Attribute]| {
            let head = [Some(self.text(specifier.token)), name.map(|it| self.text(it.token)), body];
            join(
                " ",
                head.into_iter().flatten().chain(attributes.iter().map(|it| self.attribute(it))),
            )
        };
        match &specifier.kind {
            SpecifierKind::Error => "?".to_owned(),
            SpecifierKind::Record(it) => {
                tag(it.name, it.members.map(|it| self.stmts(it)), &it.attributes)
            }
            SpecifierKind::Enum(it) => {
                let enumerator = |(name, value): &(Name, _)| {
                    format!("{}{}", self.text(name.token), self.optional(" = ", *value))
                };
                let list =
                    it.enumerators.as_ref().map(|list| join(", ", list.iter().map(enumerator)));
                tag(it.name, list.map(|list| format!("{{{list}}}")), &it.attributes)
            }
            SpecifierKind::Typeof(operand) | SpecifierKind::Alignas(operand) => {
                format!("{}({})", self.text(specifier.token), self.expr(*operand))
            }
            SpecifierKind::Attribute(attribute) => self.attribute(attribute),
            _ => self.text(specifier.token),
        }
    }

    fn attribute(&self, attribute: &Attribute) -> String {
        format!("@{}({})", self.text(attribute.name.token), self.exprs(attribute.arguments))
    }

    fn declarator(&self, declarator: &Declarator) -> String {
        let derived = declarator.derived.iter().map(|derived| match &derived.kind {
            DerivedKind::Pointer(qualifiers) => format!("*{}", self.specifiers(qualifiers)),
            DerivedKind::Block(qualifiers) => format!("^{}", self.specifiers(qualifiers)),
            DerivedKind::Array { length, qualifiers } => {
                format!("[{}{}]", self.optional("", *length), self.specifiers(qualifiers))
            }
            DerivedKind::Function { parameters, variadic } => {
                let parameters = parameters.iter().map(|&it| self.declaration(it));
                format!("({})", join(", ", parameters.chain(variadic.then(|| "...".to_owned()))))
            }
        });
        let name = declarator.name.map(|name| format!(" '{}", self.text(name.token)));
        let attributes = declarator.attributes.iter().map(|it| format!(" {}", self.attribute(it)));
        let rest = [
            self.optional(":", declarator.bit_width),
            self.optional(" = ", declarator.initializer),
        ];
        join("", derived.chain(name).chain(attributes).chain(rest))
    }
}
