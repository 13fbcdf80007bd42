#include "made/config.h"
#include <tile.h>
kernel void scale(global T *x) {
    int spare;
    x[get_global_id(0)] %= HEIGHT; x[get_global_id(0)] *= SCALE + HOST_BIAS;
}
kernel void stage(global int *x) {
#if defined(__GPU__) && defined(cl_khr_fp16)
    local int tile[TILE];
    tile[get_local_id(0)] = 1;
#endif
    x[get_global_id(0)] <<= 40;
}
