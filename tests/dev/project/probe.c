#include "config.h"

#include <stdio.h>

#if HAVE_HEADER
#include <optional/header.h>
#else
#define HEADER 0
#endif

int compiler(void);

int main(void)
{
    printf("header=%d module=%d option=%d compiler=%d\n", HEADER, MODULE, OPTION, compiler());
    return 0;
}
