// cllint: ignore-file[swizzle] with a reason
/* cllint: ignore-file[vector-literal] */
float component(float2 v) { return v.z; }
float2 pair(void) { return (float2)(1, 2, 3); }
int beside(void) { return first; } // cllint: ignore[undeclared]
int block(void) { return second; } /* cllint: ignore[undeclared] with a reason */
// cllint: ignore[undeclared, type-mismatch] with a reason
// that goes on
float above(float x) { third(); return x % 2; }
/*cllint:ignore [undeclared type-mismatch]*/
float tight(float x) { fourth(); return x % 2; }
int reported(void) { return fifth; }
