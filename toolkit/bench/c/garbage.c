/* BASIC-style string variables: 200 assignments in a 768-byte heap that is compacted when it fills.
 * A block is its owner, its length and its text; a variable points at the text. */
#include "harness.h"

#define HEAP 768
#define VARS 16
#define LONGEST 30
#define STATEMENTS 200
#define FREE 255

typedef struct { uint16_t at; uint8_t length; } String;
typedef struct { uint8_t op, to, a, b; } Statement;

static uint8_t heap[HEAP], input[256 + 16];
static String vars[VARS];
static Statement program[STATEMENTS];
static uint16_t top;

void setup(uint16_t seed)
{
    Statement *s;
    rng = seed;
    rand_fill(input, sizeof(input));
    for (s = program; s != program + STATEMENTS; s++) {
        s->op = rand8() & 3;
        s->to = rand8() & 15;
        s->a = rand8() & 15;
        s->b = rand8();
    }
}

static void collect(void)
{
    uint16_t from, to = 0;
    uint8_t owner, size;
    for (from = 0; from < top; from += size) {
        owner = heap[from];
        size = heap[from + 1] + 2;
        if (owner != FREE) {
            memmove(heap + to, heap + from, size);
            vars[owner].at = to + 2;
            to += size;
        }
    }
    top = to;
}

static void execute(const Statement *s)
{
    const String *a = &vars[s->a], *b = &vars[s->b & 15];
    String *target = &vars[s->to];
    uint8_t *text;
    uint8_t length, more;
    if (top + LONGEST + 2 > HEAP)
        collect();
    text = heap + top + 2;
    switch (s->op) {
    case 0: /* INPUT */
        length = s->a + 1;
        memcpy(text, input + s->b, length);
        break;
    case 1: /* RIGHT$ */
        length = s->b & 15;
        if (length > a->length)
            length = a->length;
        memcpy(text, heap + a->at + (a->length - length), length);
        break;
    default: /* A$ + B$ */
        more = LONGEST - a->length;
        if (more > b->length)
            more = b->length;
        memcpy(text, heap + a->at, a->length);
        memcpy(text + a->length, heap + b->at, more);
        length = a->length + more;
    }
    if (target->at)
        heap[target->at - 2] = FREE;
    heap[top] = s->to;
    heap[top + 1] = length;
    target->at = top + 2;
    target->length = length;
    top += length + 2;
}

uint32_t run(void)
{
    uint16_t probe = 0;
    uint8_t i;
    for (i = 0; i < STATEMENTS; i++) {
        execute(&program[i]);
        probe += top;
    }
    return checksum(heap, top) + probe;
}
