kernel void reverse(global float *row, local float *tile) {
    size_t i = get_local_id(0);
    tile[i] = row[get_global_id(0)];
    row[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
}
