/* 16 turns in a 32x20 cave: rocks fall and roll, and flies follow the walls and explode when hit. */
#include "harness.h"

#define W 32
#define H 20

enum { SPACE, DIRT, STEEL, ROCK, FALLING, FLY, BLAST };

typedef struct {
    uint8_t kind;
    uint8_t value; /* a fly's heading, or the turns that a blast has left */
} Cell;

static const int8_t steps[4] = { -W, 1, W, -1 };

static Cell cave[W * H];
static uint8_t moved[W * H]; /* the last turn in which something entered each cell */
static uint8_t turn;

void setup(uint16_t seed)
{
    Cell *c = cave;
    uint8_t x, y, r;
    rng = seed;
    for (y = 0; y < H; y++)
        for (x = 0; x < W; x++, c++) {
            r = rand8();
            if (x == 0 || x == W - 1 || y == 0 || y == H - 1)
                c->kind = STEEL;
            else
                c->kind = r < 140 ? SPACE : r < 185 ? DIRT : r < 244 ? ROCK : FLY;
            c->value = r & 3;
        }
}

static uint8_t try_move(uint16_t from, uint16_t to, uint8_t kind, uint8_t value)
{
    if (cave[to].kind != SPACE)
        return 0;
    cave[from].kind = SPACE;
    cave[to].kind = kind;
    cave[to].value = value;
    moved[to] = turn;
    return 1;
}

static void explode(uint16_t centre)
{
    uint16_t row, at;
    for (row = centre - W; row <= centre + W; row += W)
        for (at = row - 1; at <= row + 1; at++)
            if (cave[at].kind != STEEL) {
                cave[at].kind = BLAST;
                cave[at].value = 2;
                moved[at] = turn;
            }
}

static uint8_t roll(uint16_t at, uint16_t side)
{
    return cave[side + W].kind == SPACE && try_move(at, side, FALLING, 0);
}

static void update(uint16_t at)
{
    Cell *c = &cave[at];
    uint8_t below, left;
    switch (c->kind) {
    case ROCK:
    case FALLING:
        below = cave[at + W].kind;
        if (below == FLY && c->kind == FALLING)
            explode(at + W);
        else if (!try_move(at, at + W, FALLING, 0) && !(below == ROCK && (roll(at, at - 1) || roll(at, at + 1))))
            c->kind = ROCK;
        break;
    case FLY:
        left = (c->value + 3) & 3;
        if (!try_move(at, at + steps[left], FLY, left) && !try_move(at, at + steps[c->value], FLY, c->value))
            c->value = (c->value + 1) & 3;
        break;
    case BLAST:
        if (c->value)
            c->value--;
        else
            c->kind = SPACE;
        break;
    }
}

uint32_t run(void)
{
    uint16_t at, rocks = 0, flies = 0;
    for (turn = 1; turn <= 16; turn++)
        for (at = W; at < W * (H - 1); at++)
            if (moved[at] != turn)
                update(at);
    for (at = 0; at < W * H; at++)
        if (cave[at].kind == ROCK)
            rocks += at;
        else if (cave[at].kind == FLY)
            flies += at + cave[at].value;
    return checksum(moved, W * H) ^ PACK(rocks, flies);
}
