//! What a host must know to call a kernel, as plain data that outlives the check.

mod ids;
mod list;
mod record;

use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::token::{TokenId, TokenRange};

use crate::sema::model::{self, DeclKind};
use crate::syntax::ast::{ExprId, ExprKind, UnaryOp};
use crate::types::{Kind, Opaque, Scalar, Space, Type};
use crate::unit::{Context, Unit};
pub use ids::Ids;
use record::Records;
pub use record::{Member, Record};

#[derive(Clone, Debug)]
pub struct KernelInterface {
    pub name: String,
    /// Its name.
    pub location: Location,
    pub parameters: Vec<Parameter>,
    /// How many of the first parameters keep their positions under any options.
    pub fixed_parameters: usize,
    pub list: Certainty,
    /// From `reqd_work_group_size`.
    pub required_size: Option<RequiredSize>,
    /// `None` if some code that it runs is out of sight.
    pub ids: Option<Ids>,
    /// That of `ids` and `local_bytes`.
    pub body: Certainty,
    /// The bytes of the `local` variables that it declares.
    pub local_bytes: Option<u64>,
}

impl KernelInterface {
    /// Moves all its places, such as from a string to the host file that holds it.
    pub fn relocate(&mut self, moved: &dyn Fn(&Location) -> Location) {
        self.location = moved(&self.location);
        if let Some(required) = &mut self.required_size {
            required.location = moved(&required.location);
        }
        for parameter in &mut self.parameters {
            parameter.location = moved(&parameter.location);
            if let Some(Data::Record(record)) = &mut parameter.data {
                Arc::make_mut(record).relocate(moved);
            }
        }
    }
}

/// In which builds of the same text something holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// An error or an `external` name hides it.
    Unknown,
    /// Conditionals or macros shape it, so other options may change it.
    ThisBuild,
    EveryBuild,
}

#[derive(Clone, Debug)]
pub struct RequiredSize {
    pub size: [u32; 3],
    pub certainty: Certainty,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Option<String>,
    /// As OpenCL C spells it.
    pub type_name: String,
    pub kind: ParameterKind,
    /// The parameter itself if it is passed by value, else what it points to.
    pub data: Option<Data>,
    /// That of `data`. A `typedef` may stand for another type under other options.
    pub certainty: Certainty,
    /// Whether a pointer is only used as `*p` and `p->x`, so that the size of its type is no stride.
    pub is_single: bool,
    pub is_volatile: bool,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A pointer to `global` or `constant` memory.
    Buffer(Space),
    Local,
    Image,
    Pipe,
    Sampler,
    Value,
    Unknown,
}

/// A type that host and device must agree on.
#[derive(Clone, Debug)]
pub enum Data {
    /// A scalar, or a vector of so many lanes.
    Number(Scalar, u8),
    Record(Arc<Record>),
}

impl Data {
    /// In bytes.
    pub fn size(&self) -> u64 {
        match self {
            Self::Number(scalar, lanes) => {
                u64::from(scalar.size()) * u64::from(*lanes).next_power_of_two()
            }
            Self::Record(record) => record.size,
        }
    }
}

/// The kernels that the program defines, in order.
pub fn interfaces(unit: Unit<'_>) -> Vec<Arc<KernelInterface>> {
    let mut reader = Reader {
        has_choices: unit.preprocessed.has_choices(unit.symbols),
        records: Records::default(),
        ids: ids::Reader::default(),
    };
    unit.contexts().filter_map(|cx| reader.kernel(&cx).map(Arc::new)).collect()
}

struct Reader {
    has_choices: bool,
    records: Records,
    ids: ids::Reader,
}

