// Work on bytes: checksums of packets, substring search and edit distance.
#include "timed.cuh"

using Byte = unsigned char;
__constant__ unsigned constant_table[256];

__host__ __device__ unsigned crc_bits(unsigned c) {
  for (int bit = 0; bit < 8; ++bit) c = c >> 1 ^ (c & 1 ? 0xedb88320u : 0);
  return c;
}
template <bool kTable>
__global__ void crc(const Byte* data, unsigned* out, int length) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned c = ~0u;
  for (int k = 0; k < length; ++k) {
    c ^= data[i * length + k];
    c = kTable ? constant_table[c & 255] ^ c >> 8 : crc_bits(c);
  }
  out[i] = ~c;
}
__global__ void crc_shared(const unsigned* data, unsigned* out, int words) {
  __shared__ unsigned table[256];
  table[threadIdx.x] = crc_bits(threadIdx.x);
  __syncthreads();
  int i = blockIdx.x * 256 + threadIdx.x;
  unsigned c = ~0u;
  for (int k = 0; k < words; ++k) {
    c ^= data[k * gridDim.x * 256 + i];
    for (int b = 0; b < 4; ++b) c = table[c & 255] ^ c >> 8;
  }
  out[i] = ~c;
}
__global__ void matches(const Byte* text, int n, const Byte* pattern, int m, unsigned* count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, k = 0;
  if (i + m > n) return;
  while (k < m && text[i + k] == pattern[k]) ++k;
  if (k == m) atomicAdd(count, 1);
}
__global__ void edit_by_thread(const Byte* text, unsigned* out, int m) {
  int pair = blockIdx.x * blockDim.x + threadIdx.x, row[65];
  const Byte *a = text + 2 * m * pair, *b = a + m;
  for (int j = 0; j <= m; ++j) row[j] = j;
  for (int i = 1; i <= m; ++i) {
    int corner = row[0];
    row[0] = i;
    for (int j = 1; j <= m; ++j) {
      int best = min(min(row[j], row[j - 1]) + 1, corner + (a[i - 1] != b[j - 1]));
      corner = row[j];
      row[j] = best;
    }
  }
  out[pair] = row[m];
}
__global__ void edit_wavefront(const Byte* text, unsigned* out, int m) {
  __shared__ int diagonal[3][129];
  const Byte *a = text + 2 * m * blockIdx.x, *b = a + m;
  int i = threadIdx.x + 1;
  for (int d = 0; d <= 2 * m; ++d) {
    int *now = diagonal[d % 3], *last = diagonal[(d + 2) % 3], *older = diagonal[(d + 1) % 3];
    int j = d - i;
    if (i == 1) now[0] = d;
    if (j == 0) now[i] = d;
    if (j >= 1 && j <= m)
      now[i] = min(min(last[i], last[i - 1]) + 1, older[i - 1] + (a[i - 1] != b[j - 1]));
    __syncthreads();
  }
  if (i == m) out[blockIdx.x] = diagonal[2 * m % 3][m];
}

int main() {
  const int n = 1 << 23, packets = n / 256;
  Byte* data = array<Byte>(n, mix);
  Byte* dna = array<Byte>(n, [](int i) { return "ACGT"[mix(i) % 4]; });
  unsigned *out = zeros<unsigned>(packets), table[256];
  for (int i = 0; i < 256; ++i) table[i] = crc_bits(i);
  check(cudaMemcpyToSymbol(constant_table, table, sizeof table));
  timed("crc by bits", [&] { crc<false><<<packets / 128, 128>>>(data, out, 256); });
  timed("crc constant table", [&] { crc<true><<<packets / 128, 128>>>(data, out, 256); });
  timed("crc shared table", [&] { crc_shared<<<packets / 256, 256>>>((unsigned*)data, out, 64); });
  timed("match in bytes", [&] { matches<<<n / 256, 256>>>(data, n, data + 999, 12, out); });
  timed("match in dna", [&] { matches<<<n / 256, 256>>>(dna, n, dna + 999, 12, out); });
  timed("edit distance by thread", [&] { edit_by_thread<<<128, 128>>>(dna, out, 48); });
  timed("edit distance wavefront", [&] { edit_wavefront<<<2048, 128>>>(dna, out, 128); });
}
