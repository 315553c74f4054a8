#pragma once

#include <memory>
#include <vector>

#include "bench/stage_loop.hpp"
#include "kernels/backend_options.hpp"
#include "kernels/stage.hpp"

namespace surfheat::bench {

enum class SparseForm { csr, sliced_ell };

/// The baseline: each stage is cuSPARSE's product and one fused update of the vectors, and all
/// are replayed from a CUDA graph.
std::unique_ptr<StageLoop> cusparse_stages(const CsrMatrix& matrix, SparseForm form,
                                           Precision precision, const std::vector<Stage>& stages,
                                           const StartFields& start);

}  // namespace surfheat::bench
