// Numerical favourites: gravity between bodies, option prices, a 2D wave and ray marching.
#include "timed.cuh"

template <bool kFast>
__device__ void pull(float4 me, float4 other, float4& a) {
  float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
  float r2 = x * x + y * y + z * z + 1e-4f, inverse = rsqrtf(r2);
  float f = kFast ? other.w * inverse * inverse * inverse : other.w / (r2 * sqrtf(r2));
  a.x += f * x, a.y += f * y, a.z += f * z;
}
__global__ void gravity(const float4* body, float4* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = body[i], a = {};
  for (int j = 0; j < n; ++j) pull<false>(me, body[j], a);
  out[i] = a;
}
__global__ void gravity_tiled(const float4* body, float4* out, int n) {
  __shared__ float4 tile[128];
  int i = blockIdx.x * 128 + threadIdx.x;
  float4 me = body[i], a = {};
  for (int first = 0; first < n; first += 128) {
    tile[threadIdx.x] = body[first + threadIdx.x];
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < 128; ++j) pull<true>(me, tile[j], a);
    __syncthreads();
  }
  out[i] = a;
}
template <typename Real>
__global__ void black_scholes(const Real* in, Real* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Real spot = 5 + 25 * in[i], strike = 5 + 40 * in[n + i], years = 1 + 4 * in[2 * n + i];
  Real rate = 0.02, sigma = 0.3, spread = sigma * sqrt(years);
  Real d = (log(spot / strike) + (rate + sigma * sigma / 2) * years) / spread;
  Real present = strike * exp(-rate * years);
  Real call = spot * normcdf(d) - present * normcdf(d - spread);
  out[i] = call;
  out[n + i] = call - spot + present;
}
__global__ void wave(const double* now, const double* before, double* next, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
  int i = y * side + x;
  double curve = now[i - 1] + now[i + 1] + now[i - side] + now[i + side] - 4 * now[i];
  next[i] = 2 * now[i] - before[i] + 0.2 * curve;
}
__global__ void march(float* out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float u = 2.0f * x / side - 1, v = 2.0f * y / side - 1, w = rsqrtf(u * u + v * v + 1), t = 0;
  for (int step = 0; step < 96 && t < 40; ++step) {
    float px = u * w * t + 1.3f, py = v * w * t + 0.7f, pz = w * t + 2;
    px -= 4 * rintf(px / 4), pz -= 4 * rintf(pz / 4);
    float d = fminf(sqrtf(px * px + py * py + pz * pz) - 1, py + 1);
    if (d < 1e-3f) break;
    t += d;
  }
  out[y * side + x] = expf(-0.1f * t);
}

int main() {
  const int bodies = 8192, n = 1 << 21, side = 2000;
  float *in = floats(3 * n), *out = zeros<float>(2 * n);
  double *wide = array<double>(4 * n, unit), *wide_out = zeros<double>(2 * n);
  timed("n-body plain", [&] { gravity<<<bodies / 256, 256>>>((float4*)in, (float4*)out, bodies); });
  timed("n-body tiled",
        [&] { gravity_tiled<<<bodies / 128, 128>>>((float4*)in, (float4*)out, bodies); });
  timed("black-scholes float", [&] { black_scholes<<<n / 128, 128>>>(in, out, n); });
  timed("black-scholes double", [&] { black_scholes<<<n / 128, 128>>>(wide, wide_out, n); });
  timed("wave 32x8", [&] {
    wave<<<dim3(blocks(side, 32), side / 8), dim3(32, 8)>>>(wide, wide + 2 * n, wide_out, side);
  });
  timed("wave 1x128", [&] {
    wave<<<dim3(side, blocks(side, 128)), dim3(1, 128)>>>(wide, wide + 2 * n, wide_out, side);
  });
  timed("ray marching", [&] { march<<<dim3(128, 128), dim3(8, 8)>>>(out, 1024); });
}
