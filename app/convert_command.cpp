#include <fmt/core.h>

#include <algorithm>

#include "app/commands.hpp"
#include "app/interruption.hpp"
#include "io/config/case_names.hpp"
#include "io/geometry/geometry.hpp"
#include "io/mesh/data_space.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/text/disk_space.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"
#include "mesh/counted.hpp"
#include "mesh/decimation/decimate.hpp"
#include "mesh/parts.hpp"
#include "pipeline/overwriting.hpp"
#include "sim/model/setting_error.hpp"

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

/// The same complaint, about the flag that stands for the config's key.
InputError about_flag(const SettingError& error) {
  std::string name = error.key().substr(std::string_view("geometry.").size());
  if (name == "file") {
    return InputError(error.cause());
  }
  std::ranges::replace(name, '_', '-');
  return InputError(fmt::format("--{}: {}", name == "labels" ? "label" : name, error.cause()));
}

void check_options(const ConvertOptions& options) {
  const GeometrySource& source = options.source;
  if (options.max_triangles && source.max_edge) {
    throw InputError("give either --max-edge, which refines, or --max-triangles, not both");
  }
  if (options.each_label != (options.output.string().find(label_mark) != std::string::npos)) {
    throw InputError(options.output,
                     options.each_label
                         ? "--each-label needs {label} in this name, as in 'organs/{label}.stl'"
                         : "{label} in this name needs --each-label");
  }
  require_writable_mesh_format(options.output);
  if (options.each_label && (source.selection.threshold || options.time)) {
    throw InputError(
        fmt::format("--each-label does not go with {}", options.time ? "--time" : "--threshold"));
  }
  if (options.each_label && kind_of_geometry(source.file) != GeometryKind::mask) {
    throw InputError(fmt::format(
        "--each-label: this is for masks, but {} is a mesh; --group takes one of its groups",
        source.file.string()));
  }
}

void check_outputs(const Paths& files, const ConvertOptions& options) {
  for (const fs::path& file : files) {
    if (std::error_code ignored; options.each_label && file.has_parent_path() &&
                                 !fs::is_directory(file.parent_path(), ignored)) {
      require_writable_folder(file.parent_path());
    } else {
      require_writable(file);
    }
  }
  require_free_outputs(files, {options.source.file});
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
                                    Console& console) {
  std::vector<LabelGeometry> labels = read_each_label(source, console);
  std::vector<std::string> wanted(labels.size());
  std::ranges::transform(labels, wanted.begin(), &LabelGeometry::name);
  Notices unheard;
  const std::vector<std::string> names = distinct_case_names(wanted, unheard);
  std::vector<MeshOutput> outputs;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (names[i] != wanted[i]) {
      console.note(
          fmt::format("the label {:?} is called {:?}, so as to have a safe file of its own",
                      wanted[i], names[i]));
    }
    outputs.push_back({path_for_label(pattern.string(), names[i]), std::move(labels[i].geometry)});
  }
  return outputs;
}

void shape_output(MeshOutput& output, const ConvertOptions& options, Console& console) {
  const GeometrySource& source = options.source;
  Geometry& geometry = output.geometry;
  Surface& surface = geometry.surface;
  if (source.group) {  // A run keeps the other vertices, but a new mesh has no use for them.
    const Flags all(true, surface.mesh.triangles.size());
    surface = keep_triangles(std::move(surface), all);
  }
  const auto has_too_many = [&] {
    return options.max_triangles && surface.mesh.triangle_count() > *options.max_triangles;
  };
  if (source.max_edge || source.largest_part || has_too_many()) {
    bond_geometry(geometry, console);
  }
  reshape_geometry(geometry, source, console);
  if (has_too_many()) {
    note_joined_vertices(geometry, console);
    try {
      surface = decimate(std::move(surface), *options.max_triangles, geometry.join_tolerance);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--max-triangles: {}: {}", output.file.string(), error.what()));
    }
  }
}

void write_output(const MeshOutput& output, const ConvertOptions& options, Notices& notices,
                  Console& console) {
  const Surface& surface = output.geometry.surface;
  if (options.each_label && output.file.has_parent_path()) {
    fs::create_directories(output.file.parent_path());
  }
  const RemovalOnInterruption tidy({temporary_for(output.file)});
  write_mesh(output.file, surface, {.ascii = options.ascii}, notices);
  console.say(fmt::format("wrote {}: {} vertices, {}{}{}", output.file.string(),
                          surface.mesh.vertex_count(),
                          counted(surface.mesh.triangle_count(), "triangle", "triangles"),
                          surface.unit ? fmt::format(", {}", name_of(*surface.unit)) : "",
                          surface.space ? fmt::format(", {}", name_of(*surface.space)) : ""));
}

}  // namespace

void convert_command(const ConvertOptions& options, Console& console) {
  check_options(options);
  if (!options.each_label) {  // Before the input, which may take long to read.
    check_outputs({options.output}, options);
  }
  GeometrySource source = options.source;
  const bool is_mask_to_ras = source.space != Space::lps &&
                              mesh_format_assumes_ras(options.output) &&
                              kind_of_geometry(source.file) == GeometryKind::mask;
  if (is_mask_to_ras) {
    source.space = Space::ras;
  }
  std::vector<MeshOutput> outputs;
  try {
    if (options.each_label) {
      outputs = read_labels(options.output, source, console);
      Paths files(outputs.size());
      std::ranges::transform(outputs, files.begin(), &MeshOutput::file);
      check_outputs(files, options);
    } else {
      outputs.push_back({options.output, read_geometry(source, console, options.time)});
    }
    for (MeshOutput& output : outputs) {
      shape_output(output, options, console);
    }
  } catch (const SettingError& error) {
    throw about_flag(error);
  }
  check_disk(outputs);
  // Notes are about the format, and so the same for every file.
  WarningsOnly later(console);
  Notices* notices = &console;
  for (MeshOutput& output : outputs) {
    if (Surface& surface = output.geometry.surface;
        is_mask_to_ras && surface.unit == LengthUnit::mm) {
      surface.metadata[data_space_key] = scanner_data_space;
    }
    write_output(output, options, *std::exchange(notices, &later), console);
  }
}

}  // namespace surfheat
