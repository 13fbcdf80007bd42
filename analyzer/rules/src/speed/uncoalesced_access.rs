//! `uncoalesced-access`: neighbouring work-items reach `global` memory far apart.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::UNCOALESCED_ACCESS;
use cllint_base::token::TokenId;
use cllint_flow::group_run::{AccessRun, Pattern, blocks};
use cllint_front::unit::Context;

use super::wording::{advice, grouped, heaviest, id_name, likewise, mended, under_shape};
use crate::check::{Check, Checks};
use crate::cost::{Bundle, Cost, Load};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&UNCOALESCED_ACCESS, &[Check::Speed(check)]);

/// A record of so many bytes, such as a pixel, costs little if all of it is used.
const SMALL_RECORD: u64 = 16;
const LARGEST_RECORD: u64 = 512;
/// What moves by no more bytes than this moves along a row.
const ALONG_A_ROW: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// It is the id of this dimension that moves along a row.
    Transposed(usize),
    /// Each work-item walks a run of its own, in the loop with this keyword.
    Runs(Option<TokenId>),
    /// Each work-item has a record of so many bytes.
    Records(u64),
    /// The index is computed from one id in some other way.
    Index,
}

fn check(cx: &Context<'_>, cost: &Cost<'_>, found: &mut Vec<Diagnostic>) {
    let first = |bundle: &Bundle| &cost.run.accesses[bundle.members[0]];
    let wasteful =
        cost.bundles.iter().filter_map(|it| Some((cause(it, first(it), cost.run.along)?, it)));
    for (cause, bundles) in grouped(wasteful) {
        let excess = |it: &&Bundle| it.load - it.least;
        let Some(gain) = cost.gain_without(bundles.iter().map(excess).sum()) else { continue };
        let Some(worst) = heaviest(bundles.iter().copied(), |it| excess(it).time()) else {
            continue;
        };
        let access = first(worst);
        let diagnostic =
            advice(cx, &UNCOALESCED_ACCESS, access.site, gain, message(cx, cost, worst));
        let diagnostic =
            with_remedy(cx, cost, cause, worst, diagnostic.label(distance(cx, cost, worst)));
        let diagnostic = likewise(diagnostic, bundles.iter().map(|it| first(it).site));
        found.push(under_shape(&cost.run, diagnostic));
    }
}

/// `None` where there is nothing to mend.
fn cause(bundle: &Bundle, access: &AccessRun, along: usize) -> Option<Cause> {
    let is_along_row =
        |bytes: u64| bytes > 0 && bytes < bundle.stride && bytes <= ALONG_A_ROW.max(access.size);
    let across = access.samples.across;
    let dimension = (0..3).filter(|&it| is_along_row(across[it])).min_by_key(|&it| across[it]);
    let walks = access.samples.step.is_some_and(is_along_row);
    let is_dense = walks || 2 * bundle.used > bundle.fetched;
    if bundle.stride <= bundle.piece || bundle.stride <= SMALL_RECORD && is_dense {
        return None;
    }
    match dimension {
        Some(dimension) => Some(Cause::Transposed(dimension)),
        None if walks => Some(Cause::Runs(access.loops.last().copied())),
        // In `a[id % n * n + id / n]`, later work-items fill the gaps.
        None if access.leads[along].wraps => Some(Cause::Index),
        // With nothing in the gaps, the `step` of `x[i * step]` may well be 1.
        None if access.pattern == Pattern::Host => None,
        // To read one of a pair, such as a real part, costs too little for a new layout.
        None if bundle.stride == 2 * access.size && !access.kind.writes() => None,
        None if bundle.stride > LARGEST_RECORD => Some(Cause::Index),
        None => Some(Cause::Records(bundle.stride)),
    }
}

fn message(cx: &Context<'_>, cost: &Cost<'_>, bundle: &Bundle) -> String {
    let access = &cost.run.accesses[bundle.members[0]];
    let (place, Bundle { fetched, used, .. }) = (cx.snippet(access.site.range), bundle);
    let (verb, rest) = if access.kind.writes() { ("touches", "write") } else { ("fetches", "use") };
    if 4 * used <= 3 * fetched {
        return format!(
            "`{place}` is not coalesced: a sub-group {verb} {fetched} bytes to {rest} {used}"
        );
    }
    // Its neighbours use the rest, but each of them is scattered too.
    let (bytes, segment) =
        (|| access.requests().take(1).flat_map(|it| it.bytes(bundle.piece)), cost.run.gpu.segment);
    format!(
        "`{place}` is not coalesced: a sub-group reaches into {} segments at once, where {} would do",
        blocks(bytes(), segment),
        blocks(bytes(), 1).div_ceil(segment.into())
    )
}

