#pragma once

#include <memory>

#include "api/sweep/ranks.hpp"

namespace surfheat {

/// The ranks, if a launcher started several; else null. Without a launcher's variables it loads no
/// MPI. It leaves each rank one GPU. Throws BadInput if there are several that cannot be joined.
std::unique_ptr<Ranks> join_launch();

/// This rank's share of its node's cores. Every rank calls it.
int share_of_cores(Ranks& ranks);

}  // namespace surfheat
