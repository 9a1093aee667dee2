/* 20 voyages of a space trader: price every good at each port in range, then carry the most profitable cargo. */
#include "harness.h"

#define PORTS 16
#define GOODS 8
#define HOLD 20
#define RANGE 110

typedef struct {
    uint8_t base;
    int8_t gradient; /* change of price with each step of economy */
    uint8_t mask;
} Good;

typedef struct {
    uint8_t x, y, economy, mood;
    uint8_t stock[GOODS];
} Port;

typedef struct {
    uint8_t port, good, units;
    int16_t profit;
} Deal;

static const Good goods[GOODS] = {
    { 19, -2, 1 }, { 20, -1, 3 }, { 65, -3, 7 }, { 83, -5, 15 },
    { 196, 8, 3 }, { 154, 14, 3 }, { 117, 6, 7 }, { 45, -1, 31 }
};

static Port ports[PORTS];

void setup(uint16_t seed)
{
    uint8_t i;
    Port *p;
    rng = seed;
    for (p = ports; p < ports + PORTS; p++) {
        p->x = rand8() & 127;
        p->y = rand8();
        p->economy = rand8() & 7;
        p->mood = rand8();
        for (i = 0; i < GOODS; i++)
            p->stock[i] = rand8() & 31;
    }
}

static uint16_t price(const Port *p, uint8_t good)
{
    const Good *g = &goods[good];
    return (g->base + (p->mood & g->mask) + p->economy * g->gradient) * 2 + (p->stock[good] < 8 ? 5 : 0);
}

static uint16_t distance(const Port *a, const Port *b)
{
    uint8_t dx = a->x > b->x ? a->x - b->x : b->x - a->x;
    uint8_t dy = a->y > b->y ? a->y - b->y : b->y - a->y;
    return dx > dy ? dx + dy / 2 : dy + dx / 2;
}

/* Returns 0 if no port is in range. */
static uint8_t plan(Deal *best, uint8_t here, uint16_t cash)
{
    uint16_t cost[GOODS], fuel, most;
    uint8_t units[GOODS], i, good, found = 0;
    int16_t profit;
    const Port *from = &ports[here];
    for (good = 0; good < GOODS; good++) {
        cost[good] = price(from, good);
        most = cash / cost[good];
        if (most > HOLD)
            most = HOLD;
        units[good] = most < from->stock[good] ? most : from->stock[good];
    }
    for (i = 0; i < PORTS; i++) {
        fuel = distance(from, &ports[i]);
        if (i == here || fuel > RANGE)
            continue;
        for (good = 0; good < GOODS; good++) {
            profit = (int16_t)(price(&ports[i], good) - cost[good]) * (int16_t)units[good] - (int16_t)fuel;
            if (!found || profit > best->profit) {
                found = 1;
                best->port = i;
                best->good = good;
                best->units = units[good];
                best->profit = profit;
            }
        }
    }
    return found;
}

uint32_t run(void)
{
    uint16_t cash = 1000, route = 0;
    uint8_t voyage, here = 0;
    Deal deal;
    for (voyage = 0; voyage < 20 && plan(&deal, here, cash); voyage++) {
        ports[here].stock[deal.good] -= deal.units;
        ports[here].mood = ports[here].mood * 5 + 1;
        here = deal.port;
        ports[here].stock[deal.good] += deal.units / 2;
        cash += deal.profit;
        cash -= cash >> 3; /* harbour dues */
        route = route * 3 + here * GOODS + deal.good;
    }
    return PACK(route, cash);
}
