#include "app/convert_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/vertex_sources.hpp"
#include "app/command_device.hpp"
#include "app/info/description.hpp"
#include "app/interruption.hpp"
#include "app/result_input.hpp"
#include "io/geometry/geometry.hpp"
#include "io/image/image_file.hpp"
#include "io/mesh/columns/column_output.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/result/result_files.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"
#include "mesh/counted.hpp"
#include "mesh/input_error.hpp"
#include "pipeline/overwriting.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// Any other .gii is a mesh, and NIfTI would be taken for a volume.
bool names_columns(const fs::path& file) {
  const std::optional<ColumnFormat> format = column_format_named_by(file);
  return format == ColumnFormat::gifti ? has_extension(without_gz(file), ".func.gii") ||
                                             has_extension(without_gz(file), ".shape.gii")
                                       : format && format != ColumnFormat::nifti;
}

void check_column_options(const ConvertOptions& options) {
  if (!names_columns(options.output) || !is_result(options.source.file)) {
    throw InputError(
        "--field and --surface are for a result that goes to per-vertex data: .func.gii, "
        ".shape.gii, .mgh, .mgz, .csv or .npy");
  }
  const GeometrySource& source = options.source;
  if (source.max_edge || source.largest_part || source.join_tolerance || source.space ||
      source.unit || source.coordinates || source.spacing || source.smooth || source.open ||
      source.selection.threshold || !source.selection.labels.empty() || source.group ||
      options.ascii || options.each_label || options.max_triangles) {
    throw InputError(options.output,
                     "is per-vertex data, which takes only --time, --field and --surface");
  }
  require_writable(options.output);
  require_free_outputs({options.output}, {source.file, options.surface.value_or("")});
}

/// What a run's summary tells of its input's vertices.
struct RunInput {
  /// Empty without a summary.
  fs::path file;
  std::optional<Index> vertices;
  /// They are the result's first ones.
  bool is_in_order = false;
  /// None of them was cut away.
  bool is_whole = false;
  double join_tolerance = 0;
};

bool is_mask(const fs::path& file) {
  return !is_result(file) && is_image_file(file);
}

RunInput input_of_run(const fs::path& result_file) {
  const Json summary = summary_beside(result_file);
  try {
    const Json& geometry = summary.at("config").at("geometry");
    RunInput input{geometry.at("file").get<std::string>()};
    // A mask's largest part is taken before it has vertices, and none of them are ever joined.
    const bool is_mesh = !is_mask(input.file);
    const bool is_refined = geometry.contains("max_edge");
    const Json tolerance = geometry.value("join_tolerance", Json());
    input.join_tolerance = tolerance.is_number() ? tolerance.get<double>() : 0;
    input.is_whole = geometry.value("remove", Json()).empty() &&
                     !(is_mesh && geometry.value("components", "") == "largest");
    input.is_in_order = input.is_whole && !(is_refined && (is_mesh || tolerance.is_number()));
    if (summary.contains("input_vertices")) {
      input.vertices = summary["input_vertices"].get<Index>();
    } else if (summary.contains("vertices") && input.is_whole && !is_refined) {
      input.vertices = summary["vertices"].get<Index>();  // Such a run never refined.
    }
    return input;
  } catch (const Json::exception&) {
    return {};
  }
}

/// The file must be read, because the result alone does not tell which vertices were its own.
fs::path file_of_vertices(const RunInput& input, const fs::path& result_file) {
  std::error_code ignored;
  const std::string cause = input.file.empty()    ? "it has no summary that names its geometry"
                            : is_mask(input.file) ? "its geometry was a mask"
                            : fs::exists(input.file, ignored) ? ""
                                                              : input.file.string() + " is gone";
  if (!cause.empty()) {
    throw InputError(result_file, fmt::format("its vertices may not be numbered as its input's "
                                              "are, and {}; give that mesh with --surface",
                                              cause));
  }
  return input.file;
}

std::vector<VertexSource> sources_in_file(const fs::path& file, const RunInput& input,
                                          const Surface& result, Console& console) {
  Notices told_already;
  Surface surface = read_geometry({.file = file}, told_already).surface;
  // The run's config may have overruled what its own file says of the space.
  if (file != input.file && surface.space && result.space && surface.space != result.space) {
    std::ranges::transform(surface.mesh.points, surface.mesh.points.begin(), swap_lps_and_ras);
  }
  std::vector<VertexSource> sources;
  try {
    sources = find_vertex_sources(surface.mesh, result.mesh, input.join_tolerance,
                                  *CommandDevice("cpu").take(console));
  } catch (const InputError& error) {
    throw InputError(file, error.what());
  }
  const auto lost = std::ranges::count(sources, false, &VertexSource::has_value);
  if (lost == std::ssize(sources) || (lost > 0 && input.is_whole) ||
      input.vertices.value_or(count_of(sources)) != count_of(sources)) {
    throw InputError(file,
                     "is not the mesh that the result was made from, or has changed since; give "
                     "that one with --surface");
  }
  if (lost > 0) {
    console.note(fmt::format("{} of the {} vertices of {} were cut away, and are NaN", lost,
                             sources.size(), file.string()));
  }
  return sources;
}

