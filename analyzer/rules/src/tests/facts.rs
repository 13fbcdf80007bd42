//! What the flow analysis publishes about values and accesses.

use cllint_flow::{Facts, Origin, Stride, Uniformity};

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
