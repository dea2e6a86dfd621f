// What an observer keeps beside the machine's frames, warps, blocks or arrays, by their numbers.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace warpsim {

// An entry is made when it is first asked for, and then stays where it is.
template <class T>
class Beside {
 public:
  T& operator[](std::size_t number) {
    return number < entries_.size() && entries_[number] ? *entries_[number] : make(number);
  }

 private:
  [[gnu::noinline]] T& make(std::size_t number) {
    if (number >= entries_.size()) entries_.resize(number + 1);
    return *(entries_[number] = std::make_unique<T>());
  }

  std::vector<std::unique_ptr<T>> entries_;
};

}  // namespace warpsim
