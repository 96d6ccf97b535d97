/* The sizes that the loops and their plan share. */
#ifndef SBI_KERNELS_LINALG_TILE_H
#define SBI_KERNELS_LINALG_TILE_H

/* The most rows whose chains run side by side. */
enum { SBI_TILE_ROWS = 6 };

/* Steps of k in the blocked product. They fix its bits. */
enum { SBI_STRETCH = 128, SBI_GROUP = 32 * SBI_STRETCH };

#endif
