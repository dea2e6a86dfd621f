// Gives the names of a program's modules their addresses, and decodes functions on demand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "decode/function.h"
#include "decode/instruction_set.h"
#include "decode/kernel.h"
#include "decode/source_map.h"

namespace warpsim {

struct Symbol {
  ptx::Space space = ptx::Space::kGlobal;
  std::uint64_t address = 0;
  bool is_function = false;
  const ptx::Variable* variable = nullptr;  // of shared memory
};

struct SharedVariable {
  std::string name;
  std::size_t bytes = 0, alignment = 1;
  bool dynamic = false;
  std::uint64_t offset = 0;  // added to its tag; see kSharedAddresses
  // For a tag that mapa made: the variable's own, and the block of the cluster that is meant.
  unsigned mapped_from = 0, rank = 0;
  bool starts_written = false;
};

struct Callee {
  const ptx::Module* module = nullptr;
  const ptx::Function* text = nullptr;
  std::unique_ptr<Function> decoded;
};

class Linker {
 public:
  // Where a global or constant variable is kept.
  struct Storage {
    std::uint64_t address;
    std::byte* data;
  };
  using Allocate = std::function<Storage(const ptx::Variable& variable, std::size_t size)>;

  // Every `extern __shared__` array is the same memory.
  static constexpr unsigned kDynamicSharedTag = 1;

  Linker(std::vector<std::shared_ptr<const ptx::Module>> modules,
         const InstructionSet& instructions, Allocate allocate);

  const Kernel* kernel(const std::string& name);
  [[nodiscard]] const ptx::Variable* variable(const std::string& name) const;

  // A variable or function at module scope, as `module` sees it.
  std::optional<Symbol> find(const ptx::Module& module, const std::string& name);
  unsigned shared_tag(const ptx::Variable& variable);
  std::uint64_t shared_address(const ptx::Variable& variable);
  // Of the part of each block's shared memory that the system keeps.
  std::uint64_t reserved_shared_address();
  // The tag of the same variable in the block of that rank; above kMaxTags when none is left.
  unsigned mapped_tag(unsigned tag, unsigned rank);
  // The address of a global or constant variable, which is allocated on first use.
  std::uint64_t place(const ptx::Module& module, const ptx::Variable& variable);

  // Null unless `address` is a function's.
  Callee* callee_at(std::uint64_t address);
  const Function& decode(Callee& callee);

  // Null for a tag that no variable has.
  [[nodiscard]] const SharedVariable* shared_variable(unsigned tag) const {
    return tag > 0 && tag < shared_.size() ? &shared_[tag] : nullptr;
  }
  SourceMap& places() { return places_; }
  [[nodiscard]] const InstructionSet& instructions() const { return instructions_; }

 private:
  struct Definition {
    const ptx::Module* module = nullptr;
    const ptx::Variable* variable = nullptr;
    std::uint64_t function = 0;
  };

  void define(const ptx::Module& module, const std::string& name, bool defined, bool visible,
              const Definition& definition);
  [[nodiscard]] const Definition* lookup(const ptx::Module* module, const std::string& name) const;
  void measure(Kernel& kernel, std::uint64_t entry);

  std::vector<std::shared_ptr<const ptx::Module>> modules_;
  const InstructionSet& instructions_;
  Allocate allocate_;
  // Under a module, what it defines; under null, what is defined anywhere.
  std::map<const ptx::Module*, std::map<std::string, Definition>> definitions_;
  std::map<std::string, Definition> declarations_;
  std::deque<Callee> callees_;
  std::map<const ptx::Variable*, std::uint64_t> addresses_;
  ptx::Variable reserved_shared_;
  std::map<const ptx::Variable*, unsigned> shared_tags_;
  std::map<std::pair<unsigned, unsigned>, unsigned> mapped_tags_;  // by tag and rank
  std::deque<SharedVariable> shared_{2};
  std::uint64_t shared_floor_ = 0;  // the lowest offset in the kernel being decoded
  std::map<std::string, Kernel> kernels_;
  SourceMap places_;
};

}  // namespace warpsim
