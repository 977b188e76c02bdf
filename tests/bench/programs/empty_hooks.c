/* Preloaded, it takes the place of the C library's profiler in a program built with -pg. */
void mcount(void)
{
}

void __monstartup(void)
{
}

void _mcleanup(void)
{
}
