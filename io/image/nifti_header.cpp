#include "io/image/nifti_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

using enum ScalarType;

/// Where a field or an array starts in the header, and its type.
struct Field {
  std::size_t offset;
  ScalarType type;
};

struct Layout {
  int size;
  std::size_t magic;
  Field dim, datatype, bitpix, pixdim, vox_offset, scaling, xyzt_units, form_codes, quatern, srow;
};

constexpr Layout nifti1{348,          344,           {40, int16},    {70, int16},
                        {72, int16},  {76, float32}, {108, float32}, {112, float32},
                        {123, uint8}, {252, int16},  {256, float32}, {280, float32}};
constexpr Layout nifti2{540,
                        4,
                        {16, int64},
                        {12, int16},
                        {14, int16},
                        {104, float64},
                        {168, int64},
                        {176, float64},
                        {500, int32},
                        {344, int32},
                        {352, float64},
                        {400, float64}};

constexpr std::array<std::pair<int, ScalarType>, 10> datatypes{{{2, uint8},
                                                                {4, int16},
                                                                {8, int32},
                                                                {16, float32},
                                                                {64, float64},
                                                                {256, int8},
                                                                {512, uint16},
                                                                {768, uint32},
                                                                {1024, int64},
                                                                {1280, uint64}}};

/// By their code in xyzt_units, where 0 means unknown.
constexpr std::array units{LengthUnit::mm, LengthUnit::m, LengthUnit::mm, LengthUnit::um};

std::pair<Layout, std::endian> recognise(const std::filesystem::path& file,
                                         std::string_view first_bytes) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const auto size = BinaryReader(file, first_bytes, order).read<std::int32_t>();
    if (size == nifti1.size || size == nifti2.size) {
      return {size == nifti1.size ? nifti1 : nifti2, order};
    }
  }
  throw BadInput(file, "is not a NIfTI file: it does not start with a header's size");
}

ScalarType type_for_datatype(const std::filesystem::path& file, int datatype) {
  for (const auto& [code, type] : datatypes) {
    if (code == datatype) {
      return type;
    }
  }
  throw BadInput(file, fmt::format("has voxels of NIfTI datatype {}; a mask has one integer or "
                                   "real number a voxel, not a colour or a complex number",
                                   datatype));
}

}  // namespace

NiftiHeader read_nifti_header(DataStream& stream) {
  const std::filesystem::path& file = stream.file();
  std::string bytes = stream.take(4);
  NiftiHeader header;
  Layout layout{};
  std::tie(layout, header.order) = recognise(file, bytes);
  header.sizeof_hdr = layout.size;
  bytes += stream.take(layout.size - bytes.size());
  const auto get = [&](Field field, int index = 0) {
    const std::size_t offset = field.offset + index * size_of(field.type);
    return BinaryReader(file, std::string_view(bytes).substr(offset), header.order)
        .read(field.type);
  };
  const auto get_vector = [&](Field field, int first, int stride) {
    return Vec3{get(field, first), get(field, first + stride), get(field, first + 2 * stride)};
  };

  const double rank = get(layout.dim);
  if (rank < 1 || rank > 7) {
    throw BadInput(file, fmt::format("is corrupt: its header gives {} dimensions", rank));
  }
  for (int axis = 1; axis <= rank; ++axis) {
    // Writers leave 0 for an unused axis past the third.
    const double size = std::min(get(layout.dim, axis), 0x1p62);
    header.sizes.push_back(axis > 3 && size == 0 ? 1 : static_cast<std::int64_t>(size));
  }
  header.type = type_for_datatype(file, static_cast<int>(get(layout.datatype)));
  header.qfac = get(layout.pixdim);
  header.pixdim = get_vector(layout.pixdim, 1, 1);
  header.vox_offset = get(layout.vox_offset);
  header.scl_slope = get(layout.scaling, 0);
  header.scl_inter = get(layout.scaling, 1);

  const std::string magic = bytes.substr(layout.magic, 2);
  header.detached = magic != "n+";
  if (magic != "n+" && magic != "ni") {
    return header;  // Analyze keeps other things in the remaining fields.
  }
  const int unit_code = static_cast<int>(get(layout.xyzt_units)) & 7;
  header.unit = unit_code < std::ssize(units) ? units.at(unit_code) : LengthUnit::mm;
  header.qform_code = static_cast<int>(get(layout.form_codes, 0));
  header.sform_code = static_cast<int>(get(layout.form_codes, 1));
  header.quatern = get_vector(layout.quatern, 0, 1);
  header.qoffset = get_vector(layout.quatern, 3, 1);
  for (int axis = 0; axis < 3; ++axis) {
    header.sform.axes[axis] = get_vector(layout.srow, axis, 4);
  }
  header.sform.origin = get_vector(layout.srow, 3, 4);
  return header;
}

std::string nifti_header_bytes(const NiftiHeader& header) {
  const Layout& layout = nifti1;
  std::string bytes(layout.size + 4, '\0');
  const auto put = [&](Field field, int index, double value) {
    std::string number;
    BinaryWriter(number, header.order).write(value, field.type);
    bytes.replace(field.offset + index * number.size(), number.size(), number);
  };
  const auto put_vector = [&](Field field, int first, int stride, const Vec3& vector) {
    for (int i = 0; i < 3; ++i) {
      put(field, first + i * stride, vector[i]);
    }
  };

  put({0, int32}, 0, layout.size);
  const auto rank = static_cast<int>(header.sizes.size());
  put(layout.dim, 0, rank);
  for (int axis = 0; axis < 7; ++axis) {
    put(layout.dim, axis + 1, axis < rank ? static_cast<double>(header.sizes[axis]) : 1);
  }
  put(layout.datatype, 0,
      std::ranges::find(datatypes, header.type, &std::pair<int, ScalarType>::second)->first);
  put(layout.bitpix, 0, 8 * static_cast<double>(size_of(header.type)));
  put(layout.pixdim, 0, header.qfac);
  put_vector(layout.pixdim, 1, 1, header.pixdim);
  put(layout.vox_offset, 0, header.detached ? 0 : static_cast<double>(bytes.size()));
  put(layout.scaling, 0, header.scl_slope);
  put(layout.scaling, 1, header.scl_inter);
  put(layout.xyzt_units, 0,
      static_cast<double>(std::find(units.begin() + 1, units.end(), header.unit) - units.begin()));
  put(layout.form_codes, 0, header.qform_code);
  put(layout.form_codes, 1, header.sform_code);
  put_vector(layout.quatern, 0, 1, header.quatern);
  put_vector(layout.quatern, 3, 1, header.qoffset);
  for (int axis = 0; axis < 3; ++axis) {
    put_vector(layout.srow, axis, 4, header.sform.axes[axis]);
  }
  put_vector(layout.srow, 3, 4, header.sform.origin);
  constexpr std::size_t descrip_offset = 148;
  header.descrip.copy(&bytes[descrip_offset], 79);
  bytes.replace(layout.magic, 3, header.detached ? "ni1" : "n+1");
  return bytes;
}

}  // namespace surfheat
