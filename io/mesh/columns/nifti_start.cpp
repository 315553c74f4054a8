#include "io/mesh/columns/nifti_start.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "io/text/binary.hpp"

namespace surfheat {

NiftiStart::NiftiStart(FrameStream& stream) {
  constexpr std::size_t nifti1_size = 348;
  constexpr std::size_t extension_flags = 4;
  const std::filesystem::path& file = stream.input().file();
  bytes = stream.take(nifti1_size + extension_flags);
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    if (BinaryReader(file, bytes, order).read<std::int32_t>() == nifti2_header_size) {
      bytes += stream.take(nifti2_header_size - nifti1_size);
    }
  }
  DataStream fields(file, bytes, false);
  header = read_nifti_header(fields);
  constexpr int most_mebibytes = 128;
  if (!(header.vox_offset >= 0 && header.vox_offset <= most_mebibytes * 0x1p20)) {
    throw BadInput(file, fmt::format("its values start at byte {}, and the limit for a header "
                                     "is {} MiB",
                                     header.vox_offset, most_mebibytes));
  }
  // Some writers leave the offset 0.
  const std::size_t size = std::max(static_cast<std::size_t>(header.vox_offset), bytes.size());
  stream.expect(size - bytes.size(), 1);
  bytes += stream.take(size - bytes.size());
}

bool NiftiStart::is_scaled() const {
  return std::isnormal(header.scl_slope) &&
         (header.scl_slope != 1 || std::isnormal(header.scl_inter));
}

void NiftiStart::scale(std::span<double> values) const {
  if (is_scaled()) {
    const double intercept = std::isfinite(header.scl_inter) ? header.scl_inter : 0;
    for (double& value : values) {
      value = header.scl_slope * value + intercept;
    }
  }
}

std::string NiftiStart::bytes_for(ScalarType type) const {
  if (type == header.type && !is_scaled()) {
    return bytes;
  }
  const bool is_nifti2 = header.sizeof_hdr == nifti2_header_size;
  std::string changed = bytes;
  const auto put_pair = [&](std::size_t place, ScalarType field, double first, double second) {
    std::string numbers;
    BinaryWriter(numbers, header.order).write(first, field);
    BinaryWriter(numbers, header.order).write(second, field);
    changed.replace(place, numbers.size(), numbers);
  };
  // datatype and bitpix, and then scl_slope and scl_inter.
  const bool is_wide = type == ScalarType::float64;
  put_pair(is_nifti2 ? 12 : 70, ScalarType::int16, is_wide ? 64 : 16, is_wide ? 64 : 32);
  put_pair(is_nifti2 ? 176 : 112, is_nifti2 ? ScalarType::float64 : ScalarType::float32, 1, 0);
  return changed;
}

}  // namespace surfheat