fn distance(cx: &Context<'_>, cost: &Cost<'_>, bundle: &Bundle) -> String {
    let (access, along) = (&cost.run.accesses[bundle.members[0]], cost.run.along);
    let id = id_name(cx, access, along);
    let apart = match access.pattern {
        Pattern::Host => "a row".to_owned(),
        _ => format!("{} bytes", bundle.stride),
    };
    match access.leads[along].factor.map(|it| cx.token_text(it)) {
        Some(factor) => format!(
            "neighbouring work-items are {apart} apart, as `{id}` is multiplied by `{factor}`"
        ),
        None => format!("neighbouring values of `{id}` are {apart} apart"),
    }
}

fn with_remedy(
    cx: &Context<'_>,
    cost: &Cost<'_>,
    cause: Cause,
    bundle: &Bundle,
    mut diagnostic: Diagnostic,
) -> Diagnostic {
    let access = &cost.run.accesses[bundle.members[0]];
    let (id, buffer) = (id_name(cx, access, cost.run.along), cx.token_text(access.object));
    if access.pattern == Pattern::Host {
        let elements = u64::from(cost.run.gpu.segment).div_ceil(access.size);
        diagnostic = diagnostic.note(format!("assuming rows of {elements} elements or more"));
    }
    match cause {
        Cause::Transposed(dimension) if spoils_more(cost, dimension) => diagnostic.help(format!(
            "other accesses need the ids as they are, so pass `{buffer}` through a tile in `local` memory, or store it transposed"
        )),
        Cause::Transposed(dimension) if cost.run.uses_groups && cost.run.size[dimension] == 1 => diagnostic.help(format!(
            "`{}` moves along a row, so let each group take several neighbouring values of it, or store `{buffer}` transposed",
            id_name(cx, access, dimension)
        )),
        Cause::Transposed(dimension) if dimension < cost.run.along => diagnostic.help(format!(
            "`{}` moves along a row, so launch groups that are wide in dimension {dimension}, and not 1",
            id_name(cx, access, dimension)
        )),
        Cause::Transposed(dimension) => {
            let other = id_name(cx, access, dimension);
            let along = cost.run.along;
            let fix = swap_ids(cx).filter(|_| (along, dimension) == (0, 1) && cost.run.can_swap_ids);
            let help = format!(
                "`{other}` moves along a row, so swap the ids of dimensions {along} and {dimension}, and the host's global sizes with them"
            );
            mended(diagnostic, fix, help)
        }
        Cause::Runs(_) => diagnostic.help(format!(
            "each work-item walks a run of its own; let neighbours take neighbouring elements, as in `{buffer}[pass * count + {id}]`, or let a group share each run"
        )),
        Cause::Index => diagnostic.help(format!(
            "compute the index so that the next `{id}` takes the next element of `{buffer}`"
        )),
        Cause::Records(_) if bundle.piece < access.size => diagnostic.help(format!(
            "it is moved {} bytes at a time; use an aligned vector type, or keep each field of `{buffer}` in an array of its own",
            bundle.piece
        )),
        Cause::Records(_) => diagnostic.help(format!(
            "keep each field of `{buffer}` in an array of its own, so that `{id}` moves by one element"
        )),
    }
}

/// Whether a swap of the ids would scatter a fair part of what is now coalesced.
fn spoils_more(cost: &Cost<'_>, dimension: usize) -> bool {
    let (mut gained, mut spoilt) = (Load::default(), Load::default());
    for bundle in &cost.bundles {
        let access = &cost.run.accesses[bundle.members[0]];
        let across = access.samples.across[dimension];
        match (bundle.stride > ALONG_A_ROW, across > ALONG_A_ROW) {
            (true, false) => gained = gained + bundle.least,
            (false, true) => spoilt = spoilt + bundle.least,
            _ => {}
        }
    }
    let lines = |it: Load| it.cache + it.stores;
    8.0 * lines(spoilt) > lines(gained)
}

