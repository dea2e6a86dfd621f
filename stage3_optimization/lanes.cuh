// The lanes of a warp: how many there are, and the mask that has a bit for each.
#pragma once

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;
