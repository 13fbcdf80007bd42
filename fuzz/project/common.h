#define WIDTH 16
typedef struct { char flag; float4 place; int count[3]; } Item;
