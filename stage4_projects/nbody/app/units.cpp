#include "stage4_projects/nbody/app/units.h"

#include <strings.h>

#include <algorithm>

#include "common/files/files.h"
#include "common/support/text.h"

using warpwise::format;
using warpwise::Table;
using warpwise::UserError;

namespace {

constexpr std::size_t kColumns = 7, kMass = 6;

std::size_t column_named(const Table& table, const std::string& name, const std::string& path) {
  const auto matches = [&](const std::string& each) {
    return strcasecmp(each.c_str(), name.c_str()) == 0 ||
           (name == "mass" && strcasecmp(each.c_str(), "m") == 0);
  };
  const auto found = std::find_if(table.names.begin(), table.names.end(), matches);
  if (found != table.names.end()) return found - table.names.begin();
  throw UserError(path + " has no column named " + name +
                  ". It needs x, y, z, vx, vy, vz and mass");
}

}  // namespace

Table as_bodies(const Table& table, const std::string& path) {
  std::array<std::size_t, kColumns> places = {};
  for (std::size_t j = 0; j < kColumns; ++j) {
    places[j] = table.names.empty() ? j : column_named(table, kBodyColumns[j], path);
  }
  if (table.columns != kColumns) {
    throw UserError(format(
        "%s has %zu columns, but needs 7: x, y, z, vx, vy, vz and mass. --ignore leaves one out",
        path.c_str(), table.columns));
  }
  Table bodies = {kColumns, kBodyColumns, {}, table.lines};
  double total = 0;
  for (std::size_t i = 0; i < table.rows(); ++i) {
    for (const std::size_t place : places)
      bodies.values.push_back(table.values[i * kColumns + place]);
    const double mass = bodies.values.back();
    if (mass < 0)
      throw UserError(format("%s:%d: the mass %g is negative", path.c_str(), table.lines[i], mass));
    total += mass;
  }
  if (total == 0) throw UserError("no body in " + path + " has any mass");
  return bodies;
}

Units::Units(const Table& bodies, double gravity) {
  const std::vector<double>& values = bodies.values;
  for (std::size_t at = 0; at < values.size(); at += kColumns) mass_ += values[at + kMass];
  for (std::size_t at = 0; at < values.size(); at += kColumns) {
    for (std::size_t j = 0; j < kMass; ++j)
      centre_[j] += values[at + j] * (values[at + kMass] / mass_);
  }
  double squares = 0;
  for (std::size_t at = 0; at < values.size(); at += kColumns) {
    for (std::size_t j = 0; j < 3; ++j) squares += std::pow(values[at + j] - centre_[j], 2);
  }
  length_ = squares > 0 ? std::sqrt(squares / static_cast<double>(bodies.rows())) : 1;
  time_ = length_ * std::sqrt(length_ / gravity / mass_);
}

Galaxy Units::into(const Table& bodies) const {
  Galaxy state;
  for (std::size_t at = 0; at < bodies.values.size(); at += kColumns) {
    const auto scaled = [&](std::size_t j) {
      return static_cast<float>((bodies.values[at + j] - centre_[j]) / (j < 3 ? length_ : speed()));
    };
    const auto mass = static_cast<float>(bodies.values[at + kMass] / mass_);
    state.bodies.push_back({scaled(0), scaled(1), scaled(2), mass});
    state.velocities.push_back({scaled(3), scaled(4), scaled(5), 0});
  }
  return state;
}

Table Units::out_of(const Galaxy& state, Table bodies, double elapsed) const {
  for (std::size_t i = 0; i < state.bodies.size(); ++i) {
    const float4 at = state.bodies[i], v = state.velocities[i];
    const std::array<float, 3> position = {at.x, at.y, at.z}, velocity = {v.x, v.y, v.z};
    for (std::size_t j = 0; j < 3; ++j) {
      bodies.values[i * kColumns + j] =
          position[j] * length_ + centre_[j] + centre_[j + 3] * elapsed;
      bodies.values[i * kColumns + j + 3] = velocity[j] * speed() + centre_[j + 3];
    }
  }
  return bodies;
}
