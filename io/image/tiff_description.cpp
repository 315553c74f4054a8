#include "io/image/tiff_description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "core/errors.hpp"
#include "io/image/header_text.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

std::int64_t count_in(std::string_view text) {
  return number_in<int>(text).value_or(1);
}

/// The number of slices. Scripts often save a plain 3D array with its first axis marked as channels
/// or time; a slice spacing beside it shows what was meant.
std::int64_t slice_count(const fs::path& file, std::int64_t slices, std::int64_t channels,
                         std::int64_t times, bool has_slice_spacing, Notices& notices) {
  if (channels <= 1 && times <= 1) {
    return slices;
  }
  if (slices == 1 && std::min(channels, times) == 1 && has_slice_spacing) {
    notices.warn(
        fmt::format("{}: its {} pages are marked as {}, but it gives a slice spacing, so "
                    "they are read as slices",
                    file.string(), channels * times, channels > 1 ? "channels" : "times"));
    return channels * times;
  }
  throw BadInput(file, fmt::format("is a hyperstack ({} channels, {} times, {} slices), and a mask "
                                   "is one stack of slices; save the one you want as a file of its "
                                   "own, or mark the pages as slices (axes ZYX)",
                                   channels, times, slices));
}

std::optional<LengthUnit> unit_named(std::string_view name) {
  // The micro sign and the Greek mu as ImageJ and XML escape them, and the former in Latin-1.
  const std::string word = lower_case(name);
  for (const std::string_view micro :
       {"\\u00b5", "\\u03bc", "&#181;", "&#xb5;", "&#x00b5;", "&#956;", "&#x3bc;", "\xb5"}) {
    if (word == std::string(micro) + 'm') {
      return LengthUnit::um;
    }
  }
  return parse_length_unit(word);
}

/// Takes the unit of x for the stack, and converts the other sizes to it.
void apply_units(const fs::path& file, const std::array<std::string_view, 3>& names,
                 StackDescription& stack, Notices& notices) {
  stack.unit = unit_named(names[0]);
  for (int axis = 1; axis < 3; ++axis) {
    if (const auto unit = unit_named(names[axis]); unit && stack.unit) {
      stack.spacing[axis] *= metres_per(*unit) / metres_per(*stack.unit);
    } else if (names[axis] != names[0]) {
      stack.spacing[axis] = 0;
    }
  }
  if (!stack.unit && !names[0].empty()) {
    notices.warn(fmt::format("{}: its unit \"{}\" is not a known length", file.string(), names[0]));
  }
}

/// `cf` numbers the functions of ImageJ's CurveFitter, and c0, c1, ... are their coefficients.
std::function<double(double)> imagej_calibration(const fs::path& file, const HeaderFields& fields) {
  constexpr int quartic = 3;
  constexpr int exponential = 4;
  constexpr int power = 5;
  constexpr int none = 20;
  const int function = number_in<int>(fields["cf"]).value_or(none);
  if (function == none) {
    return {};
  }
  std::vector<double> c;
  while (const auto next = number_in<double>(fields[fmt::format("c{}", c.size())])) {
    c.push_back(*next);
  }
  if (function < 0 || function > power || c.size() < 2) {
    throw BadInput(file, fmt::format("its values are calibrated by ImageJ's function {}, which is "
                                     "no polynomial, exponential or power; apply it there, with "
                                     "Image > Type > 32-bit",
                                     function));
  }
  return [function, c, clips = fields["zeroclip"] == "true"](double x) {
    double value = 0;
    if (function <= quartic) {
      std::for_each(c.rbegin(), c.rend(), [&](double factor) { value = value * x + factor; });
    } else if (function == exponential) {
      value = c[0] * std::exp(c[1] * x);
    } else if (x > 0) {
      value = c[0] * std::pow(x, c[1]);
    }
    return clips ? std::max(value, 0.0) : value;
  };
}

StackDescription from_imagej(const fs::path& file, std::string_view text, const Vec3& pixel_size,
                             Notices& notices) {
  HeaderFields fields;
  while (!text.empty()) {
    fields.add(take_line(text), "=");
  }
  StackDescription stack{.may_be_unlisted = true, .calibration = imagej_calibration(file, fields)};
  const std::int64_t slices =
      slice_count(file, count_in(fields["slices"]), count_in(fields["channels"]),
                  count_in(fields["frames"]), fields.has("spacing"), notices);
  if (fields.has("images") || slices > 1) {
    stack.slices = std::max(slices, count_in(fields["images"]));
  }
  // ImageJ turns a print resolution into a calibration in inches, without a slice spacing.
  const std::string_view unit = fields["unit"];
  const bool calibrated = !unit.empty() && unit_named(unit) != LengthUnit::in;
  if (lower_case(unit).starts_with("pixel") || (!calibrated && !fields.has("spacing"))) {
    return stack;
  }
  stack.spacing = {pixel_size.x, pixel_size.y,
                   std::abs(number_in<double>(fields["spacing"]).value_or(0))};
  if (!fields.has("spacing") && stack.slices > 1) {
    stack.spacing.z = 1;
    notices.warn(fmt::format("{}: it gives no slice spacing, which to ImageJ means 1 {}",
                             file.string(), fields.has("zunit") ? fields["zunit"] : unit));
  }
  apply_units(file,
              {unit, fields.has("yunit") ? fields["yunit"] : unit,
               fields.has("zunit") ? fields["zunit"] : unit},
              stack, notices);
  return stack;
}

