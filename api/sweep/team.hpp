#pragma once

#include <cstddef>
#include <future>

#include "api/sweep/ledger.hpp"
#include "api/sweep/ranks.hpp"

/// What ranks say to each other. Rank 0 gives orders, and each of the others answers each order but
/// the last.
namespace surfheat {

/// On rank 0: has the others list the cases and open their devices. Throws BadInput, once all
/// have answered, if one could not, or sees other cases.
void prepare_team(Ranks& ranks, const Cases& cases, std::size_t sample);

/// On rank 0: gives each of the others a case. Then another thread takes their results and gives
/// them more, and no one else may use `ranks` until the future is ready.
std::future<void> serve_team(Ranks& ranks, Ledger& ledger, Context& context);

enum class Ending { done, failed, bad_input, interrupted };

/// On rank 0, last.
void dismiss_team(Ranks& ranks, Ending ending);

/// On every other rank: follows orders until the last.
Ending work_in_team(Ranks& ranks, const Case& problem, const SweepOptions& options,
                    const Isolation& isolation, Context& context);

}  // namespace surfheat
