/* The twin of CROWD in shaped_games.py: entities, and a grid of planes. */
#include <math.h>
#include "evoarena.h"

typedef struct {
    int count, lamp;
    double at[5][2];
} Crowd;

static void gather(void *state, uint64_t *dice) {
    Crowd *crowd = (Crowd *)state;
    crowd->count = 1 + (int)(5 * evoarena_uniform(dice));
    crowd->lamp = (int)(9 * evoarena_uniform(dice));
    for (int person = 0; person < crowd->count; person++) {
        crowd->at[person][0] = 2 * evoarena_uniform(dice) - 1;
        crowd->at[person][1] = evoarena_uniform(dice);
    }
}

static void sense(const void *state, int player, float *senses) {
    const Crowd *crowd = (const Crowd *)state;
    (void)player;
    for (int person = 0; person < crowd->count; person++) {
        senses[3 * person] = 1;
        senses[3 * person + 1] = (float)crowd->at[person][0];
        senses[3 * person + 2] = (float)crowd->at[person][1];
    }
    senses[15 + 2 * crowd->lamp] = 1;
}

static int point(void *state, const float *actions, double *rewards, uint64_t *dice) {
    const Crowd *crowd = (const Crowd *)state;
    double rightmost = -1;
    (void)dice;
    for (int person = 0; person < crowd->count; person++) rightmost = fmax(rightmost, crowd->at[person][0]);
    rewards[0] -= fabs(actions[0] - rightmost);
    return 1;
}

const evoarena_game *evoarena_get_game(void) {
    static const char *const senses[] = {"people", "lamps", NULL};
    static const char *const fields[] = {"x", "y", NULL};
    static const evoarena_grid grids[] = {{"lamps", 3, 3, .planes = 2}, {0}};
    static const evoarena_entities entities[] = {{"people", 5, fields}, {0}};
    static const evoarena_action actions[] = {{.name = "point"}, {0}};
    static const evoarena_game game = {
        .version = EVOARENA_VERSION, .name = "crowd", .state_size = sizeof(Crowd), .players = 1, .max_steps = 1,
        .senses = senses, .grids = grids, .entities = entities, .actions = actions,
        .reset = gather, .sense = sense, .act = point,
    };
    return &game;
}
