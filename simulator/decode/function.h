// A decoded function, ready to run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "decode/instruction.h"

namespace warpsim {

struct SlotInfo {
  bool wide = false;  // the first of two slots
  bool predicate = false;
  bool literal = false;
};

struct Literal {
  Slot slot;
  std::uint64_t bits;
  // What must be added: the frame's number, or Kernel::dynamic_shared_start.
  enum class Base : std::uint8_t { kNone, kFrame, kDynamicShared } base;
};

// A stretch of each thread's part of a frame: an array, or a call's argument.
struct LocalObject {
  std::size_t begin = 0, end = 0;
};

struct Call {
  std::vector<LocalObject> arguments, results;
  bool returns = false;  // it cannot end the thread
};

// A comparison of two integers, each of which changes by a fixed amount in every trip of a loop.
struct CounterTest {
  std::uint32_t pc;
  std::uint8_t relations;  // see decode/arithmetic/relations.h
  bool wide, is_signed;
};

// Code is laid out so that a loop is the range [first, latch], and only its latch jumps back.
struct Loop {
  std::uint32_t first = 0, latch = 0;
  std::uint32_t inner_end = 0;  // the loops nested in this one are those after it, up to here
  // The registers that decide whether the loop ends. If they repeat, it cannot end by itself.
  std::vector<Slot> state;
  bool closed = true;  // nor can another thread end it: its end depends on registers alone
  bool polls = false;  // it may be waiting for another thread
  std::vector<CounterTest> tests;  // on which its end depends
  bool counted = false;            // it cannot end until one of them changes its result
};

struct Function {
  std::string name, mangled_name;
  const ptx::Module* module = nullptr;
  std::vector<Instruction> code;
  std::vector<SlotInfo> slots;
  std::vector<Literal> literals;
  std::vector<Loop> loops;
  std::vector<Call> calls;
  std::vector<std::vector<std::uint32_t>> jump_tables;
  std::vector<std::string> unsupported;  // the text of what could not be decoded

  std::vector<LocalObject> locals{LocalObject{}};  // by tag; 0 is no object
  std::vector<LocalObject> parameters, results;    // of a __device__ function
  std::size_t frame_bytes = 0;                     // for each thread
  std::size_t local_bytes = 0;                     // the part of that which is .local

  std::set<unsigned> shared_tags;
  std::map<Slot, const ptx::Variable*> dynamic_arrays;  // the literals that point into one
  std::set<std::uint64_t> callees;
  bool has_maths_internals = false;  // it names a table or a helper of the maths library

  std::vector<Slot> maybe_unassigned;  // registers that some path reads before it writes them
  // Bit i: a store may go through the pointer in bytes 8i to 8i+7 of the kernel's parameters.
  std::uint64_t written_parameters = 0;
  bool writes_anywhere = false;
  bool independent_blocks = true;  // see Kernel; of its own code alone
};

// Where control can go from `pc`.
std::vector<std::uint32_t> successors(const Function& function, std::uint32_t pc);

}  // namespace warpsim
