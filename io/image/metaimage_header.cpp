#include "io/image/metaimage_header.hpp"

#include <itkMetaImageIO.h>

#include <iostream>
#include <mutex>
#include <sstream>

#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// MetaIO complains straight to the standard streams. This keeps what it says from the user.
class CapturedOutput {
 public:
  CapturedOutput() : out_(std::cout.rdbuf(&text_)), error_(std::cerr.rdbuf(&text_)) {}
  ~CapturedOutput() {
    std::cout.rdbuf(out_);
    std::cerr.rdbuf(error_);
  }
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;

  std::string text() const { return text_.str(); }

 private:
  std::stringbuf text_;
  std::streambuf* out_;
  std::streambuf* error_;
};

ScalarType type_in(const fs::path& file, const itk::ImageIOBase& io) {
  using Component = itk::IOComponentEnum;
  static_assert(sizeof(long) == 8);
  switch (io.GetComponentType()) {
    case Component::CHAR:
      return ScalarType::int8;
    case Component::UCHAR:
      return ScalarType::uint8;
    case Component::SHORT:
      return ScalarType::int16;
    case Component::USHORT:
      return ScalarType::uint16;
    case Component::INT:
      return ScalarType::int32;
    case Component::UINT:
      return ScalarType::uint32;
    case Component::LONG:
    case Component::LONGLONG:
      return ScalarType::int64;
    case Component::ULONG:
    case Component::ULONGLONG:
      return ScalarType::uint64;
    case Component::FLOAT:
      return ScalarType::float32;
    case Component::DOUBLE:
      return ScalarType::float64;
    default:
      throw InputError(file, "has voxels of an unknown type");
  }
}

MetaImageHeader header_in(const fs::path& file, const itk::ImageIOBase& io) {
  const unsigned rank = io.GetNumberOfDimensions();
  std::vector<std::int64_t> sizes(rank);
  for (unsigned axis = 0; axis < rank; ++axis) {
    sizes[axis] = static_cast<std::int64_t>(io.GetDimensions(axis));
  }
  require_one_component(file, io.GetNumberOfComponents());
  MetaImageHeader header{{checked_volume_size(file, sizes)}, type_in(file, io)};
  const int spatial_rank = std::min(static_cast<int>(rank), 3);
  for (int axis = 0; axis < spatial_rank; ++axis) {
    header.grid.origin[axis] = io.GetOrigin(axis);
    const std::vector<double> direction = io.GetDirection(axis);
    for (int i = 0; i < spatial_rank; ++i) {
      header.grid.axes[axis][i] = io.GetSpacing(axis) * direction[i];
    }
  }
  return header;
}

}  // namespace

MetaImageHeader read_metaimage_header(const fs::path& file) {
  static std::mutex mutex;  // The streams are shared.
  const std::scoped_lock lock(mutex);
  const CapturedOutput output;
  try {
    const auto io = itk::MetaImageIO::New();
    io->SetFileName(file.string());
    io->ReadImageInformation();
    return header_in(file, *io);
  } catch (const itk::ExceptionObject&) {
    // The cause is printed, not thrown.
    const std::string printed = output.text();
    std::string_view lines = printed;
    throw InputError(file, "its MetaImage header is not valid: " + std::string(take_line(lines)));
  }
}

}  // namespace surfheat
