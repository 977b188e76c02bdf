/* Does nothing. */
int main(void)
{
}
