/* The kart's network, 40 -> 20 -> LSTM 20 -> 12, vectorised by hand for AVX2 and FMA, with every size a constant.
 * It uses the same rational tanh as evoarena. Each pass takes the layout that suits it best. */
#include <immintrin.h>
#include <string.h>

enum { INPUTS = 40, HIDDEN = 20, GATES = 80, OUTPUTS = 12, PADDED = 24 };
enum { LSTM_AT = (INPUTS + 1) * HIDDEN, HEAD_AT = LSTM_AT + (2 * HIDDEN + 1) * GATES };
enum { GENES = HEAD_AT + (HIDDEN + 1) * OUTPUTS };

typedef __m256 V;
#define INLINE static inline __attribute__((always_inline))
#define ALL _mm256_set1_ps
#define FMA _mm256_fmadd_ps

INLINE V tanh8(V x) {
    x = _mm256_min_ps(_mm256_max_ps(x, ALL(-7.046875f)), ALL(7.046875f));
    V u = x * x;
    V above = FMA(FMA(FMA(ALL(3.92995602e-06f), u, ALL(0.00227697691f)), u, ALL(0.123021694f)), u, ALL(0.999995687f));
    V below = FMA(FMA(FMA(ALL(0.000142349541f), u, ALL(0.0210721237f)), u, ALL(0.456340177f)), u, ALL(1));
    return x * above / below;
}

INLINE V sigmoid8(V x) { return FMA(tanh8(x * 0.5f), ALL(0.5f), ALL(0.5f)); }

/* An output's activation: 1 is tanh, 0.5 sigmoid and 0 linear. */
static const float SLOPES[16] __attribute__((aligned(32))) = {1, 1, .5, .5, 0, 0, 0, 0, 0, .5, .5, 1};

/* Eight episodes of one genome, an episode a lane: `width` sums stay in registers. */
INLINE void sums_by_episode(const float *weights, int columns, const V *x, int rows, V *out, int width) {
    for (int first = 0; first < columns; first += width) {
        V sums[12];
        for (int k = 0; k < width; k++) sums[k] = ALL(weights[rows * columns + first + k]);
        for (int row = 0; row < rows; row++)
            for (int k = 0; k < width; k++) sums[k] = FMA(ALL(weights[row * columns + first + k]), x[row], sums[k]);
        for (int k = 0; k < width; k++) out[first + k] = sums[k];
    }
}

/* inputs is (networks, steps, 40, 8) and outputs (networks, steps, 12, 8), both aligned. */
void eight_episodes(const float *genomes, int networks, int steps, const V *inputs, V *outputs) {
    for (const float *genome = genomes; genome < genomes + networks * GENES; genome += GENES) {
        V joined[2 * HIDDEN] = {0}, cells[HIDDEN] = {0}, gates[GATES], *memory = joined + HIDDEN;
        for (int step = 0; step < steps; step++, inputs += INPUTS, outputs += OUTPUTS) {
            sums_by_episode(genome, HIDDEN, inputs, INPUTS, joined, 10);
            for (int k = 0; k < HIDDEN; k++) joined[k] = tanh8(joined[k]);
            sums_by_episode(genome + LSTM_AT, GATES, joined, 2 * HIDDEN, gates, 10);
            for (int k = 0; k < 2 * HIDDEN; k++) gates[k] = sigmoid8(gates[k]);
            for (int k = 0; k < HIDDEN; k++)
                cells[k] = FMA(gates[HIDDEN + k], cells[k], gates[k] * tanh8(gates[2 * HIDDEN + k]));
            for (int k = 0; k < HIDDEN; k++) memory[k] = sigmoid8(gates[3 * HIDDEN + k]) * tanh8(cells[k]);
            sums_by_episode(genome + HEAD_AT, OUTPUTS, memory, HIDDEN, outputs, 12);
            for (int k = 0; k < OUTPUTS; k++)
                if (SLOPES[k]) outputs[k] = SLOPES[k] == 1 ? tanh8(outputs[k]) : sigmoid8(outputs[k]);
        }
    }
}

/* One episode, a unit a lane. A narrow layer splits its rows among `chains`, so that no sum waits for the last. */
INLINE void sums_by_unit(const V *weights, int vectors, const float *x, int rows, V *out, int chains) {
    V sums[12] = {0};
    for (int k = 0; k < vectors; k++) sums[k] = weights[rows * vectors + k];
    for (int row = 0; row < rows; row += chains)
        for (int k = 0; k < vectors * chains; k++)
            sums[k] = FMA(weights[row * vectors + k], ALL(x[row + k / vectors]), sums[k]);
    for (int k = vectors; k < vectors * chains; k++) sums[k % vectors] += sums[k];
    for (int k = 0; k < vectors; k++) out[k] = sums[k];
}

static void pad(V *to, int vectors, const float *from, int columns, int rows) {
    for (int row = 0; row <= rows; row++) memcpy(to + row * vectors, from + row * columns, columns * sizeof(float));
}

/* inputs is (networks, steps, 40) and outputs (networks, steps, 16), of which 12 count. */
void one_episode(const float *genomes, int networks, int steps, const float *inputs, V *outputs) {
    static V dense[(INPUTS + 1) * 3], lstm[(2 * HIDDEN + 1) * 10], head[(HIDDEN + 1) * 2];
    for (const float *genome = genomes; genome < genomes + networks * GENES; genome += GENES) {
        pad(dense, 3, genome, HIDDEN, INPUTS);
        pad(lstm, 10, genome + LSTM_AT, GATES, 2 * HIDDEN);
        pad(head, 2, genome + HEAD_AT, OUTPUTS, HIDDEN);
        float joined[HIDDEN + PADDED] = {0}, *memory = joined + HIDDEN;
        V cells[3] = {0}, first[3], gates[11] = {0};
        for (int step = 0; step < steps; step++, inputs += INPUTS, outputs += 2) {
            sums_by_unit(dense, 3, inputs, INPUTS, first, 4);
            for (int k = 0; k < 2; k++) _mm256_storeu_ps(joined + 8 * k, tanh8(first[k]));
            _mm_storeu_ps(joined + 16, _mm256_castps256_ps128(tanh8(first[2])));
            sums_by_unit(lstm, 10, joined, 2 * HIDDEN, gates, 1);
            for (int k = 0; k < 3; k++) {
#define GATE(n) _mm256_loadu_ps((float *)gates + n * HIDDEN + 8 * k)
                cells[k] = FMA(sigmoid8(GATE(1)), cells[k], sigmoid8(GATE(0)) * tanh8(GATE(2)));
                _mm256_storeu_ps(memory + 8 * k, sigmoid8(GATE(3)) * tanh8(cells[k]));
            }
            sums_by_unit(head, 2, memory, HIDDEN, outputs, 4);
            for (int k = 0; k < 2; k++) {
                V slope = _mm256_load_ps(SLOPES + 8 * k), squashed = FMA(tanh8(outputs[k] * slope), slope, 1 - slope);
                outputs[k] = _mm256_blendv_ps(squashed, outputs[k], _mm256_cmp_ps(slope, ALL(0), _CMP_EQ_OQ));
            }
        }
    }
}