impl Reader {
    fn kernel(&mut self, cx: &Context<'_>) -> Option<KernelInterface> {
        let (decl, function) = cx.function().filter(|(_, function)| function.is_kernel)?;
        let tokens = &cx.preprocessed.tokens;
        let is_name = |token: &TokenId| tokens[token.index()].symbol == decl.name.symbol;
        let name = cx.item.range.iter().find(is_name)?;
        let (list, fixed_parameters) = list::certainty(cx, function, name, self.has_choices);
        let strided = strided_parameters(cx);
        let parameters = (0..).zip(&function.parameters);
        let parameters = parameters.map(|(at, it)| self.parameter(cx, it, !strided.contains(&at)));
        let locals = cx.model.locals.iter();
        let locals = locals.filter(|it| it.ty.space == Some(Space::Local));
        Some(KernelInterface {
            name: cx.text(decl.name.symbol).to_owned(),
            location: locate(cx, name.into()),
            parameters: parameters.collect(),
            fixed_parameters,
            list,
            required_size: function.work_group_size.map(|(size, attribute)| RequiredSize {
                size,
                certainty: self.unless_chosen(),
                location: locate(cx, attribute.into()),
            }),
            ids: self.ids.of_kernel(cx),
            body: self.unless_chosen(),
            local_bytes: locals
                .map(|it| Some(cx.layout(it.ty)?.size))
                .try_fold(0, |sum: u64, size| sum.checked_add(size?)),
        })
    }

    /// The certainty of whatever a macro or a `typedef` may have supplied.
    fn unless_chosen(&self) -> Certainty {
        if self.has_choices { Certainty::ThisBuild } else { Certainty::EveryBuild }
    }

    fn parameter(&mut self, cx: &Context<'_>, it: &model::Parameter, is_single: bool) -> Parameter {
        let kind = kind_of(it.ty);
        let held = it.ty.pointee().unwrap_or(it.ty);
        let is_spelled_out = !cx.preprocessed.is_from_macro_body(it.type_token)
            && !cx.model.mentions.contains_key(&it.type_token)
            && held.lanes().is_some();
        Parameter {
            name: it.name.map(|name| cx.text(name.symbol).to_owned()),
            type_name: cx.show(it.ty.unqualified()),
            kind,
            data: self.records.data(cx, held),
            certainty: match is_spelled_out {
                true => Certainty::EveryBuild,
                false if !cx.preprocessed.tested_externals.is_empty() => Certainty::Unknown,
                false => self.unless_chosen(),
            },
            is_single,
            is_volatile: held.is_volatile(),
            location: locate(cx, it.range),
        }
    }
}

fn kind_of(ty: Type) -> ParameterKind {
    match ty.kind {
        Kind::Pointer(pointee) => match pointee.space {
            Some(space @ (Space::Global | Space::Constant)) => ParameterKind::Buffer(space),
            Some(Space::Local) => ParameterKind::Local,
            _ => ParameterKind::Unknown,
        },
        Kind::Image(..) => ParameterKind::Image,
        Kind::Pipe(..) => ParameterKind::Pipe,
        Kind::Opaque(Opaque::Sampler) => ParameterKind::Sampler,
        Kind::Scalar(_) | Kind::Vector(..) | Kind::Enum(..) | Kind::Record(_) => {
            ParameterKind::Value
        }
        _ => ParameterKind::Unknown,
    }
}

/// The positions of the pointers to structs that are used otherwise than as `*p` or `p->x`.
fn strided_parameters(cx: &Context<'_>) -> Vec<u16> {
    let points_to_record =
        |ty: Type| ty.pointee().is_some_and(|it| matches!(it.kind, Kind::Record(_)));
    let parameters = cx.function().map_or(&[][..], |(_, function)| &function.parameters);
    if !parameters.iter().any(|it| points_to_record(it.ty)) {
        return Vec::new();
    }
    let position = |expr: ExprId| match cx.decl(cx.named(expr)?).kind {
        DeclKind::Parameter(position) => Some(position),
        _ => None,
    };
    let mut other_uses = vec![0i32; parameters.len()];
    for (id, expr) in cx.ast.all_exprs() {
        let (name, step) = match expr.kind {
            ExprKind::Name(_) => (id, 1),
            ExprKind::Member { base, arrow: true, .. } => (base, -1),
            ExprKind::Unary(UnaryOp::Deref, operand) => (operand, -1),
            _ => continue,
        };
        if let Some(count) = position(name).and_then(|at| other_uses.get_mut(usize::from(at))) {
            *count += step;
        }
    }
    (0..).zip(other_uses).filter(|&(_, count)| count > 0).map(|(at, _)| at).collect()
}

fn locate(cx: &Context<'_>, range: TokenRange) -> Location {
    cx.preprocessed.location(cx.preprocessed.span(range))
}
