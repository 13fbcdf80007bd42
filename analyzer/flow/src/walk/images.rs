//! Reads and writes of images.

use cllint_front::types::{Image, Kind};
use cllint_front::unit::BuiltinCall;

use super::Walker;
use crate::dependencies::Dependencies;
use crate::summary::is_writable_image;
use crate::term::{Node, Term};
use crate::trace::{Access, AccessKind, Action, Idiom};

impl Walker<'_> {
    /// The arguments are the image, perhaps a sampler, the position, and for a write the colour.
    pub(super) fn image(
        &mut self,
        call: &BuiltinCall<'_>,
        is_write: bool,
        values: &[Term],
    ) -> Option<Term> {
        let (image, ty, range) =
            (values[0], *call.overload.parameters.first()?, self.cx.range(call.expr));
        let position = values[1..].iter().fold(image, |all, &it| self.terms().opaque(all, it));
        if !is_writable_image(ty) {
            self.emit(Action::Sample(position), range);
            return Some(self.terms().add(Node::Load(position, Dependencies::empty())));
        }
        let (Node::Argument { parameter, .. }, Kind::Image(shape, _)) =
            (self.trace.terms[image], ty.kind)
        else {
            return None;
        };
        let object = self.trace.objects.position(|it| it.parameter == Some(parameter))?;
        let mut place = self.components((values[1], *call.overload.parameters.get(1)?))?;
        // The fourth component is not used, and a two-dimensional image has no third.
        place.truncate(if matches!(shape, Image::D2 | Image::D2Depth) { 2 } else { 3 });
        place.resize(3, Term::ZERO);
        // A further argument is a level of detail, which has pixels of its own.
        if values.len() > 2 + usize::from(is_write) {
            return None;
        }
        let start = self.terms().add(Node::Address(object, 0));
        let (kind, value) = match is_write {
            true => (AccessKind::Write, *values.last()?),
            false => {
                (AccessKind::Read, self.terms().add(Node::Load(position, Dependencies::MUTABLE)))
            }
        };
        let address = self.terms().offset(start, place[0], 1);
        let rows = [place[1], place[2]];
        self.access(
            Access { rows, ..Access::new(kind, address, 1, value, Idiom::Plain) },
            ty,
            range,
        );
        Some(value)
    }
}
