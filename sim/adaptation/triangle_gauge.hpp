#pragma once

#include <memory>

#include "sim/adaptation/error_gauge.hpp"

namespace surfheat {

/// A shell's. Its pieces are the bubbles' cells, and then the model's terms. The first three must
/// outlive it.
std::unique_ptr<ErrorGauge> make_triangle_gauge(const TriangleMesh& mesh, const ErrorModel& model,
                                                const Mirrored<Index>& row_of_unknown,
                                                Scrutiny scrutiny);

}  // namespace surfheat
