/* A library with -DLIBRARY, and otherwise the program that calls it. */
int twice(int number);

#ifdef LIBRARY
static int add(int a, int b)
{
	return a + b;
}

int twice(int number)
{
	return add(number, number);
}
#else
int main(void)
{
	return twice(21) - 42;
}
#endif
