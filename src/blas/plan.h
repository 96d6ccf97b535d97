/* Checked calls, and what the files that make them share. */
#ifndef SBI_BLAS_PLAN_H
#define SBI_BLAS_PLAN_H

#include "src/blas/internal.h"
#include "src/blas/loops.h"

/* Each has threads and scratch of its own, so a body may make several. */
SBI_EXTERN void sbi_plan_update(const sbi_call *call, sbi_update *u);
SBI_EXTERN void sbi_plan_triangular(const sbi_call *call, const sbi_triangular *t);

/* updates.c: on this thread, in scratch for any update up to these sizes, or in none. */
SBI_EXTERN size_t sbi_update_scratch_bytes(sb_type type, size_t parts, bool staged, size_t m,
                                           size_t n, size_t k);
SBI_EXTERN void sbi_run_update(const sbi_call *worker, const sbi_update *u);

/* Does an update that is quickest without scratch, or else returns false. */
SBI_EXTERN bool sbi_update_in_place(size_t variant, const sbi_update *u);

/* Turns an update into the equal one that the loops take best. */
SBI_EXTERN void sbi_orient_update(sbi_update *u);

/* Whether it is a real product of plain blocks. */
SBI_EXTERN bool sbi_is_gemm(const sbi_update *u);
SBI_EXTERN sb_status sbi_share_gemm(sbi_call *call, const sbi_update *u);

static inline double sbi_real_at(sb_type type, const void *p, size_t i)
{
    return type == SB_F64 ? ((const double *)p)[i] : ((const float *)p)[i];
}

/* Rounds it. */
SBI_EXTERN void sbi_set_real(sb_type type, void *p, size_t i, double value);

static inline sbi_scalar sbi_scalar_at(const sbi_routine *r, const void *p, unsigned real_if)
{
    if (p == NULL)
        return (sbi_scalar){1, 0};
    bool complex = r->parts == 2 && (r->traits & real_if) == 0;
    return (sbi_scalar){sbi_real_at(r->type, p, 0), complex ? sbi_real_at(r->type, p, 1) : 0};
}

static inline bool sbi_equals(sbi_scalar s, double re)
{
    return s.re == re && s.im == 0;
}

/* A vector as a matrix of one row. With a negative increment, it starts at its far end. */
static inline sbi_matrix sbi_row_of(const sbi_routine *r, void *x, int64_t n, int64_t increment)
{
    ptrdiff_t stride = increment * (ptrdiff_t)r->parts;
    char *first =
        stride < 0 && n > 0 ? (char *)x - (n - 1) * stride * sbi_element_size(r->type) : x;
    return (sbi_matrix){first, 0, stride, SBI_ALL_DIAGONALS, SBI_ALL_DIAGONALS, .compact = false};
}

#endif
