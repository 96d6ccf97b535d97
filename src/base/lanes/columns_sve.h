/* The operations of columns.h for SVE. It has no constant number of rows to shuffle, so it gathers
 * eight bytes from each row: one column of doubles, two of floats or four of halves. */
#ifndef SBI_BASE_LANES_COLUMNS_SVE_H
#define SBI_BASE_LANES_COLUMNS_SVE_H

namespace
{

/* The two columns that share each word. */
template <class F>
SBI_INLINE void visit_half_pair(sb_type type, size_t c, svuint32_t words, F use)
{
    const svbool_t every = svptrue_b8();
    if (type == SB_BF16) {
        use(c, svreinterpret_f32(svlsl_x(every, words, 16)));
        use(c + 1, svreinterpret_f32(svand_x(every, words, 0xffff0000U)));
    } else {
        use(c, svcvt_f32_x(every, svreinterpret_f16(words)));
        use(c + 1, svcvt_f32_x(every, svreinterpret_f16(svlsr_x(every, words, 16))));
    }
}

/* Calls use(j, column j) for n columns from `first` on, in order. */
template <class T, class F>
SBI_INLINE void visit_columns(sb_type type, size_t first, size_t n, const void *p, ptrdiff_t stride,
                              F use)
{
    const svbool_t every = svptrue_b8();
    const auto size = static_cast<size_t>(sbi_element_size(type));
    const int64_t pitch = stride * sbi_element_size(type);
    const svint64_t upper_rows = svindex_s64(0, pitch);
    const svint64_t lower_rows = svindex_s64(pitch * static_cast<int64_t>(svcntd()), pitch);
    for (size_t j = first; j < first + n; j += 8 / size) {
        const auto *at = reinterpret_cast<const double *>(static_cast<const char *>(p) + j * size);
        svfloat64_t upper = svld1_gather_offset(every, at, upper_rows);
        svfloat64_t lower = svld1_gather_offset(every, at, lower_rows);
        if constexpr (sizeof(T) == 8) {
            use(j, svcreate2(upper, lower));
        } else {
            svuint32_t left = svuzp1(svreinterpret_u32(upper), svreinterpret_u32(lower));
            svuint32_t right = svuzp2(svreinterpret_u32(upper), svreinterpret_u32(lower));
            if (type == SB_F32) {
                use(j, svreinterpret_f32(left));
                use(j + 1, svreinterpret_f32(right));
            } else {
                visit_half_pair(type, j, left, use);
                visit_half_pair(type, j + 2, right, use);
            }
        }
    }
}

SBI_INLINE void copy_columns_of(sb_type type, size_t n, const void *p, ptrdiff_t stride, real *to,
                                size_t to_stride)
{
    visit_columns<real>(type, 0, n, p, stride, [&](size_t j, vreal column) SBI_LAMBDA {
        store(to + j * to_stride, column);
    });
}

SBI_INLINE void copy_columns(size_t n, const real *p, ptrdiff_t stride, real *to, size_t to_stride)
{
    copy_columns_of(REAL_TYPE, n, p, stride, to, to_stride);
}

SBI_INLINE void mul_add_columns_of(sb_type type, size_t first, size_t n, size_t /*length*/,
                                   const void *p, ptrdiff_t stride, size_t rows, const real *x,
                                   ptrdiff_t x_stride, vreal *const *sums)
{
    visit_columns<real>(type, first, n, p, stride, [&](size_t j, vreal column) SBI_LAMBDA {
        UNROLL(8)
        for (size_t r = 0; r < rows; r++)
            *sums[r] = mul_add(column, (x + j)[static_cast<ptrdiff_t>(r) * x_stride], *sums[r]);
    });
}

} // namespace

#endif
