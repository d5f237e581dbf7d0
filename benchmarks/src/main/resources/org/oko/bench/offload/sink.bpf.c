/* The cheapest receiver. The device counts what it drops. */
enum { DROP = 1 };

__attribute__((section("xdp"), used)) int sink(void *context)
{
    return DROP;
}
