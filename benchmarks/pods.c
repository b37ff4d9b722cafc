/* The pod rules in plain C, on the same records as src/evoarena/worlds/pods/sim/records.py. Run by pods_against_c.py. */
#include <math.h>
#include <stdint.h>

typedef struct {
    double x, y, vx, vy, heading, mark_x, mark_y, goal_x, goal_y;
    int64_t progress, clock, shield, boost_spent;
    double impulse, impact_x, impact_y;
} Pod;

typedef struct {
    double x, y, thrust;
    int64_t kind;
} Command;

typedef struct {
    const double *checkpoints;
    int count, finish;
} Course;

enum { THRUST, BOOST, SHIELD };
static const double MAX_TURN = 18 * (M_PI / 180);

static void obey(Pod *pod, const Command *command, int is_first_turn) {
    double power = command->thrust;
    if (command->kind == BOOST) {
        power = pod->boost_spent ? 200 : 650;
        pod->boost_spent = 1;
    }
    if (command->kind == SHIELD) pod->shield = 4;
    if (pod->shield > 0) power = 0;
    if (command->x == pod->x && command->y == pod->y) return;
    double bearing = atan2(command->y - pod->y, command->x - pod->x);
    double error = fmod(bearing - (is_first_turn ? 0 : pod->heading), 2 * M_PI);
    double turn = fmod(2 * error, 2 * M_PI) - error;
    if (is_first_turn) pod->heading = turn;
    else if (turn < -MAX_TURN) pod->heading -= MAX_TURN;
    else if (turn > MAX_TURN) pod->heading += MAX_TURN;
    else pod->heading = bearing;
    pod->vx += cos(pod->heading) * power;
    pod->vy += sin(pod->heading) * power;
}

static double contact_time(const Pod *a, const Pod *b) {
    double dx = b->x - a->x, dy = b->y - a->y, wx = b->vx - a->vx, wy = b->vy - a->vy;
    double gap = dx * dx + dy * dy - 640000, approach = dx * wx + dy * wy, speed = wx * wx + wy * wy;
    if (gap <= 0) return 0;
    double reach = approach * approach - speed * gap;
    return approach > 0 || speed == 0 || reach < 0 ? 2 : (-approach - sqrt(reach)) / speed;
}

static void bounce(Pod *a, Pod *b) {
    double dx = b->x - a->x, dy = b->y - a->y, distance = sqrt(dx * dx + dy * dy);
    double nx = dx / distance, ny = dy / distance, give_a = a->shield == 4 ? 0.1 : 1, give_b = b->shield == 4 ? 0.1 : 1;
    double force = (nx * (a->vx - b->vx) + ny * (a->vy - b->vy)) / (give_a + give_b);
    double impulse = force + (force < 120 ? 120 : force);
    a->vx -= nx * impulse * give_a, a->vy -= ny * impulse * give_a;
    b->vx += nx * impulse * give_b, b->vy += ny * impulse * give_b;
    if (distance <= 800) {
        double push = (800 - distance) / 2 + 0.00001;
        a->x -= nx * push, a->y -= ny * push;
        b->x += nx * push, b->y += ny * push;
    }
}

static void test_checkpoint(Pod *pod, const Course *course) {
    double x = pod->mark_x, y = pod->mark_y, qx = pod->x - x, qy = pod->y - y;
    double along = (pod->goal_x - x) * qx + (pod->goal_y - y) * qy;
    if (along > 0) {
        double share = along / (qx * qx + qy * qy);
        x = share > 1 ? pod->x : x + share * qx;
        y = share > 1 ? pod->y : y + share * qy;
    }
    if ((x - pod->goal_x) * (x - pod->goal_x) + (y - pod->goal_y) * (y - pod->goal_y) < 360000) {
        if (pod->progress < course->finish) pod->progress++;
        pod->clock = 100;
        pod->goal_x = course->checkpoints[2 * (pod->progress % course->count)];
        pod->goal_y = course->checkpoints[2 * (pod->progress % course->count) + 1];
    }
    pod->mark_x = pod->x, pod->mark_y = pod->y;
}

static void play_turn(Pod *pods, const Command *commands, const Course *course, int is_first_turn) {
    for (int i = 0; i < 4; i++) {
        pods[i].mark_x = pods[i].x, pods[i].mark_y = pods[i].y;
        obey(&pods[i], &commands[i], is_first_turn);
    }
    for (double left = 1; left > 0;) {
        double time = left;
        int first = -1, second = -1;
        for (int a = 3; a > 0; a--)
            for (int b = a - 1; b >= 0; b--) {
                double contact = contact_time(&pods[a], &pods[b]);
                if (contact <= time) time = contact, first = a, second = b;
            }
        for (int i = 0; i < 4; i++) pods[i].x += pods[i].vx * time, pods[i].y += pods[i].vy * time;
        left -= time;
        if (first >= 0) bounce(&pods[first], &pods[second]);
        for (int i = 0; i < 4 && left > 0; i++) test_checkpoint(&pods[i], course);
    }
    for (Pod *pod = pods; pod < pods + 4; pod++) {
        pod->vx = trunc(pod->vx * 0.85), pod->vy = trunc(pod->vy * 0.85);
        pod->x = floor(pod->x + 0.5), pod->y = floor(pod->y + 0.5);
        if (pod->shield > 0) pod->shield--;
        test_checkpoint(pod, course);
        pod->clock--;
    }
}

void play_all(Pod *pods, const Command *commands, int turns, const double *checkpoints, int count, int finish) {
    Course course = {checkpoints, count, finish};
    for (int turn = 0; turn < turns; turn++) play_turn(pods, commands + 4 * turn, &course, turn == 0);
}
