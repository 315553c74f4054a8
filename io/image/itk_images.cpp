// ITK reads these formats. What it leaves out is added here: the data's length, the unit, and the
// parts of a placement that it ignores.

#include <fmt/format.h>
#include <itkGiplImageIO.h>
#include <itkMINCImageIO.h>
#include <itkMRCImageIO.h>
#include <itkMetaDataObject.h>
#include <itkPNGImageIO.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/errors.hpp"
#include "io/image/data_stream.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/image/library_image.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip.hpp"
#include "io/text/input_file.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

ScalarType component_type(const fs::path& file, const itk::ImageIOBase& io) {
  using enum ScalarType;
  using Io = itk::IOComponentEnum;
  constexpr std::array<std::pair<Io, ScalarType>, 8> types{{{Io::UCHAR, uint8},
                                                            {Io::CHAR, int8},
                                                            {Io::USHORT, uint16},
                                                            {Io::SHORT, int16},
                                                            {Io::UINT, uint32},
                                                            {Io::INT, int32},
                                                            {Io::FLOAT, float32},
                                                            {Io::DOUBLE, float64}}};
  for (const auto& [component, type] : types) {
    if (component == io.GetComponentType()) {
      return type;
    }
  }
  throw BadInput(file, "has voxels of a type that ITK cannot read");
}

/// A copy in memory, for as long as the child lives, with `bytes` written over it at `offset`.
fs::path changed_copy(const fs::path& file, std::size_t offset, std::string_view bytes) {
  fs::path copy = fmt::format("/proc/self/fd/{}", memfd_create("copy", 0));
  std::ofstream stream(copy, std::ios::binary);
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  stream << std::ifstream(file, std::ios::binary).rdbuf();
  stream.seekp(static_cast<std::streamoff>(offset)) << bytes << std::flush;
  return copy;
}

/// From `file`, unless `io` has been given a copy.
LibraryImage read_information(const fs::path& file, itk::ImageIOBase& io) {
  if (*io.GetFileName() == '\0') {
    io.SetFileName(file.string());
  }
  io.ReadImageInformation();
  const int rank = static_cast<int>(io.GetNumberOfDimensions());
  std::vector<std::int64_t> sizes;
  itk::ImageIORegion whole(rank);
  for (int axis = 0; axis < rank; ++axis) {
    sizes.push_back(static_cast<std::int64_t>(io.GetDimensions(axis)));
    whole.SetSize(axis, io.GetDimensions(axis));
  }
  io.SetIORegion(whole);
  LibraryImage image{{checked_volume_size(file, sizes)}, component_type(file, io)};
  for (int axis = 0; axis < std::min(rank, 3); ++axis) {
    image.grid.origin[axis] = io.GetOrigin(axis);
    for (int i = 0; i < std::min(rank, 3); ++i) {
      image.grid.axes[axis][i] = io.GetSpacing(axis) * io.GetDirection(axis)[i];
    }
  }
  return image;
}

RawVector<char> read_components(const fs::path& file, itk::ImageIOBase& io) {
  // They are copied on their way to the parent.
  require_memory_for_voxels(file, 2 * io.GetImageSizeInBytes());
  RawVector<char> bytes(io.GetImageSizeInBytes());
  io.Read(bytes.data());
  return bytes;
}

void send_image(const fs::path& file, const LibraryImage& image, itk::ImageIOBase& io,
                const IsolatedChild& child) {
  require_one_component(file, io.GetNumberOfComponents());
  const RawVector<char> bytes = read_components(file, io);
  child.send_value(image);
  child.send({bytes.data(), bytes.size()});
}

/// After MRC2014. ITK takes columns, rows and sections for x, y and z.
void place_mrc(const fs::path& file, const itk::MRCHeaderObject::Header& header,
               BinaryReader starts, LibraryImage& image) {
  const std::array coordinates{header.mapc - 1, header.mapr - 1, header.maps - 1};
  const auto is_skewed = [](float angle) { return angle != 0 && std::abs(angle - 90) > 1e-3; };
  if (!std::ranges::is_permutation(coordinates, std::array{0, 1, 2}) ||
      std::ranges::any_of(std::array{header.alpha, header.beta, header.gamma}, is_skewed)) {
    throw BadInput(file, "its axes are not x, y and z at right angles; resample it");
  }
  constexpr int volume_stacks = 401;
  if (std::max(header.ispg, header.nsymbt) >= volume_stacks && header.mz > 0) {
    require_one_component(file, header.nz / header.mz);
  }
  const Vec3 spacing{1.0 * header.xlen / header.mx, 1.0 * header.ylen / header.my,
                     1.0 * header.zlen / header.mz};
  image.has_spacing = is_finite(spacing) && std::min({spacing.x, spacing.y, spacing.z}) > 0;
  constexpr double nm_per_angstrom = 0.1;
  const Vec3 origin{header.xorg, header.yorg, header.zorg};
  image.grid.origin = image.has_spacing ? nm_per_angstrom * origin : Vec3{};
  for (int axis = 0; axis < 3; ++axis) {
    const int along = coordinates[axis];
    image.grid.axes[axis] = {};
    image.grid.axes[axis][along] = image.has_spacing ? nm_per_angstrom * spacing[along] : 1;
    if (image.has_spacing && origin == Vec3{}) {
      image.grid.origin += starts.read<std::int32_t>() * image.grid.axes[axis];
    }
  }
  image.unit = image.has_spacing ? std::optional(LengthUnit::nm) : std::nullopt;
}

