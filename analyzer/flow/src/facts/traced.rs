//! What the analysis knows of a kernel's values and accesses, for whatever is not a race check.

use cllint_base::launch::Launch;
use cllint_base::token::TokenId;
use cllint_front::types::Space;
use cllint_front::unit::Context;

use crate::algebra::{Interval, Monomial, Polynomial};
use crate::budgets::Allowance;
use crate::dependencies::Dependencies;
use crate::known_launch::KnownLaunch;
use crate::summary::Summary;
use crate::symbolic::{Meaning, Symbolic, Who};
use crate::term::Term;
use crate::trace::{AccessKind, Origin, Site, Trace};
use crate::uniformity::origins_of_difference;
use crate::walk;

/// The facts of one function, with its helpers expanded.
pub struct Facts {
    trace: Trace,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Uniformity {
    /// The same for all work-items of a group.
    Uniform,
    /// It depends on an id, through these variables and this call.
    Varying(Vec<Origin>),
    Unknown,
}

/// An access to `local` or `global` memory that some work-item may reach.
#[derive(Clone, Debug)]
pub struct AccessFacts {
    pub site: Site,
    pub kind: AccessKind,
    /// Where the array, variable or buffer is declared.
    pub object: TokenId,
    pub space: Space,
    /// In bytes.
    pub size: u64,
    /// The offsets in the object, without regard to the guards.
    pub offsets: Interval,
    /// By dimension: how far apart neighbouring work-items are.
    pub strides: [Stride; 3],
    pub loop_depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    Bytes(i128),
    /// The same throughout, but up to the host, as the `width` of `a[y * width + x]` is.
    Symbolic,
    /// The address is no affine function of this id.
    Irregular,
}

impl Facts {
    /// `None` unless the item is a function without errors.
    pub fn of(cx: &Context<'_>, launch: Option<&Launch>) -> Option<Self> {
        Self::watching(cx, launch, None)
    }

    /// Of the value that a private variable gets or has where this token names it, in any launch.
    pub fn uniformity_at(cx: &Context<'_>, name: TokenId) -> Option<Uniformity> {
        let facts = Self::watching(cx, None, Some(name))?;
        facts.uniformity(name).or_else(|| {
            let values = facts.trace.watched.iter().flat_map(|(_, values)| values);
            let each = values.map(|&value| facts.uniformity_of(value));
            each.max_by_key(|it| *it != Uniformity::Uniform)
        })
    }

    fn watching(cx: &Context<'_>, launch: Option<&Launch>, name: Option<TokenId>) -> Option<Self> {
        cx.body().filter(|_| !cx.model.has_errors)?;
        let summaries = Vec::from_iter(cx.items.iter().map(|_| Summary::default()));
        let launch = KnownLaunch::new(cx, launch);
        Some(Self { trace: walk::trace_with(cx, &summaries, launch, Allowance::Full, name)? })
    }

    /// Of the value that a variable gets where it is declared or assigned, at this token.
    pub fn uniformity(&self, variable: TokenId) -> Option<Uniformity> {
        let (term, _) = *self.trace.origins.iter().find(|it| it.1 == Origin::Variable(variable))?;
        (term != Term::UNSET).then(|| self.uniformity_of(term))
    }

    fn uniformity_of(&self, term: Term) -> Uniformity {
        match self.trace.dependencies(term) {
            it if !it.intersects(Dependencies::VARIES_IN_GROUP) => Uniformity::Uniform,
            it if it.intersects(Dependencies::DIFFERS) => {
                Uniformity::Varying(origins_of_difference(&self.trace, term))
            }
            _ => Uniformity::Unknown,
        }
    }

    /// In program order. Images and asynchronous copies are left out.
    pub fn accesses(&self) -> Vec<AccessFacts> {
        let (trace, mut symbolic) = (&self.trace, Symbolic::new(&self.trace));
        let plain = trace.accesses().filter(|it| !it.2.is_copy());
        let facts = plain.filter_map(|(_, event, access)| {
            let id = trace
                .terms
                .object(access.address)
                .filter(|&it| !trace[it].is_image && !trace[it].is_aliased)?;
            let moment = symbolic.anywhere_in(Who::First, event.within);
            let offset = symbolic.raw(access.address, moment) - i128::from(id.start());
            Some(AccessFacts {
                site: event.site,
                kind: access.kind,
                object: trace[id].declared,
                space: trace[id].space,
                size: access.size,
                offsets: symbolic.variables.range(&offset),
                strides: [0, 1, 2].map(|it| stride(&symbolic, &offset, it)),
                loop_depth: trace.nest(event.within).len(),
            })
        });
        facts.collect()
    }
}

pub(crate) fn stride(symbolic: &Symbolic<'_>, offset: &Polynomial, dimension: usize) -> Stride {
    let ids = symbolic.ids(Who::First);
    // A global id has a variable of its own unless it is computed from the local one.
    let own = [&ids.local[dimension], &ids.global[dimension]]
        .map(|id| id.terms.iter().find(|it| it.1 == 1).and_then(|it| it.0.single()));
    let mut own = Vec::from_iter(own.into_iter().flatten());
    own.dedup();
    let (mut step, mut rest) = (Polynomial::default(), offset.clone());
    for &id in &own {
        let (factor, others) = rest.split(Monomial::of(id));
        (step, rest) = (&step + &factor, others);
    }
    let follows_id = |value: &Polynomial| {
        symbolic.sources(value).iter().any(|it| match symbolic.meaning(*it) {
            Meaning::Unknown(term) => symbolic
                .trace
                .dependencies(term)
                .intersects(Dependencies::local_id(dimension) | Dependencies::UNKNOWN),
            _ => own.contains(it),
        })
    };
    match step.as_constant() {
        _ if offset.has_overflowed || follows_id(&rest) || follows_id(&step) => Stride::Irregular,
        Some(bytes) => Stride::Bytes(bytes),
        None => Stride::Symbolic,
    }
}
