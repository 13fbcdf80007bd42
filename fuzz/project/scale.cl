#include "common.h"
kernel void scale(global int *v, local int *t, int n) {
    int i = get_global_id(0), l = get_local_id(0);
    t[l] = v[i];
    if (i < n) v[i] = t[l / 2];
}
#ifdef ITEMS
__attribute__((reqd_work_group_size(WIDTH, 1, 1))) kernel void items(Item item, sampler_t s) {}
#endif
