#pragma once

#include <vector>

#include "mesh/mask/contents.hpp"
#include "mesh/mask/selection.hpp"

namespace surfheat {

/// The labels that `choices` name, or without any all but 0. Throws BadInput, without the file's
/// name, if there are none or the image holds no labels.
std::vector<LabelContents> labels_to_separate(const Image& image, std::vector<LabelChoice> choices,
                                              Notices& notices);

/// What `select_voxels` gives for one of those, at the cost of its box and not of the image.
Mask select_label(const Image& image, const LabelContents& label);

}  // namespace surfheat
