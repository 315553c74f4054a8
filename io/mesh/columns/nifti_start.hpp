#pragma once

#include <span>
#include <string>

#include "io/image/nifti_header.hpp"
#include "io/mesh/columns/frame_stream.hpp"

namespace surfheat {

/// All that stands before the values in a .nii file, of per-vertex data or of CIFTI.
struct NiftiStart {
  /// Leaves the stream at the first value. Throws BadInput.
  explicit NiftiStart(FrameStream& stream);

  bool is_scaled() const;
  /// From what is stored to what it means.
  void scale(std::span<double> values) const;
  /// `bytes`, for values that are not scaled, and are float32 or float64.
  std::string bytes_for(ScalarType type) const;

  NiftiHeader header;
  /// The header and its extensions.
  std::string bytes;
};

inline constexpr int nifti2_header_size = 540;

}  // namespace surfheat
