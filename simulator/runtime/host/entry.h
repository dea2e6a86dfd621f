// The way into the runtime from a program: its one instance, and the frame around each call.
#pragma once

#include <functional>

#include "runtime/runtime.h"

namespace warpsim {

// While one lives, the thread has the runtime to itself. The first makes the runtime, which is
// never destroyed, since the program's own destructors may call it.
struct Entry {
  Entry();
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry();

  Runtime& rt;
};

// For the handlers of signals and of the exit, which cannot always wait for an Entry. Null before
// the first.
Runtime* unlocked_runtime();

using Body = std::function<void(Runtime&)>;

// Runs the body of an API function, and turns an ApiError into a fault and a status.
cudaError_t api_call(const char* name, const Body& body);
// Likewise, for the functions that still work after a sticky error.
cudaError_t api_query(const char* name, const Body& body);
// Likewise, but it leaves cudaGetLastError alone. The status is the library's own.
int library_call(const char* name, const Body& body);

}  // namespace warpsim
