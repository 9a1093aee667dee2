/* Eight views of a 16x16 maze: each of 40 rays steps from grid line to grid line, and gives a wall's height. */
#include "harness.h"

#define VIEWS 8
#define COLUMNS 40

typedef struct {
    uint16_t x, y; /* 8.8 cells */
    uint8_t angle;
} Camera;

/* One coordinate of a ray. */
typedef struct {
    uint16_t next, delta; /* distance to the next grid line, and between lines */
    uint8_t cell;
    int8_t step;
} Axis;

/* 64 / cos, over a quarter turn. */
static const uint16_t secant[32] = {
    64, 64, 64, 65, 66, 66, 67, 69, 70, 72, 74, 76, 78, 81, 85, 88,
    93, 98, 104, 111, 120, 130, 142, 158, 178, 204, 240, 292, 374, 523, 870, 2608
};

static uint8_t maze[16][16], heights[COLUMNS], shades[COLUMNS];
static Camera cameras[VIEWS];

void setup(uint16_t seed)
{
    uint8_t x, y, r;
    Camera *c;
    rng = seed;
    for (y = 0; y < 16; y++)
        for (x = 0; x < 16; x++) {
            r = rand8();
            maze[y][x] = r < 28 || x == 0 || x == 15 || y == 0 || y == 15 ? (r & 3) + 1 : 0;
        }
    for (c = cameras; c < cameras + VIEWS; c++) {
        c->x = (rand16() & 0x7FF) + 0x400;
        c->y = (rand16() & 0x7FF) + 0x400;
        c->angle = rand8();
        maze[c->y >> 8][c->x >> 8] = 0;
    }
}

/* A full turn is 128. */
static void aim(Axis *axis, uint16_t position, uint8_t angle)
{
    uint8_t part = (uint8_t)position >> 4;
    axis->cell = position >> 8;
    axis->delta = secant[angle & 32 ? 31 - (angle & 31) : angle & 31];
    if ((angle + 32) & 64) {
        axis->step = -1;
    } else {
        axis->step = 1;
        part = 16 - part;
    }
    axis->next = (axis->delta * part) >> 4;
}

static uint16_t advance(Axis *axis)
{
    uint16_t distance = axis->next;
    axis->next += axis->delta;
    axis->cell += axis->step;
    return distance;
}

static void render(const Camera *c)
{
    Axis x, y;
    uint16_t distance;
    uint8_t column, angle, wall, dark;
    for (column = 0; column < COLUMNS; column++) {
        angle = c->angle + column;
        aim(&x, c->x, angle);
        aim(&y, c->y, angle - 32);
        do {
            dark = y.next < x.next;
            distance = dark ? advance(&y) : advance(&x);
            wall = maze[y.cell][x.cell];
        } while (!wall);
        heights[column] = distance <= 64 ? 200 : 12800 / distance;
        shades[column] = dark ? wall + 8 : wall;
    }
}

uint32_t run(void)
{
    uint32_t sum = 0;
    uint8_t i;
    for (i = 0; i < VIEWS; i++) {
        render(&cameras[i]);
        sum += checksum(heights, COLUMNS);
        sum ^= checksum(shades, COLUMNS);
    }
    return sum;
}
