/* Lane unit: one step of one sequence. Each loop holds one function, so that its rounds overlap. */
#define LANES_DEPTH 2
#include "kernels/rnn/cells.h"
#include "src/rnn/loops.h"

static SBI_NOINLINE void open_gates(size_t n, const float *from_x, const float *from_h,
                                    float *gates)
{
    for (size_t i = 0; i < n; i += LANES)
        store(gates + i, sigmoid_f32(add(load(from_x + i), load(from_h + i))));
}

static void lstm(size_t n, const float *from_x, const float *from_h, float *gates, float *h,
                 float *c)
{
    open_gates(2 * n, from_x, from_h, gates);
    for (size_t i = 0; i < n; i += LANES) {
        vf32 g = add(load(from_x + 2 * n + i), load(from_h + 2 * n + i));
        store(c + i, lstm_memory(load(gates + i), load(gates + n + i), g, load(c + i)));
    }
    open_gates(n, from_x + 3 * n, from_h + 3 * n, gates);
    for (size_t i = 0; i < n; i += LANES)
        store(h + i, lstm_output(load(gates + i), load(c + i)));
}

static void gru(size_t n, const float *from_x, const float *from_h, float *gates, float *h,
                float *c)
{
    (void)c;
    open_gates(2 * n, from_x, from_h, gates);
    for (size_t i = 0; i < n; i += LANES)
        store(h + i, gru_output(load(gates + i), load(gates + n + i), load(from_x + 2 * n + i),
                                load(from_h + 2 * n + i), load(h + i)));
}

SBI_DEFINE const sbi_cell_loops SBI_PER_VARIANT(sbi_cells) = {lstm, gru};
