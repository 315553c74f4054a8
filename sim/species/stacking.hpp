#pragma once

#include <vector>

#include "sim/assembly/network.hpp"

namespace surfheat {

/// A power of two for a field's capacities, conductances and loads, with which it weighs about as
/// much as the first. That changes no rate, and a linear solve of all then neglects none.
double weight_beside(const Network& first, const Network& own);

/// Takes the conduction out of a field that stays put.
void immobilise(Network& network);

/// One network, whose rows are those of each field in turn, filled to whole tiles. Nothing conducts
/// between two fields, and their loads read each other. It has the first's schedule.
Network stack(std::vector<Network> fields);

}  // namespace surfheat
