#include <fmt/core.h>

#include <algorithm>
#include <surfheat/commands.hpp>

#include "api/convert/convert_columns.hpp"
#include "api/inputs/surface_options.hpp"
#include "api/overwriting.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/config/case_names.hpp"
#include "io/mesh/data_space.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/text/disk_space.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view label_mark = "{label}";

struct MeshOutput {
  fs::path file;
  Geometry geometry;
};

/// Passes on the warnings alone.
class WarningsOnly : public Notices {
 public:
  explicit WarningsOnly(Notices& listener) : listener_(&listener) {}

  void warn(const std::string& message) override { listener_->warn(message); }

 private:
  Notices* listener_;
};

void check_options(const fs::path& output, const GeometrySource& source,
                   const ConvertOptions& options) {
  if (options.each_label != (output.string().find(label_mark) != std::string::npos)) {
    throw BadInput(output,
                   options.each_label
                       ? "--each-label needs {label} in this name, as in 'organs/{label}.stl'"
                       : "{label} in this name needs --each-label");
  }
  require_writable_mesh_format(output);
  if (options.each_label && (source.selection.threshold || options.time)) {
    throw BadInput(
        fmt::format("--each-label does not go with {}", options.time ? "--time" : "--threshold"));
  }
  if (options.each_label && kind_of_geometry(source) != GeometryKind::mask) {
    throw BadInput(fmt::format(
        "--each-label: this is for masks, but {} is a mesh; --group takes one of its groups",
        source.file.string()));
  }
}

void check_outputs(const Paths& files, const GeometrySource& source,
                   const ConvertOptions& options) {
  for (const fs::path& file : files) {
    if (std::error_code ignored; options.each_label && file.has_parent_path() &&
                                 !fs::is_directory(file.parent_path(), ignored)) {
      require_writable_folder(file.parent_path());
    } else {
      require_writable(file);
    }
  }
  require_free_outputs(files, {source.file});
}

/// No format but GIFTI, which is compressed, takes less than three indices a triangle. An old file
/// stays until its new one is whole.
void check_disk(const std::vector<MeshOutput>& outputs) {
  double bytes = 0;
  std::vector<fs::path> replaced;
  for (const auto& [file, geometry] : outputs) {
    bytes += has_extension(file, ".gii") ? 0 : 12.0 * geometry.surface.mesh.triangle_count();
    replaced.push_back(file);
  }
  replaced.pop_back();
  require_disk_space(outputs.front().file, bytes, space_held_by(replaced),
                     "write it to another disk");
}

fs::path path_for_label(std::string pattern, const std::string& name) {
  for (std::size_t place = pattern.find(label_mark); place != std::string::npos;
       place = pattern.find(label_mark, place + name.size())) {
    pattern.replace(place, label_mark.size(), name);
  }
  return pattern;
}

std::vector<MeshOutput> read_labels(const fs::path& pattern, const GeometrySource& source,
                                    Context& context) {
  std::vector<LabelGeometry> labels = read_each_label(source, context);
  std::vector<std::string> wanted(labels.size());
  std::ranges::transform(labels, wanted.begin(), &LabelGeometry::name);
  Notices unheard;
  const std::vector<std::string> names = distinct_case_names(wanted, unheard);
  std::vector<MeshOutput> outputs;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (names[i] != wanted[i]) {
      context.note(
          fmt::format("the label {:?} is called {:?}, so as to have a safe file of its own",
                      wanted[i], names[i]));
    }
    outputs.push_back({path_for_label(pattern.string(), names[i]), std::move(labels[i].geometry)});
  }
  return outputs;
}

/// For a mask's surface that goes to a format of RAS millimetres.
void put_on_scan(Surface& surface) {
  if (std::exchange(surface.space, Space::ras) == Space::lps) {
    std::ranges::transform(surface.mesh.points, surface.mesh.points.begin(), swap_lps_and_ras);
  }
  if (surface.unit == LengthUnit::mm) {
    surface.metadata[data_space_key] = scanner_data_space;
  }
}

void write_output(const MeshOutput& output, const ConvertOptions& options, Notices& notices,
                  Context& context) {
  const Surface& surface = output.geometry.surface;
  if (options.each_label && output.file.has_parent_path()) {
    fs::create_directories(output.file.parent_path());
  }
  const Litter litter(context, {temporary_for(output.file)});
  write_mesh(output.file, surface, {.ascii = options.ascii}, notices);
  context.say(fmt::format("wrote {}: {} vertices, {}{}{}", output.file.string(),
                          surface.mesh.vertex_count(),
                          counted(surface.mesh.triangle_count(), "triangle", "triangles"),
                          surface.unit ? fmt::format(", {}", name_of(*surface.unit)) : "",
                          surface.space ? fmt::format(", {}", name_of(*surface.space)) : ""));
}

}  // namespace

Paths convert(const Input& input, const fs::path& output, const ConvertOptions& options,
              Context& context) {
  const CallScope scope(context);
  if (converts_to_columns(input, output, options)) {
    convert_to_columns(input, output, options, context);
    return {output};
  }
  GeometrySource source = geometry_source_of(input, options, context);
  check_options(output, source, options);
  if (!options.each_label) {  // Before the input, which may take long to read.
    check_outputs({output}, source, options);
  }
  const auto* held = shared_in<Geometry>(source.held);
  const bool is_mask_to_ras =
      source.space != Space::lps && mesh_format_assumes_ras(output) &&
      (held != nullptr ? held->origin.has_value() : kind_of_geometry(source) == GeometryKind::mask);
  if (is_mask_to_ras) {
    source.space.reset();
  }
  Paths files{output};
  std::vector<MeshOutput> outputs;
  try {
    if (options.each_label) {
      outputs = read_labels(output, source, context);
      files.resize(outputs.size());
      std::ranges::transform(outputs, files.begin(), &MeshOutput::file);
      check_outputs(files, source, options);
    } else {
      outputs.push_back({output, read_input(input, source, options, context)});
    }
    for (auto& [file, geometry] : outputs) {
      apply_shaping(geometry, source, options, file.string(), context);
    }
  } catch (const SettingError& error) {
    throw about_flag(error);
  }
  check_disk(outputs);
  // Notes are about the format, and so the same for every file.
  WarningsOnly later(context);
  Notices* notices = &context;
  for (MeshOutput& each : outputs) {
    if (is_mask_to_ras) {
      put_on_scan(each.geometry.surface);
    }
    write_output(each, options, *std::exchange(notices, &later), context);
  }
  return files;
}

}  // namespace surfheat
