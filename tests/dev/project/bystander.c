/* Nothing but a new compiler is a reason to compile this again. */
int compiler(void)
{
    return COMPILER;
}
