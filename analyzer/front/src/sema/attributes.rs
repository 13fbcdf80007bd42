//! The attributes that affect what builds (OpenCL C 6.9, 6.13). Any other is ignored, as drivers do.

use cllint_base::target::Version;
use cllint_base::token::TokenId;

use super::Checker;
use super::errors::*;
use crate::syntax::ast::{
    Attribute, DeclarationId, ExprId, ExprKind, SpecifierKind, StmtId, StmtKind,
};
use crate::types::{Kind, Scalar, Type};

/// What clang makes of `aligned` with no argument.
const LARGEST_ALIGNMENT: u64 = 16;

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub is_overloadable: bool,
    pub is_always_inline: bool,
    pub never_returns: bool,
    pub is_unused: bool,
    pub is_packed: bool,
    /// It changes the type in a way that cllint does not follow.
    pub hides_type: bool,
    pub lanes: Option<u8>,
    pub alignment: Option<u64>,
    pub work_group_size: Option<([u32; 3], TokenId)>,
    pub sub_group_size: Option<u32>,
    /// An attribute that only a kernel may have.
    pub kernel_only: Option<TokenId>,
}

impl Attributes {
    pub fn apply_to(&self, ty: Type) -> Type {
        match (self.lanes, ty.kind) {
            (Some(lanes), Kind::Scalar(element)) => {
                Type { kind: Kind::Vector(element, lanes), ..ty }
            }
            (None, _) if !self.hides_type => ty,
            _ => Type::UNKNOWN,
        }
    }
}

