#pragma once

#include <vector>

#include "core/context.hpp"
#include "mesh/mask/contents.hpp"
#include "mesh/mask/selection.hpp"

namespace surfheat {

/// The entries of `labels` (from count_labels) that the choices mean, each once, in the order
/// chosen, and none empty. No choices mean all but 0. Throws BadInput if none is left.
std::vector<LabelContents> choose_labels(const std::vector<LabelContents>& labels,
                                         const std::vector<LabelChoice>& choices, Notices& notices);

}  // namespace surfheat
