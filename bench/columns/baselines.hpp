#pragma once

#include <memory>

#include "kernels/columns/column_backend.hpp"
#include "kernels/packed_operator.hpp"

/// Other ways to step many columns on a GPU, in float32. Neither knows gaps.
namespace surfheat::bench {

/// cuSPARSE's algorithms for a CSR matrix times a dense one.
inline constexpr int spmm_algorithms = 3;

/// Each stage is one fused update of the previous term, onto which cuSPARSE's SpMM adds the product
/// with I + `step` A. So each stage's `applied` must be `step` times its `current`. Columns are
/// interleaved, as cuSPARSE prefers, and `algorithm` counts from 1.
std::unique_ptr<ColumnBackend> cusparse_columns(const PackedOperator& packed, double step,
                                                int algorithm);

/// surfheat's own stage on layered 2D textures, with four columns in each texel.
std::unique_ptr<ColumnBackend> layered_columns(const PackedOperator& packed);

}  // namespace surfheat::bench