impl<'a> Checker<'a> {
    fn attribute_name(&self, attribute: Attribute) -> &'a str {
        let name = self.text(attribute.name.symbol);
        name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
    }

    pub(super) fn attributes(&mut self, mut known: Attributes, more: &[Attribute]) -> Attributes {
        for &attribute in more {
            self.attribute(&mut known, attribute);
        }
        known
    }

    pub(super) fn attribute(&mut self, all: &mut Attributes, attribute: Attribute) {
        match (self.attribute_name(attribute), &self.ast[attribute.arguments]) {
            ("overloadable", _) => all.is_overloadable = true,
            ("always_inline", _) => all.is_always_inline = true,
            ("noreturn" | "analyzer_noreturn", _) => all.never_returns = true,
            ("unused" | "used", _) => all.is_unused = true,
            ("nosvm", _) if self.dialect.is_before(Version::V2_0) => {
                self.report(version_gated::needs(
                    self,
                    attribute.name.token,
                    "`nosvm`",
                    Version::V2_0,
                ));
            }
            ("packed", _) => all.is_packed = true,
            ("aligned", []) => all.alignment = all.alignment.max(Some(LARGEST_ALIGNMENT)),
            ("aligned", &[bytes]) => self.alignas(all, bytes),
            ("ext_vector_type", &[lanes]) => match self.require_integer(lanes, "a vector's length")
            {
                Some(lanes @ (2 | 3 | 4 | 8 | 16)) => all.lanes = Some(lanes as u8),
                _ => all.hides_type = true,
            },
            ("vector_size" | "mode" | "address_space" | "matrix_type" | "transparent_union", _)
            | ("opencl_global" | "opencl_local" | "opencl_constant" | "opencl_private", _)
            | ("opencl_generic" | "opencl_global_device" | "opencl_global_host", _) => {
                all.hides_type = true
            }
            ("reqd_work_group_size", _) => {
                let size = self.launch_attribute(all, attribute);
                all.work_group_size = size.map(|size| (size, attribute.name.token));
            }
            ("work_group_size_hint", _) => drop(self.launch_attribute::<3>(all, attribute)),
            ("intel_reqd_sub_group_size", _) => {
                all.sub_group_size = self.launch_attribute(all, attribute).map(|[size]| size);
            }
            ("vec_type_hint", arguments) => {
                all.kernel_only = Some(attribute.name.token);
                self.vector_type_hint(attribute, arguments);
            }
            (name, _) => {
                if let Some(warning) =
                    kernel_signature::misspelt_attribute(attribute.name.token, name)
                {
                    self.report(warning);
                }
            }
        }
    }

    pub(super) fn alignas(&mut self, all: &mut Attributes, operand: ExprId) {
        let bytes = match self.ast[operand].kind {
            ExprKind::Type(_) => self.expression(operand).layout(self).map(|it| it.align),
            _ => self.require_integer(operand, "an alignment").map(|bytes| bytes as u64),
        };
        match bytes {
            // `_Alignas(0)` asks for nothing.
            Some(0) if self.token_text(TokenId(self.range(operand).first.0 - 2)) == "_Alignas" => {}
            Some(bytes) if !bytes.is_power_of_two() => {
                let message =
                    format!("the alignment `{}` is not a power of two", self.quote(operand));
                self.report(TYPE_MISMATCH.at(self.range(operand), message));
            }
            _ => all.alignment = all.alignment.max(bytes),
        }
    }

    /// The arguments of an attribute that takes `N` sizes.
    fn launch_attribute<const N: usize>(
        &mut self,
        all: &mut Attributes,
        attribute: Attribute,
    ) -> Option<[u32; N]> {
        let (name, token) = (self.attribute_name(attribute), attribute.name.token);
        all.kernel_only = Some(token);
        let arguments = &self.ast[attribute.arguments];
        let sizes: Vec<_> =
            arguments.iter().map(|&size| self.require_integer(size, "a size")).collect();
        let sizes: Vec<_> = sizes.into_iter().collect::<Option<_>>()?;
        let positive = sizes.iter().map(|&size| u32::try_from(size).ok().filter(|&size| size > 0));
        let fault = match positive.collect::<Option<Vec<_>>>().map(<[u32; N]>::try_from) {
            Some(Ok(sizes)) => return Some(sizes),
            Some(Err(_)) => format!("takes {}, not {}", no_overload::arguments(N), sizes.len()),
            None => "needs sizes of at least 1".to_owned(),
        };
        self.report(KERNEL_SIGNATURE.at(token, format!("`{name}` {fault}")));
        None
    }

    fn vector_type_hint(&mut self, attribute: Attribute, arguments: &[ExprId]) {
        if let &[hint] = arguments {
            let ty = self.expression(hint);
            let is_type = matches!(self.ast[hint].kind, ExprKind::Type(_));
            if ty.is_unknown() || is_type && ty.lanes().is_some_and(|(it, _)| it != Scalar::Bool) {
                return;
            }
        }
        let message = "`vec_type_hint` takes one scalar or vector type, such as `float4`";
        self.report(KERNEL_SIGNATURE.at(attribute.name.token, message));
    }

    pub(super) fn statement_attributes(&mut self, attributes: DeclarationId, mut body: StmtId) {
        while let StmtKind::Attributed(_, inner) | StmtKind::Unroll { body: inner, .. } =
            self.ast[body].kind
        {
            body = inner;
        }
        for specifier in &self.ast[attributes].specifiers {
            let SpecifierKind::Attribute(attribute) = specifier.kind else { continue };
            if self.attribute_name(attribute) != "opencl_unroll_hint" {
                continue;
            }
            if !self.ast[body].kind.is_loop() && !matches!(self.ast[body].kind, StmtKind::Error) {
                self.report(
                    SYNTAX
                        .at(attribute.name.token, "`opencl_unroll_hint` must stand before a loop"),
                );
            }
            for &count in &self.ast[attribute.arguments] {
                self.unroll_count(count, 1);
            }
        }
    }

    pub(super) fn unroll_count(&mut self, count: ExprId, least: i64) {
        if self.require_integer(count, "an unroll count").is_some_and(|count| count < least) {
            let message =
                format!("the unroll count `{}` must be at least {least}", self.quote(count));
            self.report(TYPE_MISMATCH.at(self.range(count), message));
        }
    }
}
