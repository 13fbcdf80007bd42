kernel void fill(image2d_t out, int4 color) {
    int2 pos = (int2)(get_global_id(0), get_global_id(1));
    write_imagei(out, pos, color);
}
