#pragma once

#include <cstddef>
#include <future>

#include "app/sweep/ledger.hpp"
#include "app/sweep/ranks.hpp"

/// What ranks say to each other. Rank 0 gives orders, and each of the others answers each order but
/// the last.
namespace surfheat {

/// On rank 0: has the others list the cases and open their devices. Throws InputError, once all
/// have answered, if one could not, or sees other cases.
void prepare_team(Ranks& ranks, const Cases& cases, std::size_t sample);

/// On rank 0: gives each of the others a case. Then another thread takes their results and gives
/// them more, and no one else may use `ranks` until the future is ready.
std::future<void> serve_team(Ranks& ranks, Ledger& ledger, Console& console);

enum class Ending { done, failed, bad_input, interrupted };

/// On rank 0, last.
void dismiss_team(Ranks& ranks, Ending ending);

/// On every other rank: follows orders until the last.
Ending work_in_team(Ranks& ranks, const SweepOptions& options, Console& console);

}  // namespace surfheat
