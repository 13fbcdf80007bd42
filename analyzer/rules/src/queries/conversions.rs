//! The places where a value is converted to a type that stands somewhere else.

use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtKind};
use cllint_front::types::{Kind, Type, TypeEnvironment};
use cllint_front::unit::Context;

use super::Regions;

/// Visits each value that is assigned, passed to one of the program's functions, returned or
/// used to initialize, with the type that receives it. In a list for a struct, it stops at
/// the first designator or omitted brace.
pub(crate) fn for_each_conversion(cx: &Context<'_>, mut visit: impl FnMut(ExprId, Type)) {
    for (id, expr) in cx.ast.all_exprs() {
        match (expr.kind, cx.facts(id).meaning) {
            (ExprKind::Assign(_, target, value), _) => visit(value, cx.type_of(target)),
            (ExprKind::Call(_, arguments), Meaning::Decl(function)) => {
                if let Kind::Function(signature) | Kind::Block(signature) =
                    cx.decl(function).ty.kind
                {
                    let pairs = cx.ast[arguments].iter().zip(&signature.parameters);
                    pairs.for_each(|(&argument, &ty)| visit(argument, ty));
                }
            }
            _ => {}
        }
    }
    initializers(cx, &mut visit);
    returns(cx, &mut visit);
}

fn initializers(cx: &Context<'_>, visit: &mut impl FnMut(ExprId, Type)) {
    let declarators = cx.ast.declarations.iter().flat_map(|it| &it.declarators);
    let mut pending: Vec<_> = declarators
        .filter_map(|it| Some((it.initializer?, cx.decl(cx.declared_at(it.name?.token)?).ty)))
        .collect();
    while let Some((value, ty)) = pending.pop() {
        match (cx.ast[value].kind, ty.kind) {
            (ExprKind::InitList(items), Kind::Array(array)) => {
                pending.extend(cx.ast[items].iter().map(|&item| (item, array.element)));
            }
            (ExprKind::InitList(items), Kind::Record(tag)) => {
                let fields = cx.tag(tag).map_or(&[][..], |tag| &tag.fields);
                let pairs = cx.ast[items].iter().zip(fields).map(|(&item, field)| (item, field.ty));
                pending.extend(pairs.take_while(|&(item, ty)| fills(cx, item, ty)));
            }
            _ => visit(value, ty.innermost_element()),
        }
    }
}

/// Whether one item of a list initializes all of a member of this type.
fn fills(cx: &Context<'_>, item: ExprId, member: Type) -> bool {
    match cx.ast[item].kind {
        ExprKind::Designated(..) => false,
        ExprKind::InitList(_) => true,
        _ => !matches!(member.kind, Kind::Array(_) | Kind::Record(_)),
    }
}

fn returns(cx: &Context<'_>, visit: &mut impl FnMut(ExprId, Type)) {
    let Some(signature) = cx.function().and_then(|(decl, _)| decl.ty.signature()) else {
        return;
    };
    let blocks = cx.ast.exprs.iter().filter(|expr| matches!(expr.kind, ExprKind::Block(..)));
    let blocks: Regions = blocks.map(|block| block.range).collect();
    for statement in &cx.ast.stmts {
        if let StmtKind::Return(Some(value)) = statement.kind
            && !blocks.contains(statement.range.first)
        {
            visit(value, signature.result);
        }
    }
}
