// Turns a table of bodies in the user's units into floats near 1, and back.
#pragma once

#include <array>
#include <string>

#include "common/files/csv.h"
#include "stage4_projects/nbody/app/galaxy.h"

// The columns of a table of bodies, in the order that the functions here use.
inline const std::vector<std::string> kBodyColumns = {"x", "y", "z", "vx", "vy", "vz", "mass"};

// The table with its columns in that order. Throws a UserError if it does not describe bodies.
warpwise::Table as_bodies(const warpwise::Table& table, const std::string& path);

// The steps take G = 1, and a float cannot hold the cube of a distance in metres. In these units
// the total mass is 1, the bodies are about 1 from their centre of mass, and that stands still at
// 0.
class Units {
 public:
  Units(const warpwise::Table& bodies, double gravity);

  [[nodiscard]] Galaxy into(const warpwise::Table& bodies) const;
  // `bodies` as they are after `elapsed`, in the user's time, when the simulation holds `state`.
  [[nodiscard]] warpwise::Table out_of(const Galaxy& state, warpwise::Table bodies,
                                       double elapsed) const;

  // What 1 is, in the user's units.
  [[nodiscard]] double length() const { return length_; }
  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] double energy() const { return mass_ * speed() * speed(); }

 private:
  [[nodiscard]] double speed() const { return length_ / time_; }

  std::array<double, 6> centre_ = {};  // the position and velocity of the centre of mass
  double mass_ = 0, length_ = 0, time_ = 0;
};