/// The attributes of each Pixels element.
std::vector<HeaderFields> ome_images(std::string_view xml) {
  std::vector<HeaderFields> images;
  for (const std::string_view element : split(xml, "<")) {
    const std::string_view name = element.substr(0, element.find_first_of(" \t\r\n>"));
    if (name.starts_with('/') || (name != "Pixels" && !name.ends_with(":Pixels"))) {
      continue;
    }
    HeaderFields& attributes = images.emplace_back();
    std::string_view rest = element.substr(name.size());
    for (std::size_t open = 0; (open = rest.find_first_of("\"'")) < rest.find('>');) {
      const std::size_t close = std::min(rest.find(rest[open], open + 1), rest.size() - 1);
      attributes.add(
          std::string(rest.substr(0, open)).append(rest.substr(open + 1, close - open - 1)), "=");
      rest.remove_prefix(close + 1);
    }
  }
  return images;
}

StackDescription from_ome(const fs::path& file, const HeaderFields& pixels, Notices& notices) {
  StackDescription stack;
  stack.slices = slice_count(file, count_in(pixels["SizeZ"]), count_in(pixels["SizeC"]),
                             count_in(pixels["SizeT"]), pixels.has("PhysicalSizeZ"), notices);
  if (!pixels.has("PhysicalSizeX")) {
    return stack;
  }
  std::array<std::string_view, 3> units;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = std::string("PhysicalSize") + "XYZ"[axis];
    stack.spacing[axis] = number_in<double>(pixels[key]).value_or(0);
    units[axis] = pixels.has(key + "Unit") ? pixels[key + "Unit"] : "um";
  }
  if (units[0] == "pixel") {
    return {stack.slices};
  }
  apply_units(file, units, stack, notices);
  return stack;
}

/// As {"shape": [30, 64, 64], "axes": "ZYX"}, where the axes are optional.
StackDescription from_tifffile(const fs::path& file, std::string_view text, Notices& notices) {
  const auto value_of = [&](std::string_view key, char end) {
    const std::size_t at = text.find(key);
    const std::string_view rest = at == std::string_view::npos ? "" : text.substr(at + key.size());
    return rest.substr(0, rest.find(end));
  };
  std::vector<std::string_view> shape = split(value_of(R"("shape": [)", ']'), ", ");
  const std::string_view axes = value_of(R"("axes": ")", '"');
  if (shape.size() > 3 && shape.back() == "1") {
    shape.pop_back();  // One sample a pixel.
  }
  std::int64_t slices = 1;
  std::int64_t channels = 1;
  std::int64_t times = 1;
  for (std::size_t i = 0; i + 2 < shape.size(); ++i) {
    const char axis = i < axes.size() ? axes[i] : 'Z';
    if (const std::int64_t count = count_in(shape[i]); count > 1) {
      (axis == 'T' ? times : (axis == 'C' || slices > 1 ? channels : slices)) = count;
    }
  }
  slices = slice_count(file, slices, channels, times, false, notices);
  // Slices that were appended one at a time each describe only themselves.
  return {.slices = slices > 1 ? std::optional(slices) : std::nullopt,
          .may_be_unlisted = value_of(R"("truncated": )", ',').starts_with("true")};
}

}  // namespace

StackDescription parse_tiff_description(const fs::path& file, std::string_view text,
                                        const Vec3& pixel_size, Notices& notices) {
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO=")) {
    return from_imagej(file, text, pixel_size, notices);
  }
  if (text.starts_with('{')) {
    return from_tifffile(file, text, notices);
  }
  const std::vector<HeaderFields> images = ome_images(text);
  if (images.size() > 1) {
    throw BadInput(file, fmt::format("holds {} OME images, and a mask is one; save the one you "
                                     "want as a file of its own",
                                     images.size()));
  }
  return images.empty() ? StackDescription{} : from_ome(file, images.front(), notices);
}

}  // namespace surfheat
