#include "io/result/result_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>
#include <stdexcept>

#include "core/errors.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/mesh/vtk/xml_reader.hpp"
#include "io/result/hdf_series.hpp"
#include "io/result/pvd_series.hpp"
#include "io/result/result_files.hpp"
#include "io/result/stamp.hpp"
#include "io/result/syncing.hpp"
#include "io/result/volume_file.hpp"
#include "io/result/xdmf_index.hpp"

namespace surfheat {
namespace {

/// What stays the same in every frame.
vtk::MeshOutput constants_of(const Surface& surface, const std::vector<std::string>& field_names,
                             const std::string& run_id) {
  vtk::MeshOutput constants(surface);
  // First, where `result_files` looks for it.
  constants.fields.texts.insert(constants.fields.texts.begin(), {names_field, field_names});
  if (!run_id.empty()) {
    constants.fields.texts.push_back({run_field, {run_id}});
  }
  std::set<std::string> taken(field_names.begin(), field_names.end());
  std::vector<vtk::ArraySource>& arrays = constants.point_arrays;
  for (std::ptrdiff_t i = std::ssize(arrays) - 1; i >= 0; --i) {
    if (!taken.insert(arrays[i].name).second) {
      arrays.erase(arrays.begin() + i);
    }
  }
  return constants;
}

bool has(const std::vector<ResultFormat>& formats, ResultFormat format) {
  return std::ranges::count(formats, format) > 0;
}

bool needs_vtkhdf(const std::vector<ResultFormat>& formats) {
  return has(formats, ResultFormat::vtkhdf) || has(formats, ResultFormat::xdmf);
}

bool is_started(const std::filesystem::path& file) {
  return exists(file) && !is_blank_file(file);
}

SeriesContent surface_content(const vtk::MeshOutput& constants) {
  return {
      false,
      constants.mesh.points.size(),
      constants.mesh.triangles.size(),
      constants.point_arrays,
      constants.cell_arrays,
      constants.fields,
      [&mesh = constants.mesh](const H5::Group& file) { return vtk::write_hdf_mesh(file, mesh); }};
}

/// A .vtkhdf, and its index if it has one.
class IndexedSeries {
 public:
  IndexedSeries(const std::filesystem::path& file, const SeriesContent& content,
                const std::vector<std::string>& field_names, bool has_index,
                const std::optional<Continuation>& continuation, std::size_t planned_frames) {
    const auto times = continuation ? std::span(continuation->times) : std::span<const double>();
    if (continuation && is_started(file)) {
      hdf_.emplace(file, continuation->synced_frames, times.size());
    } else {
      hdf_.emplace(file, content, field_names, planned_frames);
    }
    if (has_index) {
      xdmf_.emplace(std::filesystem::path(file).replace_extension(".xdmf"), content, field_names,
                    times.first(hdf_->frame_count()));
    }
  }

  /// Unless it has that frame already.
  void append(std::size_t frame, double time, const std::vector<std::span<const double>>& fields) {
    if (hdf_->frame_count() == frame) {
      hdf_->append(time, fields);
      if (xdmf_) {
        xdmf_->append(time);
      }
    }
  }

 private:
  std::optional<HdfSeries> hdf_;
  std::optional<XdmfIndex> xdmf_;
};

std::size_t vtp_frames_kept(const std::filesystem::path& folder, const Continuation& continuation) {
  return std::min(PvdSeries::frames_in(folder), continuation.synced_frames);
}

void require_run(const std::filesystem::path& file, const std::string& found,
                 const std::string& run_id) {
  if (found != run_id) {
    throw BadInput(file, fmt::format("is from another run than {} is. Bring the files of one run "
                                     "together, or leave out --resume to replace them",
                                     checkpoint_file_name));
  }
}

std::size_t hdf_frames_held(const std::filesystem::path& file, const Continuation& continuation,
                            const std::string& run_id) {
  if (!is_started(file)) {
    return 0;
  }
  const HdfSeries::Held held =
      HdfSeries::held_in(file, continuation.synced_frames, continuation.times.size());
  require_run(file, held.run_id, run_id);
  return held.frames;
}

class ResultFiles : public ResultWriter {
 public:
  ResultFiles(const std::filesystem::path& folder, const Surface& surface,
              const std::vector<std::string>& field_names, const std::vector<ResultFormat>& formats,
              const std::optional<Continuation>& continuation, const std::string& run_id,
              std::size_t planned_frames, const SolidCells* cells)
      : folder_(folder),
        vertex_count_(surface.mesh.points.size()),
        cell_count_(cells != nullptr ? cells->keys.size() : 0),
        field_names_(field_names),
        frame_(continuation ? continuation->next_frame : 0) {
    // Also so that no summary of an earlier end comes back, to speak for the new frames.
    sync_way_to(folder);
    vtk::MeshOutput constants = constants_of(surface, field_names, run_id);
    const auto times = continuation ? std::span(continuation->times) : std::span<const double>();
    const bool has_index = has(formats, ResultFormat::xdmf);
    if (cells != nullptr) {
      SeriesContent content = volume_content(*cells);
      content.fields =
          constants_of({.unit = surface.unit, .space = surface.space}, field_names, run_id).fields;
      volume_.emplace(folder / volume_file_name, content, field_names, has_index, continuation,
                      planned_frames);
      constants.fields.texts.push_back({volume_file_field, {std::string(volume_file_name)}});
    }
    if (needs_vtkhdf(formats)) {
      hdf_.emplace(folder / vtkhdf_file_name, surface_content(constants), field_names, has_index,
                   continuation, planned_frames);
    }
    if (has(formats, ResultFormat::pvd)) {
      pvd_.emplace(folder, constants, field_names,
                   times.first(continuation ? vtp_frames_kept(folder, *continuation) : 0));
    }
  }

