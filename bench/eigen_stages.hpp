#pragma once

#include <memory>
#include <vector>

#include "bench/stage_loop.hpp"
#include "kernels/backend_options.hpp"
#include "kernels/stage.hpp"

namespace surfheat::bench {

/// The CPU's baseline: each stage is one fused update of the vectors and Eigen's row-major sparse
/// product, both on `thread_count()` OpenMP threads.
std::unique_ptr<StageLoop> eigen_stages(const CsrMatrix& matrix, Precision precision,
                                        const std::vector<Stage>& stages, const StartFields& start);

}  // namespace surfheat::bench
