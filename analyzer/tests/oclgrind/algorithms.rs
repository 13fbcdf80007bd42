//! Correct kernels, as templates with one statement or brace on each line.
//!
//! `l` and `i` are the local and the global id, and `m` and `j` those of the second dimension. `W`
//! is the group's side, and `N` the same as a constant. `«a|b»` is either text. What comes before
//! `} // helper` is a function of its own, to which `CONTEXT` passes the kernel's names.

type Extents = fn(u32) -> Vec<u32>;

pub struct Algorithm {
    pub name: &'static str,
    pub is_2d: bool,
    pub needs_integers: bool,
    pub fence: &'static str,
    /// The `local` arrays, with their extents for a group's side.
    pub arrays: &'static [(&'static str, Extents)],
    pub text: &'static str,
}

const LINEAR: Algorithm = Algorithm {
    name: "",
    is_2d: false,
    needs_integers: false,
    fence: "«CLK_LOCAL_MEM_FENCE|CLK_LOCAL_MEM_FENCE + CLK_GLOBAL_MEM_FENCE»",
    arrays: &[("s", |side| vec![side])],
    text: "",
};
const SQUARE: Algorithm = Algorithm { is_2d: true, ..LINEAR };

/// These two have no text: `random` writes it.
pub const AFFINE: Algorithm = Algorithm {
    name: "random affine",
    needs_integers: true,
    fence: "CLK_LOCAL_MEM_FENCE + CLK_GLOBAL_MEM_FENCE",
    arrays: &[("s", |side| vec![2 * side])],
    ..LINEAR
};
pub const DATA_DRIVEN: Algorithm = Algorithm { name: "random data-driven", ..AFFINE };

