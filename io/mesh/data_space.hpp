#pragma once

namespace surfheat {

/// The key in `Surface::metadata` of what a GIFTI file is to call its coordinates.
inline constexpr const char* data_space_key = "DataSpace";

/// RAS millimetres that lie on their scan as they are.
inline constexpr const char* scanner_data_space = "NIFTI_XFORM_SCANNER_ANAT";

}  // namespace surfheat