std::vector<VertexSource> sources_for(const ConvertOptions& options, const fs::path& result_file,
                                      const Surface& result, Console& console) {
  const RunInput input = input_of_run(result_file);
  const Index count = input.vertices.value_or(0);
  if (options.surface || !input.is_in_order || count < 1 || count > result.mesh.vertex_count()) {
    return sources_in_file(
        options.surface ? *options.surface : file_of_vertices(input, result_file), input, result,
        console);
  }
  std::vector<VertexSource> sources(count);
  for (Index vertex = 0; vertex < count; ++vertex) {
    sources[vertex] = blend_of_vertex(vertex);
  }
  return sources;
}

/// A column for each frame and component of a field.
class FieldColumns : public ColumnReader {
 public:
  FieldColumns(const ConvertOptions& options, Console& console)
      : result_(options.source.file),
        name_(field_to_take(result_, options.field)),
        first_frame_(options.time ? result_.frame_at(options.time, console) : 0),
        surface_(result_.frame(first_frame_)),
        field_(read_field(result_, first_frame_, name_, surface_.mesh)),
        sources_(sources_for(options, result_.file(), surface_, console)) {
    const bool is_constant = std::ranges::count(result_.field_names(), name_) == 0;
    const bool is_shape = has_extension(without_gz(options.output), ".shape.gii");
    ColumnLayout layout{.format = ColumnFormat::gifti, .rows = sources_.size(), .is_named = true};
    const std::size_t end = options.time || is_constant ? first_frame_ + 1 : result_.times().size();
    for (std::size_t frame = first_frame_; frame < end; ++frame) {
      for (int component = 0; component < field_.components; ++component) {
        layout.names.push_back(
            component_name(field_, component) +
            (is_constant ? "" : fmt::format(" at {:.12g} s", result_.times()[frame])));
        layout.gifti.arrays.push_back(
            {.intent = is_shape ? "NIFTI_INTENT_SHAPE" : "NIFTI_INTENT_NONE",
             .metadata = {{"Name", layout.names.back()}}});
      }
    }
    complete_structure(layout.structure, surface_.metadata);
    set_layout(options.surface.value_or(input_of_run(result_.file()).file), std::move(layout));
  }

  const std::string& name() const { return name_; }

 private:
  void read_values(std::size_t first, std::span<DataArray> columns) override {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::size_t frame = (first + i) / field_.components;
      const auto component = static_cast<int>((first + i) % field_.components);
      if (frame > 0 && component == 0) {
        field_ = read_field(result_, first_frame_ + frame, name_, surface_.mesh);
      }
      columns[i].values.resize(sources_.size());
      std::ranges::transform(sources_, columns[i].values.begin(), [&](const VertexSource& source) {
        return source ? source->of(field_.values.data(), field_.components, component) : NAN;
      });
    }
  }

  ResultReader result_;
  std::string name_;
  std::size_t first_frame_;
  Surface surface_;
  /// Of the frame that was read last.
  DataArray field_;
  std::vector<VertexSource> sources_;
};

}  // namespace

bool converts_to_columns(const ConvertOptions& options) {
  return options.field || options.surface ||
         (names_columns(options.output) && is_result(options.source.file));
}

void convert_to_columns(const ConvertOptions& options, Console& console) {
  check_column_options(options);
  FieldColumns columns(options, console);
  const ColumnLayout& layout = columns.layout();
  const ColumnOutput output{options.output, column_format_to_write(options.output, layout)};
  if (are_opposite_hemispheres(structure_by_name(options.output), layout.structure)) {
    console.warn(options.output.string() + ": its name is that of the other hemisphere");
  }
  defer_interruptions();
  rewrite_columns(
      columns, output, column_batch_size(layout.rows), [](auto) {}, stop_if_interrupted);
  console.say(fmt::format("wrote {} ({}): {}, as {} on {} vertices", options.output.string(),
                          name_of(output.format), columns.name(),
                          counted(count_of(layout.names), "column", "columns"), layout.rows));
}

}  // namespace surfheat
