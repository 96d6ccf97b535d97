/* The most rows whose chains run side by side. */
#ifndef SBI_KERNELS_LINALG_TILE_H
#define SBI_KERNELS_LINALG_TILE_H

enum { SBI_TILE_ROWS = 6 };

#endif
