#pragma once

#include "core/context.hpp"
#include "io/image/dicom_elements.hpp"
#include "mesh/mask/image.hpp"

namespace surfheat {

/// A DICOM segmentation: binary, fractional or a label map. Segments keep their numbers as labels,
/// and share a layer unless they overlap. Fractions get a layer for each segment. Throws
/// BadInput.
Image read_dicom_segments(const DicomElements& elements, Notices& notices);

}  // namespace surfheat
