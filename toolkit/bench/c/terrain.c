/* Builds a 32x32 wrapping height map by diamond-square, then picks a tile for each cell by height and slope. */
#include "harness.h"

#define N 32
#define AT(x, y) height[(y) & (N - 1)][(x) & (N - 1)]

enum { WATER, SAND, GRASS, FOREST, ROCK, SNOW, CLIFF };

static const uint8_t bands[16] = {
    WATER, WATER, WATER, WATER, WATER, WATER, SAND, GRASS, GRASS, GRASS, FOREST, FOREST, ROCK, ROCK, SNOW, SNOW
};

static uint8_t height[N][N], tiles[N][N], noise[256];
static uint8_t cursor;

void setup(uint16_t seed)
{
    rng = seed;
    rand_fill(noise, sizeof(noise));
    height[0][0] = 128;
}

/* The mean of four heights, moved up or down by at most `reach`, a power of two. */
static uint8_t displace(uint8_t a, uint8_t b, uint8_t c, uint8_t d, uint8_t reach)
{
    int16_t h = (a + b + c + d) >> 2;
    h += noise[cursor++] & (reach * 2 - 1);
    h -= reach;
    return h < 0 ? 0 : h > 255 ? 255 : h;
}

static void refine(uint8_t half)
{
    uint8_t x, y, step = half * 2, reach = half * 8;
    for (y = half; y < N; y += step)
        for (x = half; x < N; x += step)
            height[y][x] = displace(AT(x - half, y - half), AT(x + half, y - half),
                                    AT(x - half, y + half), AT(x + half, y + half), reach);
    for (y = 0; y < N; y += half)
        for (x = ~y & half; x < N; x += step)
            height[y][x] = displace(AT(x - half, y), AT(x + half, y), AT(x, y - half), AT(x, y + half), reach);
}

uint32_t run(void)
{
    uint16_t total = 0;
    uint8_t half, x, y, h, south, tile;
    for (half = N / 2; half; half >>= 1)
        refine(half);
    for (y = 0; y < N; y++) {
        for (x = 0; x < N; x++) {
            h = height[y][x];
            south = AT(x, y + 1);
            tile = bands[h >> 4];
            if (tile != WATER && (h > south ? h - south : south - h) > 14)
                tile = CLIFF;
            tiles[y][x] = tile;
            total += h;
        }
    }
    return checksum((const uint8_t *)tiles, N * N) + total;
}
