// A kernel's printf, at the corners of its formats. formats.txt is what an H200 printed.
#include <cmath>
#include <cstddef>
#include <cstdio>

// Each line ends with what the call returned.
#define SHOW(...) printf(" -> %d\n", printf(__VA_ARGS__))
#define EIGHT_FIELDS "%d %d %d %d %d %d %d %d "
#define EIGHT(k) i + k, i + k + 1, i + k + 2, i + k + 3, i + k + 4, i + k + 5, i + k + 6, i + k + 7
#define FIELDS EIGHT_FIELDS EIGHT_FIELDS EIGHT_FIELDS EIGHT_FIELDS
#define VALUES EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)

__global__ void sizes(int i, long long wide) {
  SHOW("h [%hd] [%hu] [%hx]", i + 40000, -i, -i);
  SHOW("l [%ld] [%lu] [%llx] [%#llo] [%lli]", wide, wide, wide, wide, wide);
}

__global__ void fields(int i, double x, double infinity) {
  SHOW("flags [%+d] [% d] [%-6d] [%06d] [%#x] [%+.3d]", i, i, i, -i, i, i);
  SHOW("width [%*d] [%*d] [%*.2f]", i, i, -i, i, i + 3, x);
  SHOW("floats [%F] [%lf] [%le] [%lg] [%a] [%.2A]", x, x, x, x, x, x);
  SHOW("special [%f] [%e] [%G] [%f]", infinity, -infinity, infinity, -x * 0);
  SHOW("letters [%c] [%3c] [%-3c]", 60 + i, 60 + i, 60 + i);
  SHOW("percent [%%] [%5%] [%d]", i);
  SHOW("trailing [%d] 100%%", i);
  SHOW("unknown [%y] [%d]", i, i + 1);
}

// A GPU knows none of these fields. With a known one after them, it prints garbage too.
__global__ void strays(int i, double x, size_t size) {
  SHOW("size [%zu]", size);
  SHOW("sizes [%zd] [%zx] [%jd] [%td]", size, size, size, size);
  SHOW("after an int [%d] [%zu] [%zu]", i, size, size + 1);
  SHOW("precision [%.*f]", i - 3, x);
  SHOW("width and precision [%*.*f]", i + 3, i - 3, x);
  SHOW("grouping [%'d]", i);
  SHOW("long double [%Lf]", x);
}

__global__ void counts(int i, const char* none) {
  char local[] = {'a', 'b', static_cast<char>('a' + i), 0};
  SHOW("strings [%s] [%.2s] [%5s]", local, local, local);
  SHOW("null [%p] [%s]", none, none);
  SHOW("no argument");
  SHOW("spare argument %d", i, i);
  SHOW("32 arguments " FIELDS, VALUES);
  SHOW(none);
}

int main() {
  sizes<<<1, 1>>>(5, -5000000000);
  fields<<<1, 1>>>(5, 3.14159265, INFINITY);
  counts<<<1, 1>>>(5, nullptr);
  strays<<<1, 1>>>(5, 3.14159265, 77);
  return cudaDeviceSynchronize();
}
