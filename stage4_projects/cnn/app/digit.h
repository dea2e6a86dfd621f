// Makes a picture of one digit look like those that the network was trained on.
#pragma once

#include <string>
#include <vector>

#include "common/files/pictures.h"

namespace warpwise {

// 28 x 28 floats, from 0 for paper to 1 for ink. As in MNIST, the digit fits a square of 20, and
// its centre of mass is in the middle. `name` is the file's, for messages.
std::vector<float> digit_in(const Picture& picture, const std::string& name);

}  // namespace warpwise
