// `misuse`: two `extern __shared__` arrays are used as if they were apart.
//
// The sign is that a thread reads through one name what that name wrote and another has
// overwritten. A program that ever reads through one name what only the other wrote knows that they
// are one.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "observers/checks/watch.h"

namespace warpsim {

class DynamicArrays {
 public:
  explicit DynamicArrays(Watch& watch);

  void on_block_start(const Block& block) {
    if (!arrays_.empty()) bytes_[block.slot].clear();
  }
  // Of shared memory.
  void on_access(const Request& request) {
    if (!arrays_.empty() && request.target.shared->variable->dynamic) follow(request);
  }
  void finish();

 private:
  using Names = std::uint8_t;  // a bit for each of `arrays_`

  struct Byte {
    Names writers = 0, last = 0;
    std::uint32_t place = 0;  // of the last write
  };
  struct Clash {
    std::uint32_t read_at, overwritten_at;
    std::string thread;
  };

  const std::vector<Names>& names_in(const Function& function);
  [[nodiscard]] std::string name_of(Names name) const;
  void follow(const Request& request);
  void note_foreign_read(const Request& request, unsigned lane, Names name, const Byte& byte);

  Watch& watch_;
  std::vector<const ptx::Variable*> arrays_;  // empty unless the kernel has several
  std::unordered_map<const Function*, std::vector<Names>> names_;  // by slot
  Beside<std::vector<Byte>> bytes_;                                // by block
  Names read_ = 0;
  std::set<Names> known_as_one_;                      // pairs
  std::map<std::pair<Names, Names>, Clash> clashes_;  // by the reader and the overwriter
};

}  // namespace warpsim
