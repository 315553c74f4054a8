#pragma once

#include <memory>
#include <vector>

#include "bench/stage_loop.hpp"
#include "kernels/backend.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat::bench {

/// surfheat's own stages. `backend` must outlive them.
std::unique_ptr<StageLoop> backend_stages(Backend& backend, const std::vector<Stage>& stages,
                                          const StartFields& start);

/// Gives the back end this loss on each row, in 1/s, as convection does in a run.
void set_loss(Backend& backend, const PackedOperator& packed, const std::vector<double>& loss);

}  // namespace surfheat::bench
