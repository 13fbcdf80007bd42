#define N 4
// <- keyword.directive.define
//      ^ constant.macro

kernel void fill(write_only image2d_t out, float4 color) {
// <- keyword.modifier
//     ^ type.builtin
//          ^ function
//               ^ keyword.modifier
//                          ^ type.builtin
//                                    ^ variable.parameter
    if (N > 1.5f) barrier(CLK_LOCAL_MEM_FENCE);
    // <- keyword.conditional
    //    ^ operator
    //      ^ number
    //            ^ function.call
    //                    ^ constant.builtin
    point p = color.xy;
    // <- type
    //              ^ property
}
