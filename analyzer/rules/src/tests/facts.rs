//! What the flow analysis publishes about values and accesses.

use cllint_flow::cfg::{Reach, Reachability};
use cllint_flow::{Facts, Flow, Origin, Stride, Summary, Uniformity};

use crate::testing::with_unit;

const KERNEL: &str = "
__attribute__((reqd_work_group_size(16, 4, 1)))
kernel void k(global float *a, global const int *place, int width) {
    local float tile[4][17];
    int x = get_global_id(0), y = get_global_id(1), row = get_group_id(1) * width, at = place[x];
    tile[get_local_id(1)][get_local_id(0)] = a[y * width + x];
    for (int j = 0; j < row; j++) a[at + j] = 0;
}";

#[test]
fn an_access_has_its_range_and_strides() {
    let accesses = with_unit(KERNEL, |unit| {
        Facts::of(&unit.contexts().last().unwrap(), None).unwrap().accesses()
    });
    let [_, row, tile, scatter] = &accesses[..] else { panic!("{accesses:?}") };
    assert_eq!(row.strides, [Stride::Bytes(4), Stride::Symbolic, Stride::Bytes(0)]);
    assert_eq!(tile.strides, [4, 68, 0].map(Stride::Bytes));
    assert_eq!(tile.offsets.to_string(), "0..=264");
    assert_eq!((scatter.strides[0], scatter.loop_depth), (Stride::Irregular, 1));
}

#[test]
fn a_variable_has_its_uniformity_with_the_cause() {
    with_unit(KERNEL, |unit| {
        let cx = unit.contexts().last().unwrap();
        let facts = Facts::of(&cx, None).unwrap();
        let of = |name| {
            facts.uniformity(cx.item.range.iter().find(|&it| cx.token_text(it) == name).unwrap())
        };
        assert_eq!(of("row"), Some(Uniformity::Uniform));
        let Some(Uniformity::Varying(chain)) = of("at") else { panic!() };
        assert!(
            matches!(chain[..], [.., Origin::Call(call)] if cx.snippet(call) == "get_global_id(0)")
        );
    });
}

#[test]
fn a_trace_is_listed_with_its_guards_and_loops() {
    let source = "kernel void k(local int *s, int n) {
        for (int j = 0; j < n; j++) {
            if (get_local_id(0) == 0) s[1] = j;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }";
    let listing = with_unit(source, |unit| {
        let cx = unit.contexts().last().unwrap();
        let summaries = Vec::from_iter(unit.items.iter().map(|_| Summary::default()));
        Flow::of_each(&cx, &summaries, &[], Default::default())[0].kernel().unwrap().listing(&cx)
    });
    let expected = "Loop [t8 = 0, then Add(t8, 1)]
  Write 4 bytes at s+4 if Less(t8, n) if Equal(LocalId(0), 0)
  Barrier 1 if Less(t8, n)
";
    assert_eq!(listing, expected);
}

#[test]
fn each_place_is_reached_surely_perhaps_or_never() {
    for body in [
        "if (0) NEVER; else SURE; if (x) return SURE; SURE; return 0; NEVER;",
        "goto on; NEVER; on: SURE;",
        "if (x) goto on; return 0; on: SURE;",
        "while (1) { if (x) break; continue; NEVER; } SURE; for (;; NEVER) return 0; NEVER;",
        "do { SURE; break; } while (NEVER); SURE;",
        "switch (2) { case 1: NEVER; case 2: SURE; case 3: SURE; break; default: NEVER; } SURE;",
        "switch (x) { NEVER; case 1: if (y) break; default: return SURE; } SURE;",
        "switch (x) { case 1: return 1; default: return 2; } NEVER;",
        "x = ({ if (y) return 1; SURE; }); SURE; x = ({ return 2; 0; }); NEVER;",
        "if (x < 0 && x > 0) DOUBTFUL; else SURE; if (x | 1) DOUBTFUL; else DOUBTFUL; SURE;",
        "if (x | 1) return 0; DOUBTFUL;",
        "x = (0 && NEVER) + (1 ? SURE : NEVER) + sizeof(y ? NEVER : 0) + (y ?: SURE) + SURE;",
        "int a[1 ? SURE : NEVER]; __typeof__(NEVER) z = _Generic(NEVER, int: SURE, default: NEVER);",
        "x = __builtin_expect(DOUBTFUL, 0) + SURE; __builtin_trap(); NEVER;",
    ] {
        let source = format!("enum {{ NEVER, DOUBTFUL, SURE }}; int f(int x, int y) {{ {body} }}");
        with_unit(&source, |unit| {
            let cx = unit.contexts().last().unwrap();
            let reachability = Reachability::of(&cx);
            for token in cx.item.range.iter() {
                let expected = match cx.token_text(token) {
                    "NEVER" => Reach::Never,
                    "DOUBTFUL" => Reach::Doubtful,
                    "SURE" => Reach::Sure,
                    _ => continue,
                };
                assert_eq!(reachability.reach(token.into()), expected, "{token:?} of {body}");
            }
        });
    }
}
