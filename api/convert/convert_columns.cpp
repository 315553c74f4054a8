#include "api/convert/convert_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/vertex_sources.hpp"
#include "api/inputs/geometry.hpp"
#include "api/options.hpp"
#include "api/overwriting.hpp"
#include "api/result/result_data.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/image/image_file.hpp"
#include "io/mesh/columns/column_output.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_reader.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"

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

std::optional<Result> result_in(const Input& input) {
  if (const auto* path = std::get_if<fs::path>(&input); path != nullptr && is_result(*path)) {
    return Result(*path);
  }
  const auto* result = std::get_if<Result>(&input);
  return result == nullptr ? std::nullopt : std::optional(*result);
}

Result checked_result(const Input& input, const fs::path& output, const ConvertOptions& options) {
  const std::optional<Result> result = result_in(input);
  if (!names_columns(output) || !result) {
    throw BadInput(
        "--field and --surface are for a result that goes to per-vertex data: .func.gii, "
        ".shape.gii, .mgh, .mgz, .csv or .npy");
  }
  if (options.max_edge || options.largest || options.join_tolerance || options.space ||
      options.unit || options.coordinates || options.spacing || options.smooth || options.open ||
      options.threshold || !options.labels.empty() || options.group || options.ascii ||
      options.each_label || options.max_triangles) {
    throw BadInput(output, "is per-vertex data, which takes only --time, --field and --surface");
  }
  require_writable(output);
  require_free_outputs({output}, {result->path(), options.surface.value_or("")});
  return *result;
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

RunInput input_of_run(const FrameSeries& frames) {
  const Json summary = summary_of(frames);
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
    throw BadInput(result_file, fmt::format("its vertices may not be numbered as its input's "
                                            "are, and {}; give that mesh with --surface",
                                            cause));
  }
  return input.file;
}

std::vector<VertexSource> sources_in_file(const fs::path& file, const RunInput& input,
                                          const Surface& result, Context& context) {
  Notices told_already;
  Surface surface = read_geometry({.file = file}, told_already).surface;
  // The run's config may have overruled what its own file says of the space.
  if (file != input.file && surface.space && result.space && surface.space != result.space) {
    std::ranges::transform(surface.mesh.points, surface.mesh.points.begin(), swap_lps_and_ras);
  }
  std::vector<VertexSource> sources;
  try {
    sources = find_vertex_sources(surface.mesh, result.mesh, input.join_tolerance, *open_cpu());
  } catch (const BadInput& error) {
    throw BadInput(file, error.what());
  }
  const auto lost = std::ranges::count(sources, false, &VertexSource::has_value);
  if (lost == std::ssize(sources) || (lost > 0 && input.is_whole) ||
      input.vertices.value_or(count_of(sources)) != count_of(sources)) {
    throw BadInput(file,
                   "is not the mesh that the result was made from, or has changed since; give "
                   "that one with --surface");
  }
  if (lost > 0) {
    context.note(fmt::format("{} of the {} vertices of {} were cut away, and are NaN", lost,
                             sources.size(), file.string()));
  }
  return sources;
}

std::vector<VertexSource> sources_for(const ConvertOptions& options, const FrameSeries& frames,
                                      const Surface& result, Context& context) {
  const RunInput input = input_of_run(frames);
  const Index count = input.vertices.value_or(0);
  if (options.surface || !input.is_in_order || count < 1 || count > result.mesh.vertex_count()) {
    return sources_in_file(
        options.surface ? *options.surface : file_of_vertices(input, frames.file()), input, result,
        context);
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
  FieldColumns(const FrameSeries& result, const fs::path& output, const ConvertOptions& options,
               Context& context)
      : result_(result),
        name_(field_to_take(result_, options.field)),
        first_frame_(options.time ? result_.frame_at(options.time, context) : 0),
        surface_(result_.frame(first_frame_)),
        field_(read_field(result_, first_frame_, name_, surface_.mesh)),
        sources_(sources_for(options, result_, surface_, context)) {
    const bool is_constant = std::ranges::count(result_.field_names(), name_) == 0;
    const bool is_shape = has_extension(without_gz(output), ".shape.gii");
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
    set_layout(options.surface.value_or(input_of_run(result_).file), std::move(layout));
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

  const FrameSeries& result_;
  std::string name_;
  std::size_t first_frame_;
  Surface surface_;
  /// Of the frame that was read last.
  DataArray field_;
  std::vector<VertexSource> sources_;
};

}  // namespace

bool converts_to_columns(const Input& input, const fs::path& output,
                         const ConvertOptions& options) {
  return options.field || options.surface || (names_columns(output) && result_in(input));
}

void convert_to_columns(const Input& input, const fs::path& file, const ConvertOptions& options,
                        Context& context) {
  const Result result = checked_result(input, file, options);
  FieldColumns columns(result.state().frames(), file, options, context);
  const ColumnLayout& layout = columns.layout();
  const ColumnOutput output{file, column_format_to_write(file, layout)};
  if (are_opposite_hemispheres(structure_by_name(file), layout.structure)) {
    context.warn(file.string() + ": its name is that of the other hemisphere");
  }
  const NeedsUnwinding unwinding(context);
  rewrite_columns(columns, output, column_batch_size(layout.rows), [](auto) {}, stop_if_requested);
  context.say(fmt::format("wrote {} ({}): {}, as {} on {} vertices", file.string(),
                          name_of(output.format), columns.name(),
                          counted(count_of(layout.names), "column", "columns"), layout.rows));
}

}  // namespace surfheat
