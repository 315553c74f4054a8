#pragma once

#include "bench/stage_loop.hpp"
#include "mesh/packing.hpp"

namespace surfheat::bench {

/// The rate of diffusion at unit diffusivity, in this order. `loss` is by vertex, or empty.
CsrMatrix as_csr(const CotangentOperator& cotangent, const std::vector<double>& loss,
                 const RowOrder& order);

}  // namespace surfheat::bench
