#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "io/image/data_stream.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// What matters in a NIfTI-1, NIfTI-2 or Analyze 7.5 header, under the standard's names. Positions
/// are in RAS.
struct NiftiHeader {
  std::endian order = std::endian::native;
  /// The header's own length in bytes.
  int sizeof_hdr = 348;
  /// The voxels are in a .img file.
  bool detached = false;
  std::vector<std::int64_t> sizes;
  ScalarType type = ScalarType::uint8;
  /// pixdim[0]: negative for a left-handed qform.
  double qfac = 1;
  Vec3 pixdim;
  double vox_offset = 0;
  double scl_slope = 1;
  double scl_inter = 0;
  LengthUnit unit = LengthUnit::mm;
  int qform_code = 0;
  int sform_code = 0;
  /// The quaternion's b, c and d.
  Vec3 quatern;
  Vec3 qoffset;
  /// Without a size.
  ImageGrid sform;
  /// Only written, and cut to 79 bytes.
  std::string descrip;
};

/// Leaves the stream at the header's end. Throws BadInput.
NiftiHeader read_nifti_header(DataStream& stream);

/// As NIfTI-1, with the four bytes that say that no extension follows.
std::string nifti_header_bytes(const NiftiHeader& header);

}  // namespace surfheat
