//! Why a kernel is slow on a GPU. The ratios are those of the pairs in `bench/pairs`.

declare_rules! {
    /// Finds an access to `global` memory in which neighbouring work-items are far apart. Memory comes
    /// in segments, so a sub-group then fetches many bytes that it does not use.
    /// ```opencl,bad
    /// // cllint: launch global = [4096, 4096], local = [32, 8]
    /// kernel void twice(global const float *in, global float *out, int n) {
    ///     int at = get_global_id(0) * n + get_global_id(1);
    ///     out[at] = 2.0f * in[at];
    /// }
    /// ```
    /// Let dimension 0 move along a row. On an NVIDIA H100, swapped ids take 4.8 times as long as these:
    /// ```opencl,good
    /// kernel void twice(global const float *in, global float *out, int n) {
    ///     int at = get_global_id(1) * n + get_global_id(0);
    ///     out[at] = 2.0f * in[at];
    /// }
    /// ```
    /// The other usual causes are a run of its own for each work-item (2.8 times), and one field of an
    /// array of structs. Accesses that stand together share what is fetched, so the three channels of a
    /// pixel are fine. Nothing is said of an index from data, or of a stride that may be 1.
    ///
    /// The fix is offered where a stated launch has a square range. It is unsafe, as other launches may not
    /// be. The rule runs only under `--advice`.
    UNCOALESCED_ACCESS { name: "uncoalesced-access", severity: Info, spec: "", off: true }

    /// Finds an access to `local` memory in which a sub-group asks one bank for several words. A bank
    /// serves one word at a time, and a column of a tile that is 32 wide lies in one bank.
    /// ```opencl,bad
    /// kernel void transpose(global const float *in, global float *out, int n) {
    ///     local float tile[32][32];
    ///     int x = get_local_id(0), y = get_local_id(1);
    ///     tile[y][x] = in[get_global_id(1) * n + get_global_id(0)];
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     out[(get_group_id(0) * 32 + y) * n + get_group_id(1) * 32 + x] = tile[x][y];
    /// }
    /// ```
    /// Declare it as `tile[32][33]`. On an NVIDIA H100, the square tile takes 1.6 times as long.
    ///
    /// The fix is offered if every use of the array names one element. It is unsafe, as it takes more
    /// `local` memory. The rule runs only under `--advice`.
    BANK_CONFLICT { name: "bank-conflict", severity: Info, spec: "", off: true }

    /// Finds a branch or a loop in which the ids keep most of each sub-group idle. A sub-group runs a
    /// path if any of its work-items takes it.
    /// ```opencl,bad
    /// kernel void sum(global const float *in, global float *out, local float *part) {
    ///     int me = get_local_id(0);
    ///     part[me] = in[get_global_id(0)];
    ///     for (int gap = 1; gap < get_local_size(0); gap *= 2) {
    ///         barrier(CLK_LOCAL_MEM_FENCE);
    ///         if (me % (2 * gap) == 0) part[me] += part[me + gap];
    ///     }
    ///     if (me == 0) out[get_group_id(0)] = part[0];
    /// }
    /// ```
    /// Give the work to neighbours. On an NVIDIA H100, a reduction by remainders takes 2.4 times as long as this:
    /// ```opencl,good
    /// kernel void sum(global const float *in, global float *out, local float *part) {
    ///     int me = get_local_id(0);
    ///     part[me] = in[get_global_id(0)];
    ///     for (int gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
    ///         barrier(CLK_LOCAL_MEM_FENCE);
    ///         if (me < gap) part[me] += part[me + gap];
    ///     }
    ///     if (me == 0) out[get_group_id(0)] = part[0];
    /// }
    /// ```
    /// Nothing is said of guards such as `id < n`, of short branches, which become selects, or of tests
    /// of data, which neighbours may well agree on. The rule runs only under `--advice`.
    BRANCH_DIVERGENCE { name: "branch-divergence", severity: Info, spec: "", off: true }

    /// Finds an atomic function with which many work-items update the same few words. They take turns.
    /// ```opencl,bad
    /// kernel void sum(global const int *in, global int *total) {
    ///     atomic_add(total, in[get_global_id(0)]);
    /// }
    /// ```
    /// Combine each group's values first. On an NVIDIA H100, one total takes 5.8 times as long as this:
    /// ```opencl,good
    /// kernel void sum(global const int *in, global int *total) {
    ///     local int part;
    ///     if (get_local_id(0) == 0) part = 0;
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     atomic_add(&part, in[get_global_id(0)]);
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     if (get_local_id(0) == 0) atomic_add(total, part);
    /// }
    /// ```
    /// A sum of floats in a compare-and-swap loop takes thousands of times as long as a reduction.
    /// A small histogram in `global` memory is reported too, and an update for data that equals some
    /// value is not, as that is rare. The rule runs only under `--advice`.
    ATOMIC_CONTENTION { name: "atomic-contention", severity: Info, spec: "", off: true }

    /// Finds a private array with an index that is only known at run time. Registers cannot be indexed,
    /// so the whole array goes to memory.
    /// ```opencl,bad
    /// kernel void pick(global const float *in, global float *out) {
    ///     int id = get_global_id(0);
    ///     float table[64];
    ///     for (int i = 0; i < 64; i++) table[i] = in[id] * i;
    ///     out[id] = table[(int)in[id] & 63];
    /// }
    /// ```
    /// Compute the element where it is needed. On an NVIDIA H100, the table takes 2.1 times as long as this:
    /// ```opencl,good
    /// kernel void pick(global const float *in, global float *out) {
    ///     int id = get_global_id(0);
    ///     out[id] = in[id] * ((int)in[id] & 63);
    /// }
    /// ```
    /// The counter of a loop with constant bounds is known, as a compiler unrolls the loop. Nothing is
    /// said of up to four elements, of more than 1 KiB, of a long stack, or of a table of constants. The rule
    /// runs only under `--advice`.
    PRIVATE_SPILL { name: "private-spill", severity: Info, spec: "", off: true }

    /// Finds a loop that keeps a running value in `global` memory. The pointer may alias another that the
    /// loop uses, so a compiler must store the value in every pass.
    /// ```opencl,bad
    /// kernel void sum_rows(global const float *in, global float *out, int n) {
    ///     int id = get_global_id(0);
    ///     for (int i = 0; i < 64; i++) out[id] += in[i * n + id];
    /// }
    /// ```
    /// Keep it private, or declare the pointer as `restrict`. On an NVIDIA H100, a sum in memory takes 1.5 times
    /// as long as this:
    /// ```opencl,good
    /// kernel void sum_rows(global const float *in, global float *out, int n) {
    ///     int id = get_global_id(0);
    ///     float sum = out[id];
    ///     for (int i = 0; i < 64; i++) sum += in[i * n + id];
    ///     out[id] = sum;
    /// }
    /// ```
    /// The fix is unsafe, as the buffers may really overlap. The rule runs only under `--advice`.
    RELOADED_VALUE { name: "reloaded-value", severity: Info, spec: "", off: true }
}
