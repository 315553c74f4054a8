#include "api/inputs/input_files.hpp"

#include <algorithm>
#include <iterator>

#include "core/errors.hpp"
#include "io/image/formats.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_reader.hpp"
#include "io/text/checksum.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip.hpp"
#include "io/text/xml.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_of_result(const fs::path& path) {
  const ResultReader result(path);
  std::vector<fs::path> files{result.file()};
  if (has_extension(result.file(), ".pvd")) {
    // A run reads only the last frame.
    files.push_back(result.file().parent_path() / frame_file_name(result.times().size() - 1));
  }
  return files;
}

std::vector<fs::path> gifti_data_files(const fs::path& file) {
  const std::string bytes = read_unpacked(file);
  std::vector<fs::path> files;
  if (bytes.find("ExternalFileBinary") != std::string::npos) {
    const XmlElement root = parse_xml(InputFile(file, bytes), "Data");
    for (const XmlElement& array : root.children) {
      const fs::path other = file.parent_path() / array.attribute("ExternalFileName");
      if (array.attribute("Encoding") == "ExternalFileBinary" &&
          std::ranges::count(files, other) == 0) {
        files.push_back(other);
      }
    }
  }
  return files;
}

std::vector<fs::path> data_files_of(const fs::path& file) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::any_of(extensions, [&](auto end) { return has_extension(file, end); });
  };
  // More than any header, and spares reading the voxels after one.
  constexpr std::size_t header_bytes = std::size_t{1} << 22U;
  if (is_one_of({".nrrd", ".nhdr"})) {
    return nrrd_data_files(file, first_bytes(file, header_bytes));
  }
  if (is_one_of({".mha", ".mhd"})) {
    return metaimage_data_files(file, first_bytes(file, header_bytes));
  }
  if (is_one_of({".pvtp", ".pvtu", ".vtm"})) {
    return vtk_part_files(file);
  }
  if (is_one_of({".hdr", ".hdr.gz", ".img", ".img.gz"})) {
    return {other_half_of_nifti(file)};
  }
  return is_one_of({".gii", ".gii.gz"}) ? gifti_data_files(file) : std::vector<fs::path>();
}

}  // namespace

std::vector<fs::path> files_behind(const fs::path& path) {
  try {
    if (is_result(path)) {
      return files_of_result(path);
    }
    if (fs::is_directory(path)) {
      return slice_files(path);
    }
    // A pipe can be read only once.
    std::vector<fs::path> files =
        fs::is_regular_file(path) ? data_files_of(path) : std::vector<fs::path>();
    files.insert(files.begin(), path);
    return files;
  } catch (const BadInput&) {
    return {path};
  }
}

std::string digest_if_readable(const fs::path& file) {
  try {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) ? file_digest(file) : "";
  } catch (const BadInput&) {
    return "";  // Its reader will say why.
  }
}

void InputDigests::add_to(Config& config) {
  for (const auto& [key, path] : config.inputs.files) {
    std::vector<std::string>& digests = known_[path];
    if (digests.empty()) {
      std::ranges::transform(files_behind(path), std::back_inserter(digests), digest_if_readable);
    }
    config.input_digests[key] = digests;
  }
}

}  // namespace surfheat
