#include <stdlib.h>

#include "draws.h"

enum { LENGTH = 3 * 65536 + 77 };

Test(threads, large_fills_equal_small_pieces_on_any_threads)
{
    sb_stream stream = sb_stream_from_seed(2026, "threads");
    static uint64_t pieces[LENGTH];
    for (size_t k = 0; draw_at(k) != NULL; k++) {
        const draw *d = draw_at(k);
        for (size_t i = 0; i < LENGTH; i += 1000)
            (void)draw_fill(d, LENGTH - i < 1000 ? LENGTH - i : 1000, stream, k + i,
                            (char *)pieces + i * draw_size(d));
        for (size_t threads = 1; threads <= 3; threads += 2) {
            cr_assert_eq(sb_set_threads(threads), SB_OK);
            void *whole = draw_new(d, LENGTH, stream, k);
            assert_same_draws(d, LENGTH, k, whole, pieces);
            free(whole);
        }
    }
}

Test(threads, a_dropout_mask_is_the_same_at_every_thread_count)
{
    static uint8_t alone[(LENGTH + 7) / 8], shared[(LENGTH + 7) / 8];
    sb_stream stream = sb_stream_from_seed(2026, "threads");
    for (size_t threads = 1; threads <= 8; threads++) {
        memset(shared, 0, sizeof shared);
        cr_assert_eq(sb_set_threads(threads), SB_OK);
        cr_assert_eq(sb_dropout_mask(LENGTH, stream, 3, 0.4, threads == 1 ? alone : shared), SB_OK);
        cr_assert(threads == 1 || memcmp(alone, shared, sizeof alone) == 0, "%zu threads", threads);
    }
}
