#include "io/image/itk_io.hpp"

#include <fmt/format.h>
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

/// ITK and the libraries in it complain straight to the standard streams. This keeps what they say.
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

/// The line of a library's complaint that gives the cause, without the names of its functions.
std::string cause_in(const std::string& printed, const std::string& thrown) {
  const std::vector<std::string_view> lines = split(printed.empty() ? thrown : printed, "\n");
  if (lines.empty()) {
    return "no cause is known";
  }
  std::string_view cause = printed.empty() ? lines.back() : lines.front();
  if (const std::size_t at = cause.find("): "); at != std::string_view::npos) {
    cause.remove_prefix(at + 3);
  }
  if (const std::size_t colon = cause.find(": "); colon < cause.find(' ')) {
    cause.remove_prefix(colon + 2);
  }
  return std::string(trimmed(cause.substr(0, 200)));
}

/// Returns `read(io)` for a reader of type `Io` that has read the file's header.
template <class Io, class Read>
auto with_reader(const fs::path& file, std::string_view format, const Read& read) {
  static std::mutex mutex;  // The standard streams are shared.
  const std::scoped_lock lock(mutex);
  const CapturedOutput output;
  try {
    const auto io = Io::New();
    io->SetFileName(file.string());
    io->ReadImageInformation();
    return read(file, *io);
  } catch (const itk::ExceptionObject& error) {
    throw InputError(file, fmt::format("cannot be read as {}: {}", format,
                                       cause_in(output.text(), error.GetDescription())));
  }
}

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

ItkHeader header_in(const fs::path& file, const itk::ImageIOBase& io) {
  const unsigned rank = io.GetNumberOfDimensions();
  std::vector<std::int64_t> sizes(rank);
  for (unsigned axis = 0; axis < rank; ++axis) {
    sizes[axis] = static_cast<std::int64_t>(io.GetDimensions(axis));
  }
  ItkHeader header{{checked_volume_size(file, sizes)},
                   type_in(file, io),
                   static_cast<int>(io.GetNumberOfComponents())};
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

ItkHeader read_metaimage_header(const fs::path& file) {
  return with_reader<itk::MetaImageIO>(file, "MetaImage", header_in);
}

}  // namespace surfheat
