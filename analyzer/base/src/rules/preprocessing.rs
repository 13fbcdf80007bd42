//! Directives, macros and budgets.

declare_rules! {
    /// Finds input so large or so deeply nested that cllint stops reading it. The limits are far
    /// above what real programs need, so the usual cause is a file that includes itself or a macro
    /// that grows without end.
    /// ```opencl,bad
    /// #define TEN(x) x x x x x x x x x x
    /// #define THOUSAND(x) TEN(TEN(TEN(x)))
    /// kernel void wait(void) { THOUSAND(THOUSAND(THOUSAND(;))) }
    /// ```
    /// Let a loop do the repeating:
    /// ```opencl,good
    /// kernel void wait(void) { for (int i = 0; i < 1000000000; i++) {} }
    /// ```
    /// The rest of that program is not checked. Other programs are.
    LIMIT { name: "limit", severity: Error, spec: "" }

    /// Finds faults in directives and in the use of macros. Among them are an include that is not
    /// found, an `#if` with no `#endif`, a macro given the wrong number of arguments, and an `#error`
    /// that is reached. A macro that is redefined, `#warning`, and a `//` comment that a backslash
    /// carries on into the next line of code give warnings.
    /// ```opencl,bad
    /// #define INDEX(x, y, width) ((y) * (width) + (x))
    /// kernel void clear(global int *grid) { grid[INDEX(get_global_id(0), get_global_id(1))] = 0; }
    /// ```
    /// Give the macro all of its arguments:
    /// ```opencl,good
    /// #define INDEX(x, y, width) ((y) * (width) + (x))
    /// kernel void clear(global int *grid) { grid[INDEX(get_global_id(0), get_global_id(1), 64)] = 0; }
    /// ```
    /// An include in quotes is sought beside the including file, then in the `-I` folders, then in
    /// the working folder. What follows a missing include is not checked, since it would lack
    /// declarations.
    PREPROCESSOR { name: "preprocessor", severity: Error, spec: "preprocessor-directives-and-macros" }
}
