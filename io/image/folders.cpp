// A folder of slices: DICOM if it holds any, else PNG or TIFF files.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "io/image/dicom_elements.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"
#include "io/image/library_image.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<fs::path>;

/// In the order of their names, without hidden ones.
Files files_in(const fs::path& folder) {
  Files files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    std::error_code ignored;
    // A broken link stays in, to be reported: it may be a slice.
    const bool is_file = entry.is_regular_file(ignored) || !entry.exists(ignored);
    if (is_file && !entry.path().filename().string().starts_with('.')) {
      files.push_back(entry.path());
    }
  }
  if (error) {
    throw BadInput(folder, "cannot be read: " + error.message());
  }
  std::ranges::sort(files);
  return files;
}

/// None if there is a DICOM file, beside which they are thumbnails.
Files pictures_among(Files files) {
  if (std::ranges::any_of(files, is_dicom)) {
    return {};
  }
  std::erase_if(files, [](const fs::path& file) {
    return !has_extension(file, ".png") && !has_extension(file, ".tif") &&
           !has_extension(file, ".tiff");
  });
  return files;
}

/// A name without its digits, and the numbers that they spell.
std::pair<std::string, std::vector<std::int64_t>> pattern_and_numbers(const fs::path& file) {
  std::string name = lower_case(file.filename().string());
  std::string digits = name;
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::ranges::replace_if(digits, std::not_fn(is_digit), ' ');
  std::erase_if(name, is_digit);
  std::vector<std::int64_t> numbers;
  for (const std::string_view word : split(digits)) {
    numbers.push_back(number_in<std::int64_t>(word).value_or(0));
  }
  return {name, numbers};
}

/// By the numbers in their names, of which the first that varies must rise evenly.
Files in_slice_order(const fs::path& folder, const Files& files) {
  const auto refuse = [&](const fs::path& a, const fs::path& b, std::string_view cause) {
    throw BadInput(folder, fmt::format("its pictures make no stack: {} and {} {}",
                                       a.filename().string(), b.filename().string(), cause));
  };
  const auto [pattern, first_numbers] = pattern_and_numbers(files.front());
  std::multimap<std::vector<std::int64_t>, fs::path> sorted;
  for (const fs::path& file : files) {
    const auto [own_pattern, numbers] = pattern_and_numbers(file);
    if (own_pattern != pattern || numbers.size() != first_numbers.size()) {
      refuse(files.front(), file, "differ in more than a number; keep one series of slices");
    }
    sorted.emplace(numbers, file);
  }
  const std::vector<std::int64_t>& least = sorted.begin()->first;
  const std::size_t field =
      std::ranges::mismatch(least, sorted.rbegin()->first).in1 - least.begin();
  Files ordered;
  std::vector<std::int64_t> steps;
  std::int64_t previous = 0;
  for (const auto& [numbers, file] : sorted) {
    const std::int64_t number = field < numbers.size() ? numbers[field] : 0;
    if (!ordered.empty()) {
      steps.push_back(number - previous);
    }
    previous = number;
    ordered.push_back(file);
  }
  if (!steps.empty()) {
    const auto [shortest, longest] = std::ranges::minmax_element(steps);
    if (*shortest == 0 || *shortest != *longest) {
      const auto at = (*shortest == 0 ? shortest : longest) - steps.begin();
      refuse(ordered[at], ordered[at + 1],
             *shortest == 0 ? "share a number; keep one channel or time"
                            : "have a slice missing between them; restore it, or renumber them");
    }
  }
  return ordered;
}

Image stack_pictures(const fs::path& folder, const Files& files, Notices& notices) {
  const bool is_png = has_extension(files.front(), ".png");
  // Each slice's own notices are about a spacing that does not count here.
  Notices unheard;
  Image image = is_png ? read_library_image(files.front(), "PNG",
                                            std::bind_front(send_png, files.front()), notices)
                       : read_tiff(files.front(), unheard);
  const std::array<int, 3> size{image.grid.size[0], image.grid.size[1], 1};
  const ScalarType type = type_of(image.layers.front());
  const std::size_t slice_size = std::size_t{1} * size[0] * size[1] * size_of(type);
  image = {.grid = {checked_volume_size(folder, {size[0], size[1], std::ssize(files)})},
           .has_spacing = false};
  // The pixels, and then their copy as voxels.
  require_memory_for_voxels(folder, 2 * slice_size * files.size());
  RawVector<char> pixels(slice_size * files.size());
  const auto put = [&](std::size_t i, const ImageGrid& grid, ScalarType own_type,
                       std::string_view bytes) {
    if (grid.size != size || own_type != type) {
      throw BadInput(files[i], grid.size[2] > 1
                                   ? "is a stack itself; give that file, not its folder"
                                   : "differs in size or pixel type from the slice " +
                                         files.front().filename().string());
    }
    bytes.copy(&pixels[i * slice_size], slice_size);
  };
  if (is_png) {
    read_isolated(
        files, "PNG", [&](std::size_t i, const IsolatedChild& child) { send_png(files[i], child); },
        [&](std::size_t i, IsolatedParts parts) {
          const auto slice = value_in<LibraryImage>(parts[0]);
          put(i, slice.grid, slice.type, parts[1]);
        });
  } else {
    const auto read_slice = [&](std::size_t i) {
      const Image slice = read_tiff(files[i], unheard);
      put(i, slice.grid, type_of(slice.layers.front()), bytes_of(slice.layers.front()));
    };
    parallel_for(files.size(), read_slice, 1);
  }
  DataStream stream(folder, {pixels.data(), pixels.size()}, false);
  image.layers.push_back(read_voxels(stream, image.grid.voxel_count(), type, std::endian::native));
  return image;
}

}  // namespace

Files slice_files(const fs::path& folder) {
  Files files = files_in(folder);
  if (Files pictures = pictures_among(files); !pictures.empty()) {
    return in_slice_order(folder, pictures);
  }
  std::erase_if(files, std::not_fn(is_dicom));
  return files;
}

Image read_folder(const fs::path& folder, Notices& notices) {
  const Files files = files_in(folder);
  const Files pictures = pictures_among(files);
  return pictures.empty() ? read_dicom_series(folder, files, notices)
                          : stack_pictures(folder, in_slice_order(folder, pictures), notices);
}

}  // namespace surfheat
