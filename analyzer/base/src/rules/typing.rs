//! Names, types and the constraints on them.

declare_rules! {
    /// Finds a variable, function, type or label that is used but not declared. It suggests the
    /// name that you probably meant, and the OpenCL form of a habit from C or CUDA.
    /// ```opencl,bad
    /// float hypotenuse(float a, float b) { return sqrtf(a * a + b * b); }
    /// ```
    /// The math functions are overloaded, so they have no suffix:
    /// ```opencl,good
    /// float hypotenuse(float a, float b) { return sqrt(a * a + b * b); }
    /// ```
    /// If another file declares the name and the host joins the two, say so with `-include` or
    /// under `[[programs]]` in `cllint.toml`. The fixes are unsafe, since the host may define the name.
    UNDECLARED { name: "undeclared", severity: Error, spec: "" }

    /// Finds an undeclared name that looks like a macro from the host's build options. It is
    /// reported once, at its first use, and nothing that depends on it is reported.
    /// ```opencl,bad
    /// float weigh(float x) { return x * WEIGHT; }
    /// ```
    /// Give cllint the option that the host gives the driver:
    /// ```opencl,good
    /// // options: -D WEIGHT=0.5f
    /// float weigh(float x) { return x * WEIGHT; }
    /// ```
    /// If the value is computed at run time, list the name under `external` in `cllint.toml`. It
    /// is then accepted as a type, value, call or array length. `cllint init` writes that list.
    MISSING_DEFINE { name: "missing-define", severity: Error, spec: "preprocessor-directives-and-macros" }

    /// Finds a name, member, label or `case` that is defined twice, and declarations of one name
    /// that disagree.
    /// ```opencl,bad
    /// float half_of(float x) { return x / 2; }
    /// int half_of(int x) { return x / 2; }
    /// ```
    /// Rename one. Functions may share a name only if each is `__attribute__((overloadable))`,
    /// which is an extension of clang.
    /// ```opencl,good
    /// float half_of_float(float x) { return x / 2; }
    /// int half_of_int(int x) { return x / 2; }
    /// ```
    REDEFINITION { name: "redefinition", severity: Error, spec: "" }

    /// Finds an operand, condition, assignment, initializer, cast or member that its types do not
    /// allow. OpenCL C is stricter than C about vectors: they never convert implicitly, and a
    /// scalar that is combined with one may not outrank its elements.
    /// ```opencl,bad
    /// float4 dim(float4 colour) { return colour * 0.5; }
    /// ```
    /// `0.5` is a `double`, which outranks `float`:
    /// ```opencl,good
    /// float4 dim(float4 colour) { return colour * 0.5f; }
    /// ```
    /// A pointer that loses `const` or changes signedness is a warning, as it is in clang.
    TYPE_MISMATCH { name: "type-mismatch", severity: Error, spec: "conversions-and-type-casting" }

    /// Finds a call with the wrong number of arguments, or one that fits no overload of a builtin
    /// or overloadable function. It names the argument at fault and the nearest signature.
    /// ```opencl,bad
    /// float4 limit(float4 v, int4 most) { return fmin(v, most); }
    /// ```
    /// Vectors never convert implicitly:
    /// ```opencl,good
    /// float4 limit(float4 v, int4 most) { return fmin(v, convert_float4(most)); }
    /// ```
    NO_OVERLOAD { name: "no-overload", severity: Error, spec: "built-in-functions" }

    /// Finds a call that fits several overloads equally well. The usual cause is arguments of
    /// mixed types: each overload fits one of them and converts the other.
    /// ```opencl,bad
    /// float positive(float x) { return max(x, 0.0); }
    /// ```
    /// Give the arguments one type. `0.0` is a `double`:
    /// ```opencl,good
    /// float positive(float x) { return max(x, 0.0f); }
    /// ```
    AMBIGUOUS_CALL { name: "ambiguous-call", severity: Error, spec: "built-in-functions" }

    /// Finds a pointer that moves between address spaces, a variable in a space that it cannot
    /// have there, and a write to `constant` memory. A pointer with no address space points to
    /// `private` memory, or from OpenCL C 2.0 on to `generic`: any but `constant`.
    /// ```opencl,bad
    /// float first(global float *row) { float *start = row; return *start; }
    /// ```
    /// No cast can move a pointer to another space. Name the space in the type:
    /// ```opencl,good
    /// float first(global float *row) { global float *start = row; return *start; }
    /// ```
    /// `local` and `constant` variables stand in the outermost block of a kernel. Variables at
    /// program scope are `constant`, or from 2.0 on `global`. The fixes are unsafe: under
    /// `-cl-std=CL2.0` the code may build as it is, with other address spaces.
    ADDRESS_SPACE { name: "address-space", severity: Error, spec: "address-space-qualifiers" }

    /// Finds a kernel whose result, parameters or attributes are not allowed. A kernel returns
    /// `void`. Its pointers are `global`, `constant` or `local`. It cannot take a `bool`, a `size_t`
    /// or its kind, even inside a struct, since the host does not know their sizes.
    /// ```opencl,bad
    /// kernel void fill(global ulong *out, size_t value) { out[get_global_id(0)] = value; }
    /// ```
    /// Use a type of fixed size, here and in the host's `clSetKernelArg`:
    /// ```opencl,good
    /// kernel void fill(global ulong *out, ulong value) { out[get_global_id(0)] = value; }
    /// ```
    KERNEL_SIGNATURE { name: "kernel-signature", severity: Error, spec: "restrictions" }

    /// Finds a vector literal or initializer with too many or too few components, or with a
    /// vector of another element type among them.
    /// ```opencl,bad
    /// float4 opaque(float3 colour) { return (float4)(colour, 0.0f, 1.0f); }
    /// ```
    /// The components must add up to the vector's length. A single scalar in parentheses fills
    /// every lane, but one in braces does not.
    /// ```opencl,good
    /// float4 opaque(float3 colour) { return (float4)(colour, 1.0f); }
    /// ```
    VECTOR_LITERAL { name: "vector-literal", severity: Error, spec: "vector-literals" }

    /// Finds a selector of vector components that is out of range, mixes `xyzw`, `rgba` and
    /// numbers, or gives no vector length. It also finds a repeated component on the left of an
    /// assignment, and the address of a component.
    /// ```opencl,bad
    /// float height(float2 point) { return point.z; }
    /// ```
    /// A `float2` has only `x` and `y`:
    /// ```opencl,good
    /// float height(float2 point) { return point.y; }
    /// ```
    /// `.rgba` came with OpenCL C 3.0. Before that it is a warning, since clang accepts it.
    SWIZZLE { name: "swizzle", severity: Error, spec: "vector-components" }

    /// Finds C that OpenCL C does not have. That is variable-length arrays, bit-fields, function
    /// pointers, variadic functions, `auto` and `register`, a function named `main`, the standard
    /// headers, and images, samplers, events, pipes, blocks and atomics in places that cannot hold
    /// them. What clang tolerates and the specification forbids is a warning: flexible array
    /// members, variadic macros before 3.0, `long long` and `long double`.
    /// ```opencl,bad
    /// float first(global float *x, int n) { float seen[n]; seen[0] = x[0]; return seen[0]; }
    /// ```
    /// Give the array a constant length, or have the host pass a `local` buffer of the right size:
    /// ```opencl,good
    /// float first(global float *x) { float seen[8]; seen[0] = x[0]; return seen[0]; }
    /// ```
    UNSUPPORTED_C { name: "unsupported-c", severity: Error, spec: "restrictions" }
}
