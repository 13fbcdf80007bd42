//! Pipes, and the access qualifiers of images and pipes (OpenCL C 6.8).

use cllint_base::token::TokenId;

use super::Checker;
use super::errors::*;
use super::specifiers::Specified;
use crate::types::{Access, Image, Interned, Kind, Type};

impl Checker<'_> {
    pub(super) fn pipe_of(&mut self, packet: Type, token: TokenId) -> Type {
        if packet.is_unknown() || !self.require_feature(token, "`pipe`", "__opencl_c_pipes") {
            return Type::UNKNOWN;
        }
        Type::of(Kind::Pipe(Access::ReadOnly, Interned::new(packet)))
    }

    pub(super) fn with_access(
        &mut self,
        specified: &Specified,
        access: Access,
        token: TokenId,
    ) -> Type {
        let ty = specified.ty;
        let kind = match (ty.kind, specified.access) {
            (Kind::Unknown, _) => return ty,
            (Kind::Image(..) | Kind::Pipe(..), Some((earlier, _))) if earlier == access => {
                return ty;
            }
            (Kind::Image(..) | Kind::Pipe(..), Some((_, at))) => {
                return self.reject_type(image_access::two_qualifiers(self, token, at));
            }
            (Kind::Image(..), None) if specified.is_typedef && access != Access::ReadOnly => {
                return self.reject_type(image_access::fixed_by_typedef(
                    self,
                    token,
                    specified.type_token,
                ));
            }
            (Kind::Image(image, _), None) => Kind::Image(image, access),
            (Kind::Pipe(..), None) if access == Access::ReadWrite => {
                return self.reject_type(IMAGE_ACCESS.at(token, "a pipe cannot be `read_write`"));
            }
            (Kind::Pipe(_, packet), None) => Kind::Pipe(access, packet),
            _ => {
                self.report(image_access::not_an_image(self, token, ty));
                return ty;
            }
        };
        if self.has_image_access(kind, token) { Type { kind, ..ty } } else { Type::UNKNOWN }
    }

    fn has_image_access(&mut self, image: Kind, token: TokenId) -> bool {
        const WRITES_3D: &str = "cl_khr_3d_image_writes";
        match image {
            Kind::Image(_, Access::ReadWrite) => {
                self.require_feature(token, "`read_write`", "__opencl_c_read_write_images")
            }
            Kind::Image(Image::D3, Access::WriteOnly) if !self.target.has(WRITES_3D) => {
                self.report(extension_gated::missing(
                    self,
                    token,
                    "a writable `image3d_t`",
                    WRITES_3D,
                ));
                false
            }
            _ => true,
        }
    }
}
