// Every work-item adds to one global word.
// cllint: launch global = [16777216], local = [256]
kernel void before(global const int *in, global int *total) {
    atomic_add(total, in[get_global_id(0)]); // expect: info atomic-contention
}

// cllint: launch global = [16777216], local = [256]
kernel void after(global const int *in, global int *total) {
    local int part;
    if (get_local_id(0) == 0) part = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&part, in[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_add(total, part);
}
