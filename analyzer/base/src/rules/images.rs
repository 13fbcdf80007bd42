//! Images and samplers.

declare_rules! {
    /// Finds an image that is used against its access qualifier. That is a write to a `read_only`
    /// image, a read from a `write_only` one, a sampler with a `read_write` one, or an image passed
    /// to a function that declares another access. Such a kernel does not build, and has crashed
    /// some compilers. The usual cause is a parameter with no qualifier, which is `read_only`.
    /// ```opencl,bad
    /// kernel void clear(image2d_t out) { write_imagei(out, (int2)(0), (int4)(0)); }
    /// ```
    /// Say that the kernel writes to it:
    /// ```opencl,good
    /// kernel void clear(write_only image2d_t out) { write_imagei(out, (int2)(0), (int4)(0)); }
    /// ```
    /// The fix is unsafe: it changes which images the host may pass to the kernel.
    ///
    /// An access qualifier on anything but an image or pipe is an error too. A `const` or `volatile`
    /// image is a warning: the specification forbids it, and only some compilers accept it.
    IMAGE_ACCESS { name: "image-access", severity: Error, spec: "access-qualifiers" }

    /// Finds an image parameter with no access qualifier. It is `read_only`, but a reader cannot
    /// see that, and a write added later fails with a cryptic log or crashes the compiler.
    /// ```opencl,bad
    /// int width(image2d_t photo) { return get_image_width(photo); }
    /// ```
    /// Say what it is:
    /// ```opencl,good
    /// int width(read_only image2d_t photo) { return get_image_width(photo); }
    /// ```
    MISSING_ACCESS_QUALIFIER { name: "missing-access-qualifier", severity: Info, spec: "access-qualifiers" }

    /// Finds an image read whose sampler makes the result undefined. Integer coordinates need
    /// unnormalized coordinates and the nearest filter. `read_imagei` and `read_imageui` need the
    /// nearest filter. The repeating address modes and mipmaps need normalized coordinates. All reads
    /// of one image need the same kind of coordinates.
    /// ```opencl,bad
    /// constant sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    /// float4 at(read_only image2d_t image, int2 pixel) { return read_imagef(image, smooth, pixel); }
    /// ```
    /// Change the sampler, or pass `float` coordinates, where a pixel's centre is at `+ 0.5f`:
    /// ```opencl,good
    /// constant sampler_t exact = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    /// float4 at(read_only image2d_t image, int2 pixel) { return read_imagef(image, exact, pixel); }
    /// ```
    /// The rule follows a sampler into helpers. It cannot see one that the host passes.
    SAMPLER_MISMATCH { name: "sampler-mismatch", severity: Warning, spec: "samplers" }
}
