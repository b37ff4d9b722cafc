/* snake.py in C: the same seed gives the same episode.
 *
 *     cc -O2 -shared -fPIC -I src/evoarena/games/native examples/snake.c -o snake.so
 *     evoarena train snake.so --run runs/snake-c
 */
#include <stdio.h>

#include "evoarena.h"

enum { SIZE = 12, PATIENCE = 150 };
static const int DX[] = {1, 0, -1, 0}, DY[] = {0, 1, 0, -1};

typedef struct {
    int16_t entered[SIZE][SIZE]; /* the step at which the head was last there */
    int step, length, hunger, x, y, heading, apple_x, apple_y;
} State;

static bool is_free(const State *s, int x, int y) {
    return 0 <= x && x < SIZE && 0 <= y && y < SIZE && s->step - s->entered[y][x] >= s->length;
}

static void drop_apple(State *s, uint64_t *dice) {
    do {
        s->apple_x = (int)(evoarena_uniform(dice) * SIZE);
        s->apple_y = (int)(evoarena_uniform(dice) * SIZE);
    } while (!is_free(s, s->apple_x, s->apple_y));
}

static void reset(void *state, uint64_t *dice) {
    State *s = (State *)state;
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) s->entered[y][x] = -SIZE * SIZE;
    s->length = 3;
    s->x = s->y = SIZE / 2;
    s->heading = (int)(evoarena_uniform(dice) * 4);
    s->entered[s->y][s->x] = 0;
    drop_apple(s, dice);
}

static float sign(int value) { return (float)((value > 0) - (value < 0)); }

static void sense(const void *state, int player, float *senses) {
    const State *s = (const State *)state;
    (void)player;
    for (int turn = 0; turn < 3; turn++) {
        int way = (s->heading + turn + 3) & 3, room = 0;
        while (is_free(s, s->x + (room + 1) * DX[way], s->y + (room + 1) * DY[way])) room++;
        senses[turn] = room == 0;
        senses[3 + turn] = (float)room / SIZE;
    }
    int x = s->apple_x - s->x, y = s->apple_y - s->y, way = s->heading;
    senses[6] = sign(x * DX[way] + y * DY[way]);
    senses[7] = sign(y * DX[way] - x * DY[way]);
}

static int act(void *state, const float *actions, double *rewards, uint64_t *dice) {
    State *s = (State *)state;
    s->heading = (s->heading + (int)actions[0] + 3) & 3;
    s->x += DX[s->heading];
    s->y += DY[s->heading];
    if (!is_free(s, s->x, s->y)) return true;
    s->entered[s->y][s->x] = (int16_t)++s->step;
    if (s->x != s->apple_x || s->y != s->apple_y) return ++s->hunger > PATIENCE;
    s->hunger = 0;
    rewards[0] += 1;
    if (++s->length == SIZE * SIZE) return true;
    drop_apple(s, dice);
    return false;
}

static void draw(const void *state, const evoarena_canvas *canvas) {
    const State *s = (const State *)state;
    char score[32];
    canvas->view(-0.5, -1.5, SIZE + 1, SIZE + 2);
    canvas->rect(0, 0, SIZE, SIZE, "#1d2733");
    canvas->circle(s->apple_x + 0.5, s->apple_y + 0.5, 0.4, "tomato");
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            if (!is_free(s, x, y))
                canvas->rect(x + 0.05, y + 0.05, 0.9, 0.9, s->entered[y][x] == s->step ? "palegreen" : "seagreen");
    snprintf(score, sizeof score, "%d apples", s->length - 3);
    canvas->text(0, -1, score, "white", 0);
}

const evoarena_game *evoarena_get_game(void) {
    static const char *const senses[] = {"blocked_left", "blocked_ahead", "blocked_right", "room_left", "room_ahead",
                                         "room_right",   "apple_ahead",   "apple_right",   NULL};
    static const char *const turns[] = {"left", "straight", "right", NULL};
    static const evoarena_action actions[] = {{"turn", turns, 0}, {NULL, NULL, 0}};
    static const evoarena_game game = {
        .version = EVOARENA_VERSION,
        .name = "snake",
        .state_size = sizeof(State),
        .players = 1,
        .max_steps = 3000,
        .decisions_per_second = 10,
        .senses = senses,
        .actions = actions,
        .reset = reset,
        .sense = sense,
        .act = act,
        .legal = NULL,
        .scripted = NULL,
        .draw = draw,
    };
    return &game;
}
