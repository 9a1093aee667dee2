/* 20 frames of a 12-knot rope swinging from a moving hook: Verlet steps in 12.4 fixed point. */
#include "harness.h"

#define KNOTS 12
#define LINK 96
#define GRAVITY 5
#define FLOOR 1100

typedef struct { int16_t x, y; } Point;
typedef struct { Point now, before; } Knot;

static Knot knots[KNOTS];
static int8_t tugs[20];

void setup(uint16_t seed)
{
    uint8_t i;
    rng = seed;
    for (i = 0; i < KNOTS; i++) {
        knots[i].now.x = 2000 + i * 64 + (rand8() & 15);
        knots[i].now.y = 300 + i * 64 + (rand8() & 15);
        knots[i].before = knots[i].now;
    }
    for (i = 0; i < sizeof(tugs); i++)
        tugs[i] = (rand8() & 63) - 32;
}

static void fall(Knot *k)
{
    int16_t vx = k->now.x - k->before.x, vy = k->now.y - k->before.y;
    k->before = k->now;
    k->now.x += vx - (vx >> 4);
    k->now.y += vy - (vy >> 4) + GRAVITY;
    if (k->now.y > FLOOR) {
        k->now.y = FLOOR;
        k->now.x -= vx >> 1;
    }
}

/* The longer side plus three eighths of the shorter. */
static int16_t distance(int16_t dx, int16_t dy)
{
    if (dx < 0)
        dx = -dx;
    if (dy < 0)
        dy = -dy;
    return dx > dy ? dx + (dy * 3 >> 3) : dy + (dx * 3 >> 3);
}

static void tighten(Point *a, Point *b)
{
    int16_t dx = b->x - a->x, dy = b->y - a->y;
    int16_t length = distance(dx, dy), pull;
    if (length <= LINK)
        return;
    pull = (length - LINK) * 32 / length;
    dx = dx * pull >> 6;
    dy = dy * pull >> 6;
    a->x += dx;
    a->y += dy;
    b->x -= dx;
    b->y -= dy;
}

uint32_t run(void)
{
    Point hook;
    uint16_t across = 0, down = 0;
    uint8_t frame, pass, i;
    hook = knots[0].now;
    for (frame = 0; frame < sizeof(tugs); frame++) {
        hook.x += tugs[frame];
        for (i = 1; i < KNOTS; i++)
            fall(&knots[i]);
        for (pass = 0; pass < 3; pass++) {
            knots[0].now = hook;
            for (i = 1; i < KNOTS; i++)
                tighten(&knots[i - 1].now, &knots[i].now);
        }
    }
    for (i = 0; i < KNOTS; i++) {
        across = (across << 1 | across >> 15) + knots[i].now.x;
        down = (down << 1 | down >> 15) + knots[i].now.y;
    }
    return PACK(across, down);
}
