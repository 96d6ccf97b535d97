/* Element-wise work in one pass: each chunk stays in cache through all the steps of its recipe. */
#include "src/layers/internal.h"
#include "src/layers/tensor.h"

enum { CHUNK = 512, GRAIN = 1 << 15, MOST_VECTORS = 5 };
enum { PARAMETER, GRADIENT, MEAN, VELOCITY = MEAN, SQUARE, PEAK };

typedef struct pass pass;

/* Takes the vectors in the working type, with null for an absent one. `spare` holds a chunk. */
typedef void chunk_recipe(const pass *p, size_t n, void *const *vectors, void *spare);

struct pass {
    chunk_recipe *recipe;
    const void *args;
    sbi_arithmetic w;
    sbi_view vectors[MOST_VECTORS];
    unsigned read, written; /* a bit for each vector */
};

static void run_chunks(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const pass *p = context;
    double buffers[MOST_VECTORS + 1][CHUNK] SBI_ALIGNED;
    for (size_t at = first; at < first + count; at += CHUNK) {
        size_t n = sbi_least(first + count - at, CHUNK);
        void *dense[MOST_VECTORS] = {NULL};
        for (size_t i = 0; i < MOST_VECTORS; i++) {
            sbi_view x = sbi_from(p->vectors[i], 0, at);
            if (p->read >> i & 1)
                dense[i] = (void *)sbi_dense_row(worker->variant, n, x, p->w.type, buffers[i]);
            else if (p->written >> i & 1)
                dense[i] = sbi_is_dense(x, p->w.type) ? x.data : (char *)buffers[i];
        }
        p->recipe(p, n, dense, buffers[MOST_VECTORS]);
        for (size_t i = 0; i < MOST_VECTORS; i++)
            if (p->written >> i & 1 && dense[i] == buffers[i])
                sbi_stage(worker->variant, 1, n, sbi_from(p->vectors[i], 0, at),
                          sbi_view_of(dense[i], p->w.type, 0, 1));
    }
}

static sb_status run_pass(sbi_call *call, size_t n, pass *p)
{
    p->w = sbi_arithmetic_for(call->variant, p->vectors[0].type);
    sbi_choose_threads(call, n, GRAIN);
    sbi_share(call, n, sbi_piece_size(call, n, n, CHUNK), run_chunks, p);
    return SB_OK;
}

static void one_step(const pass *p, size_t n, void *const *v, void *spare)
{
    (void)spare;
    sbi_evaluate(&p->w, *(const sbi_step *)p->args, n, v[0], v[1], v[2], v[3]);
}

typedef struct {
    size_t n;
    pass pass;
} mapping;

static sb_status map(sbi_call *call, void *arguments)
{
    mapping *m = arguments;
    return run_pass(call, m->n, &m->pass);
}

sb_status sbi_map_step(sbi_step step, size_t n, sbi_view y, const sbi_view inputs[3])
{
    mapping m = {n,
                 {one_step, &step, .vectors = {y, inputs[0], inputs[1], inputs[2]}, .written = 1}};
    for (size_t i = 0; i < 3; i++)
        m.pass.read |= (unsigned)(inputs[i].data != NULL) << (i + 1);
    return sbi_run(__func__, map, &m);
}

static const void *gradient_of(const sbi_arithmetic *w, size_t n, void *const *v, bool maximise,
                               double decay, void *spare)
{
    const void *g = v[GRADIENT];
    if (maximise) {
        sbi_evaluate(w, sbi_scaling(-1), n, spare, g, NULL, NULL);
        g = spare;
    }
    if (decay == 0)
        return g;
    sbi_evaluate(w, sbi_step_of(SBI_PLUS_MULTIPLE, decay), n, spare, g, v[PARAMETER], NULL);
    return spare;
}

