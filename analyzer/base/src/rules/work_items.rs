//! How work-items interact.

declare_rules! {
    /// Finds an asynchronous copy that is never waited for, a use of its buffers before the wait,
    /// and a wait for the wrong number of events. Only `wait_group_events` finishes a copy; a
    /// barrier does not. It also finds a stride of 0.
    /// ```opencl,bad
    /// kernel void look_up(global const int *table, global int *out, local int *s) {
    ///     event_t done = async_work_group_copy(s, table, 8, 0);
    ///     out[get_global_id(0)] = s[get_global_id(0) % 8];
    ///     wait_group_events(1, &done);
    /// }
    /// ```
    /// Wait first:
    /// ```opencl,good
    /// kernel void look_up(global const int *table, global int *out, local int *s) {
    ///     event_t done = async_work_group_copy(s, table, 8, 0);
    ///     wait_group_events(1, &done);
    ///     out[get_global_id(0)] = s[get_global_id(0) % 8];
    /// }
    /// ```
    /// Where the rule cannot tell which events a wait is given, as when a loop computes them, it
    /// assumes all. A copy that meets an earlier access, or another group's, is a `local-race` or a
    /// `global-race`.
    ASYNC_COPY { name: "async-copy", severity: Warning, spec: "async-copies" }

    /// Finds a barrier that some work-items of a group reach and others do not, or not as often.
    /// The kernel may hang, or go on with data that is not ready. The same holds for the
    /// `work_group_*` and `sub_group_*` collectives, asynchronous copies, fences and waits, and for
    /// those of their arguments that must be the same for all. Intel's split barrier and sub-group block
    /// functions count too.
    /// ```opencl,bad
    /// kernel void flip(global int *a, local int *s, uint n) {
    ///     size_t l = get_local_id(0), i = get_global_id(0);
    ///     if (i >= n) return;
    ///     s[l] = a[i];
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     a[i] = s[l ^ 1];
    /// }
    /// ```
    /// Guard the work, not the barrier:
    /// ```opencl,good
    /// kernel void flip(global int *a, local int *s, uint n) {
    ///     size_t l = get_local_id(0), i = get_global_id(0);
    ///     s[l] = i < n ? a[i] : 0;
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     if (i < n) a[i] = s[l ^ 1];
    /// }
    /// ```
    /// Unless the launch is known, an argument such as `n` can have any value. If the host always
    /// passes a multiple of the work-group size, say so with `// cllint: launch`. Data that each
    /// work-item loads from its own address is taken to differ. It is an info if the fault needs a
    /// launch that the kernel gives no sign of, such as groups of several rows where it asks only for
    /// local id 0. The rule does not follow a value through a private array with computed subscripts.
    BARRIER_DIVERGENCE { name: "barrier-divergence", severity: Warning, spec: "synchronization-functions" }

    /// Finds a barrier whose flags leave out the memory that it is there to order. The work-items
    /// meet, but one need not see what another wrote.
    /// ```opencl,bad
    /// kernel void share(global int *board, global int *out) {
    ///     if (get_local_id(0) == 0) board[get_group_id(0)] = 1;
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     out[get_global_id(0)] = board[get_group_id(0)];
    /// }
    /// ```
    /// Name each kind of memory that work-items exchange data through:
    /// ```opencl,good
    /// kernel void share(global int *board, global int *out) {
    ///     if (get_local_id(0) == 0) board[get_group_id(0)] = 1;
    ///     barrier(CLK_GLOBAL_MEM_FENCE);
    ///     out[get_global_id(0)] = board[get_group_id(0)];
    /// }
    /// ```
    /// The rule assumes and sees what `local-race` and `global-race` do, and needs constant flags. For
    /// a `read_write` image it takes any read after a write for an exchange. It always reports two
    /// flags that are joined by `&`, `&&` or `||` in place of `|`.
    FENCE_FLAGS { name: "fence-flags", severity: Warning, spec: "synchronization-functions" }

    /// Finds two work-items that touch one `global` location, one of them writing, with nothing to
    /// order them. A barrier orders the work-items of one group only. Writes of the same value are
    /// no race.
    /// ```opencl,bad
    /// kernel void add_up(global const int *a, global int *total) { *total += a[get_global_id(0)]; }
    /// ```
    /// Use an atomic function, give each work-item a location of its own, or split the kernel in two:
    /// ```opencl,good
    /// kernel void add_up(global const int *a, global int *total) { atomic_add(total, a[get_global_id(0)]); }
    /// ```
    /// Images that are written count too, and so do asynchronous copies. The rule assumes that buffers
    /// are distinct. Where the launch is not known, it is taken to have the dimensions whose ids the
    /// kernel uses, a large range, and strides that keep rows apart. It is an info if only some such
    /// launches have the race. `out[place[i]] = x` is not reported, as `place` may be a permutation.
    GLOBAL_RACE { name: "global-race", severity: Warning, spec: "synchronization-functions" }

    /// Finds a `cllint: launch` comment that cannot be read, or that does not fit the function below it.
    /// The kernel would be checked under another launch than the one that was meant.
    /// ```opencl,bad
    /// // cllint: launch local = [64], arguments = { size = 1000 }
    /// kernel void clear(global int *a, int n) { if (get_global_id(0) < n) a[get_global_id(0)] = 0; }
    /// ```
    /// Name the parameter as the kernel does:
    /// ```opencl,good
    /// // cllint: launch local = [64], arguments = { n = 1000 }
    /// kernel void clear(global int *a, int n) { if (get_global_id(0) < n) a[get_global_id(0)] = 0; }
    /// ```
    /// The text after `launch` is the inside of a TOML inline table, with the keys `global`, `local`,
    /// `sub-group`, `lock-step`, `arguments` and `buffers`. It stands above the kernel, with only
    /// comments and blank lines between.
    LAUNCH_COMMENT { name: "launch-comment", severity: Warning, spec: "" }

    /// Finds two work-items that touch one `local` location, one of them writing, with no barrier
    /// between. Such code may work where work-items happen to run in lock-step, and gives wrong
    /// numbers elsewhere. `volatile` and `mem_fence` do not help. Writes of the same value are no race.
    /// ```opencl,bad
    /// kernel void flip(global int *a, local int *s) {
    ///     size_t l = get_local_id(0), i = get_global_id(0);
    ///     s[l] = a[i];
    ///     a[i] = s[l ^ 1];
    /// }
    /// ```
    /// Put a barrier between the write and the read, and in a loop another before the next write:
    /// ```opencl,good
    /// kernel void flip(global int *a, local int *s) {
    ///     size_t l = get_local_id(0), i = get_global_id(0);
    ///     s[l] = a[i];
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     a[i] = s[l ^ 1];
    /// }
    /// ```
    /// The rule takes the size in `reqd_work_group_size` or in a known launch, or else guesses one from
    /// the kernel's arrays and strides and says which. It is an info if only some launches have the
    /// race. If the device runs work-items in step, say so: `// cllint: launch lock-step = 32`. Two
    /// indices that both come from data are taken to differ, unless the code counts with them.
    /// The fix is offered where one barrier that all work-items reach removes the race. It is unsafe:
    /// the index may be what is wrong.
    LOCAL_RACE { name: "local-race", severity: Warning, spec: "synchronization-functions" }

    /// Finds a loop that ends only when another work-item makes progress. OpenCL does not promise
    /// that it will: work-items may run in lock-step, and groups one after another, so the kernel
    /// can hang.
    /// ```opencl,bad
    /// kernel void count(volatile global int *lock, volatile global int *total) {
    ///     while (atomic_cmpxchg(lock, 0, 1) != 0) {}
    ///     *total += 2;
    ///     atomic_xchg(lock, 0);
    /// }
    /// ```
    /// Use an atomic function or a compare-and-swap retry loop, which wait for nobody, or a barrier,
    /// or two kernels:
    /// ```opencl,good
    /// kernel void count(volatile global int *total) { atomic_add(total, 2); }
    /// ```
    /// The rule is silent on a loop that also has a counter or a barrier, and on one that reads the
    /// location in a helper too large to follow. It cannot see that a device guarantees progress.
    SPIN_WAIT { name: "spin-wait", severity: Warning, spec: "atomic-functions" }

    /// Finds a work-item function that is asked about a dimension above 2. Dimensions count from 0,
    /// so the answer is the same for every work-item: 0 for an id, 1 for a size.
    /// ```opencl,bad
    /// kernel void clear(global int *planes) { planes[get_global_id(3)] = 0; }
    /// ```
    /// The third dimension is 2:
    /// ```opencl,good
    /// kernel void clear(global int *planes) { planes[get_global_id(2)] = 0; }
    /// ```
    /// The rule sees constant dimensions only, and assumes that the device has three.
    WORK_DIM { name: "work-dim", severity: Warning, spec: "work-item-functions" }
}
