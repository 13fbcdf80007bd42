// Each group adds up its part of `values`.
kernel void sum(global const float *values, global float *sums, int count) {
    local float part[GROUP];
    int i = get_global_id(0), l = get_local_id(0);
    part[l] = i < count ? values[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = GROUP / 2; step > 0; step /= 2) {
        if (l < step) part[l] += part[l + step];
    }
    if (l == 0) sums[get_group_id(0)] = part[0];
}