pub const ALGORITHMS: &[Algorithm] = &[
    Algorithm {
        name: "halving reduction",
        text: "s[l@] = «in[i]|i < n ? in[i] : 0|in[i] + in[i + n]»;
            SYNC;
            for (I d = W / 2; d > 0; «d /= 2|d >>= 1») {
                if (l < d) {
                    «s[l] += s[l + d@]|s[l@] = max(s[l], s[l + d])»;
                }
                SYNC;
            }
            if (l == 0) out[get_group_id(0)] = s[0@];",
        ..LINEAR
    },
    Algorithm {
        name: "interleaved reduction",
        text: "T sum = 0;
            for (I k = i; k < n * rounds; k += get_global_size(0)) sum += in[k];
            s[l@] = sum;
            for (I d = 1; d < W; d *= 2) {
                SYNC;
                «if (l % (2 * d) == 0) s[l] += s[l + d@];|I at = 2 * d * l; if (at < W) s[at@] += s[at + d];»
            }
            SYNC;
            out[i] = in[i] - s[0@];",
        ..LINEAR
    },
    Algorithm {
        name: "unrolled reduction",
        text: "s[l@] = in[i];
            SYNC;
            if (N >= 64 && l < 32) s[l] += s[l + 32@];
            SYNC;
            if (N >= 32 && l < 16) s[l] += s[l + 16];
            SYNC;
            if (l < 8) s[l@] += s[l + 8];
            SYNC;
            if (l < 4) s[l] += s[l + 4@];
            SYNC;
            if (l == 0) out[get_group_id(0)] = s[0] + s[1] + s[2] + s[3@];",
        ..LINEAR
    },
    Algorithm {
        name: "reduction in a helper",
        text: "void total(CONTEXT, local T *part, T own, T *result) {
                part[l@] = own;
                SYNC;
                I d = W;
                while (d > 1) {
                    d /= 2;
                    if (l < d) part[l] += part[l + d@];
                    SYNC;
                }
                *result = part[0];
                SYNC;
            } // helper
            T mean, spread;
            total(CONTEXT, s, in[i], &mean);
            total(CONTEXT, s, in[i] - mean / N, &spread);
            out[i] = mean + spread;",
        ..LINEAR
    },
    Algorithm {
        name: "reduction in global memory",
        fence: "CLK_GLOBAL_MEM_FENCE",
        arrays: &[],
        text: "global T *own = out + get_group_id(0) * W;
            own[l] = in[i];
            SYNC;
            for (I d = W / 2; d > 0; d /= 2) {
                if (l < d) own[l@] += own[l + d@];
                SYNC;
            }",
        ..LINEAR
    },
    Algorithm {
        name: "scan in place",
        text: "s[l@] = in[i];
            SYNC;
            for (I d = 1; d < W; d <<= 1) {
                T left = l >= d ? s[l - d@] : 0;
                SYNC;
                s[l@] += left;
                SYNC;
            }
            out[i] = «s[l]|l > 0 ? s[l - 1] : 0»;",
        ..LINEAR
    },
    Algorithm {
        name: "scan with two buffers",
        arrays: &[("s", |side| vec![side]), ("t", |side| vec![side])],
        text: "local T *from = s, *to = t;
            from[l@] = in[i];
            SYNC;
            for (I d = 1; d < W; d *= 2) {
                to[l@] = from[l] + (l >= d ? from[l - d@] : 0);
                SYNC;
                { local T *old = from; from = to; to = old; }
            }
            out[i] = from[l];",
        ..LINEAR
    },
    Algorithm {
        name: "up-and-down scan",
        arrays: &[("s", |side| vec![2 * side])],
        text: "I step = 1;
            s[2 * l@] = in[2 * i];
            s[2 * l + 1] = in[2 * i + 1];
            for (I d = W; d > 0; d >>= 1) {
                SYNC;
                if (l < d) s[step * (2 * l + 2) - 1] += s[step * (2 * l + 1) - 1@];
                step *= 2;
            }
            if (l == 0) s[2 * W - 1] = 0;
            for (I d = 1; d <= W; d *= 2) {
                step >>= 1;
                SYNC;
                if (l < d) {
                    I a = step * (2 * l + 1) - 1, b = step * (2 * l + 2) - 1@;
                    T kept = s[a];
                    s[a] = s[b];
                    s[b] += kept;
                }
            }
            SYNC;
            out[2 * i] = s[2 * l];
            out[2 * i + 1] = s[2 * l + 1@];",
        ..LINEAR
    },
    Algorithm {
        name: "all pairs",
        text: "T sum = 0;
            for (int r = 0; r < «rounds|3»; r++) {
                s[l@] = in[r * W + l];
                SYNC;
                for (I k = 0; k < W; k++) sum += s[k@];
                SYNC;
            }
            out[i] = sum;",
        ..LINEAR
    },
    Algorithm {
        name: "stencil with a halo",
        arrays: &[("s", |side| vec![side + 2])],
        text: "s[l + 1@] = in[i + 1];
            if (l == 0) s[0@] = in[i];
            if (l == W - 1) s[W + 1@] = in[i + 2];
            SYNC;
            for (int r = 0; r < rounds; r++) {
                T mean = (s[l@] + s[l + 1] + s[l + 2@]) / 3;
                SYNC;
                s[l + 1] = mean;
                SYNC;
            }
            out[i] = s[l + 1];",
        ..LINEAR
    },
    Algorithm {
        name: "histogram",
        needs_integers: true,
        arrays: &[("s", |side| vec![2 * side])],
        text: "for (I b = l; b < 2 * N; b += W) s[b@] = 0;
            SYNC;
            for (int r = 0; r < rounds; r++) {
                atomic_inc(&s[«in[r * n + i] % (2 * N)|in[r * n + i] & (2 * N - 1)»]);
            }
            SYNC;
            for (I b = l; b < 2 * N; b += W) atomic_add(&out[b], s[b@]);",
        ..LINEAR
    },
    Algorithm {
        name: "bitonic sort",
        text: "s[l@] = in[i];
            SYNC;
            for (I size = 2; size <= W; size <<= 1) {
                for (I d = size >> 1; d > 0; d >>= 1) {
                    I other = (l ^ d)@;
                    if (other > l) {
                        T a = s[l], b = s[other];
                        if ((a > b) == ((l & size) == 0)) {
                            s[l] = b;
                            s[other@] = a;
                        }
                    }
                    SYNC;
                }
            }
            out[i] = s[l];",
        ..LINEAR
    },
    Algorithm {
        name: "odd-even sort",
        text: "void order(CONTEXT, local T *a, local T *b) {
                T low = min(*a, *b), high = max(*a, *b);
                *a = low;
                *b = high;
            } // helper
            s[l@] = in[i];
            SYNC;
            for (I pass = 0; pass < W; pass++) {
                I at = 2 * l + pass % 2;
                if (at + 1 < W) order(CONTEXT, &s[at], &s[at + 1@]);
                SYNC;
            }
            out[i] = s[W - 1 - l@];",
        ..LINEAR
    },
    Algorithm {
        name: "tiled product",
        arrays: &[("s", |side| vec![side, side]), ("t", |side| vec![side, side])],
        text: "T sum = 0;
            for («I k = 0; k < n; k += W|I k = 0; k != n; k += W») {
                s[m][l@] = in[j * n + k + l];
                t[m@][l] = in[(k + m) * n + i];
                SYNC;
                for (I e = 0; e < W; e++) sum += s[m][e@] * t[e][l];
                SYNC;
            }
            out[j * n + i] = sum;",
        ..SQUARE
    },
    Algorithm {
        name: "transpose",
        arrays: &[("s", |side| vec![side * side])],
        text: "s[m * W + l@] = in[j * n + i];
            SYNC;
            I row = get_group_id(0) * W + m, column = get_group_id(1) * W + l;
            out[row * n + column] = s[l * W + m@];",
        ..SQUARE
    },
    Algorithm {
        name: "stencil in a tile",
        arrays: &[("s", |side| vec![side + 2, side + 2])],
        text: "for (I y = m; y < W + 2; y += W) {
                for (I x = l; x < W + 2; x += W) s[y][x@] = in[(j - m + y) * n + i - l + x];
            }
            SYNC;
            T sum = 0;
            for (int y = 0; y < 3; y++) {
                for (int x = 0; x < 3; x++) sum += s[m + y@][l + x@];
            }
            out[j * n + i] = sum;",
        ..SQUARE
    },
    Algorithm {
        name: "row sums",
        arrays: &[("s", |side| vec![side, side])],
        text: "s[m@][l] = in[j * n + i];
            SYNC;
            for (I d = W / 2; d > 0; d /= 2) {
                if (l < d) s[m][l] += s[m@][l + d@];
                SYNC;
            }
            if (l == 0) out[j * 2 + get_group_id(0)] = s[m][0];",
        ..SQUARE
    },
];
