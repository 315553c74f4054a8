#pragma once

#include <cstdint>

#include "core/host_device.hpp"
#include "core/index.hpp"

namespace surfheat {

/// SplitMix64's last step, by which every bit of the result depends on every bit given.
SURFHEAT_HOST_DEVICE inline std::uint64_t stirred(std::uint64_t bits) {
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31U;
}

/// Fibonacci hashing: neighbours land far apart, and since the factor is odd, no two alike.
SURFHEAT_HOST_DEVICE inline std::uint32_t shuffled(Index index) {
  return static_cast<std::uint32_t>(index) * 0x9e3779b1U;
}

/// For rounds in which the lowest bid wins. It is below all bids of earlier rounds, and shuffled,
/// so that a chain of neighbours does not wait on its first.
using Bid = unsigned long long;
SURFHEAT_HOST_DEVICE inline Bid bid_of(Index bidder, unsigned round) {
  return Bid{~round} << 32U | shuffled(bidder);
}

}  // namespace surfheat