static void adam(const pass *p, size_t n, void *const *v, void *spare)
{
    const sb_adam_args *a = p->args;
    const sbi_arithmetic *w = &p->w;
    const void *g = gradient_of(w, n, v, a->maximise, a->decoupled ? 0 : a->weight_decay, spare);
    if (a->decoupled && a->weight_decay != 0)
        sbi_evaluate(w, sbi_scaling(1 - a->rate * a->weight_decay), n, v[PARAMETER], v[PARAMETER],
                     NULL, NULL);
    sbi_evaluate(w, sbi_interpolation(1 - a->beta1), n, v[MEAN], v[MEAN], g, NULL);
    sbi_evaluate(w, sbi_scaling(a->beta2), n, v[SQUARE], v[SQUARE], NULL, NULL);
    sbi_evaluate(w, sbi_step_of(SBI_PLUS_PRODUCT, 1 - a->beta2), n, v[SQUARE], v[SQUARE], g, g);
    if (v[PEAK] != NULL)
        sbi_evaluate(w, sbi_step_of(SBI_GREATER, 0), n, v[PEAK], v[PEAK], v[SQUARE], NULL);
    sbi_step deviation = {SBI_ROOT_OVER, a->root_correction != 0 ? a->root_correction : 1, a->eps,
                          0};
    sbi_evaluate(w, deviation, n, spare, v[v[PEAK] != NULL ? PEAK : SQUARE], NULL, NULL);
    double rate = -a->rate / (a->mean_correction != 0 ? a->mean_correction : 1);
    sbi_evaluate(w, sbi_step_of(SBI_PLUS_QUOTIENT, rate), n, v[PARAMETER], v[PARAMETER], v[MEAN],
                 spare);
}

static void sgd(const pass *p, size_t n, void *const *v, void *spare)
{
    const sb_sgd_args *a = p->args;
    const sbi_arithmetic *w = &p->w;
    const void *g = gradient_of(w, n, v, a->maximise, a->weight_decay, spare);
    void *velocity = v[VELOCITY];
    if (velocity != NULL) {
        sbi_evaluate(w, sbi_scaling(a->first ? 1 : a->momentum), n, velocity,
                     a->first ? g : velocity, NULL, NULL);
        if (!a->first)
            sbi_evaluate(w, sbi_step_of(SBI_PLUS_MULTIPLE, 1 - a->dampening), n, velocity, velocity,
                         g, NULL);
        if (a->nesterov)
            sbi_evaluate(w, sbi_step_of(SBI_PLUS_MULTIPLE, a->momentum), n, spare, g, velocity,
                         NULL);
        g = a->nesterov ? spare : velocity;
    }
    sbi_evaluate(w, sbi_step_of(SBI_PLUS_MULTIPLE, -a->rate), n, v[PARAMETER], v[PARAMETER], g,
                 NULL);
}

/* The tensors come in the order of the vectors, and only the last may be absent. */
static sb_status optimise(sbi_call *call, pass p, size_t count, const sb_tensor *const *tensors,
                          const char *const *names)
{
    const sb_tensor vector = sbi_vector_of(NULL, SB_F32, tensors[PARAMETER]->shape[0]);
    sbi_operand operands[MOST_VECTORS];
    for (size_t i = 0; i < count; i++) {
        const sb_tensor *x = tensors[i];
        operands[i > GRADIENT ? i : GRADIENT - i] = (sbi_operand){
            names[i], i == GRADIENT ? SBI_INPUT : SBI_OUTPUT, i + 1 == count, x, &vector};
        p.vectors[i] = sbi_view_of(x->data, x->type, 0, x->strides[0]);
        p.read |= (unsigned)(x->rank > 0) << i;
    }
    p.written = p.read & ~(1U << GRADIENT);
    sb_status status = sbi_check_tensors(call->function, count, operands);
    return status != SB_OK ? status : run_pass(call, vector.shape[0], &p);
}

static sb_status adam_step(sbi_call *call, void *arguments)
{
    SBI_READ_ARGUMENTS(sb_adam_args, maximise);
    static const char *const NAMES[] = {"parameter", "gradient", "mean", "square", "peak"};
    const sb_tensor *tensors[] = {&a->parameter, &a->gradient, &a->mean, &a->square, &a->peak};
    return optimise(call, (pass){.recipe = adam, .args = a}, SBI_COUNT(tensors), tensors, NAMES);
}

static sb_status sgd_step(sbi_call *call, void *arguments)
{
    SBI_READ_ARGUMENTS(sb_sgd_args, maximise);
    static const char *const NAMES[] = {"parameter", "gradient", "velocity"};
    const sb_tensor *tensors[] = {&a->parameter, &a->gradient, &a->velocity};
    return optimise(call, (pass){.recipe = sgd, .args = a}, SBI_COUNT(tensors), tensors, NAMES);
}

sb_status sb_adam_step(const sb_adam_args *args)
{
    return sbi_run(__func__, adam_step, (void *)args);
}

sb_status sb_sgd_step(const sb_sgd_args *args)
{
    return sbi_run(__func__, sgd_step, (void *)args);
}
