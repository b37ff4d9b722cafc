/* RAID of seat_games.py, which uses all that version 2 of evoarena.h adds. It is C99 and C++11. */
#include "evoarena.h"

typedef struct {
    int tick, alive[3], secret;
} Raid;

static void redeal(void *state, int player, uint64_t *dice) {
    (void)player;
    ((Raid *)state)->secret = (int)(3 * evoarena_uniform(dice));
}

static void reset(void *state, uint64_t *dice) {
    for (int player = 0; player < 3; player++) ((Raid *)state)->alive[player] = 1;
    redeal(state, 0, dice);
}

static int acting(const void *state, int player) {
    const Raid *s = (const Raid *)state;
    return 256 * (s->alive[player] && (player == 0 || s->tick % 2 == player - 1)); /* any int but 0 is true */
}

static void sense(const void *state, int player, float *senses) {
    const Raid *s = (const Raid *)state;
    (void)player;
    senses[0] = (float)(s->secret - 1);
    senses[1] = (float)s->tick / 8;
    senses[2] = (float)(s->alive[1] - s->alive[2]);
}

static void legal(const void *state, int player, bool *allowed) {
    allowed[(((const Raid *)state)->secret + player) % 3] = false;
}

static int act(void *state, const float *actions, double *rewards, uint64_t *dice) {
    Raid *s = (Raid *)state;
    int target = (int)actions[0];
    for (int player = 0; player < 3; player++)
        rewards[player] += actions[2 * player] * actions[2 * player + 1] + 0.25 * player;
    if (target && actions[1] > 0 && evoarena_uniform(dice) < 0.5) s->alive[target] = 0;
    s->tick++;
    redeal(state, 0, dice);
    return s->alive[1] + s->alive[2] == 0;
}

static int winner(const void *state) {
    int left = ((const Raid *)state)->alive[1] + ((const Raid *)state)->alive[2];
    return left == 0 ? 0 : left == 1 ? -1 : 1;
}

static void lunge(const void *state, int player, float *actions, uint64_t *dice) {
    actions[0] = (float)((((const Raid *)state)->secret + player + 1 + (int)(2 * evoarena_uniform(dice))) % 3);
    actions[1] = 1;
}

static void draw(const void *state, const evoarena_canvas *canvas) {
    (void)state;
    canvas->rect(0, 0, 3, 1, "white");
}

static int click(const void *state, double x, double y) {
    (void)state, (void)y;
    return x >= 0 && x < 3 ? (int)x : -1;
}

const evoarena_game *evoarena_get_game(void) {
    static const char *const senses[] = {"secret", "tick", "balance", NULL};
    static const char *const roles[] = {"hero", "guard", "guard"};
    static const int teams[] = {0, 1, 1};
    static const evoarena_action actions[] = {{"target", NULL, 3}, {"force", NULL, 0}, {NULL, NULL, 0}};
    static const evoarena_scripted scripted[] = {{"lunge", lunge}, {NULL, NULL}};
    static const evoarena_game game = {
        EVOARENA_VERSION, "raid", sizeof(Raid), 3, 8, 1, senses, actions, reset, sense, act, legal, scripted, draw,
        acting, teams, roles, winner, false, redeal, click, NULL, NULL,
    };
    return &game;
}
