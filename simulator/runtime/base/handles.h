// The objects behind the API's opaque pointers. No handle is used twice, so a stale one is caught.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "machine/memory/arena.h"
#include "runtime/base/api_error.h"

namespace warpsim {

inline void* new_handle() {
  static std::uint64_t last = 0x5000'0000;
  return pointer_to(last += 16);
}

template <class Handle, class Object>
class Handles {
 public:
  explicit Handles(const char* noun, cudaError_t error = cudaErrorInvalidResourceHandle)
      : noun_(noun), error_(error) {}

  Handle add(std::shared_ptr<Object> object) {
    const auto handle = static_cast<Handle>(new_handle());
    objects_[handle] = std::move(object);
    return handle;
  }

  const std::shared_ptr<Object>& share(Handle handle) const {
    const auto known = objects_.find(handle);
    if (known == objects_.end()) {
      fail(error_, std::string("the ") + noun_ + " was never created, or has been destroyed");
    }
    return known->second;
  }

  Object& operator[](Handle handle) const { return *share(handle); }

  void remove(Handle handle) {
    share(handle);
    objects_.erase(handle);
  }

  void remove_on(int device) {
    for (auto it = objects_.begin(); it != objects_.end();) {
      it = it->second->device == device ? objects_.erase(it) : std::next(it);
    }
  }

 private:
  const char* noun_;
  cudaError_t error_;
  std::map<Handle, std::shared_ptr<Object>> objects_;
};

}  // namespace warpsim