/// Over a square range, the same work is then done by other work-items.
fn swap_ids(cx: &Context<'_>) -> Option<Suggestion> {
    // A helper may ask for an id too, and other options may bring in more uses.
    if !cx.model.calls.is_empty() || cx.has_directive(cx.item.range) {
        return None;
    }
    let mut fix = Suggestion::new(Safety::Unsafe, "swap the ids of dimensions 0 and 1");
    for call in cx.builtin_calls().filter(|it| it.name.starts_with("get_global_")) {
        let &dimension = call.arguments.first().filter(|_| cx.is_written(call.expr))?;
        match cx.integer(dimension)? {
            0 => fix = fix.replace(cx.range(dimension), "1"),
            1 => fix = fix.replace(cx.range(dimension), "0"),
            _ => {}
        }
    }
    Some(fix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{advice, check_advice, fixed};

    #[test]
    fn each_cause_is_one_finding() {
        check_advice(
            &UNCOALESCED_ACCESS,
            r"
typedef struct { float x, y, z, vx, vy, vz, mass, charge; } particle;
float at(global const float *image, int x, int y, int width) { return image[y * width + x]; }
kernel void swapped(global const float *in, global float *out, int n) {
    int y = get_global_id(0), x = get_global_id(1);
    if (x < n && y < n) out[y * n + x] = at(in, x, y, n) + at(in, x + 1, y, n);
    //                  ^^^^^^^^^^^^^^ info: uncoalesced-access
}
kernel void field(global const particle *all, global float *out) {
    out[get_global_id(0)] = all[get_global_id(0)].mass;
    //                      ^^^^^^^^^^^^^^^^^^^^^^^^^^ info: uncoalesced-access
}
kernel void whole(global const particle *in, global particle *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
    // expect: info: uncoalesced-access
}
kernel void shares(global float *out, int n) {
    int id = get_global_id(0), count = n / get_global_size(0);
    for (int i = id * count; i < (id + 1) * count; i++) out[i] = 0;
    // expect: info: uncoalesced-access
}
kernel void wrapped(global float *out, int n, int mode) {
    int id = get_global_id(0);
    if (mode == 2) out[id % n * n + id / n] = 0;
    // expect: info: uncoalesced-access
}",
        );
    }

    #[test]
    fn what_is_cheap_or_unknown_is_left_alone() {
        check_advice(
            &UNCOALESCED_ACCESS,
            r"
kernel void pixels(global const float *in, global float *out) {
    int id = get_global_id(0);
    for (int c = 0; c < 4; c++) out[4 * id + c] = in[4 * id + 3 - c];
}
kernel void open(global const float *in, global const int *order, global float *out, int step) {
    int id = get_global_id(0);
    out[id * step] = in[order[id] * 16] + in[id / 32 * 1024] + in[2 * id];
}
kernel void vectors(global float16 *all) { all[get_global_id(0)] *= 2; }
kernel void busy(global const float *in, global float *out) {
    float v = in[get_global_id(0) * 16];
    for (int i = 0; i < 500; i++) v = sin(v);
    out[get_global_id(0)] = v;
}
// cllint: launch local = [1, 256]
kernel void tall(global float *out, int n) { out[get_global_id(0) * n + get_global_id(1)] = 0; }",
        );
    }

    #[test]
    fn the_remedy_fits_the_cause() {
        let says = |head: &str, statement: &str, part: &str| {
            let said = advice(&format!(
                "{head}\nkernel void k(global const float *in, global float *out, int n) {{
                    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); {statement} }}"
            ));
            assert!(said.contains(part), "{said}");
        };
        says("", "out[x * n + y] = 0;", "as `x` is multiplied by `n`");
        says("", "out[(x * n + y) * n + z] = 0;", "`z` moves along a row");
        says("", "out[x * n + y] = in[y * n + x];", "through a tile");
        says("", "for (int i = 0; i < n; i++) out[x * n + i] = 0;", "a run of its own");
        says("", "out[8 * x] = 0;", "touches 1024 bytes to write 128");
        says("// cllint: launch local = [1, 64]", "out[y * n + x] = 0;", "wide in dimension 0");
    }

    #[test]
    fn ids_are_swapped_only_over_a_square_range() {
        let swaps = |range: &str, value: &str| {
            let source = format!(
                "// advice\n// cllint: launch global = {range}
                kernel void k(global int *out) {{ out[get_global_id(0) * 512 + get_global_id(1)] = {value}; }}"
            );
            fixed(&source).contains("get_global_id(1) * 512 + get_global_id(0)")
        };
        assert!(swaps("[512, 512]", "0"));
        assert!(!swaps("[256, 512]", "0"));
        assert!(!swaps("[512, 512]", "get_local_id(0) + get_local_id(1)"));
    }
}
