//! Values that are not what the author expects.

declare_rules! {
    /// Finds a private or `local` value that is read before anything is written to it. It holds what
    /// an earlier kernel left there, which is often zero on the author's device and not on others.
    /// ```opencl,bad
    /// kernel void add_rows(global const float *rows, global float *out) {
    ///     float sum;
    ///     for (int i = 0; i < 4; i++) sum += rows[4 * get_global_id(0) + i];
    ///     out[get_global_id(0)] = sum;
    /// }
    /// ```
    /// Give it a value first. For a `local` one, any work-item may do so before a barrier.
    /// ```opencl,good
    /// kernel void add_rows(global const float *rows, global float *out) {
    ///     float sum = 0.0f;
    ///     for (int i = 0; i < 4; i++) sum += rows[4 * get_global_id(0) + i];
    ///     out[get_global_id(0)] = sum;
    /// }
    /// ```
    /// The rule follows each element, member and component of a private variable through copies,
    /// arithmetic, helpers and jumps. It reports a value that can reach an output, an address or a
    /// branch, and not one that is only copied or overwritten.
    ///
    /// A value that only some branches set counts if a way past them all goes on to its use. A missing
    /// last `else` or `default` is such a way where one argument of a kernel, one loaded value or a
    /// remainder is tested. So is a search of the data that finds nothing. Whatever else a loop or a
    /// helper sets only at times counts as set.
    ///
    /// The elements of a `local` array are told apart only under `reqd_work_group_size`, or where a check
    /// such as `i < n` leaves some unset and nothing after it checks again.
    UNINITIALIZED { name: "uninitialized", severity: Warning, spec: "local-or-local" }

    /// Finds an index that is outside its array. The proof uses constants, loop bounds, ids and
    /// `reqd_work_group_size`, and follows pointers into helpers and asynchronous copies.
    /// ```opencl,bad
    /// kernel void total(global int *out) {
    ///     int weights[3] = {1, 2, 1};
    ///     for (int i = 0; i <= 3; i++) out[get_global_id(0)] += weights[i];
    /// }
    /// ```
    /// Stop before the length:
    /// ```opencl,good
    /// kernel void total(global int *out) {
    ///     int weights[3] = {1, 2, 1};
    ///     for (int i = 0; i < 3; i++) out[get_global_id(0)] += weights[i];
    /// }
    /// ```
    /// The rule also reports a limit that is too loose, such as `i <= N` or `min(i, N)` for `N`
    /// elements, and `local` memory that is indexed by both a global and a local id. Otherwise it is
    /// silent where an argument or data decides. Without a required size, only work-item 0 and those
    /// that a condition names are certain to exist. The launch is assumed to have no global offset,
    /// and of a buffer only the start is known.
    ///
    /// Where no launch gives the buffers' sizes, the rule finds a guard that does not fit its index:
    /// - it admits the count, as `if (i > count) return;` and `min(i, count)` do;
    /// - it tests another id than the index has, one id twice, or a remainder and not the quotient;
    /// - it limits the row by the width and the column by the height;
    /// - it leaves out what the index adds, as `i < count` does for `level[i + 1]` (an info if the
    ///   buffer may well have one more);
    /// - it is the condition of `select` or one side of `&`, which load either way, or it follows the load;
    /// - it is missing after a search that leaves -1 if it finds nothing.
    ///
    /// Names tell a count from a last index, and a table of offsets or edges from other buffers.
    OUT_OF_BOUNDS { name: "out-of-bounds", severity: Warning, spec: "" }

    /// Finds an unsigned index that goes below zero, and a test for that which can never succeed.
    /// The ids are of type `size_t`, so `get_global_id(0) - 1` is huge in the first work-item, not -1.
    /// ```opencl,bad
    /// kernel void shift(global const float *in, global float *out) {
    ///     size_t left = get_global_id(0) - 1;
    ///     out[get_global_id(0)] = left < 0 ? 0.0f : in[left];
    /// }
    /// ```
    /// Subtract in a signed type, or test before subtracting:
    /// ```opencl,good
    /// kernel void shift(global const float *in, global float *out) {
    ///     long left = (long)get_global_id(0) - 1;
    ///     out[get_global_id(0)] = left < 0 ? 0.0f : in[left];
    /// }
    /// ```
    /// A test, or a `max` or `clamp` at zero, is reported only if the function subtracts from the value
    /// or adds a signed one. `i >= 0 && i < n` is not: the second half catches the wrap. For indices
    /// the rule assumes what `out-of-bounds` does. It also finds a loop that counts down from a loaded
    /// length less one, with no test that the length is not 0.
    UNSIGNED_WRAP { name: "unsigned-wrap", severity: Warning, spec: "usual-arithmetic-conversions" }

    /// Finds a function that can reach its end without returning a value. Its caller then gets
    /// garbage, and an optimiser may drop the path altogether.
    /// ```opencl,bad
    /// int direction(int step) {
    ///     if (step > 0) return 1;
    ///     if (step < 0) return -1;
    /// }
    /// ```
    /// Return on every path:
    /// ```opencl,good
    /// int direction(int step) {
    ///     if (step > 0) return 1;
    ///     return step < 0 ? -1 : 0;
    /// }
    /// ```
    /// As compilers do, the rule takes both sides of any condition that is not constant, so it cannot
    /// see that several conditions cover every case. A `switch` with a case for each constant of an
    /// enumeration counts as complete.
    MISSING_RETURN { name: "missing-return", severity: Warning, spec: "" }

    /// Finds a pointer cast to a wider type at an offset that is not a multiple of that type's
    /// alignment. A vector must lie at a multiple of its whole size. Elsewhere, some devices read
    /// from a rounded address and others fault.
    /// ```opencl,bad
    /// float4 next_four(global const float *days, int week) { return *(global const float4 *)(days + 4 * week + 1); }
    /// ```
    /// `vload4` and `vstore4` need only the alignment of one element:
    /// ```opencl,good
    /// float4 next_four(global const float *days, int week) { return vload4(week, days + 1); }
    /// ```
    /// The rule assumes that a buffer starts aligned, and that an id or a loop's
    /// counter takes every value unless the function tests it. It is silent where an unknown value
    /// could make up the difference, and on pointers that are assigned to.
    ///
    /// An array that a program declares has only the alignment of its elements. So the rule also finds
    /// an array of scalars that is cast to vectors with no `aligned` attribute, and follows a `local` or
    /// `constant` one into helpers.
    MISALIGNED_ACCESS { name: "misaligned-access", severity: Warning, spec: "alignment-of-types" }

    /// Finds a three-component vector laid over packed triples, or the reverse. A `float3` has the
    /// size and alignment of a `float4`, so a pointer to one steps over four elements.
    /// ```opencl,bad
    /// float3 position(global const float *xyz, int i) { return ((global const float3 *)xyz)[i]; }
    /// ```
    /// `vload3` and `vstore3` step over three:
    /// ```opencl,good
    /// float3 position(global const float *xyz, int i) { return vload3(i, xyz); }
    /// ```
    /// A buffer of scalars is taken to be packed unless the function steps through it in fours.
    /// The rule cannot see how the host fills a buffer that is declared as `float3`.
    VEC3_LAYOUT { name: "vec3-layout", severity: Warning, spec: "alignment-of-types" }

    /// Finds `(a, b, c, d)` where a vector is expected. With no vector type in front, that is C's
    /// comma operator: the last value goes to every component and the others are dropped.
    /// ```opencl,bad
    /// kernel void paint(global float4 *out, float r, float g) { out[get_global_id(0)] = (r, g, 0.0f, 1.0f); }
    /// ```
    /// Name the type:
    /// ```opencl,good
    /// kernel void paint(global float4 *out, float r, float g) { out[get_global_id(0)] = (float4)(r, g, 0.0f, 1.0f); }
    /// ```
    /// A list that assigns or calls a `void` function is taken to be meant. The rule does not look
    /// at designated initializers. The fix is unsafe, since it changes the result.
    VECTOR_COMMA { name: "vector-comma", severity: Warning, spec: "vector-literals" }

    /// Finds a vector's truth value mixed up with a scalar's. A vector comparison gives -1 for true,
    /// so adding it, multiplying by it or comparing it with 1 goes wrong. And `any`, `all`, and the
    /// vector forms of `select` and `?:`, look only at the top bit, so to them 1 is false.
    /// ```opencl,bad
    /// int4 count_passes(int4 passes, int4 mark) { return passes + (mark >= 40); }
    /// ```
    /// Subtract the mask, or choose the values with `select`:
    /// ```opencl,good
    /// int4 count_passes(int4 passes, int4 mark) { return passes - (mark >= 40); }
    /// ```
    /// The rule follows variables that keep their first value, but not calls. It cannot know when
    /// adding -1 is meant; `x - select(0, 1, mask)` says so. The fixes are unsafe, since they change
    /// the result.
    VECTOR_TRUTH { name: "vector-truth", severity: Warning, spec: "operators-relational" }

    /// Finds a shift count that is negative, or reaches the width of the type. OpenCL C
    /// uses only the low bits of a count, so `x << 32` on a `uint` is `x`, not 0. The components
    /// of a vector are not promoted first, so `v << 8` on a `uchar4` is `v` too.
    /// ```opencl,bad
    /// ulong join(uint high, uint low) { return (high << 32) | low; }
    /// ```
    /// Widen the value before the shift:
    /// ```opencl,good
    /// ulong join(uint high, uint low) { return ((ulong)high << 32) | low; }
    /// ```
    /// The rule knows constants, the counters of loops with constant bounds, and `&` and `%` with a
    /// constant. It skips variables that a condition tests, branches that a constant rules out, and
    /// counts that a macro computes, as a rotation by zero does.
    SHIFT_RANGE { name: "shift-range", severity: Warning, spec: "operators-shift" }

    /// Finds a `printf` format that does not fit its arguments, or that OpenCL C does not define.
    /// A vector needs its size and the length of its elements, as in `%v4hlf`. There is no `*`
    /// width, no `%n`, and no `ll`, `j` or `L`; `z` and `t` came with 3.1; `l` goes only with
    /// integers and vectors; and `%s` prints only string literals.
    /// ```opencl,bad
    /// void show(float2 wind) { printf("wind %v2f\n", wind); }
    /// ```
    /// The lengths are `hh` for 8-bit elements, `h` for 16, `hl` for 32 and `l` for 64:
    /// ```opencl,good
    /// void show(float2 wind) { printf("wind %v2hlf\n", wind); }
    /// ```
    /// The rule gives `size_t` the width of the target's addresses, lets signed and unsigned stand for
    /// each other, and reads only formats that are written in the call.
    PRINTF_FORMAT { name: "printf-format", severity: Warning, spec: "printf-format-string" }

    /// Finds a local variable that is never read. It is a leftover, or another name was used in
    /// its place; and compilers that warn of it fail a build that passes `-Werror`.
    /// ```opencl,bad
    /// kernel void water(global float *soil, float dose) {
    ///     size_t i = get_global_id(0);
    ///     size_t bed = i / 16;
    ///     soil[i] += dose;
    /// }
    /// ```
    /// Remove it, or mark it `__attribute__((unused))`:
    /// ```opencl,good
    /// kernel void water(global float *soil, float dose) {
    ///     size_t i = get_global_id(0);
    ///     soil[i] += dose;
    /// }
    /// ```
    /// Parameters, functions and variables that a macro declares are left alone. So is a variable
    /// named in an inactive `#if` branch of its function, or in an argument that a macro drops.
    /// The fix is unsafe: under other options, a macro's body may use the variable.
    UNUSED { name: "unused", severity: Info, spec: "" }

    /// Finds a function that returns the address of one of its own `private` variables. The
    /// variable ends with the call, so the caller reads whatever takes its place.
    /// ```opencl,bad
    /// float *pair(float a, float b) { float both[2] = {a, b}; return both; }
    /// ```
    /// Return a vector or a struct by value, or let the caller pass the storage:
    /// ```opencl,good
    /// float2 pair(float a, float b) { return (float2)(a, b); }
    /// ```
    /// The rule does not follow an address through a pointer variable.
    DANGLING_POINTER { name: "dangling-pointer", severity: Warning, spec: "private-or-private" }

    /// Finds punctuation that builds but is rarely meant. That is `=` as a whole condition, `==` as
    /// a whole statement, a comparison as the operand of `&`, `|` or `^`, and a `;` that is the whole
    /// body of an `if` on its line.
    /// ```opencl,bad
    /// bool is_even(int n) { return n & 1 == 0; }
    /// ```
    /// `==` binds more tightly than `&`, so that is `n & 0`. Parentheses say what is meant:
    /// ```opencl,good
    /// bool is_even(int n) { return (n & 1) == 0; }
    /// ```
    /// An assignment in a second pair of parentheses is taken as meant, and so is a macro's body.
    SUSPICIOUS_OPERATOR { name: "suspicious-operator", severity: Warning, spec: "operators" }

    /// Finds a `!` that applies only to the left side of a comparison or `&`. As infos, it finds a
    /// sum as the operand of a shift, and an `else` that two `if`s could claim. clang warns of all
    /// three, so they fail a build with `-Werror`.
    /// ```opencl,bad
    /// bool is_clear(int flags) { return !flags & 4; }
    /// ```
    /// That is `(!flags) & 4`, which is always 0. Say what is meant:
    /// ```opencl,good
    /// bool is_clear(int flags) { return !(flags & 4); }
    /// ```
    MISSING_PARENTHESES { name: "missing-parentheses", severity: Warning, spec: "operators" }

    /// Finds a value that is worked out and dropped. That is a statement whose last operation has
    /// no effect, such as a call of a math function, and the same before a comma operator.
    /// ```opencl,bad
    /// float limit(float x) { clamp(x, 0.0f, 1.0f); return x; }
    /// ```
    /// Use the value, or cast it to `void` if it is not needed:
    /// ```opencl,good
    /// float limit(float x) { x = clamp(x, 0.0f, 1.0f); return x; }
    /// ```
    /// What a macro yields is left alone, and so is a read of a `volatile` object.
    UNUSED_VALUE { name: "unused-value", severity: Warning, spec: "operators" }

    /// Finds an integer `/` or `%` whose divisor is a constant zero. The result is unspecified, and
    /// the device raises no exception. The usual cause is a macro that rounds down to 0.
    /// ```opencl,bad
    /// #define LANES (16 / 32)
    /// int row_of(int item) { return item / LANES; }
    /// ```
    /// Correct the constant, or test it first:
    /// ```opencl,good
    /// #define LANES (16 / 32)
    /// int row_of(int item) { return LANES ? item / LANES : 0; }
    /// ```
    DIVISION_BY_ZERO { name: "division-by-zero", severity: Warning, spec: "operators-arithmetic" }

    /// Finds a constant whose value is lost. That is an integer too large for what it is stored
    /// in, a literal with a fraction that becomes an integer, and signed arithmetic that overflows.
    /// ```opencl,bad
    /// constant long limit = 4 * 1024 * 1024 * 1024;
    /// ```
    /// Use a type that holds the value, or a cast if the change is meant:
    /// ```opencl,good
    /// constant long limit = 4L * 1024 * 1024 * 1024;
    /// ```
    /// An integer that is only rounded to a `float`, as in `x / INT_MAX`, is an info. clang warns
    /// of it, so it fails a build with `-Werror`.
    CONSTANT_OVERFLOW { name: "constant-overflow", severity: Warning, spec: "implicit-conversions" }

    /// Finds a variable that is compared with a constant that its type cannot hold. The result is
    /// always the same, so a loop never ends or a branch never runs.
    /// ```opencl,bad
    /// void clear(global int *bins) { for (uchar bin = 0; bin < 256; bin++) bins[bin] = 0; }
    /// ```
    /// Use a type that reaches the constant:
    /// ```opencl,good
    /// void clear(global int *bins) { for (int bin = 0; bin < 256; bin++) bins[bin] = 0; }
    /// ```
    /// The rule also finds a comparison with `NAN`, a value that its mask cannot give, as in
    /// `(x & 4) == 1`, and two tests that none or all pass, as in `x < 0 && x > 9`.
    CONSTANT_COMPARISON { name: "constant-comparison", severity: Warning, spec: "operators-relational" }

    /// Finds a `++` or `--` of a variable that another operand or argument uses too. Their order
    /// is undefined, so drivers give different results.
    /// ```opencl,bad
    /// int pair(global int *in, int i) { return in[i++] * 256 + in[i]; }
    /// ```
    /// Step it in a statement of its own, or not at all:
    /// ```opencl,good
    /// int pair(global int *in, int i) { return in[i] * 256 + in[i + 1]; }
    /// ```
    /// The rule also finds such a step in the argument of a macro that may evaluate it twice.
    UNSEQUENCED { name: "unsequenced", severity: Warning, spec: "operators-prepost" }

    /// Finds `sizeof` of a pointer where the length of an array is meant. That is a division by the
    /// size of an element, or a parameter that is written as an array.
    /// ```opencl,bad
    /// float mean(global float *all, float sum) { return sum / (sizeof(all) / sizeof(all[0])); }
    /// ```
    /// A kernel cannot ask for a buffer's length. Pass it:
    /// ```opencl,good
    /// float mean(int count, float sum) { return sum / count; }
    /// ```
    SIZEOF_POINTER { name: "sizeof-pointer", severity: Warning, spec: "operators-sizeof" }

    /// Finds code that relies on NaN or infinity under `-cl-fast-relaxed-math` or
    /// `-cl-finite-math-only`. These promise that there is no such value, so the compiler may remove
    /// `isnan`, `isinf`, `isfinite`, `isnormal` and `x != x`, and `INFINITY` and `NAN` are undefined.
    /// ```opencl,bad
    /// // options: -cl-fast-relaxed-math
    /// float rate(float won, float played) { return isnan(won / played) ? 0.0f : won / played; }
    /// ```
    /// Test the operands, or build without the option:
    /// ```opencl,good
    /// // options: -cl-fast-relaxed-math
    /// float rate(float won, float played) { return played > 0.0f ? won / played : 0.0f; }
    /// ```
    /// Such a constant that is only stored in a buffer is an info. The rule also finds a compensated
    /// sum, which `-cl-fast-relaxed-math` and `-cl-unsafe-math-optimizations` make a plain one.
    FINITE_MATH { name: "finite-math", severity: Warning, spec: "floating-point-macros-and-pragmas" }

    /// Finds a memory order or scope that an atomic operation, a fence or a barrier cannot have. A
    /// load cannot release and a store cannot acquire. An exchange that fails is a load, and its order
    /// may be no stronger than that on success. A relaxed fence does nothing.
    /// ```opencl,bad
    /// // options: -cl-std=CL2.0
    /// int is_ready(global atomic_int *flag) { return atomic_load_explicit(flag, memory_order_release); }
    /// ```
    /// Release where the flag is stored, and acquire where it is loaded:
    /// ```opencl,good
    /// // options: -cl-std=CL2.0
    /// int is_ready(global atomic_int *flag) { return atomic_load_explicit(flag, memory_order_acquire); }
    /// ```
    /// The rule also finds `memory_scope_work_item` on anything but a fence on images, a barrier on
    /// images with a scope wider than the work-group, and an atomic operation on `private` memory.
    ATOMIC_ORDER { name: "atomic-order", severity: Warning, spec: "order-and-consistency" }

    /// Finds a use of a macro where an operator applies to only a part of the macro's body, or to
    /// only a part of an argument. It also finds several statements under an `if` or a loop with no
    /// braces, which holds only the first.
    /// ```opencl,bad
    /// #define PITCH 30 + 2
    /// int start_of(int row) { return row * PITCH; }
    /// ```
    /// That is `row * 30 + 2`. Put parentheses around the body, and around each parameter in it:
    /// ```opencl,good
    /// #define PITCH (30 + 2)
    /// int start_of(int row) { return row * PITCH; }
    /// ```
    /// A use whose value is the same either way, such as `1 + PITCH`, is left alone.
    MACRO_PARENTHESES { name: "macro-parentheses", severity: Warning, spec: "preprocessor-directives-and-macros" }

    /// Finds arithmetic in a type that is too narrow for what is done with the result. The usual form
    /// is a 32-bit product or shift that is widened only after it has overflowed.
    /// ```opencl,bad
    /// ulong start_of(uint row, uint pitch) { return (ulong)(row * pitch); }
    /// ```
    /// Widen an operand:
    /// ```opencl,good
    /// ulong start_of(uint row, uint pitch) { return (ulong)row * pitch; }
    /// ```
    /// The rule also finds `id * count / size` in 32 bits, a 64-bit value under the `~` of a `uint`,
    /// `1 / 3` as a floating-point value, an 8-bit counter with a wider limit, a sum that
    /// loses its carry or its fraction in each round, and a global id, a limit or a mask
    /// that an 8-bit or 16-bit type cannot hold. It is silent where types, masks and limits
    /// keep the value small, and on a product that is only an argument, a `size_t` or a loop's index.
    NARROWING { name: "narrowing", severity: Warning, spec: "usual-arithmetic-conversions" }

    /// Finds a value that is stored and then replaced before anything reads it. The usual cause is a
    /// pasted line that still names the last one's component or element.
    /// ```opencl,bad
    /// float4 turn(float4 p) { float4 r = p; r.x = -p.y; r.x = p.x; return r; }
    /// ```
    /// Store each part once:
    /// ```opencl,good
    /// float4 turn(float4 p) { float4 r = p; r.x = -p.y; r.y = p.x; return r; }
    /// ```
    /// The rule also finds a `case` that falls into another store of the same variable, and a loop with
    /// `=` in the place of `+=`. A constant that is replaced is taken for a default, unless the part beside
    /// it gets no value. Only a run of plain assignments is searched.
    OVERWRITTEN_VALUE { name: "overwritten-value", severity: Warning, spec: "" }

    /// Finds an id that is combined with the size of another dimension or kind. Such a kernel works
    /// only while the two sizes happen to be equal.
    /// ```opencl,bad
    /// size_t row(void) { return get_group_id(1) * get_local_size(0) + get_local_id(1); }
    /// ```
    /// In `outer * size + inner`, the size is the number of values that `inner` takes:
    /// ```opencl,good
    /// size_t row(void) { return get_group_id(1) * get_local_size(1) + get_local_id(1); }
    /// ```
    /// The rule also finds a loop that starts at an id and steps by another size, and two coordinates
    /// that ask for the same dimension. Sizes that `reqd_work_group_size` makes equal are left alone.
    ID_ARITHMETIC { name: "id-arithmetic", severity: Warning, spec: "work-item-functions" }

    /// Finds an argument that a constant or a limit puts outside a math function's domain, so that the
    /// result is NaN. It knows `sqrt`, the logarithms, `pow`, `powr` and the inverse trigonometric and
    /// hyperbolic functions, and follows `min`, `max`, `clamp` and arithmetic with constants.
    /// ```opencl,bad
    /// float curve(float level, float gamma) { return pow(fmax(level, -1.0f), gamma); }
    /// ```
    /// Put the limit at the edge of the domain:
    /// ```opencl,good
    /// float curve(float level, float gamma) { return pow(fmax(level, 0.0f), gamma); }
    /// ```
    /// The rule also finds `clamp` and `smoothstep` with their limits crossed and, as an info, `acos` of
    /// the `dot` of two unit vectors. It is silent on a value with no limit, or one that a guard tests.
    MATH_DOMAIN { name: "math-domain", severity: Warning, spec: "math-functions" }

    /// Finds pasted code in which one component, index or name was not advanced with the others. It
    /// compares three or more statements, arguments or terms of the same shape.
    /// ```opencl,bad
    /// float along(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.y; }
    /// ```
    /// Advance it:
    /// ```opencl,good
    /// float along(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    /// ```
    /// The rule also finds a parameter such as `y1` or `height` that is never read, while `x1` or `width`
    /// is read in its place, and a vector's `x` that is repeated while its `y` is never read. The fix is
    /// unsafe, since it changes the result.
    COPY_PASTE { name: "copy-paste", severity: Warning, spec: "" }

    /// Finds two operands, branches or conditions that are the same, where the code only makes sense
    /// if they differ. That is `a - a`, `a && a`, `min(a, a)` and their kin, equal branches of an `if`
    /// or a `?:`, and an `else if` that repeats an earlier condition.
    /// ```opencl,bad
    /// bool is_inside(int2 at) { return at.x >= 0 && at.x >= 0; }
    /// ```
    /// Change the one that is meant to differ:
    /// ```opencl,good
    /// bool is_inside(int2 at) { return at.x >= 0 && at.y >= 0; }
    /// ```
    /// The two must be written the same, so what a macro makes equal is left alone. So is `x != x` on
    /// floating-point values, which tests for NaN.
    IDENTICAL_CODE { name: "identical-code", severity: Warning, spec: "" }

    /// Finds a `for` loop that steps a variable to no purpose. It steps another than it tests, steps
    /// away from its limit, takes over the counter of the loop around it, or steps one that nothing reads.
    /// ```opencl,bad
    /// void add_up(global float *sums, global const float *row, int n) {
    ///     for (int i = 0; i < 4; i++)
    ///         for (int j = 0; j < n; j++) sums[i] += row[i];
    /// }
    /// ```
    /// Use the loop's own variable:
    /// ```opencl,good
    /// void add_up(global float *sums, global const float *row, int n) {
    ///     for (int i = 0; i < 4; i++)
    ///         for (int j = 0; j < n; j++) sums[i] += row[j];
    /// }
    /// ```
    /// A loop may repeat its body without naming its counter. The rule reports that only where the body is
    /// one assignment, with another counter in a subscript.
    LOOP_COUNTER { name: "loop-counter", severity: Warning, spec: "" }
}
