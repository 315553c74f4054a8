#pragma once

#include <memory>

#include "sim/adaptation/error_gauge.hpp"
#include "sim/solid/solid_model.hpp"

namespace surfheat {

/// A solid's, whose pieces are cells. It judges by how far a cell's neighbours lie from the linear
/// field that fits them best. Of a mask's voxels, those at the surface or at another material are
/// left out, since their staircase is the data's own. `model` must outlive it.
std::unique_ptr<ErrorGauge> make_cell_gauge(const SolidModel& model, const Problem& problem,
                                            Scrutiny scrutiny);

}  // namespace surfheat