void send_mrc(const fs::path& file, const IsolatedChild& child) {
  const auto io = itk::MRCImageIO::New();
  // ITK ignores the indices of the first voxel, and refuses large ones, as of a cropped map.
  constexpr std::size_t starts_offset = 16;
  const std::string zeros(3 * sizeof(std::int32_t), '\0');
  const std::string starts = InputFile(file).read(starts_offset, zeros.size());
  if (starts != zeros) {
    io->SetFileName(changed_copy(file, starts_offset, zeros).string());
  }
  LibraryImage image = read_information(file, *io);
  itk::MRCHeaderObject::ConstPointer object;
  itk::ExposeMetaData(io->GetMetaDataDictionary(), "MRCHeader", object);
  const itk::MRCHeaderObject::Header& header = object->GetHeader();
  require_length(file, fs::file_size(file),
                 sizeof header + header.next + io->GetImageSizeInBytes());
  const bool is_big = object->IsOriginalHeaderBigEndian();
  place_mrc(file, header, {file, starts, is_big ? std::endian::big : std::endian::little}, image);
  // Programs differ on whether bytes have a sign; the least value tells.
  if (size_of(image.type) == 1) {
    image.type =
        header.amin < 0 && header.amax >= header.amin ? ScalarType::int8 : ScalarType::uint8;
  }
  send_image(file, image, *io, child);
}

void send_minc(const fs::path& file, const IsolatedChild& child) {
  const auto io = itk::MINCImageIO::New();
  // Later versions of ITK may be built to do this themselves.
  [](auto& reader) {
    if constexpr (requires { reader.SetRAStoLPS(false); }) {
      reader.SetRAStoLPS(false);
    }
  }(*io);
  LibraryImage image = read_information(file, *io);
  image.grid = swap_lps_and_ras(image.grid);
  image.unit = LengthUnit::mm;
  // MINC 1 is netCDF, which reads zeros past a file's end. So what follows it must not matter.
  if (InputFile(file).read(0, 3) == "CDF") {
    const auto longer = itk::MINCImageIO::New();
    longer->SetFileName(
        changed_copy(file, fs::file_size(file), std::string(1 << 20, 'U')).string());
    read_information(file, *longer);
    if (read_components(file, *longer) != read_components(file, *io)) {
      throw BadInput(file, "is truncated: its voxels go on past its end");
    }
  }
  send_image(file, image, *io, child);
}

void send_gipl(const fs::path& file, const IsolatedChild& child) {
  constexpr std::size_t header_size = 256;
  const auto io = itk::GiplImageIO::New();
  if (!io->CanReadFile(file.c_str())) {
    throw BadInput(file, "is truncated or not a GIPL file, or its extension is not in lower case");
  }
  LibraryImage image = read_information(file, *io);
  require_length(
      file,
      has_extension(file, ".gz") ? Inflater(file, read_bytes(file)).finish() : fs::file_size(file),
      header_size + io->GetImageSizeInBytes());
  image.unit = LengthUnit::mm;
  send_image(file, image, *io, child);
}

}  // namespace

Image read_mrc(const fs::path& file, Notices& notices) {
  return read_library_image(file, "MRC", std::bind_front(send_mrc, file), notices);
}

Image read_minc(const fs::path& file, Notices& notices) {
  return read_library_image(file, "MINC", std::bind_front(send_minc, file), notices);
}

Image read_gipl(const fs::path& file, Notices& notices) {
  return read_library_image(file, "GIPL", std::bind_front(send_gipl, file), notices);
}

void send_png(const fs::path& file, const IsolatedChild& child) {
  const auto io = itk::PNGImageIO::New();
  io->SetExpandRGBPalette(false);  // A palette's indices are the labels.
  const LibraryImage image = read_information(file, *io);
  const RawVector<char> bytes = read_components(file, *io);
  const std::size_t size = size_of(image.type);
  const std::size_t channels = io->GetNumberOfComponents();
  const auto value = [&](std::size_t pixel, std::size_t channel) {
    return std::string_view(&bytes[(pixel * channels + channel) * size], size);
  };
  std::string greys;
  for (std::size_t i = 0; channels > 1 && i < image.grid.voxel_count(); ++i) {
    const bool has_colour =
        channels > 2 && (value(i, 1) != value(i, 0) || value(i, 2) != value(i, 0));
    const bool alpha_varies = channels % 2 == 0 && value(i, channels - 1) != value(0, channels - 1);
    if (has_colour || alpha_varies) {
      throw BadInput(file, "has colours or transparency; save it with greys, or an opaque palette");
    }
    greys += value(i, 0);
  }
  child.send_value(image);
  child.send(channels > 1 ? greys : std::string_view(bytes.data(), bytes.size()));
}

}  // namespace surfheat
