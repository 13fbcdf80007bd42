//! What the source and the host fix about one launch of one kernel.

use cllint_base::launch::{Launch, Number, Parameter};
use cllint_front::sema::model::Constant;
use cllint_front::types::{Scalar, Type};
use cllint_front::unit::Context;

/// Whatever is `None` may be anything.
#[derive(Clone, Debug, Default)]
pub struct KnownLaunch {
    pub local: [Option<u64>; 3],
    pub global: [Option<u64>; 3],
    /// Zero, unless a launch gives one or says that there is one.
    pub offset: [Option<u64>; 3],
    pub dimensions: Option<usize>,
    pub sub_group: Option<u64>,
    pub lock_step: Option<u64>,
    /// What it was made from, besides the kernel's attributes.
    pub given: Option<Launch>,
    /// By parameter.
    arguments: Vec<Option<Constant>>,
    buffers: Vec<Option<u64>>,
}

impl KnownLaunch {
    pub fn new(cx: &Context<'_>, given: Option<&Launch>) -> Self {
        let mut known = Self { offset: [Some(0); 3], given: given.cloned(), ..Self::default() };
        let Some((_, function)) = cx.function() else { return known };
        if let Some(launch) = given {
            known.take_sizes(launch);
            for (position, decl) in
                cx.model.locals.iter().take(function.parameters.len()).enumerate()
            {
                let is_meant = |parameter: &Parameter| match parameter {
                    Parameter::Named(name) => name == cx.text(decl.name.symbol),
                    Parameter::At(index) => *index as usize == position,
                };
                let argument = launch.arguments.iter().find(|it| is_meant(&it.0));
                known.arguments.push(argument.and_then(|it| constant(it.1, decl.ty)));
                let read = decl.ty.pointee().and_then(Type::lanes).map(|it| it.0.size());
                let mut filled = launch.number_sizes.iter().filter(|it| is_meant(&it.0));
                let is_misread = filled.any(|it| it.1 > 1 && Some(it.1) < read);
                let buffer = launch.buffers.iter().find(|it| is_meant(&it.0) && !is_misread);
                known.buffers.push(buffer.map(|it| it.1).filter(|&it| it < 1 << 40));
            }
        }
        // A driver refuses any other size.
        if let Some((size, _)) = function.work_group_size {
            known.local = size.map(|it| plausible(it.into()));
        }
        known.sub_group =
            function.sub_group_size.and_then(|it| plausible(it.into())).or(known.sub_group);
        for (local, global) in known.local.iter_mut().zip(known.global) {
            match (*local, global) {
                (None, Some(1)) => *local = Some(1),
                (Some(size), Some(global)) => *local = Some(size.min(global)),
                _ => {}
            }
        }
        known
    }

    fn take_sizes(&mut self, launch: &Launch) {
        self.dimensions = [&launch.global, &launch.local].into_iter().flatten().map(Vec::len).max();
        for dimension in 0..3 {
            let size = |sizes: &Option<Vec<Option<u64>>>| match self.dimensions {
                Some(count) if dimension >= count => Some(1),
                _ => plausible((*sizes.as_ref()?.get(dimension)?)?),
            };
            (self.local[dimension], self.global[dimension]) =
                (size(&launch.local), size(&launch.global));
            if let Some(offset) = launch.offset.as_ref().and_then(|it| it.get(dimension)) {
                self.offset[dimension] = *offset;
            }
        }
        self.sub_group = launch.sub_group.and_then(|it| plausible(it.into()));
        self.lock_step = launch.lock_step.and_then(|it| plausible(it.into()));
    }

    pub fn groups(&self, dimension: usize) -> Option<u64> {
        Some(self.global[dimension]?.div_ceil(self.local[dimension]?))
    }

    pub fn has_group_size(&self) -> bool {
        self.local.iter().all(Option::is_some)
    }

    /// Whether a launch gives a size, so that more work on it is likely to pay.
    pub fn is_specific(&self) -> bool {
        self.given.is_some() && self.local.iter().chain(&self.global).flatten().any(|&it| it > 1)
    }

    pub(crate) fn argument(&self, position: u16) -> Option<Constant> {
        *self.arguments.get(usize::from(position))?
    }

    pub(crate) fn buffer(&self, position: u16) -> Option<u64> {
        *self.buffers.get(usize::from(position))?
    }
}

fn plausible(size: u64) -> Option<u64> {
    (1..=1 << 31).contains(&size).then_some(size)
}

fn constant(number: Number, ty: Type) -> Option<Constant> {
    let ty = ty.arithmetic()?;
    Some(match (number, ty) {
        (Number::Integer(value), _) if ty.is_integer() => Constant::Int(ty.wrap(value)),
        (Number::Bits(bits), _) if ty.is_integer() => Constant::Int(ty.wrap(bits as i64)),
        (Number::Integer(value), _) => Constant::Float(value as f64),
        (Number::Float(value), _) if ty.is_float() => Constant::Float(value),
        (Number::Bits(bits), Scalar::Float) => Constant::Float(f32::from_bits(bits as u32).into()),
        (Number::Bits(bits), Scalar::Double) => Constant::Float(f64::from_bits(bits)),
        _ => return None,
    })
}
