const char *source = "kernel void k(global int *x) { x[get_global_id(0)] = nothing; }";
