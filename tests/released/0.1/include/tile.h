#define TILE (WIDTH * 128)
