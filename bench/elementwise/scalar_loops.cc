#include "formulas.h"

call_loop scalar_loop(const sb_kernel *kernel)
{
    return kernel->input_type == SB_F32 ? linked_loop<float, float>(kernel)
                                        : linked_loop<double, double>(kernel);
}