  void append(double time, const std::vector<std::span<const double>>& fields) override {
    const std::size_t count = field_names_.size();
    const auto fits = [&](std::size_t i) {
      return fields[i].size() ==
             (i < count ? vertex_count_ : cell_count_) * components_of(field_names_[i % count]);
    };
    if (fields.size() != (volume_ ? 2 : 1) * count ||
        !std::ranges::all_of(std::views::iota(std::size_t{0}, fields.size()), fits)) {
      throw std::invalid_argument("a frame needs every field, with a value for each vertex");
    }
    const auto middle = fields.begin() + std::ssize(field_names_);
    // First, so that a reader who finds a frame of the surface finds its interior too.
    if (volume_) {
      volume_->append(frame_, time, {middle, fields.end()});
    }
    if (hdf_) {
      hdf_->append(frame_, time, {fields.begin(), middle});
    }
    if (pvd_ && pvd_->frame_count() == frame_) {
      pvd_->append(time, {fields.begin(), middle});
    }
    ++frame_;
  }

  void finish() override {
    volume_.reset();
    pvd_.reset();
    hdf_.reset();
    sync_result(folder_);
  }

 private:
  std::filesystem::path folder_;
  std::size_t vertex_count_;
  std::size_t cell_count_;
  std::vector<std::string> field_names_;
  /// The next to be appended.
  std::size_t frame_;
  std::optional<IndexedSeries> hdf_;
  std::optional<IndexedSeries> volume_;
  std::optional<PvdSeries> pvd_;
};

}  // namespace

std::unique_ptr<ResultWriter> open_result(const std::filesystem::path& folder,
                                          const Surface& surface,
                                          const std::vector<std::string>& field_names,
                                          const std::vector<ResultFormat>& formats,
                                          const std::optional<Continuation>& continuation,
                                          const std::string& run_id, std::size_t planned_frames,
                                          const SolidCells* cells) {
  return std::make_unique<ResultFiles>(folder, surface, field_names, formats, continuation, run_id,
                                       planned_frames, cells);
}

std::size_t volume_frames_held(const std::filesystem::path& folder,
                               const Continuation& continuation, const std::string& run_id) {
  return hdf_frames_held(folder / volume_file_name, continuation, run_id);
}

std::vector<std::size_t> frames_held(const std::filesystem::path& folder,
                                     const std::vector<ResultFormat>& formats,
                                     const Continuation& continuation, const std::string& run_id) {
  std::vector<std::size_t> counts;
  if (needs_vtkhdf(formats)) {
    counts.push_back(hdf_frames_held(folder / vtkhdf_file_name, continuation, run_id));
  }
  if (has(formats, ResultFormat::pvd)) {
    counts.push_back(vtp_frames_kept(folder, continuation));
    // A copy that broke off has replaced the first frames or the last.
    if (counts.back() > 0) {
      for (const std::size_t frame : {std::size_t{0}, counts.back() - 1}) {
        const std::filesystem::path file = folder / frame_file_name(frame);
        require_run(file, run_id_in(vtk::read_xml_fields(file)), run_id);
      }
    }
  }
  return counts;
}

}  // namespace surfheat
